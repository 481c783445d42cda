#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <vector>

#include "cementite/core/detail/index_check.hpp"
#include "cementite/parallel/index_map.hpp"

namespace cementite {

namespace detail {

/// A vector whose ghosts some work needs.
struct VectorRead {
  const IndexMap* map;
  const void* data;
  std::size_t entry_bytes;
};

struct ViewedVector {
  const IndexMap* map = nullptr;  ///< only on several parts
  Index size = unknown_size;      ///< with the ghosts
};

/// Tells the `vectors_read_by` that runs on this thread, if one does.
void note_copied_view(const VectorRead& vector);

}  // namespace detail

/// A vector's entries for a kernel: copy it in by value. It does not keep the vector alive.
///
/// The library finds the views in a routine, and brings their ghosts up to date before it runs.
template <class T>
struct VectorView {
  T* data = nullptr;

  VectorView() = default;
  CEMENTITE_INLINE VectorView(T* entries, detail::ViewedVector whole = {})
      : data(entries), whole_(whole) {}
  CEMENTITE_INLINE VectorView(const VectorView& other) : data(other.data), whole_(other.whole_) {
#ifndef __CUDA_ARCH__
    if (whole_.map != nullptr) detail::note_copied_view({whole_.map, data, sizeof(T)});
#endif
  }
  VectorView& operator=(const VectorView&) = default;
  ~VectorView() = default;

  CEMENTITE_INLINE T& operator[](Index i) const {
    CEMENTITE_CHECK_INDEX("a Vector", i, whole_.size);
    return data[i];
  }

  /// To the read-only view.
  template <std::same_as<const T> U>
  CEMENTITE_INLINE operator VectorView<U>() const {
    return {data, whole_};
  }

 private:
  detail::ViewedVector whole_;
};

/// A vector on the device, in float or double: owned entries, then ghosts. A copy is deep.
template <class T = double>
class Vector {
 public:
  using Scalar = T;

  /// Zeros.
  explicit Vector(std::shared_ptr<const IndexMap> map);

  /// The owned entries, from the host.
  Vector(std::shared_ptr<const IndexMap> map, std::span<const T> values);

  Vector(const Vector& other);
  Vector(Vector&& other) noexcept;
  Vector& operator=(const Vector& other);
  Vector& operator=(Vector&& other) noexcept;
  ~Vector() = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const { return map_; }
  [[nodiscard]] const Context& context() const { return map_->context(); }

  /// The number of owned entries.
  [[nodiscard]] Index size() const { return map_->n_owned(); }

  [[nodiscard]] const DeviceArray<T>& values() const { return values_; }
  [[nodiscard]] VectorView<T> view() {
    return {values_.data(), {split_map(), values_.extent_int(0)}};
  }
  [[nodiscard]] VectorView<const T> view() const {
    return {values_.data(), {split_map(), values_.extent_int(0)}};
  }

  /// A copy of the owned entries on the host.
  [[nodiscard]] std::vector<T> to_host() const;

  /// The entry with a global number, such as `dof_at` gives. All parts ask for it together.
  [[nodiscard]] T at(GlobalIndex number) const;

  void fill(T value);

  /// Copies the owners' entries into the ghosts. Only a kernel that you launch yourself needs it.
  void update_ghosts() const { map_->update_ghosts(values_); }

 private:
  [[nodiscard]] const IndexMap* split_map() const {
    return map_ && map_->communicator().size() > 1 ? map_.get() : nullptr;
  }

  std::shared_ptr<const IndexMap> map_;  // first: it keeps Kokkos alive for the values
  DeviceArray<T> values_;
};

/// Reductions run over all parts, in double, and give the same bits on every run. An entry that
/// is NaN makes the result NaN.
template <class T>
double dot(const Vector<T>& x, const Vector<T>& y);
template <class T>
double norm(const Vector<T>& x);
template <class T>
double sum(const Vector<T>& x);
template <class T>
double minimum(const Vector<T>& x);
template <class T>
double maximum(const Vector<T>& x);

/// y = a x + b y. With b = 0, what y held is not read.
template <class T>
void axpby(double a, const Vector<T>& x, double b, Vector<T>& y);

}  // namespace cementite
