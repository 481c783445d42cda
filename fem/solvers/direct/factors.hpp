#pragma once

// The interface to the libraries that factorise a sparse matrix, Eigen and MUMPS. This header needs
// neither of them, nor Kokkos.

#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/solvers/direct/triplets.hpp"

namespace cementite::detail {

enum class Factored { regular, singular, too_costly };

/// The result of an attempt to factorise. Times are nominal: they are predicted from counts of
/// operations, for a core of fixed speed, so that every run decides alike.
struct Factorisation {
  Factored outcome = Factored::regular;
  double seconds = 0;  ///< if it is too costly, a lower bound of its time
};

/// Factorises a sequence of matrices, and reuses the symbolic analysis while the pattern stays the
/// same. The functions are collective on the matrix's ranks.
class Factors {
 public:
  virtual ~Factors() = default;

  /// Factorises an equilibrated matrix, unless that would take more than `max_seconds`. Only a
  /// pivot that is exactly zero counts as singular. Throws a MemoryError or a std::bad_alloc if the
  /// factors do not fit.
  virtual Factorisation factorise(const Triplets& A, double max_seconds) = 0;

  /// Replaces rank 0's right-hand sides, [count][n], by the solutions. The last factorisation must
  /// be regular.
  virtual void solve(std::vector<double>& x, int count) = 0;

  /// Returns words such as "sparse LU".
  [[nodiscard]] virtual std::string description() const = 0;

  /// `solve` with the transposed matrix, for one right-hand side.
  virtual void solve_transposed(std::vector<double>& x) = 0;
};

/// Returns Eigen's simplicial LDL^T and its LU, for a matrix on one rank.
std::unique_ptr<Factors> make_eigen_factors();

/// Returns why this thread cannot use MUMPS, with the cure, or an empty string.
std::string objection_to_mumps();

/// Returns MUMPS's multifrontal LDL^T and LU. `ranks_on_node` share this node's cores.
std::unique_ptr<Factors> make_mumps_factors(int ranks_on_node);

}  // namespace cementite::detail
