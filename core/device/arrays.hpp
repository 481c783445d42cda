#pragma once

// Helpers for one-dimensional device arrays: allocation, copies, parallel loops and scans. Work is
// queued on the given execution space instance. Labels name arrays and kernels for profilers and
// error messages.

#include <cstddef>
#include <exception>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "cementite/core/device/launch_guard.hpp"
#include "cementite/core/host/huge_pages.hpp"
#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// Throws the MemoryError for a failed allocation.
[[noreturn]] void throw_out_of_memory(const std::string& label, double bytes);

/// Allocates an uninitialised array. Throws a MemoryError if there is not enough memory.
template <class T>
DeviceArray<T> allocate(const ExecutionSpace& space, const std::string& label, GlobalIndex size) {
  try {
    DeviceArray<T> array(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label),
                         static_cast<std::size_t>(size));
    if (!on_gpu) ask_for_huge_pages(array.data(), array.size() * sizeof(T));
    return array;
  } catch (const std::exception&) {
    throw_out_of_memory(label, static_cast<double>(size) * sizeof(T));
  }
}

using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<GlobalIndex>>;

/// Calls `body(i)` for 0 <= i < size, in parallel.
template <class Body>
void for_each(const ExecutionSpace& space, const char* label, GlobalIndex size, const Body& body) {
  CEMENTITE_GUARD_LAUNCH(space, size);
  Kokkos::parallel_for(label, Range(space, 0, size), body);
}

/// A Kokkos view of host memory that it does not own.
template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

// Kokkos::deep_copy instantiates kernels for every layout and index type, which is slow to
// compile. Our arrays are contiguous, so it is compiled once, for bytes.
enum class CopyDirection { on_device, to_device, to_host };
void copy_bytes(const ExecutionSpace& space, CopyDirection direction, void* to,
                std::size_t to_bytes, const void* from, std::size_t from_bytes);

/// The bytes that the calling thread has copied in the direction `to_host`.
inline thread_local GlobalIndex bytes_to_host = 0;

/// Queues a copy between arrays of equal size. Each is a DeviceArray, or one of them a HostSpan.
template <class To, class From>
void copy_array(const ExecutionSpace& space, const To& to, const From& from) {
  using T = typename To::value_type;
  static_assert(std::is_same_v<T, typename From::non_const_value_type>);
  constexpr auto direction =
      std::is_same_v<To, HostSpan<T>> ||
              !std::is_same_v<typename To::memory_space, ExecutionSpace::memory_space>
          ? CopyDirection::to_host
      : !std::is_same_v<typename From::memory_space, ExecutionSpace::memory_space>
          ? CopyDirection::to_device
          : CopyDirection::on_device;
  copy_bytes(space, direction, to.data(), to.size() * sizeof(T), from.data(),
             from.size() * sizeof(T));
}

template <class T>
struct FillWith {
  T* values;
  T value;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const { values[k] = value; }
};

template <class T>
void fill(const ExecutionSpace& space, const DeviceArray<T>& array, std::type_identity_t<T> value) {
  for_each(space, "Cementite::fill", static_cast<GlobalIndex>(array.size()),
           FillWith<T>{array.data(), value});
}

template <class T>
DeviceArray<T> allocate_filled(const ExecutionSpace& space, const std::string& label,
                               GlobalIndex size, T value = T{}) {
  auto array = allocate<T>(space, label, size);
  fill(space, array, value);
  return array;
}

template <class T>
DeviceArray<T> clone(const ExecutionSpace& space, const DeviceArray<T>& source) {
  auto copy = allocate<T>(space, source.label(), static_cast<GlobalIndex>(source.size()));
  copy_array(space, copy, source);
  return copy;
}

/// Copies host values into a new device array, and waits for the copy.
template <class T>
DeviceArray<T> to_device(const ExecutionSpace& space, const std::string& label,
                         std::span<const T> values) {
  auto array = allocate<T>(space, label, static_cast<GlobalIndex>(values.size()));
  copy_array(space, array, HostSpan<const T>(values.data(), values.size()));
  space.fence();  // the caller may free `values` on return
  return array;
}

template <class T>
DeviceArray<T> to_device(const ExecutionSpace& space, const std::string& label,
                         const std::vector<T>& values) {
  return to_device(space, label, std::span<const T>(values));
}

/// Copies a device array to the host, and waits for the copy.
template <class T>
std::vector<T> to_host(const ExecutionSpace& space, const DeviceArray<T>& array) {
  std::vector<T> values(array.size());
  copy_array(space, HostSpan<T>(values.data(), values.size()), array);
  space.fence();  // the caller reads `values` on return
  return values;
}

/// Copies one entry of a device array to the host, and waits for the copy.
template <class T>
T read(const ExecutionSpace& space, const DeviceArray<T>& array, GlobalIndex position) {
  const auto at = static_cast<std::size_t>(position);
  return to_host<T>(space, Kokkos::subview(array, std::pair(at, at + 1)))[0];
}

/// Replaces `counts` by its exclusive prefix sum, and returns the total. If the last count is zero,
/// the result is the row offsets of a ragged (CSR) array. The total is correct even if it overflows
/// T.
template <class T>
GlobalIndex exclusive_scan(const ExecutionSpace& space, const DeviceArray<T>& counts);

/// The maximum of non-negative values, or 0 if there are none.
Index largest(const ExecutionSpace& space, const DeviceArray<Index>& values);

/// The length of the longest row of a ragged array, given its offsets, of shape [n_rows + 1].
Index longest_row(const ExecutionSpace& space, const DeviceArray<Index>& offsets);

/// The array 0, 1, ..., size - 1.
DeviceArray<Index> iota(const ExecutionSpace& space, const std::string& label, Index size);

/// The array q with q[permutation[i]] = i.
DeviceArray<Index> inverse_permutation(const ExecutionSpace& space,
                                       const DeviceArray<Index>& permutation);

/// Stream compaction: returns the positions of the non-zero marks, in ascending order. `marks` has
/// shape [n + 1], ends in 0, and is overwritten with the number of marks before each position.
DeviceArray<Index> list_marked(const ExecutionSpace& space, const DeviceArray<Index>& marks);

/// The entries [begin, end) of `array`, without a copy. The result keeps the whole array alive.
template <class T>
DeviceArray<T> subarray(const DeviceArray<T>& array, GlobalIndex begin, GlobalIndex end) {
  return Kokkos::subview(array, std::pair(begin, end));
}

template <class T>
struct TakeRows {
  T* result;
  const T* table;
  const Index* rows;
  int width;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    result[k] = table[GlobalIndex{rows[k / width]} * width + k % width];
  }
};

/// Gathers rows of a table of shape [row][width]: row k of the result is row rows(k) of `table`.
template <class T>
DeviceArray<T> take_rows(const ExecutionSpace& space, const DeviceArray<T>& table, int width,
                         const DeviceArray<Index>& rows) {
  const GlobalIndex size = static_cast<GlobalIndex>(rows.size()) * width;
  const auto result = allocate<T>(space, table.label(), size);
  for_each(space, "Cementite::take_rows", size,
           TakeRows<T>{result.data(), table.data(), rows.data(), width});
  return result;
}

/// Narrows `count` to an Index, or throws an InputError if it is too large for one part. `what`
/// names the counted things in the message.
Index checked_index(GlobalIndex count, const std::string& what);

}  // namespace cementite::detail
