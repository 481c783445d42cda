#pragma once

// The chain rule that turns the derivatives of fe(i) with respect to a point's variables into row i
// of Ke: Ke(i, j) = dfe(i)/du . N_j + dfe(i)/d(grad u) : grad N_j.

#include "cementite/core/derivatives.hpp"
#include "cementite/fem/assembly/point_solution.hpp"
#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// True for the type of Ke that a routine gets when only f is assembled.
template <class Matrix>
inline constexpr bool is_discarded = false;
template <class T>
inline constexpr bool is_discarded<WriteOnly<Discard<T>>> = true;

/// Whether the dual number x depends on any of the variables [First, End).
template <int First, int End, class D>
CEMENTITE_INLINE bool depends_on_any(const D& x) {
  bool any = false;
  CEMENTITE_UNROLL
  for (int k = First; k < End; ++k) any = any || x.depends_on(k);
  return any;
}

/// The derivatives of x with respect to the variables from `first` on, as a number or tensor X.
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

/// Adds to row i of Ke the derivatives of `entry` along the trial functions of fields F and later.
/// The dual's dependency masks are known at compile time, so the compiler removes the loops for
/// variables on which `entry` does not depend. The point's variables start at `First`.
template <int First, int F = 0, class Cell, class Point, class Matrix, class Test, class D>
CEMENTITE_INLINE void add_columns(const Cell& cell, const Point& qp, Matrix& Ke, const Test& i,
                                  const D& entry) {
  using T = typename Cell::Scalar;
  using Field = FieldVariables<Cell, F>;
  if (depends_on_any<First + Field::value, First + Field::gradient>(entry)) {
    const auto derivative =
        derivatives_from<typename Field::template Value<T>>(entry, First + Field::value);
    for (const auto j : cell.trial_functions(FieldIndex<F>{})) {
      Ke(i, j) += contract(derivative, qp.shape_value(j));
    }
  }
  if (depends_on_any<First + Field::gradient, First + Field::end>(entry)) {
    const auto derivative =
        derivatives_from<typename Field::template Gradient<T>>(entry, First + Field::gradient);
    for (const auto j : cell.trial_functions(FieldIndex<F>{})) {
      Ke(i, j) += contract(derivative, qp.shape_derivative(j));
    }
  }
  if constexpr (F + 1 < Cell::Element::n_fields) add_columns<First, F + 1>(cell, qp, Ke, i, entry);
}

/// The same for all fields, and for both sides of an interface.
template <class Cell, class Point, class Matrix, class Test, class D>
CEMENTITE_INLINE void add_row(const Cell& cell, const Point& qp, Matrix& Ke, const Test& i,
                              const D& entry) {
  if constexpr (Cell::Element::on_interface) {
    add_columns<0>(cell, qp.here(), Ke, i, entry);
    add_columns<n_variables<Cell>>(cell, qp.there(), Ke, i, entry);
  } else {
    add_columns<0>(cell, qp, Ke, i, entry);
  }
}

/// The `fe` argument of a residual. The value of each added term goes to the real fe, and the
/// term's derivatives go to Ke.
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
