#pragma once

#include <functional>

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/options.hpp"

namespace cementite::detail {

/// Solves with a matrix that has DenseConstraints, by Woodbury's formula, for one set of its
/// values.
template <class T>
class Woodbury {
 public:
  /// Solves with the stored entries alone.
  using Solve = std::function<SolveResult(const Vector<T>& f, Vector<T>& u)>;

  Woodbury(const CsrMatrix<T>& K, Solve solve_stored)
      : K_(K), solve_stored_(std::move(solve_stored)) {}

  SolveResult solve(const Vector<T>& f, Vector<T>& u);

 private:
  SolveResult prepare();
  DenseMatrix correct(const DenseMatrix& gaps, Vector<T>& u) const;

  const CsrMatrix<T>& K_;
  Solve solve_stored_;
  std::vector<Vector<T>> responses_;  // to the columns B, and then to the weights W
  DenseMatrix inverse_;               // of the capacitance matrix
  double amplification_ = 0;          // of the responses' errors; 0 until they are known
};

}  // namespace cementite::detail
