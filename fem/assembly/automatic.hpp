#pragma once

// Element routines for nonlinear problems, made by forward-mode automatic differentiation of an
// energy density or a residual. They assemble the residual as f, and its derivative, the tangent,
// as K.
//
// The independent variables are the fields' values and gradients at a quadrature point, not the
// cell's dofs, so the size of a dual number does not grow with the element. The chain rule through
// the shape functions then gives Ke.

#include "cementite/fem/assembly/autodiff/linearization.hpp"
#include "cementite/fem/assembly/autodiff/staged_energy.hpp"
#include "cementite/fem/assembly/routine/calls.hpp"
#include "cementite/fem/assembly/time_derivative.hpp"
#include "cementite/fem/elements/detail/point.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {
namespace detail {

/// The element routine that from_residual returns.
template <class Residual, class T>
struct ResidualRoutine {
  static constexpr bool symmetric = is_symmetric<Residual>;

  Residual residual;
  VectorView<const T> u;

  [[nodiscard]] const VectorView<const T>& linearized_at() const { return u; }

  template <class Cell, class Matrix, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto qp : cell.quadrature_points()) {
      const auto at = variables_at<Cell>(qp, u);
      const LinearizingVector<Cell, decltype(qp), Matrix, Vector> both{cell, qp, Ke, fe};
      if constexpr (is_discarded<Matrix>) {
        call_residual(residual, cell, qp, solution<Cell>(at), both);
      } else {
        call_residual(residual, cell, qp, solution<Cell>(as_variables(at)), both);
      }
    }
  }
};

/// Stands for a cell of element E where only its variables matter.
template <class E>
struct CellOf {
  using Element = E;
  static constexpr int dim = E::dim;
};

/// The element routine that from_energy returns. For the energy W(u), it computes fe(i) = dW/du_i
/// and Ke(i, j) = d2W/(du_i du_j).
template <class Energy, class T>
struct EnergyRoutine {
  using Pointwise = Energy;
  static constexpr bool symmetric = true;

  /// The number of values that stage() writes. A large cell has many more test functions than a
  /// point has variables, so the derivatives with respect to the variables are taken once and
  /// shared by all functions and tiles.
  template <class E>
  static constexpr int n_staged =
      E::on_interface ? 0 : StagedEnergy<T, n_variables<CellOf<E>>>::size;

  Energy energy;
  VectorView<const T> u;

  [[nodiscard]] const VectorView<const T>& linearized_at() const { return u; }

