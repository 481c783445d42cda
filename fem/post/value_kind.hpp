#pragma once

// Converts numbers, vectors and tensors to and from flat rows of components, for the code that is
// compiled once for all value types.

#include <cstring>
#include <vector>

#include "cementite/core/tensor.hpp"

namespace cementite {

/// What a row of components stands for.
enum class ValueKind {
  plain,             ///< a number, a vector or any list
  tensor,            ///< 1, 4 or 9 components, by rows
  symmetric_tensor,  ///< 1, 3 or 6 components, in the order of SymmetricTensor
};

namespace detail {

/// The number of components of a T, their ValueKind, and `get(value, k)` for component k.
template <class T>
struct Components;

template <Number T>
struct Components<T> {
  using Scalar = T;
  static constexpr int count = 1;
  static constexpr ValueKind kind = ValueKind::plain;

  CEMENTITE_INLINE static double get(const T& value, int) { return static_cast<double>(value); }
};

template <int N, class T>
struct Components<Vec<N, T>> {
  using Scalar = typename Components<T>::Scalar;
  static constexpr int count = N * Components<T>::count;
  static constexpr ValueKind kind =
      std::is_same_v<T, Vec<N, Scalar>> && N <= 3 ? ValueKind::tensor : ValueKind::plain;

  CEMENTITE_INLINE static double get(const Vec<N, T>& value, int k) {
    return Components<T>::get(value[k / Components<T>::count], k % Components<T>::count);
  }
};

template <int N, Number T>
struct Components<SymmetricTensor<N, T>> {
  using Scalar = T;
  static constexpr int count = N * (N + 1) / 2;
  static constexpr ValueKind kind = ValueKind::symmetric_tensor;

  CEMENTITE_INLINE static double get(const SymmetricTensor<N, T>& value, int k) {
    return value.components[k];
  }
};

/// Returns the values as [value][component].
template <class T>
std::vector<double> flatten(const std::vector<T>& values) {
  std::vector<double> flat;
  flat.reserve(values.size() * Components<T>::count);
  for (const T& value : values) {
    for (int k = 0; k < Components<T>::count; ++k) flat.push_back(Components<T>::get(value, k));
  }
  return flat;
}

/// The inverse of flatten.
template <class T>
std::vector<T> unflatten(const std::vector<double>& flat) {
  const std::vector<typename Components<T>::Scalar> scalars(flat.begin(), flat.end());
  std::vector<T> values(flat.size() / Components<T>::count);
  if (!values.empty()) std::memcpy(values.data(), scalars.data(), values.size() * sizeof(T));
  return values;
}

}  // namespace detail
}  // namespace cementite
