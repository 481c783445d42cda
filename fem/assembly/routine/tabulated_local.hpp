#pragma once

// The Ke and fe of a whole cell of a tabulated element, whose size is known only at run time.

#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// An n by n Ke in a buffer, by rows. On a GPU, consecutive entries are `stride` apart, so that the
/// matrices of neighbouring lanes interleave.
template <class T>
struct DynamicMatrix {
  using Scalar = T;

  T* values;
  Index stride;
  int n;

  [[nodiscard]] CEMENTITE_INLINE T& at(int k) const {
    return values[on_gpu ? GlobalIndex{k} * stride : k];
  }

  CEMENTITE_INLINE T& operator()(int i, int j) const {
    CEMENTITE_CHECK_INDEX("Ke", i, n);
    CEMENTITE_CHECK_INDEX("Ke", j, n);
    return at(i * n + j);
  }

  struct Sink {
    T* value;

    // No other lane adds to this entry. The addition is atomic because a GPU need not wait for an
    // atomic operation, as it would for a load.
    template <class X>
    CEMENTITE_INLINE void add(const X& x) const {
      if constexpr (on_gpu) {
        Kokkos::atomic_add(value, added(T(-0.0), x));
      } else {
        *value = added(*value, x);
      }
    }
  };

  template <int F, int G>
  CEMENTITE_INLINE Sink operator()(const Function<test, F, false>& i,
                                   const Function<trial, G, false>& j) const {
    return {&at(i.detail.local * n + j.detail.local)};
  }
};

/// Storage on the stack for the fe of the largest cell.
template <class E>
using VectorStorage = Array<typename E::Scalar, E::max_dofs>;

/// An fe of n entries, in storage that the caller provides.
template <class T>
struct DynamicVector {
  using Scalar = T;

  T* values;
  int n;

  CEMENTITE_INLINE void zero() const {
    for (int i = 0; i < n; ++i) values[i] = 0;
  }

  CEMENTITE_INLINE Scalar& operator()(int i) const {
    CEMENTITE_CHECK_INDEX("fe", i, n);
    return values[i];
  }

  template <int F>
  CEMENTITE_INLINE Sum<Scalar> operator()(const Function<test, F, false>& i) const {
    return {&values[i.detail.local]};
  }
};

/// What the routine gets: the matrix or vector itself with `whole_matrix`, and otherwise a
/// write-only wrapper.
template <class Local, bool WholeMatrix>
using DynamicLocal = std::conditional_t<WholeMatrix, Local, WriteOnly<Local>>;

}  // namespace cementite::detail
