#pragma once

#include "cementite/fem/solvers/stepping/stepping.hpp"
#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {

/// The stiffness and the mass of the unit cube.
struct Laplace {
  Laplace(const Context& parts, Index n, int order)
      : dofs(any_dofs<3>(generate_grid(parts, Shape::hexahedron, {n}, {0}, {1}), order)),
        constraints(dofs) {}

  Laplace& hold_all_sides() {
    constraints.add(Dirichlet{"u", {"left", "right", "top", "bottom", "front", "back"}, 3.0});
    return *this;
  }

  /// K and M.
  [[nodiscard]] std::pair<CsrMatrix<double>, CsrMatrix<double>> matrices() const {
    auto K = allocate_matrix(dofs, constraints);
    auto M = K;
    auto f = allocate_vector(dofs);
    diffuse(dofs, 0, allocate_vector(dofs), K, f);
    diffuse(dofs, 1, allocate_vector(dofs), M, f);
    detail::add_matrices(-1, K, 1, M);
    return {K, M};
  }

  ScalarDofs dofs;
  ConstraintHandler constraints;
};

inline double largest_entry(const DenseMatrix& A) {
  double largest = 0;
  for (Index k = 0; k < A.rows() * A.columns(); ++k) {
    if (!(std::abs(A.data()[k]) <= largest)) largest = std::abs(A.data()[k]);
  }
  return largest;
}

inline DenseMatrix diagonal_matrix(const std::vector<double>& entries) {
  const auto n = static_cast<Index>(entries.size());
  DenseMatrix D(n, n);
  for (Index k = 0; k < n; ++k) D(k, k) = entries[k];
  return D;
}

inline void expect_orthonormal(const MultiVector& X, const CsrMatrix<double>& M) {
  EXPECT_LT(largest_entry(project(X, M) - diagonal_matrix(std::vector<double>(X.columns(), 1))),
            1e-10);
}

}  // namespace cementite::test
