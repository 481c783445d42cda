#pragma once

// The solution at one quadrature point, as an energy or a residual sees it. The values and
// gradients of all fields form one flat vector of *variables*, with respect to which automatic
// differentiation takes derivatives.

#include "cementite/core/mechanics.hpp"
#include "cementite/fem/elements/detail/functions.hpp"
#include "cementite/fem/elements/piola/piola_map.hpp"

namespace cementite {
namespace detail {

/// The offsets of field F among the variables. The fields follow each other, each with its value
/// and then its gradient. The curl of an edge element, or the divergence of a face element, takes
/// the gradient's place.
template <class Cell, int F>
struct FieldVariables {
  static constexpr int n_components = Cell::Element::template Field<F>::n_components;
  static constexpr Piola piola = Cell::Element::template Field<F>::piola;
  static constexpr bool nodal = piola == Piola::none;

  /// The variables in which one shape function is not zero: its values, and those in all.
  static constexpr int function_values = nodal ? 1 : Cell::dim;
  static constexpr int function_size = Cell::dim + (nodal ? 1 : derivative_size<piola, Cell::dim>);

  template <int N, class S>
  using Several = std::conditional_t<N == 1, S, Vec<N, S>>;
  template <class S>
  using Value = Several<n_components * function_values, S>;
  template <class S>
  using Gradient =
      std::conditional_t<nodal, Value<Vec<Cell::dim, S>>, Several<function_size - Cell::dim, S>>;

  static constexpr int value = FieldVariables<Cell, F - 1>::end;
  static constexpr int gradient = value + n_components * function_values;
  static constexpr int end = value + n_components * function_size;

  /// The index of variable d of a shape function in this component.
  CEMENTITE_INLINE static constexpr int variable(int component, int d) {
    if (!nodal) return value + d;
    return d == 0 ? value + component : gradient + component * Cell::dim + d - 1;
  }
};

template <class Cell>
struct FieldVariables<Cell, -1> {
  static constexpr int end = 0;
};

template <class Cell>
inline constexpr int n_variables = FieldVariables<Cell, Cell::Element::n_fields - 1>::end;

/// On an interface, the variables of the cell *there* follow those of the cell *here*.
template <class Cell>
inline constexpr int n_point_variables = n_variables<Cell>*(Cell::Element::on_interface ? 2 : 1);

/// Reads a number or a tensor of type X from the variables, starting at index `first`.
template <class X, int N, class S>
CEMENTITE_INLINE X read_variables(const Vec<N, S>& variables, int first) {
  X x{};
  CEMENTITE_UNROLL
  for (int k = 0; k < Entries<X>::size; ++k) stored(x, k) = variables[first + k];
  return x;
}

template <class X, int N, class S>
CEMENTITE_INLINE void write_variables(Vec<N, S>& variables, int first, const X& x) {
  CEMENTITE_UNROLL
  for (int k = 0; k < Entries<X>::size; ++k) variables[first + k] = stored(x, k);
}

/// Interpolates the variables of fields F and later from the dof vector u. The compiler drops the
/// variables that nothing reads.
template <class Cell, int F = 0, class Point, class Dofs>
CEMENTITE_INLINE auto variables_at(const Point& qp, const Dofs& u) {
  if constexpr (requires { qp.there(); }) {
    Vec<n_point_variables<Cell>, typename Cell::Scalar> both{};
    write_variables(both, 0, variables_at<Cell>(qp.here(), u));
    write_variables(both, n_variables<Cell>, variables_at<Cell>(qp.there(), u));
    return both;
  } else if constexpr (F == Cell::Element::n_fields) {
    return Vec<n_variables<Cell>, typename Cell::Scalar>{};
  } else {
    using Field = FieldVariables<Cell, F>;
    auto variables = variables_at<Cell, F + 1>(qp, u);
    write_variables(variables, Field::value, qp.function_value(u, FieldIndex<F>{}));
    write_variables(variables, Field::gradient, qp.function_derivative(u, FieldIndex<F>{}));
    return variables;
  }
}

}  // namespace detail

/// The `u` argument of an energy or a residual: the fields at one quadrature point. The scalar type
/// S is a plain number or a dual number. Each function takes a field, such as `field<1>`, and
/// defaults to the first. `First` is where its side of an interface starts among the variables.
template <class Cell, class S, int First = 0>
class PointSolution {
  template <int F>
  using Field = detail::FieldVariables<Cell, F>;

