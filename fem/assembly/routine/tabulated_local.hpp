#pragma once

// The Ke and fe of a whole cell whose size is known only at run time.

#include "cementite/fem/assembly/routine/local.hpp"
#include "cementite/fem/elements/tables/lagrange_nodes.hpp"

namespace cementite::detail {

/// A Ke in memory, with `stride` from one entry to the next.
template <class T>
struct StoredMatrix {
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

    // No other lane adds here. But a GPU need not wait for an atomic addition, as for a load.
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

/// Room on the stack for the fe of the largest cell.
template <class E>
using VectorRoom = Array<typename E::Scalar, max_nodes_per_field * E::n_components * E::n_cells>;

template <class T>
struct StoredVector {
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

template <class Stored, bool Plain>
using StoredLocal = std::conditional_t<Plain, Stored, WriteOnly<Stored>>;

}  // namespace cementite::detail
