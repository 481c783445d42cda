#pragma once

// The distributed vector on the device, its view for kernels, and its reductions.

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
namespace detail {

template <class T>
inline constexpr bool is_scalar_type = std::same_as<T, float> || std::same_as<T, double>;

/// `Type` is T. Vectors and operators share this check, so that the error appears once.
template <class T>
struct CheckedScalar {
  static_assert(is_scalar_type<T>,
                "vectors and matrices do not take this scalar type: use float or double");
  using Type = T;
};

}  // namespace detail

/// A view of a Vector's local entries, for a kernel or routine to capture by value. The view keeps
/// the entries alive.
///
/// The library finds the views that a routine holds, and updates their ghosts before the routine
/// runs.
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

  /// Converts to a read-only view.
  template <std::same_as<const T> U>
  CEMENTITE_INLINE operator VectorView<U>() const {
    return {data, size_, hold_};
  }

 private:
  Index size_ = detail::unknown_size;  // including the ghosts
  detail::ViewHoldOf<T> hold_;
};

/// A distributed vector on the device, in float or double. Each part stores its owned entries,
/// followed by its ghosts.
///
/// A copy is deep. Assigning a vector of the same index map writes in place, so existing views read
/// the new values.
template <class T = double>
class Vector : public detail::Lifetime {
 public:
  using Scalar = typename detail::CheckedScalar<T>::Type;

  /// Makes a zero vector. Throws an InputError if the map is null.
  explicit Vector(std::shared_ptr<const IndexMap> map);

  /// Copies this part's owned entries from the host. Throws an InputError unless there is one value
  /// for each of them.
  Vector(std::shared_ptr<const IndexMap> map, std::span<const T> values);

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const { return values_.layout(); }
  [[nodiscard]] const Context& context() const { return map()->context(); }

  /// The number of owned entries.
  [[nodiscard]] Index size() const { return map()->n_owned(); }

  /// The local entries on the device: the owned entries, then the ghosts. To change them, use
  /// view(), which also discards what the vector knows of the constraints that it obeys.
  [[nodiscard]] const DeviceArray<T>& values() const { return values_.values(); }

  /// Returns a view through which a kernel can write.
  [[nodiscard]] VectorView<T> view() {
    // The values may be overwritten. Only `lifted` is kept, because its hash detects that.
    origin_ = {.lifted = origin_.lifted};
    return {values().data(), values().extent_int(0), values_.hold()};
  }
  [[nodiscard]] VectorView<const T> view() const {
    return {values().data(), values().extent_int(0), values_.hold()};
  }

  /// Returns a host copy of the owned entries.
  [[nodiscard]] std::vector<T> to_host() const;

  /// Returns the entry with a global number, such as `dof_at` gives. Collective, with the same
  /// number on all parts. Throws an InputError if the number is out of range.
  [[nodiscard]] T at(GlobalIndex number) const;

  /// Set or add to the entries with these global numbers. All parts pass the same lists, and each
  /// entry is changed by its owner. A number may repeat. They throw an InputError if a number is
  /// out of range, or the lists differ in length.
  void set(Index number, T value) { set(std::vector{number}, std::vector{value}); }
  void add(Index number, T value) { add(std::vector{number}, std::vector{value}); }
  void set(const std::vector<Index>& numbers, const std::vector<T>& values);
  void add(const std::vector<Index>& numbers, const std::vector<T>& values);

  /// Sets all entries to `value`.
  void fill(T value);

  /// Copies the owners' values into the ghosts. Collective. Call this only before a kernel that you
  /// launch yourself; the library updates the ghosts for its own kernels.
  void update_ghosts() const { map()->update_ghosts(values()); }

 private:
  friend struct detail::VectorAccess;

  detail::ViewedArray<T, IndexMap> values_;
  detail::Origin origin_;
};

/// The dot product, the Euclidean norm, and the sum, minimum and maximum of the entries. All are
/// collective, accumulate in double, and are bitwise reproducible. A NaN entry makes the result
/// NaN. `dot` throws an InputError if the index maps differ.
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

/// Returns the entries of x, rounded to another scalar type.
template <class To, class From>
[[nodiscard]] Vector<To> precision_cast(const Vector<From>& x);

/// Computes y = a x + b y on the owned entries. If b = 0, the old values of y are not read. Throws
/// an InputError if the index maps differ.
template <class T>
void axpby(double a, const Vector<T>& x, double b, Vector<T>& y);

}  // namespace cementite
