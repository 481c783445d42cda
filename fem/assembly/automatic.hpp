#pragma once

// Element routines for nonlinear problems, made by automatic differentiation of an energy density
// or a residual. They give the residual as f, and its derivative, the tangent, as K.
//
// Duals are taken by the values and gradients at a point, not by the cell's dofs, so their size
// does not grow with the element.

#include "cementite/fem/assembly/autodiff/linearization.hpp"
#include "cementite/fem/assembly/autodiff/staged_energy.hpp"
#include "cementite/fem/assembly/routine/calls.hpp"
#include "cementite/fem/elements/detail/point.hpp"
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
  using Pointwise = Energy;
  static constexpr bool symmetric = true;

  /// A large cell has many more test functions than a point has variables, so it takes the
  /// derivatives by those once, for all its functions and tiles.
  template <class E>
  static constexpr int n_staged = detail::StagedEnergy<T, E::n_components*(E::dim + 1)>::size;

  Energy energy;
  VectorView<const T> u;

  template <class Cell, class Matrix, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto qp : cell.quadrature_points()) {
      if constexpr (detail::is_discarded<Matrix>) {
        const auto at = detail::as_variables(detail::variables_at<Cell>(qp, u));
        add_residual<0>(cell, qp, fe, density(cell, qp, at) * qp.dV());
      } else if constexpr (requires { source_of(qp).extra(); }) {
        add_staged(cell, qp, Ke, fe, source_of(qp).extra());
      } else if constexpr (Cell::Element::tabulated) {
        T numbers[n_staged<typename Cell::Element>];
        stage(cell, qp, numbers);
        add_staged(cell, qp, Ke, fe, numbers);
      } else {
        add_both<0, true>(cell, qp, Ke, fe,
                          detail::as_variables(detail::variables_at<Cell>(qp, u)));
      }
    }
  }

  template <class Cell, class Point>
  CEMENTITE_INLINE void stage(const Cell& cell, const Point& qp, T* numbers) const {
    const detail::StagedEnergy<T, detail::n_variables<Cell>> to{numbers};
    to.has_values() = 0;
    stage_component<0, 0>(cell, qp, detail::as_variables(detail::variables_at<Cell>(qp, u)), to);
  }

  /// A routine that adds NaN to fe where the energy is not finite, and else 0.
  struct Test;
  [[nodiscard]] Test energy_test() const { return {*this}; }

 private:
  template <class Cell, class Point, int N, class S>
  [[nodiscard]] CEMENTITE_INLINE S density(const Cell& cell, const Point& qp,
                                           const Vec<N, S>& at) const {
    return detail::call_at_solution(energy, detail::UnslicedCell(cell), qp,
                                    detail::solution<Cell>(at));
  }

  template <int F, class Cell, class Point, class Vector, class S, int N>
  CEMENTITE_INLINE static void add_residual(const Cell& cell, const Point& qp, Vector& fe,
                                            const Dual<S, N>& work) {
    using Field = detail::FieldVariables<Cell, F>;
    const auto force =
        detail::derivatives_from<typename Field::template Value<S>>(work, Field::value);
    const auto flux =
        detail::derivatives_from<typename Field::template Gradient<S>>(work, Field::gradient);
    const bool forced = detail::depends_on_any<Field::value, Field::gradient>(work);
    for (const auto i : cell.test_functions(FieldIndex<F>{})) {
      if (forced) fe(i) += detail::contract(force, qp.shape_value(i));
      fe(i) += detail::contract(flux, qp.shape_gradient(i));
    }
    if constexpr (F + 1 < Cell::Element::n_fields) add_residual<F + 1>(cell, qp, fe, work);
  }

  // The energy's derivative along a function of component C of field F, whose value and gradient
  // are `along`. With the component a constant, the other variables stand still and cost nothing.
  template <int F, int C, bool = true, class Cell, class Point, int N>
  [[nodiscard]] CEMENTITE_INLINE Dual<T, N> derivative(const Cell& cell, const Point& qp,
                                                       const Vec<N, Dual<T, N>>& at,
                                                       const Vec<Cell::dim + 1, T>& along) const {
    using S = Dual<T, N>;
    Vec<N, Dual<S>> moving;
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) moving[k] = Dual<S>(at[k]);
    CEMENTITE_UNROLL
    for (int d = 0; d <= Cell::dim; ++d) {
      const int k = detail::FieldVariables<Cell, F>::variable(C, d);
      moving[k] = Dual<S>(at[k], 0, along[d] * qp.dV());
    }
    return density(cell, qp, moving).derivative();
  }

  template <int F, int C, bool Values, class Cell, class Point, int N>
  [[nodiscard]] CEMENTITE_INLINE static auto derivative(const Cell&, const Point&,
                                                        const detail::StagedEnergy<const T, N>& at,
                                                        const Vec<Cell::dim + 1, T>& along) {
    using Along = typename detail::StagedEnergy<const T, N>::template Along<Cell, F, C, Values>;
    return Along{at, along};
  }

  template <int F, int C, class Cell, class Point, int N>
  CEMENTITE_INLINE void stage_component(const Cell& cell, const Point& qp,
                                        const Vec<N, Dual<T, N>>& at,
                                        const detail::StagedEnergy<T, N>& to) const {
    using Field = detail::FieldVariables<Cell, F>;
    detail::repeat<Cell::dim + 1, false>([&](int d) {
      Vec<Cell::dim + 1, T> along{};
      CEMENTITE_UNROLL
      for (int k = 0; k <= Cell::dim; ++k) along[k] = k == d ? T(1) : T(0);
      const Dual<T, N> row = derivative<F, C>(cell, qp, at, along);
      to.store(Field::variable(C, d), row);
      if (d == 0 && !detail::is_zero(row)) to.has_values() = 1;
    });
    if constexpr (C + 1 < Field::n_components) {
      stage_component<F, C + 1>(cell, qp, at, to);
    } else if constexpr (F + 1 < Cell::Element::n_fields) {
      stage_component<F + 1, 0>(cell, qp, at, to);
    }
  }

  // fe(i) is the energy's derivative along test function i, and its derivatives give row i. A GPU's
  // lane has few test functions, and no registers for all the second derivatives.
  //
  // This takes a node's functions from component C on.
  template <int F, int C, bool Values, class Cell, class Point, class Matrix, class Vector,
            class At, class Iterator>
  CEMENTITE_INLINE void add_node(const Cell& cell, const Point& qp, Matrix& Ke, Vector& fe,
                                 const At& at, Iterator& next) const {
    using Field = detail::FieldVariables<Cell, F>;
    const auto i = *next;
    Vec<Cell::dim + 1, T> along{source_of(qp).template value<detail::test>(i.detail.node)};
    const auto gradient = source_of(qp).template gradient<detail::test>(i.detail.node);
    CEMENTITE_UNROLL
    for (int d = 0; d < Cell::dim; ++d) along[d + 1] = gradient[d];
    const auto entry = derivative<F, C, Values>(cell, qp, at, along);
    fe(i) += entry.value();
    detail::add_row(cell, qp, Ke, i, entry);
    ++next;
    if constexpr (C + 1 < Field::n_components)
      add_node<F, C + 1, Values>(cell, qp, Ke, fe, at, next);
  }

  template <int F, bool Values, class Cell, class Point, class Matrix, class Vector, class At>
  CEMENTITE_INLINE void add_both(const Cell& cell, const Point& qp, Matrix& Ke, Vector& fe,
                                 const At& at) const {
    const auto functions = cell.test_functions(FieldIndex<F>{});
    for (auto next = functions.begin(); next != functions.end();) {
      add_node<F, 0, Values>(cell, qp, Ke, fe, at, next);
    }
    if constexpr (F + 1 < Cell::Element::n_fields) add_both<F + 1, Values>(cell, qp, Ke, fe, at);
  }

  template <class Cell, class Point, class Matrix, class Vector>
  CEMENTITE_INLINE void add_staged(const Cell& cell, const Point& qp, Matrix& Ke, Vector& fe,
                                   const T* numbers) const {
    const detail::StagedEnergy<const T, detail::n_variables<Cell>> at{numbers};
    if (at.has_values() != 0) {
      add_both<0, true>(cell, qp, Ke, fe, at);
    } else {
      add_both<0, false>(cell, qp, Ke, fe, at);
    }
  }
};

template <class Energy, class T>
struct EnergyRoutine<Energy, T>::Test {
  using Pointwise = Energy;

  EnergyRoutine routine;

  template <class Cell, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, Vector& fe) const {
    T zero = 0;
    for (const auto qp : cell.quadrature_points()) {
      const auto at = detail::as_variables(detail::variables_at<Cell>(qp, routine.u));
      zero *= routine.density(cell, qp, at).value();
    }
    for (const auto i : cell.test_functions(FieldIndex<0>{})) fe(i) += zero;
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
