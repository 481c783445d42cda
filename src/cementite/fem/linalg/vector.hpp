#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cementite/parallel/index_map.hpp"

namespace cementite {

/// A vector's entries for a kernel: copy it in by value. It does not keep the vector alive.
template <class T>
struct VectorView {
  T* data = nullptr;

  CEMENTITE_INLINE T& operator[](Index i) const { return data[i]; }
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
  [[nodiscard]] VectorView<T> view() { return {values_.data()}; }
  [[nodiscard]] VectorView<const T> view() const { return {values_.data()}; }

  /// A copy of the owned entries on the host.
  [[nodiscard]] std::vector<T> to_host() const;

  void fill(T value);

 private:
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
