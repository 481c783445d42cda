#pragma once

// The messages of a failed solve. This header needs no Kokkos.

#include <string>

#include "cementite/fem/solvers/options.hpp"

namespace cementite::detail {

struct Failure {
  Stop stop;
  std::string message;
};

/// Returns the result, marked as not converged and with the failure's stop and message.
inline SolveResult failed(SolveResult result, const Failure& failure) {
  result.converged = false;
  result.stop = failure.stop;
  result.message = failure.message;
  return result;
}

/// Returns the solver's name as messages spell it, such as "BiCGStab".
std::string title(Solver solver);

/// Returns the most common cause of a stop, and its remedy. `single` is true for a solve in float.
std::string likely_cause(Stop stop, Solver solver, bool single);

/// Returns the failure for a field, such as "field 'p'", that has this relative error from
/// rounding.
Failure too_few_digits(const std::string& field, double error, bool single);

/// Returns the message for a result that has missed `rtol`, ending with `cause`.
std::string not_converged_message(const SolveResult& result, double rtol, const std::string& cause);

}  // namespace cementite::detail