  template <class Cell, class Matrix, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto qp : cell.quadrature_points()) {
      if constexpr (is_discarded<Matrix>) {
        const auto at = as_variables(variables_at<Cell>(qp, u));
        const auto weighted_energy = density(cell, qp, at) * qp.dV();
        if constexpr (Cell::Element::on_interface) {
          add_residual<0, 0>(cell, qp.here(), fe, weighted_energy);
          add_residual<0, n_variables<Cell>>(cell, qp.there(), fe, weighted_energy);
        } else {
          add_residual<0, 0>(cell, qp, fe, weighted_energy);
        }
      } else if constexpr (Cell::Element::on_interface) {
        add_on_interface<0>(cell, qp, Ke, fe, as_variables(variables_at<Cell>(qp, u)));
      } else if constexpr (requires { source_of(qp).extra(); }) {
        add_staged(cell, qp, Ke, fe, source_of(qp).extra());
      } else if constexpr (Cell::Element::tabulated || !on_gpu || has_many_variables<Cell>) {
        T numbers[StagedEnergy<T, n_variables<Cell>>::size];
        stage(cell, qp, numbers);
        add_staged(cell, qp, Ke, fe, numbers);
      } else {
        add_both<0, true>(cell, qp, Ke, fe, as_variables(variables_at<Cell>(qp, u)));
      }
    }
  }

  /// For the kernels: writes the energy's first and second derivatives at a point to `numbers`, in
  /// the layout of StagedEnergy.
  template <class Cell, class Point>
  CEMENTITE_INLINE void stage(const Cell& cell, const Point& qp, T* numbers) const {
    const StagedEnergy<T, n_variables<Cell>> to{numbers};
    to.has_values() = 0;
    if constexpr (has_many_variables<Cell>) {
      stage_in_pieces(cell, qp, variables_at<Cell>(qp, u), to);
    } else {
      stage_component<0, 0>(cell, qp, variables_at<Cell>(qp, u), to);
    }
  }

  /// A routine that adds NaN to fe where the energy is not finite, and otherwise adds 0. Newton's
  /// method uses it to reject such states.
  struct Test;
  [[nodiscard]] Test energy_test() const { return {*this}; }

 private:
  // Beyond this, nvcc takes tens of minutes over a copy of the energy for each component.
  template <class Cell>
  static constexpr bool has_many_variables = n_variables<Cell> > 20;

  // The value and the derivative of one shape function of field F.
  template <class Cell, int F>
  using Direction = Vec<FieldVariables<Cell, F>::function_size, T>;

  template <class Cell, class Point, int N, class S>
  [[nodiscard]] CEMENTITE_INLINE S density(const Cell& cell, const Point& qp,
                                           const Vec<N, S>& at) const {
    return call_at_solution(energy, UnslicedCell(cell), qp, solution<Cell>(at));
  }

  // Adds the first derivatives to fe, for fields F and later, where no Ke is wanted. The point's
  // variables start at `First`.
  template <int F, int First, class Cell, class Point, class Vector, class S, int N>
  CEMENTITE_INLINE static void add_residual(const Cell& cell, const Point& qp, Vector& fe,
                                            const Dual<S, N>& weighted_energy) {
    using Field = FieldVariables<Cell, F>;
    const auto source =
        derivatives_from<typename Field::template Value<S>>(weighted_energy, First + Field::value);
    const auto flux = derivatives_from<typename Field::template Gradient<S>>(
        weighted_energy, First + Field::gradient);
    const bool has_source =
        depends_on_any<First + Field::value, First + Field::gradient>(weighted_energy);
    for (const auto i : cell.test_functions(FieldIndex<F>{})) {
      if (has_source) fe(i) += contract(source, qp.shape_value(i));
      fe(i) += contract(flux, qp.shape_derivative(i));
    }
    if constexpr (F + 1 < Cell::Element::n_fields)
      add_residual<F + 1, First>(cell, qp, fe, weighted_energy);
  }

  // Differentiates along each test function of fields F and later, which lives on either side.
  template <int F, class Cell, class Point, class Matrix, class Vector, int N>
  CEMENTITE_INLINE void add_on_interface(const Cell& cell, const Point& qp, Matrix& Ke, Vector& fe,
                                         const Vec<N, Dual<T, N>>& at) const {
    using S = Dual<T, N>;
    using Field = FieldVariables<Cell, F>;
    using Value = typename Field::template Value<T>;
    using Gradient = typename Field::template Gradient<T>;
    for (const auto i : cell.test_functions(FieldIndex<F>{})) {
      Vec<N, T> direction{};
      write_variables<Value>(direction, Field::value, qp.here().shape_value(i));
      write_variables<Gradient>(direction, Field::gradient, qp.here().shape_derivative(i));
      write_variables<Value>(direction, N / 2 + Field::value, qp.there().shape_value(i));
      write_variables<Gradient>(direction, N / 2 + Field::gradient, qp.there().shape_derivative(i));
      Vec<N, Dual<S>> seeded;
      CEMENTITE_UNROLL
      for (int k = 0; k < N; ++k) {
        const bool own = Field::value <= k % (N / 2) && k % (N / 2) < Field::end;
        seeded[k] = own ? Dual<S>(at[k], 0, direction[k] * qp.dV()) : Dual<S>(at[k]);
      }
      const S entry = density(cell, qp, seeded).derivative();
      fe(i) += entry.value();
      add_row(cell, qp, Ke, i, entry);
    }
    if constexpr (F + 1 < Cell::Element::n_fields) add_on_interface<F + 1>(cell, qp, Ke, fe, at);
  }

  // The directional derivative of the energy density times dV along a test function in component C
  // of field F. `direction` holds that function's value and gradient. The result is a dual number,
  // whose derivatives give a row of Ke. Since C is a constant, the compiler drops the terms of the
  // other components.
  template <int F, int C, bool = true, class Cell, class Point, int N>
  [[nodiscard]] CEMENTITE_INLINE Dual<T, N> derivative(const Cell& cell, const Point& qp,
                                                       const Vec<N, Dual<T, N>>& at,
                                                       const Direction<Cell, F>& direction) const {
    using S = Dual<T, N>;
    Vec<N, Dual<S>> seeded;
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) seeded[k] = Dual<S>(at[k]);
    CEMENTITE_UNROLL
    for (int d = 0; d < FieldVariables<Cell, F>::function_size; ++d) {
      const int k = FieldVariables<Cell, F>::variable(C, d);
      seeded[k] = Dual<S>(at[k], 0, direction[d] * qp.dV());
    }
    return density(cell, qp, seeded).derivative();
  }

  // The same, from staged derivatives.
  template <int F, int C, bool Values, class Cell, class Point, int N>
  [[nodiscard]] CEMENTITE_INLINE static auto derivative(const Cell&, const Point&,
                                                        const StagedEnergy<const T, N>& at,
                                                        const Direction<Cell, F>& direction) {
    using DirectionalDerivative =
        typename StagedEnergy<const T, N>::template DirectionalDerivative<Cell, F, C, Values>;
    return DirectionalDerivative{at, direction};
  }

  // Stages the Hessian's row for variable d of a function in component C of field F.
  template <int F, int C, class Cell, class Point, int N>
  CEMENTITE_OUTLINE_ON_CPU void stage_row(const Cell& cell, const Point& qp,
                                          const Vec<N, T>& values, int d,
                                          const StagedEnergy<T, N>& to) const {
    using Field = FieldVariables<Cell, F>;
    Direction<Cell, F> direction{};
    CEMENTITE_UNROLL
    for (int k = 0; k < Field::function_size; ++k) direction[k] = k == d ? T(1) : T(0);
    const Dual<T, N> row = derivative<F, C>(cell, qp, as_variables(values), direction);
    to.store(Field::variable(C, d), row);
    if (d < Field::function_values && !is_zero(row)) to.has_values() = 1;
  }

  // Stages the rows of the Hessian for component C of field F, and for all later components.
  template <int F, int C, class Cell, class Point, int N>
  CEMENTITE_INLINE void stage_component(const Cell& cell, const Point& qp, const Vec<N, T>& at,
                                        const StagedEnergy<T, N>& to) const {
    using Field = FieldVariables<Cell, F>;
    repeat<Field::function_size, false>([&](int d) { stage_row<F, C>(cell, qp, at, d, to); });
    if constexpr (C + 1 < Field::n_components) {
      stage_component<F, C + 1>(cell, qp, at, to);
    } else if constexpr (F + 1 < Cell::Element::n_fields) {
      stage_component<F + 1, 0>(cell, qp, at, to);
    }
  }

  // Stages a few entries of a row at a time, with one small copy of the energy in a loop.
  template <class Cell, class Point, int N>
  CEMENTITE_OUTLINE_ON_CPU void stage_in_pieces(const Cell& cell, const Point& qp,
                                                const Vec<N, T>& at,
                                                const StagedEnergy<T, N>& to) const {
    constexpr int width = 4;
    using S = Dual<T, width>;
    to.has_values() = 1;
    for (int row = 0; row < N; ++row) {
      for (int first = 0; first <= row; first += width) {
        Vec<N, Dual<S>> seeded;
        CEMENTITE_UNROLL
        for (int k = 0; k < N; ++k) {
          const S variable(at[k], k % width, k - k % width == first ? T(1) : T(0));
          seeded[k] = Dual<S>(variable, 0, k == row ? qp.dV() : T(0));
        }
        to.store(row, density(cell, qp, seeded).derivative(), first);
      }
    }
  }

  // Adds the rows of one node's test functions, from component C on. fe(i) is the energy's
  // derivative along test function i, and the derivatives of fe(i) give row i of Ke. Working row by
  // row suits a GPU, whose lanes have few test functions and too few registers for the whole
  // Hessian.
  template <int F, int C, bool Values, class Cell, class Point, class Matrix, class Vector,
            class At, class Iterator>
  CEMENTITE_INLINE void add_node(const Cell& cell, const Point& qp, Matrix& Ke, Vector& fe,
                                 const At& at, Iterator& next) const {
    using Field = FieldVariables<Cell, F>;
    const auto i = *next;
    Direction<Cell, F> direction{};
    if constexpr (Field::nodal) {
      direction[0] = source_of(qp).template value<test>(i.detail.node);
      write_variables(direction, 1, source_of(qp).template gradient<test>(i.detail.node));
    } else {
      write_variables<typename Field::template Value<T>>(direction, 0, qp.shape_value(i));
      write_variables<typename Field::template Gradient<T>>(direction, Cell::dim,
                                                            qp.shape_derivative(i));
    }
    const auto entry = derivative<F, C, Values>(cell, qp, at, direction);
    fe(i) += entry.value();
    add_row(cell, qp, Ke, i, entry);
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
    const StagedEnergy<const T, n_variables<Cell>> at{numbers};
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
      const auto at = as_variables(variables_at<Cell>(qp, routine.u));
      zero *= routine.density(cell, qp, at).value();  ///< 0 times infinity or NaN is NaN
    }
    for (const auto i : cell.test_functions(FieldIndex<0>{})) fe(i) += zero;
  }
};