 public:
  using Scalar = S;
  using OfCell = Cell;

  CEMENTITE_INLINE explicit PointSolution(const Vec<detail::n_point_variables<Cell>, S>& variables)
      : variables_(variables) {}

  /// The field's value: a Scalar for a scalar field, and a Vec for a vector field.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto value(detail::FieldIndex<F> = {}) const {
    using Value = typename Field<F>::template Value<S>;
    return detail::read_variables<Value>(variables_, First + Field<F>::value);
  }

  /// The field's gradient: a Vec for a scalar field, and for a vector field a Tensor with a row for
  /// each component.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto gradient(detail::FieldIndex<F> = {}) const {
    detail::require_nodal<Field<F>::piola>();
    return derivative<F>();
  }

  /// (grad u + grad u^T) / 2, for a field with one component per dimension.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE SymmetricTensor<Cell::dim, S> symmetric_gradient(
      detail::FieldIndex<F> f = {}) const {
    return to_symmetric(square_gradient(f));
  }

  /// For a face element, or a field with one component per dimension.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE S divergence(detail::FieldIndex<F> f = {}) const {
    detail::require_divergence<Field<F>::piola>();
    if constexpr (Field<F>::nodal) {
      return trace(square_gradient(f));
    } else {
      return derivative<F>();
    }
  }

  /// For an edge element, or a field with one component per dimension. It is a Scalar in 2D.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto curl(detail::FieldIndex<F> f = {}) const {
    detail::require_curl<Field<F>::piola>();
    if constexpr (Field<F>::nodal) {
      return detail::curl_of(square_gradient(f));
    } else {
      return derivative<F>();
    }
  }

  CEMENTITE_INLINE friend const Vec<detail::n_point_variables<Cell>, S>& variables_of(
      const PointSolution& u) {
    return u.variables_;
  }

 private:
  template <int F>
  [[nodiscard]] CEMENTITE_INLINE auto derivative() const {
    using Gradient = typename Field<F>::template Gradient<S>;
    return detail::read_variables<Gradient>(variables_, First + Field<F>::gradient);
  }

  template <int F>
  [[nodiscard]] CEMENTITE_INLINE auto square_gradient(detail::FieldIndex<F>) const {
    detail::require_nodal<Field<F>::piola>();
    static_assert(Field<F>::n_components == Cell::dim,
                  "this needs a field with a component per dimension");
    return detail::read_variables<Tensor<Cell::dim, Cell::dim, S>>(variables_,
                                                                   First + Field<F>::gradient);
  }

  const Vec<detail::n_point_variables<Cell>, S>& variables_;
};

/// The `u` argument on an interface. A jump is the value there minus the value here.
template <class Cell, class S>
class InterfaceSolution {
  using Variables = Vec<detail::n_point_variables<Cell>, S>;

 public:
  using Scalar = S;
  using OfCell = Cell;

  CEMENTITE_INLINE explicit InterfaceSolution(const Variables& variables) : variables_(variables) {}

  [[nodiscard]] CEMENTITE_INLINE auto here() const { return PointSolution<Cell, S>(variables_); }
  [[nodiscard]] CEMENTITE_INLINE auto there() const {
    return PointSolution<Cell, S, detail::n_variables<Cell>>(variables_);
  }

  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto value_jump(detail::FieldIndex<F> f = {}) const {
    return there().value(f) - here().value(f);
  }
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto value_average(detail::FieldIndex<F> f = {}) const {
    return 0.5F * (here().value(f) + there().value(f));
  }
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto gradient_jump(detail::FieldIndex<F> f = {}) const {
    return there().gradient(f) - here().gradient(f);
  }
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto gradient_average(detail::FieldIndex<F> f = {}) const {
    return 0.5F * (here().gradient(f) + there().gradient(f));
  }

  CEMENTITE_INLINE friend const Variables& variables_of(const InterfaceSolution& u) {
    return u.variables_;
  }

 private:
  const Variables& variables_;
};

namespace detail {

/// The solution that refers to these variables.
template <class Cell, int N, class S>
CEMENTITE_INLINE auto solution(const Vec<N, S>& variables) {
  if constexpr (Cell::Element::on_interface) {
    return InterfaceSolution<Cell, S>(variables);
  } else {
    return PointSolution<Cell, S>(variables);
  }
}

}  // namespace detail

}  // namespace cementite
