#pragma once

// From the derivatives of an entry of fe by a point's variables to that entry's row of Ke.

#include "cementite/core/derivatives.hpp"
#include "cementite/fem/assembly/point_solution.hpp"
#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// True of the Ke that a routine is given where only f is assembled.
template <class Matrix>
inline constexpr bool is_discarded = false;
template <class T>
inline constexpr bool is_discarded<WriteOnly<Discard<T>>> = true;

template <int First, int End, class D>
CEMENTITE_INLINE bool depends_on_any(const D& x) {
  bool any = false;
  CEMENTITE_UNROLL
  for (int k = First; k < End; ++k) any = any || x.depends_on(k);
  return any;
}

/// The derivatives of x by the variables from `first` on, as an X.
template <class X, class D>
CEMENTITE_INLINE X derivatives_from(const D& x, int first) {
  X result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < Entries<X>::size; ++k) stored(result, k) = x.derivative(first + k);
  return result;
}

/// The full contraction of x with a shape function's value or gradient.
template <class X, class Shape>
CEMENTITE_INLINE auto contract(const X& x, const Shape& shape) {
  if constexpr (Entries<X>::rank == 0) {
    return x * shape;
  } else if constexpr (Entries<X>::rank == 1) {
    return dot(x, shape);
  } else {
    return ddot(x, shape);
  }
}

/// Adds the derivatives of `entry` along the trial functions of fields F and later to row i. The
/// masks are known when this is compiled, so the loops for what it does not depend on vanish.
template <int F = 0, class Cell, class Point, class Matrix, class Test, class D>
CEMENTITE_INLINE void add_row(const Cell& cell, const Point& qp, Matrix& Ke, const Test& i,
                              const D& entry) {
  using T = typename Cell::Scalar;
  using Field = FieldVariables<Cell, F>;
  if (depends_on_any<Field::value, Field::gradient>(entry)) {
    const auto slope = derivatives_from<typename Field::template Value<T>>(entry, Field::value);
    for (const auto j : cell.trial_functions(FieldIndex<F>{})) {
      Ke(i, j) += contract(slope, qp.shape_value(j));
    }
  }
  if (depends_on_any<Field::gradient, Field::end>(entry)) {
    const auto slope =
        derivatives_from<typename Field::template Gradient<T>>(entry, Field::gradient);
    for (const auto j : cell.trial_functions(FieldIndex<F>{})) {
      Ke(i, j) += contract(slope, qp.shape_gradient(j));
    }
  }
  if constexpr (F + 1 < Cell::Element::n_fields) add_row<F + 1>(cell, qp, Ke, i, entry);
}

/// The `fe` of a residual. What is added goes to the true fe, and any derivatives to Ke.
template <class Cell, class Point, class Matrix, class Vector>
struct LinearizingVector {
  const Cell& cell;
  const Point& qp;
  Matrix& Ke;
  Vector& fe;

  template <class Test>
  struct Row {
    const LinearizingVector& to;
    Test i;

    template <class S>
    CEMENTITE_INLINE void operator+=(S x) const {
      to.fe(i) += value_of(x);
      if constexpr (dual_depth<S> != 0) add_row(to.cell, to.qp, to.Ke, i, x);
    }
    template <class S>
    CEMENTITE_INLINE void operator-=(S x) const {
      *this += -x;
    }
  };

  template <class Test>
  CEMENTITE_INLINE Row<Test> operator()(const Test& i) const {
    return {*this, i};
  }
};

}  // namespace cementite::detail
