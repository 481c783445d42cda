#pragma once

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

/// The first and second derivatives of an energy by a point's N variables, times dV, in scratch.
template <class T, int N>
struct StagedEnergy {
  using Scalar = std::remove_const_t<T>;
  static constexpr int size = 1 + N + N * (N + 1) / 2;

  T* numbers;

  /// 0 where only gradients matter, as in hyperelasticity, which spares half of the work.
  [[nodiscard]] CEMENTITE_INLINE T& has_values() const { return numbers[0]; }

  /// `row` is the derivative by variable k.
  CEMENTITE_INLINE void store(int k, const Dual<Scalar, N>& row) const {
    first(k) = row.value();
    CEMENTITE_UNROLL
    for (int m = 0; m < N; ++m) {
      if (m <= k) second(k, m) = row.derivative(m);
    }
  }

  /// Like a dual: the derivative along a function of component C of field F, and its derivatives.
  /// Without `Values`, those by values are taken to be 0.
  template <class Cell, int F, int C, bool Values>
  struct Along {
    StagedEnergy energy;
    Vec<Cell::dim + 1, Scalar> function;  ///< its value and its gradient

    [[nodiscard]] CEMENTITE_INLINE Scalar value() const { return derivative(-1); }
    [[nodiscard]] CEMENTITE_INLINE static bool depends_on(int m) {
      return Values || !is_value<Cell>(m);
    }
    [[nodiscard]] CEMENTITE_INLINE Scalar derivative(int m) const {
      Scalar sum = -Scalar(0);
      CEMENTITE_UNROLL
      for (int d = Values ? 0 : 1; d <= Cell::dim; ++d) {
        const int k = FieldVariables<Cell, F>::variable(C, d);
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