/// Gives a residual the solution's rate of change as a further argument.
template <class Residual>
struct WithRate {
  static constexpr bool symmetric = is_symmetric<Residual>;

  Residual residual;
  VectorView<const double> rate;
  double shift;

  template <class Cell, class Point, class Solution, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                   Vector& fe) const {
    const auto values = variables_at<Cell>(qp, rate);
    auto rates = variables_of(u);
    CEMENTITE_UNROLL
    for (int k = 0; k < n_point_variables<Cell>; ++k) {
      rates[k] = values[k] + shift * (rates[k] - value_of(rates[k]));
    }
    residual(cell, qp, u, solution<Cell>(rates), fe);
  }
};

/// The integrand that integrand_of returns.
template <class Function, class T>
struct SolutionIntegrand {
  Function function;
  VectorView<const T> u;

  template <class Cell, class Point>
  CEMENTITE_INLINE auto operator()(const Cell& cell, const Point& qp) const {
    return call_at_solution(function, cell, qp, solution<Cell>(variables_at<Cell>(qp, u)));
  }
};

}  // namespace detail

/// Returns the element routine that assembles a residual and its tangent at `u`, a vector of the
/// assembler's dof handler. The routine holds a view of `u`. The residual's `operator()(cell, qp,
/// u, fe) const` gets a PointSolution, loops over the test functions, and adds one quadrature
/// point's terms to fe.
template <class Residual, class T>
detail::ResidualRoutine<Residual, T> from_residual(const Residual& residual, const Vector<T>& u) {
  return {residual, u.view()};
}

