#pragma once

// The solution at one quadrature point, as an energy or a residual sees it. The values and
// gradients of all fields form one flat vector of *variables*, with respect to which automatic
// differentiation takes derivatives.

#include "cementite/core/mechanics.hpp"
#include "cementite/fem/elements/detail/functions.hpp"

namespace cementite {
namespace detail {

/// The offsets of field F among the variables. The fields follow each other, each with its value
/// and then its gradient.
template <class Cell, int F>
struct FieldVariables {
  static constexpr int n_components = Cell::Element::template Field<F>::n_components;

  template <class S>
  using Value = std::conditional_t<n_components == 1, S, Vec<n_components, S>>;
  template <class S>
  using Gradient = Value<Vec<Cell::dim, S>>;

  static constexpr int value = FieldVariables<Cell, F - 1>::end;
  static constexpr int gradient = value + n_components;
  static constexpr int end = gradient + n_components * Cell::dim;

  /// The index of a component's value for d = 0, and otherwise of its derivative along axis d - 1.
  CEMENTITE_INLINE static constexpr int variable(int component, int d) {
    return d == 0 ? value + component : gradient + component * Cell::dim + d - 1;
  }
};

template <class Cell>
struct FieldVariables<Cell, -1> {
  static constexpr int end = 0;
};

template <class Cell>
inline constexpr int n_variables = FieldVariables<Cell, Cell::Element::n_fields - 1>::end;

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
  if constexpr (F == Cell::Element::n_fields) {
    return Vec<n_variables<Cell>, typename Cell::Scalar>{};
  } else {
    using Field = FieldVariables<Cell, F>;
    auto variables = variables_at<Cell, F + 1>(qp, u);
    write_variables(variables, Field::value, qp.function_value(u, FieldIndex<F>{}));
    write_variables(variables, Field::gradient, qp.function_gradient(u, FieldIndex<F>{}));
    return variables;
  }
}

}  // namespace detail

/// The `u` argument of an energy or a residual: the fields at one quadrature point. The scalar type
/// S is a plain number or a dual number. Each function takes a field, such as `field<1>`, and
/// defaults to the first.
template <class Cell, class S>
class PointSolution {
  template <int F>
  using Field = detail::FieldVariables<Cell, F>;

 public:
  using Scalar = S;

  CEMENTITE_INLINE explicit PointSolution(const Vec<detail::n_variables<Cell>, S>& variables)
      : variables_(variables) {}

  /// The field's value: a Scalar for a scalar field, and a Vec for a vector field.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto value(detail::FieldIndex<F> = {}) const {
    using Value = typename Field<F>::template Value<S>;
    return detail::read_variables<Value>(variables_, Field<F>::value);
  }

  /// The field's gradient: a Vec for a scalar field, and for a vector field a Tensor with a row for
  /// each component.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto gradient(detail::FieldIndex<F> = {}) const {
    using Gradient = typename Field<F>::template Gradient<S>;
    return detail::read_variables<Gradient>(variables_, Field<F>::gradient);
  }

  /// (grad u + grad u^T) / 2, for a field with one component per dimension.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE SymmetricTensor<Cell::dim, S> symmetric_gradient(
      detail::FieldIndex<F> f = {}) const {
    return to_symmetric(square_gradient(f));
  }

  /// The trace of the gradient, for a field with one component per dimension.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE S divergence(detail::FieldIndex<F> f = {}) const {
    return trace(square_gradient(f));
  }

 private:
  template <int F>
  [[nodiscard]] CEMENTITE_INLINE auto square_gradient(detail::FieldIndex<F>) const {
    static_assert(Field<F>::n_components == Cell::dim,
                  "this needs a field with a component per dimension");
    return detail::read_variables<Tensor<Cell::dim, Cell::dim, S>>(variables_, Field<F>::gradient);
  }

  const Vec<detail::n_variables<Cell>, S>& variables_;
};

namespace detail {

template <class Cell, int N, class S>
CEMENTITE_INLINE PointSolution<Cell, S> solution(const Vec<N, S>& variables) {
  return PointSolution<Cell, S>(variables);
}

}  // namespace detail

}  // namespace cementite
