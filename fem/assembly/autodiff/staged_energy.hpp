#pragma once

// The gradient and Hessian of an energy density at one quadrature point, computed once and shared
// by all test functions.

#include "cementite/core/dual.hpp"
#include "cementite/fem/assembly/point_solution.hpp"

namespace cementite::detail {

template <class T, int N>
CEMENTITE_INLINE bool is_zero(const Dual<T, N>& x) {
  bool zero = x.value() == 0;
  CEMENTITE_UNROLL
  for (int k = 0; k < N; ++k) zero = zero && x.derivative(k) == 0;
  return zero;
}

/// Whether variable k is the value of field F or a later one, and not part of a gradient.
template <class Cell, int F = 0>
CEMENTITE_INLINE constexpr bool is_value(int k) {
  if constexpr (F == Cell::Element::n_fields) {
    return false;
  } else {
    using Field = FieldVariables<Cell, F>;
    return (Field::value <= k && k < Field::gradient) || is_value<Cell, F + 1>(k);
  }
}

/// A view of the first and second derivatives of an energy density with respect to a point's N
/// variables, times dV. The layout is a flag, the N first derivatives, and the lower triangle of
/// the Hessian by rows.
template <class T, int N>
struct StagedEnergy {
  using Scalar = std::remove_const_t<T>;
  static constexpr int size = 1 + N + N * (N + 1) / 2;

  T* numbers;

  /// 0 if the energy depends only on gradients, as in hyperelasticity, which saves half of the
  /// work.
  [[nodiscard]] CEMENTITE_INLINE T& has_values() const { return numbers[0]; }

  /// Stores `row`, which is the derivative with respect to variable k, and its own derivatives
  /// with respect to the M variables from `start` on.
  template <int M>
  CEMENTITE_INLINE void store(int k, const Dual<Scalar, M>& row, int start = 0) const {
    first(k) = row.value();
    CEMENTITE_UNROLL
    for (int m = 0; m < M; ++m) {
      if (start + m <= k) second(k, start + m) = row.derivative(m);
    }
  }

  /// The directional derivative along a shape function in component C of field F, with the
  /// interface of a dual number. Without `Values`, the derivatives with respect to values are taken
  /// to be 0.
  template <class Cell, int F, int C, bool Values>
  struct DirectionalDerivative {
    using Field = FieldVariables<Cell, F>;

    StagedEnergy energy;
    Vec<Field::function_size, Scalar> function;  ///< the shape function's value and gradient

    [[nodiscard]] CEMENTITE_INLINE Scalar value() const { return derivative(-1); }
    [[nodiscard]] CEMENTITE_INLINE static bool depends_on(int m) {
      return Values || !is_value<Cell>(m);
    }
    [[nodiscard]] CEMENTITE_INLINE Scalar derivative(int m) const {
      Scalar sum = -Scalar(0);
      CEMENTITE_UNROLL
      for (int d = Values ? 0 : Field::function_values; d < Field::function_size; ++d) {
        const int k = Field::variable(C, d);
        sum += function[d] * (m < 0 ? energy.first(k) : energy.second(k, m));
      }
      return sum;
    }
  };

 private:
  [[nodiscard]] CEMENTITE_INLINE T& first(int k) const { return numbers[1 + k]; }
  [[nodiscard]] CEMENTITE_INLINE T& second(int k, int m) const {
    return numbers[1 + N + max(k, m) * (max(k, m) + 1) / 2 + min(k, m)];
  }
};

}  // namespace cementite::detail
