#pragma once

// A *physics* is the integrand of a bilinear form at one quadrature point. Its `operator()(cell,
// qp, u, grad_u) const` returns a Flux that is linear in u and grad_u. MatrixFree applies a
// physics, and routine_of turns one into an element routine.

#include <type_traits>

#include "cementite/fem/assembly/routine/local.hpp"
#include "cementite/fem/elements/detail/point.hpp"

namespace cementite {

/// Stands for a member of a Flux that is always zero, so that nothing is computed for that member.
struct Absent {};

/// The result of a physics. For a test function v, the integrand is value . v + gradient : grad v.
template <class Value, class Gradient>
struct Flux {
  static constexpr bool has_value = !std::is_same_v<Value, Absent>;
  static constexpr bool has_gradient = !std::is_same_v<Gradient, Absent>;

  Value value;        ///< shaped like u
  Gradient gradient;  ///< shaped like grad_u
};

template <class Value, class Gradient>
Flux(Value, Gradient) -> Flux<Value, Gradient>;

namespace detail {

/// Calls a physics on the single field of element E. Kernels treat a scalar field as a vector of
/// one component, so this class converts between their types and the user's.
template <class E>
struct PointField {
  static_assert(E::n_fields == 1,
                "a physics needs a dof handler with one field; for several, write a routine");
  static_assert(E::template Field<0>::piola == Piola::none,
                "a physics needs a nodal field; for an edge or a face element, write a routine");
  static constexpr int n_components = E::template Field<0>::n_components;
  using T = typename E::Scalar;
  using Value = Vec<n_components, T>;
  using Gradient = Tensor<n_components, E::dim, T>;

  /// Evaluates the physics. Each member of the returned Flux is a Value or a Gradient, or Absent.
  template <class Physics, class Cell, class Point>
  CEMENTITE_INLINE static auto flux(const Physics& physics, const Cell& cell, const Point& qp,
                                    const Value& u, const Gradient& grad_u) {
    if constexpr (n_components == 1) {
      return call(physics, cell, qp, u[0], grad_u[0]);
    } else {
      return call(physics, cell, qp, u, grad_u);
    }
  }

  template <class Physics, class... Arguments>
  CEMENTITE_INLINE static auto call(const Physics& physics, const Arguments&... arguments) {
    if constexpr (std::is_invocable_v<const Physics&, const Arguments&...>) {
      return shaped(physics(arguments...));
    } else {
      static_assert(never<Physics>,
                    "a physics needs operator()(cell, qp, u, grad_u) const, with u and grad_u "
                    "shaped like the field");
      return Flux{Absent{}, Absent{}};
    }
  }

  template <class Result>
  CEMENTITE_INLINE static auto shaped(const Result& result) {
    if constexpr (requires {
                    value(result.value);
                    gradient(result.gradient);
                  }) {
      return Flux{value(result.value), gradient(result.gradient)};
    } else {
      static_assert(never<Result>,
                    "a physics gives Flux{a, b}, with a shaped like u and b like grad_u; either "
                    "may be Absent{}");
      return Flux{Absent{}, Absent{}};
    }
  }

  CEMENTITE_INLINE static Absent value(Absent) { return {}; }
  template <Number S>
  requires(n_components == 1) CEMENTITE_INLINE static Value value(S part) {
    return {static_cast<T>(part)};
  }
  template <Number S>
  CEMENTITE_INLINE static Value value(const Vec<n_components, S>& part) {
    return precision_cast<T>(part);
  }

  CEMENTITE_INLINE static Absent gradient(Absent) { return {}; }
  template <Number S>
  requires(n_components == 1) CEMENTITE_INLINE static Gradient
      gradient(const Vec<E::dim, S>& part) {
    return {precision_cast<T>(part)};
  }
  template <Number S>
  CEMENTITE_INLINE static Gradient gradient(const Tensor<n_components, E::dim, S>& part) {
    Gradient result{};
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) result[c] = precision_cast<T>(part[c]);
    return result;
  }

  /// The integrand for the test function whose component c has the given value and gradient, and
  /// whose other components are zero.
  template <class F>
  CEMENTITE_INLINE static T tested(const F& flux, int c, T shape_value,
                                   const Vec<E::dim, T>& shape_gradient) {
    T sum = -T(0);  // compilers may drop -0 from a sum, but not +0
    if constexpr (F::has_value) sum += flux.value[c] * shape_value;
    if constexpr (F::has_gradient) sum += dot(flux.gradient[c], shape_gradient);
    return sum;
  }
};

/// The element routine that computes the matrix of a physics. It adds nothing to fe. `Transposed`
/// evaluates the physics on the test functions, which is far less work for a kernel that computes a
/// few rows at a time, and gives the same matrix if the physics is symmetric.
template <class Physics, bool Transposed = false>
struct PhysicsRoutine {
  using Pointwise = Physics;
  static constexpr bool symmetric = is_symmetric<Physics>;

  Physics physics;

  template <class Cell, class Matrix, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, Matrix& Ke, Vector&) const {
    for (const auto qp : cell.quadrature_points()) {
      if constexpr (Transposed) {
        for (const auto i : cell.test_functions()) {
          const auto flux = flux_of(cell, qp, i);
          for (const auto j : cell.trial_functions()) Ke(i, j) += tested(cell, qp, flux, j);
        }
      } else {
        for (const auto j : cell.trial_functions()) {
          const auto flux = flux_of(cell, qp, j);
          for (const auto i : cell.test_functions()) Ke(i, j) += tested(cell, qp, flux, i);
        }
      }
    }
  }

  // The physics is linear, so dV can scale its arguments, outside the inner loop.
  template <class Cell, class Point, class Function>
  [[nodiscard]] CEMENTITE_INLINE auto flux_of(const Cell& cell, const Point& qp,
                                              const Function& function) const {
    using Field = PointField<typename Cell::Element>;
    return Field::flux(physics, UnslicedCell(cell), qp,
                       qp.dV() * Field::value(qp.shape_value(function)),
                       qp.dV() * Field::gradient(qp.shape_gradient(function)));
  }

  template <class Cell, class Point, class F, class Function>
  CEMENTITE_INLINE static auto tested(const Cell&, const Point& qp, const F& flux,
                                      const Function& function) {
    using Field = PointField<typename Cell::Element>;
    const int c = function.component();
    return Field::tested(flux, c, Field::value(qp.shape_value(function))[c],
                         Field::gradient(qp.shape_gradient(function))[c]);
  }
};

}  // namespace detail

/// Makes an element routine from a copy of a physics, so that an Assembler can build the matrix
/// that MatrixFree applies.
template <class Physics>
detail::PhysicsRoutine<Physics> routine_of(const Physics& physics) {
  return {physics};
}

}  // namespace cementite
