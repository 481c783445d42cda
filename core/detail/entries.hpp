#pragma once

// Flat access to the scalars that a tensor of any rank stores, so that norms, derivatives and Voigt
// forms are written once for all ranks.

#include "cementite/core/tensor.hpp"

namespace cementite::detail {

/// Traits of a scalar or tensor type X: its scalar type, its rank, and the number of scalars that
/// it stores. The primary template describes a scalar. Tensors nest, and `Inner` describes the type
/// of their components.
template <class X>
struct Entries {
  using Scalar = X;
  static constexpr int rank = 0, size = 1;

  /// The type of the same shape whose scalars are of type U.
  template <class U>
  using With = U;

  /// How many entries of the full tensor stored scalar k stands for: 2 for an off-diagonal entry of
  /// a symmetric tensor, and up to 4 at rank 4.
  CEMENTITE_INLINE static constexpr int multiplicity(int) { return 1; }
};

template <int N, class T>
struct Entries<Vec<N, T>> {
  using Inner = Entries<T>;
  using Scalar = typename Inner::Scalar;
  static constexpr int rank = Inner::rank + 1, size = N * Inner::size;

  template <class U>
  using With = Vec<N, typename Inner::template With<U>>;

  CEMENTITE_INLINE static constexpr int multiplicity(int k) {
    return Inner::multiplicity(k % Inner::size);
  }
};

template <int N, class T>
struct Entries<SymmetricTensor<N, T>> {
  using Inner = Entries<T>;
  using Scalar = typename Inner::Scalar;
  static constexpr int rank = Inner::rank + 2, size = N * (N + 1) / 2 * Inner::size;

  template <class U>
  using With = SymmetricTensor<N, typename Inner::template With<U>>;

  CEMENTITE_INLINE static constexpr int multiplicity(int k) {
    return (k / Inner::size < N ? 1 : 2) * Inner::multiplicity(k % Inner::size);
  }
};

template <class X>
using ScalarOf = typename Entries<X>::Scalar;

template <class X, class U>
using WithEntries = typename Entries<X>::template With<U>;

template <class X>
concept OfRank2 = Entries<X>::rank == 2;

/// A reference to stored scalar k of x, for 0 <= k < Entries<X>::size.
template <class X>
CEMENTITE_INLINE constexpr auto& stored(X& x, int k) {
  using Shape = Entries<std::remove_const_t<X>>;
  if constexpr (Shape::rank == 0) {
    return x;
  } else {
    return stored(x.components[k / Shape::Inner::size], k % Shape::Inner::size);
  }
}

}  // namespace cementite::detail
