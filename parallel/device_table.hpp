#pragma once

// Constant tables that element routines and kernels can read on the device.

#include <memory>
#include <ranges>
#include <span>
#include <type_traits>

#include "cementite/core/views/index_check.hpp"
#include "cementite/core/views/viewed_array.hpp"
#include "cementite/parallel/context.hpp"

namespace cementite {

/// A read-only array on the device, such as a measured material curve, which a routine or a kernel
/// holds by value. Copies are cheap and share the values, which live as long as any copy.
template <class T>
class DeviceTable {
  static_assert(std::is_trivially_copyable_v<T>,
                "a table is copied to the device byte for byte, so its values must be numbers, "
                "tensors or other plain structs");

 public:
  DeviceTable() = default;

  /// Copies `values` to the context's device. Throws an InputError if there are more than an Index
  /// can count, and a MemoryError if they do not fit.
  DeviceTable(const Context& context, std::span<const T> values)
      : size_(detail::checked_index(std::ssize(values), "entries in a table")) {
    // Stored as bytes, since Kokkos would read a pointer or array type T as another dimension.
    const detail::ViewedArray<std::byte, Context> array(
        detail::Owner::table, std::make_shared<const Context>(context), context.space(),
        detail::to_device(context.space(), "Cementite::DeviceTable::values",
                          std::as_bytes(values)));
    values_ = reinterpret_cast<const T*>(array.values().data());
    hold_ = array.hold();
  }

  /// Entry i. Call this only in a kernel, since the values are in device memory.
  CEMENTITE_INLINE const T& operator[](Index i) const {
    CEMENTITE_CHECK_INDEX("a DeviceTable", i, size_);
    return values_[i];
  }

  [[nodiscard]] CEMENTITE_INLINE Index size() const { return size_; }

 private:
  const T* values_ = nullptr;
  Index size_ = 0;
  // A T that is not a number may contain a pointer through which a routine can write, so such a
  // table counts as a writable view.
  detail::ViewHoldOf<std::conditional_t<std::is_arithmetic_v<T>, const T, T>> hold_;
};

/// Copies a std::vector, an array or a span to the device. Each part makes a table of its own.
template <std::ranges::contiguous_range Values>
DeviceTable<std::ranges::range_value_t<Values>> to_device(const Context& context,
                                                          const Values& values) {
  return {context, {std::ranges::data(values), std::ranges::size(values)}};
}

}  // namespace cementite
