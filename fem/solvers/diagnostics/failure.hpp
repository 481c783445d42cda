#pragma once

// The words for a solve that fails. This header needs no Kokkos.

#include <string>

#include "cementite/fem/solvers/options.hpp"

namespace cementite::detail {

struct Failure {
  Stop stop;
  std::string message;
};

/// The result, ended by that failure.
inline SolveResult failed(SolveResult result, const Failure& failure) {
  result.converged = false;
  result.stop = failure.stop;
  result.message = failure.message;
  return result;
}

/// As messages spell it, such as "BiCGStab".
std::string title(Solver solver);

/// What most often leads to a stop, and the cure. `single` is for a solve in float.
std::string likely_cause(Stop stop, Solver solver, bool single);

/// For a field, as in "field 'p'", with this relative error from rounding.
Failure too_few_digits(const std::string& field, double error, bool single);

/// The message for a result that has missed `rtol`.
std::string shortfall(const SolveResult& result, double rtol, const std::string& cause);

}  // namespace cementite::detail
