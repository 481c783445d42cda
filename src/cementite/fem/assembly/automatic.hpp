#pragma once

// Element routines for nonlinear problems, made by automatic differentiation of an energy density
// or a residual. They give the residual as f, and its derivative, the tangent, as K.
//
// Duals are taken by the values and gradients at a point, not by the cell's dofs, so their size
// does not grow with the element.

#include "cementite/fem/assembly/detail/calls.hpp"
#include "cementite/fem/assembly/detail/linearization.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// Made by from_residual.
template <class Residual, class T>
struct ResidualRoutine {
  static constexpr bool symmetric = detail::is_symmetric<Residual>;

  Residual residual;
  VectorView<const T> u;

  template <class Cell, class Matrix, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto qp : cell.quadrature_points()) {
      const auto at = detail::variables_at<Cell>(qp, u);
      const detail::LinearizingVector<Cell, decltype(qp), Matrix, Vector> both{cell, qp, Ke, fe};
      if constexpr (detail::is_discarded<Matrix>) {
        detail::call_residual(residual, cell, qp, detail::solution<Cell>(at), both);
      } else {
        detail::call_residual(residual, cell, qp, detail::solution<Cell>(detail::as_variables(at)),
                              both);
      }
    }
  }
};

/// Made by from_energy.
template <class Energy, class T>
struct EnergyRoutine {
  static constexpr bool symmetric = true;

  Energy energy;
  VectorView<const T> u;

  template <class Cell, class Matrix, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto qp : cell.quadrature_points()) {
      const auto at = detail::as_variables(detail::variables_at<Cell>(qp, u));
      if constexpr (detail::is_discarded<Matrix>) {
        add_residual<0>(cell, qp, fe, density(cell, qp, at) * qp.dV());
      } else {
        add_both<0>(cell, qp, Ke, fe, at);
      }
    }
  }

 private:
  template <class Cell, class Point, int N, class S>
  [[nodiscard]] CEMENTITE_INLINE S density(const Cell& cell, const Point& qp,
                                           const Vec<N, S>& at) const {
    return detail::call_at_solution(energy, cell, qp, detail::solution<Cell>(at));
  }

  template <int F, class Cell, class Point, class Vector, class S, int N>
  CEMENTITE_INLINE static void add_residual(const Cell& cell, const Point& qp, Vector& fe,
                                            const Dual<S, N>& work) {
    using Field = detail::FieldVariables<Cell, F>;
    const auto force =
        detail::derivatives_from<typename Field::template Value<S>>(work, Field::value);
    const auto flux =
        detail::derivatives_from<typename Field::template Gradient<S>>(work, Field::gradient);
    const bool forced = detail::depends_on_any(work, Field::value, Field::gradient);
    for (const auto i : cell.test_functions(FieldIndex<F>{})) {
      if (forced) fe(i) += detail::contract(force, qp.shape_value(i));
      fe(i) += detail::contract(flux, qp.shape_gradient(i));
    }
    if constexpr (F + 1 < Cell::Element::n_fields) add_residual<F + 1>(cell, qp, fe, work);
  }

  // fe(i) is the energy's derivative along test function i, and its derivatives give row i. A GPU's
  // lane has few test functions, and no registers for all the second derivatives.
  //
  // This takes a node's functions from component C on. With the component a constant, the others
  // stand still and cost nothing.
  template <int F, int C, class Cell, class Point, class Matrix, class Vector, int N, class S,
            class Iterator>
  CEMENTITE_INLINE void add_node(const Cell& cell, const Point& qp, Matrix& Ke, Vector& fe,
                                 const Vec<N, S>& at, Iterator& next) const {
    using Field = detail::FieldVariables<Cell, F>;
    using Plain = typename Cell::Scalar;
    const auto i = *next;
    Vec<N, Plain> along{};
    detail::write_variables<typename Field::template Value<Plain>>(along, Field::value,
                                                                   qp.shape_value(i));
    detail::write_variables<typename Field::template Gradient<Plain>>(along, Field::gradient,
                                                                      qp.shape_gradient(i));
    constexpr int row = Field::gradient + C * Cell::dim;
    Vec<N, Dual<S>> moving;
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) {
      const bool moves = k == Field::value + C || (row <= k && k < row + Cell::dim);
      moving[k] = moves ? Dual<S>(at[k], 0, along[k] * qp.dV()) : Dual<S>(at[k]);
    }
    const S entry = density(cell, qp, moving).derivative();
    fe(i) += entry.value();
    detail::add_row(cell, qp, Ke, i, entry);
    ++next;
    if constexpr (C + 1 < Field::n_components) add_node<F, C + 1>(cell, qp, Ke, fe, at, next);
  }

  template <int F, class Cell, class Point, class Matrix, class Vector, int N, class S>
  CEMENTITE_INLINE void add_both(const Cell& cell, const Point& qp, Matrix& Ke, Vector& fe,
                                 const Vec<N, S>& at) const {
    const auto functions = cell.test_functions(FieldIndex<F>{});
    for (auto next = functions.begin(); next != functions.end();) {
      add_node<F, 0>(cell, qp, Ke, fe, at, next);
    }
    if constexpr (F + 1 < Cell::Element::n_fields) add_both<F + 1>(cell, qp, Ke, fe, at);
  }
};

/// Made by integrand_of.
template <class Function, class T>
struct SolutionIntegrand {
  Function function;
  VectorView<const T> u;

  template <class Cell, class Point>
  CEMENTITE_INLINE auto operator()(const Cell& cell, const Point& qp) const {
    return detail::call_at_solution(function, cell, qp,
                                    detail::solution<Cell>(detail::variables_at<Cell>(qp, u)));
  }
};

/// The routine for a residual at `u`, a vector of the assembler's dof handler. The residual's
/// `operator()(cell, qp, u, fe)` loops over the test functions, and adds one point's terms to fe.
template <class Residual, class T>
ResidualRoutine<Residual, T> from_residual(const Residual& residual, const Vector<T>& u) {
  return {residual, u.view()};
}

/// The routine for the integral of an energy density at `u`. The energy's `operator()(cell, qp, u)`
/// gives the density, without dV.
template <class Energy, class T>
EnergyRoutine<Energy, T> from_energy(const Energy& energy, const Vector<T>& u) {
  return {energy, u.view()};
}

/// An energy, or another function of `(cell, qp, u)`, as an integrand.
template <class Function, class T>
SolutionIntegrand<Function, T> integrand_of(const Function& function, const Vector<T>& u) {
  return {function, u.view()};
}

/// The results would refer to a temporary: keep u in a variable.
template <class Residual, class T>
void from_residual(const Residual&, const Vector<T>&&) = delete;
template <class Energy, class T>
void from_energy(const Energy&, const Vector<T>&&) = delete;
template <class Function, class T>
void integrand_of(const Function&, const Vector<T>&&) = delete;

}  // namespace cementite
