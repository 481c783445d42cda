#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <vector>

#include "cementite/core/views/index_check.hpp"
#include "cementite/core/views/lifetime.hpp"
#include "cementite/core/views/viewed_array.hpp"
#include "cementite/fem/linalg/tracking/origin.hpp"
#include "cementite/parallel/index_map.hpp"

namespace cementite {

/// A vector's entries for a kernel: copy it in by value. It keeps them alive.
///
/// The library finds the views in a routine, and brings their ghosts up to date before it runs.
template <class T>
struct VectorView {
  T* data = nullptr;

  VectorView() = default;
  CEMENTITE_INLINE VectorView(T* entries) : data(entries) {}
  CEMENTITE_INLINE VectorView(T* entries, Index size, const detail::ViewHold& hold)
      : data(entries), size_(size), hold_(hold) {}

  CEMENTITE_INLINE T& operator[](Index i) const {
    CEMENTITE_CHECK_INDEX("a Vector", i, size_);
    return data[i];
  }

  /// To the read-only view.
  template <std::same_as<const T> U>
  CEMENTITE_INLINE operator VectorView<U>() const {
    return {data, size_, hold_};
  }

 private:
  Index size_ = detail::unknown_size;  // with the ghosts
  detail::ViewHoldOf<T> hold_;
};

/// A vector on the device, in float or double: owned entries, then ghosts. A copy is deep.
///
/// Assigning a vector of the same map writes in place, so views read the new values.
template <class T = double>
class Vector : public detail::Lifetime {
 public:
  using Scalar = T;

  /// Zeros.
  explicit Vector(std::shared_ptr<const IndexMap> map);

  /// The owned entries, from the host.
  Vector(std::shared_ptr<const IndexMap> map, std::span<const T> values);

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const { return values_.layout(); }
  [[nodiscard]] const Context& context() const { return map()->context(); }

  /// The number of owned entries.
  [[nodiscard]] Index size() const { return map()->n_owned(); }

  [[nodiscard]] const DeviceArray<T>& values() const { return values_.values(); }
  [[nodiscard]] VectorView<T> view() {
    origin_ = {.lifted = origin_.lifted};
    return {values().data(), values().extent_int(0), values_.hold()};
  }
  [[nodiscard]] VectorView<const T> view() const {
    return {values().data(), values().extent_int(0), values_.hold()};
  }

  /// A copy of the owned entries on the host.
  [[nodiscard]] std::vector<T> to_host() const;

  /// The entry with a global number, such as `dof_at` gives. All parts ask for it together.
  [[nodiscard]] T at(GlobalIndex number) const;

  void fill(T value);

  /// Copies the owners' entries into the ghosts. Only a kernel that you launch yourself needs it.
  void update_ghosts() const { map()->update_ghosts(values()); }

 private:
  friend struct detail::VectorAccess;

  detail::ViewedArray<T, IndexMap> values_;
  detail::Origin origin_;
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