/// As above, for a residual whose `operator()(cell, qp, u, dudt, fe) const` also takes the rate.
template <class Residual>
auto from_residual(const Residual& residual, const Vector<double>& u, const TimeDerivative& rate) {
  return from_residual(detail::WithRate<Residual>{residual, rate.values.view(), rate.shift}, u);
}

/// Returns the element routine that assembles the gradient and the Hessian of an energy at `u`. The
/// routine holds a view of `u`. The energy's `operator()(cell, qp, u) const` gets a PointSolution
/// and returns the energy density, without the factor dV.
template <class Energy, class T>
detail::EnergyRoutine<Energy, T> from_energy(const Energy& energy, const Vector<T>& u) {
  return {energy, u.view()};
}

/// Turns an energy density, or any other function of `(cell, qp, u)`, into an integrand that
/// evaluates it at the solution `u`.
template <class Function, class T>
detail::SolutionIntegrand<Function, T> integrand_of(const Function& function, const Vector<T>& u) {
  return {function, u.view()};
}

/// These overloads are deleted because the result would view a temporary. Keep u in a variable.
template <class Residual, class T>
void from_residual(const Residual&, const Vector<T>&&) = delete;
template <class Energy, class T>
void from_energy(const Energy&, const Vector<T>&&) = delete;
template <class Function, class T>
void integrand_of(const Function&, const Vector<T>&&) = delete;

}  // namespace cementite
