#pragma once

#include <cmath>
#include <map>
#include <string>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/solvers/solve.hpp"
#include "support/any.hpp"
#include "support/test.hpp"

namespace cementite::test {

inline double frobenius(const CsrMatrix<double>& K) {
  double squares = 0;
  for (const double value : K.to_host().values) squares += value * value;
  return std::sqrt(squares);
}

using Quantities = std::map<std::string, double>;

/// What the fixture may ask of an unconstrained system.
inline Quantities describe(const ConstraintHandler& ch, const CsrMatrix<double>& K,
                           const Vector<double>& f) {
  return {{"ndofs", f.size()},
          {"n_constrained", static_cast<double>(ch.n_constrained())},
          {"nnz", static_cast<double>(K.nnz())},
          {"K_frobenius", frobenius(K)},
          {"K_trace", sum(K.diagonal())},
          {"f_sum", sum(f)},
          {"f_norm", norm(f)}};
}

/// Solves the constrained system, and adds what the fixture may ask of it and of the solution.
inline Vector<double> solve_and_describe(const ConstraintHandler& ch, const CsrMatrix<double>& K,
                                         const Vector<double>& f, const SolverOptions& options,
                                         Quantities& found) {
  auto constrained = K;
  auto load = f;
  apply(ch, constrained, load);
  auto u = solve(constrained, load, options);
  found.merge(describe(ch, K, f));
  found.insert({{"u_norm", norm(u)},
                {"u_max", maximum(u)},
                {"u_absmax", std::max(maximum(u), -minimum(u))},
                {"u_dot_f", dot(u, f)}});
  return u;
}

/// Every row of the case must be among the quantities, and right.
inline void expect_case(const std::string& label, const Quantities& found) {
  static const auto rows = read_table("ferrite/reference-values.tsv");
  int checked = 0;
  for (const auto& row : rows) {
    if (row[0] != label) continue;
    ASSERT_TRUE(found.contains(row[1])) << label << ": " << row[1];
    expect_reference(label, row[1], found.at(row[1]));
    ++checked;
  }
  EXPECT_GT(checked, 0) << label;
}

}  // namespace cementite::test
