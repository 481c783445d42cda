#pragma once

// Reduced models: a basis from snapshots, and Galerkin's projection onto it.

#include <limits>
#include <vector>

#include "cementite/fem/linalg/multi_vector.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"

namespace cementite {

struct PodOptions {
  /// The basis misses at most this share of the snapshots, in the root of their summed squares.
  /// Directions below about 1e-7 of the largest are lost to rounding, whatever this says.
  double rtol = 1e-6;

  int max_modes = std::numeric_limits<int>::max();
};

struct PodBasis {
  MultiVector modes;                    ///< orthonormal in M, the weightiest first
  std::vector<double> singular_values;  ///< one for each snapshot, descending
  double missed = 0;                    ///< the share that `rtol` bounds
};

/// Proper orthogonal decomposition by the method of snapshots. It refers to M, which is symmetric
/// positive definite, and follows its values.
class Pod {
 public:
  explicit Pod(const LinearOperator<double>& M) : M_(&M), snapshots_(M.map()) {}
  explicit Pod(const LinearOperator<double>&&) = delete;

  void add(const Vector<double>& snapshot);
  [[nodiscard]] const MultiVector& snapshots() const { return snapshots_; }

  /// It may be called again after more snapshots, and then multiplies only the new ones.
  PodBasis basis(const PodOptions& options = {});

 private:
  void extend_gram();

  const LinearOperator<double>* M_;
  detail::Referents referents_{{M_, "M"}};
  GlobalIndex checksum_ = 0;  // of the M that `gram_` is for
  MultiVector snapshots_;
  DenseMatrix gram_;
};

/// basis^T A basis. For a load, take `dot(basis, f)`.
DenseMatrix project(const MultiVector& basis, const LinearOperator<double>& A);

/// The vector that has these coefficients in the basis.
Vector<double> expand(const MultiVector& basis, const DenseMatrix& coefficients);

}  // namespace cementite
