#pragma once

// Time-harmonic problems, whose coefficients are complex. The real and the imaginary part of the
// unknown are the dof handler's first two fields, which have the same interpolation.

#include "cementite/fem/elements/detail/point.hpp"

namespace cementite {

/// A complex number for kernels.
using Complex = Kokkos::complex<double>;

namespace detail {

/// Writes (A + iB)(x + iy) = f + ig as the real system [A -B; -B -A] [x; y] = [f; -g], which is
/// symmetric if A and B are.
template <class Form>
struct ComplexRoutine {
  using Pointwise = Form;

  Form form;

  template <class Cell, class Matrix, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    static_assert(Cell::Element::n_fields == 2,
                  "a complex form needs a dof handler with two fields, for the real and the "
                  "imaginary part");
    for (const auto& qp : cell.quadrature_points()) {
      add_rows<0>(cell, qp, Ke, fe);
      add_rows<1>(cell, qp, Ke, fe);
    }
  }

 private:
  template <int F, class Cell, class Point, class Matrix, class Vector>
  CEMENTITE_INLINE void add_rows(const Cell& cell, const Point& qp, Matrix& Ke, Vector& fe) const {
    const UnslicedCell whole(cell);
    for (const auto i : cell.test_functions(FieldIndex<F>{})) {
      using Test = decltype(i);
      constexpr bool has_load =
          std::is_invocable_v<const Form&, decltype(whole)&, const Point&, Test&>;
      constexpr bool has_matrix =
          std::is_invocable_v<const Form&, decltype(whole)&, const Point&, Test&, Test&>;
      static_assert(
          has_load || has_matrix,
          "a complex form needs operator()(cell, qp, i, j) const, operator()(cell, qp, i) "
          "const, or both");
      if constexpr (has_load) {
        const Complex load = form(whole, qp, i);
        fe(i) += (F == 0 ? load.real() : -load.imag()) * qp.dV();
      }
      if constexpr (has_matrix) {
        for (const auto j : cell.trial_functions(FieldIndex<0>{})) {
          const Complex entry = form(whole, qp, i, j);
          Ke(i, j) += (F == 0 ? entry.real() : -entry.imag()) * qp.dV();
        }
        for (const auto j : cell.trial_functions(FieldIndex<1>{})) {
          const Complex entry = form(whole, qp, i, j);
          Ke(i, j) -= (F == 0 ? entry.imag() : entry.real()) * qp.dV();
        }
      }
    }
  }
};

}  // namespace detail

/// Makes an element routine from a complex form. Its `operator()(cell, qp, i, j) const` returns the
/// integrand of the matrix for the test function i and the trial function j, and its
/// `operator()(cell, qp, i) const` that of the load. Either may be left out. Both return a Complex,
/// without the factor dV.
template <class Form>
detail::ComplexRoutine<Form> from_complex_form(const Form& form) {
  return {form};
}

}  // namespace cementite
