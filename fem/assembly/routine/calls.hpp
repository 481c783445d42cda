#pragma once

// Calls the user's functions of a quadrature point: residuals, energies and integrands. A wrong
// signature gives a single compile error that states the right one.

#include <type_traits>

#include "cementite/core/detail/wrong_ranks.hpp"

namespace cementite::detail {

template <class Residual, class Cell, class Point, class Solution, class Vector>
CEMENTITE_INLINE void call_residual(const Residual& residual, const Cell& cell, const Point& qp,
                                    const Solution& u, Vector fe) {
  if constexpr (std::is_invocable_v<const Residual&, const Cell&, const Point&, const Solution&,
                                    Vector&>) {
    residual(cell, qp, u, fe);
  } else {
    static_assert(never<Residual>, "a residual needs operator()(cell, qp, u, fe) const");
  }
}

template <class Function>
CEMENTITE_INLINE double refuse_function() {
  static_assert(
      never<Function>,
      "an energy or another function of the solution needs operator()(cell, qp, u) const");
  return 0;
}

template <class Function, class Cell, class Point, class Solution>
CEMENTITE_INLINE auto call_at_solution(const Function& function, const Cell& cell, const Point& qp,
                                       const Solution& u) {
  if constexpr (std::is_invocable_v<const Function&, const Cell&, const Point&, const Solution&>) {
    return function(cell, qp, u);
  } else {
    return refuse_function<Function>();
  }
}

// This is a function of its own so that the error appears once, and not once for each cell type.
template <class Integrand>
CEMENTITE_INLINE double refuse_integrand() {
  static_assert(never<Integrand>,
                "an integrand needs operator()(cell, qp) const; integrand_of makes one from a "
                "function of the solution");
  return 0;
}

template <class Integrand, class Cell, class Point>
CEMENTITE_INLINE auto call_integrand(const Integrand& integrand, const Cell& cell,
                                     const Point& qp) {
  if constexpr (std::is_invocable_v<const Integrand&, const Cell&, const Point&>) {
    return integrand(cell, qp);
  } else {
    return refuse_integrand<Integrand>();
  }
}

}  // namespace cementite::detail
