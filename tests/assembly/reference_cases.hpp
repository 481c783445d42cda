#pragma once

#include <cmath>
#include <map>
#include <string>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/solvers/solve.hpp"
#include "support/test.hpp"

namespace cementite::test {

/// Solves the constrained system, and compares what the fixture has of the usual quantities.
inline Vector<double> solve_and_compare(const std::string& label, const ConstraintHandler& ch,
                                        const CsrMatrix<double>& K, const Vector<double>& f,
                                        const SolverOptions& options) {
  auto constrained = K;
  auto load = f;
  apply(ch, constrained, load);
  auto u = solve(constrained, load, options);
  double squares = 0;
  for (const double value : K.to_host().values) squares += value * value;
  const std::map<std::string, double> quantities{{"nnz", static_cast<double>(K.nnz())},
                                                 {"K_frobenius", std::sqrt(squares)},
                                                 {"K_trace", sum(K.diagonal())},
                                                 {"f_sum", sum(f)},
                                                 {"f_norm", norm(f)},
                                                 {"u_max", maximum(u)},
                                                 {"u_absmax", std::max(maximum(u), -minimum(u))},
                                                 {"u_dot_f", dot(u, f)}};
  expect_reference(label, "ndofs", f.size());
  for (const auto& row : read_table("ferrite/reference-values.tsv")) {
    if (row[0] == label && quantities.contains(row[1])) {
      expect_reference(label, row[1], quantities.at(row[1]));
    }
  }
  return u;
}

}  // namespace cementite::test
