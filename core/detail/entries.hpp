#pragma once

// A number or a tensor of any rank, seen as the list of the numbers that it stores.

#include "cementite/core/tensor.hpp"

namespace cementite::detail {

template <class X>
struct Entries {
  using Scalar = X;
  static constexpr int rank = 0, size = 1;

  /// The same shape, with a U in place of each number.
  template <class U>
  using With = U;

  /// How often the whole tensor holds stored number k.
  CEMENTITE_INLINE static constexpr int multiplicity(int) { return 1; }
};

template <int N, class T>
struct Entries<Vec<N, T>> {
  using Part = Entries<T>;
  using Scalar = typename Part::Scalar;
  static constexpr int rank = Part::rank + 1, size = N * Part::size;

  template <class U>
  using With = Vec<N, typename Part::template With<U>>;

  CEMENTITE_INLINE static constexpr int multiplicity(int k) {
    return Part::multiplicity(k % Part::size);
  }
};

template <int N, class T>
struct Entries<SymmetricTensor<N, T>> {
  using Part = Entries<T>;
  using Scalar = typename Part::Scalar;
  static constexpr int rank = Part::rank + 2, size = N * (N + 1) / 2 * Part::size;

  template <class U>
  using With = SymmetricTensor<N, typename Part::template With<U>>;

  CEMENTITE_INLINE static constexpr int multiplicity(int k) {
    return (k / Part::size < N ? 1 : 2) * Part::multiplicity(k % Part::size);
  }
};

template <class X>
using ScalarOf = typename Entries<X>::Scalar;

template <class X, class U>
using WithEntries = typename Entries<X>::template With<U>;

template <class X>
concept OfRank2 = Entries<X>::rank == 2;

/// Stored number k of x.
template <class X>
CEMENTITE_INLINE constexpr auto& stored(X& x, int k) {
  using Shape = Entries<std::remove_const_t<X>>;
  if constexpr (Shape::rank == 0) {
    return x;
  } else {
    return stored(x.components[k / Shape::Part::size], k % Shape::Part::size);
  }
}

}  // namespace cementite::detail
