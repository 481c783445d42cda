#pragma once

// Solves with multi-point constraints whose dependent dofs have too many masters to condense into a
// sparse matrix.

#include <functional>

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/options.hpp"

namespace cementite::detail {

/// Treats the DenseConstraints of K as a low-rank update of its stored entries K0, by the
/// Sherman-Morrison-Woodbury formula. An object serves one set of K's values.
template <class T>
class Woodbury {
 public:
  /// Solves K0 u = f, with the stored entries alone.
  using Solve = std::function<SolveResult(const Vector<T>& f, Vector<T>& u)>;

  Woodbury(const CsrMatrix<T>& K, Solve solve_stored)
      : K_(K), solve_stored_(std::move(solve_stored)) {}

  /// Solves K u = f. For n dense constraints, the first call takes 2 n more solves with K0.
  SolveResult solve(const Vector<T>& f, Vector<T>& u);

 private:
  SolveResult prepare();
  DenseMatrix correct(const DenseMatrix& defects, Vector<T>& u) const;

  const CsrMatrix<T>& K_;
  Solve solve_stored_;
  std::vector<Vector<T>> responses_;  // [2 n]: Z = K0^-1 (B, W)
  DenseMatrix inverse_;               // [2 n][2 n]: the inverse of the capacitance matrix
  double amplification_ = 0;          // of errors in Z by that inverse; 0 before `prepare`
};

}  // namespace cementite::detail
