#pragma once

// Reduced-order models: a basis from snapshots by proper orthogonal decomposition (POD), and
// Galerkin projection onto that basis.

#include <limits>
#include <vector>

#include "cementite/fem/linalg/multi_vector.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"

namespace cementite {

struct PodOptions {
  /// Bounds the snapshots' relative projection error, sqrt(sum of dropped sigma^2 / sum of all
  /// sigma^2). Singular values below about 1e-7 of the largest are lost to rounding, whatever rtol
  /// is.
  double rtol = 1e-6;

  /// Limits the size of the basis, even if rtol is then missed.
  int max_modes = std::numeric_limits<int>::max();
};

struct PodBasis {
  MultiVector modes;                    ///< M-orthonormal, by descending singular value
  std::vector<double> singular_values;  ///< one for each snapshot, descending
  double missed = 0;                    ///< the relative error that `rtol` bounds
};

/// Proper orthogonal decomposition by the method of snapshots (Sirovich 1987), which takes the
/// eigenvectors of the Gram matrix S^T M S of the snapshots S. It keeps a reference to the
/// symmetric positive definite M, and detects changes of its values.
class Pod {
 public:
  explicit Pod(const LinearOperator<double>& M) : M_(&M), snapshots_(M.map()) {}
  explicit Pod(const LinearOperator<double>&&) = delete;

  /// Stores a copy of the snapshot. Throws an InputError if it holds NaN or infinity.
  void add(const Vector<double>& snapshot);
  [[nodiscard]] const MultiVector& snapshots() const { return snapshots_; }

  /// Returns the smallest basis that meets the options. After further snapshots, another call
  /// computes only the new part of the Gram matrix. Throws an InputError if the options are invalid
  /// or no snapshot is nonzero, and a SolverError if M is not positive definite on the snapshots.
  PodBasis basis(const PodOptions& options = {});

 private:
  void extend_gram();

  const LinearOperator<double>* M_;
  detail::Referents referents_{{M_, "M"}};
  GlobalIndex checksum_ = 0;  // of M when `gram_` was computed
  MultiVector snapshots_;
  DenseMatrix gram_;
};

/// Returns the Galerkin projection basis^T A basis. To project a load, use `dot(basis, f)`.
DenseMatrix project(const MultiVector& basis, const LinearOperator<double>& A);

/// Returns basis * coefficients. Throws an InputError unless `coefficients` has one column.
Vector<double> expand(const MultiVector& basis, const DenseMatrix& coefficients);

}  // namespace cementite
