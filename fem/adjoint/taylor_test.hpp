#pragma once

// The Taylor test, which compares a functional's gradient with changes of its value.

#include "cementite/fem/adjoint/functional.hpp"

namespace cementite {

struct TaylorTest {
  /// The steps h, each half of the one before, and |J(x + h d) - J(x) - h slope| for each.
  std::vector<double> steps = {}, remainders = {};
  double order = 0;  ///< at which the last remainder has fallen: 2 if the gradient is right
  double slope = 0;  ///< the gradient times the direction d

  /// The relative difference between `slope` and the differences of J, extrapolated to h = 0.
  double error = 0;
  bool passed = false;  ///< whether that is below 1e-4, or lost in the rounding of J
};

namespace detail {

/// A pseudo-random direction in one parameter, or in all if that is null.
Vector<double> taylor_direction(const Functional& functional, const ParameterState* parameter);

}  // namespace detail

/// Tests along a direction in `functional.parameters()`, with four steps from `step` down. It
/// leaves the parameters as they were, also if it throws. Collective.
[[nodiscard]] TaylorTest taylor_test(Functional& functional, const Vector<double>& direction,
                                     double step = 1e-2);

/// Tests along a pseudo-random direction in all parameters, or in one. It changes each entry by up
/// to `step` times its size, and moves nodes by a like fraction of the smallest cell.
[[nodiscard]] inline TaylorTest taylor_test(Functional& functional, double step = 1e-2) {
  return taylor_test(functional, detail::taylor_direction(functional, nullptr), step);
}

template <detail::IsParameter Parameter>
[[nodiscard]] TaylorTest taylor_test(Functional& functional, const Parameter& parameter,
                                     double step = 1e-2) {
  const detail::ParameterState* state = detail::SubjectAccess::state(parameter).get();
  return taylor_test(functional, detail::taylor_direction(functional, state), step);
}

}  // namespace cementite
