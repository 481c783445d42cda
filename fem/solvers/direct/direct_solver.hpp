#pragma once

// The direct solver for a distributed matrix. This header needs no Kokkos.

#include <optional>

#include "cementite/fem/linalg/host_rows.hpp"
#include "cementite/fem/solvers/direct/factors.hpp"

namespace cementite::detail {

/// Factorises a sequence of matrices of one pattern, with Eigen if they are small and otherwise
/// with MUMPS. The functions are collective: each rank passes and receives its own rows. Rank 0
/// gathers the matrix, unless CEMENTITE_DISTRIBUTED_FACTORS asks MUMPS to work on all ranks.
class DirectSolver {
 public:
  explicit DirectSolver(Communicator ranks) : ranks_(std::move(ranks)) {}

  /// `null_space` holds linearly independent null vectors, which are allowed for. Apart from those,
  /// the matrix counts as singular if its condition number exceeds about 1 / `epsilon`, the
  /// precision of its entries. It is too costly if it needs more than a finite `max_seconds`, or
  /// too much memory. With no such limit, factors that do not fit throw a MemoryError, and a large
  /// matrix without MUMPS throws an InputError.
  Factored factorise(HostRows<double> rows, std::vector<std::vector<double>> null_space,
                     double epsilon, double max_seconds);

  /// Solves with the last factorisation, which must be regular. `rhs` has the shape [count][owned
  /// row], and several cost little more than one. With a null space, it returns one of the
  /// solutions.
  [[nodiscard]] std::vector<double> solve(const std::vector<double>& rhs, int count = 1);
  [[nodiscard]] std::vector<double> solve_transposed(const std::vector<double>& rhs);

  /// Returns words such as "sparse LU by MUMPS".
  [[nodiscard]] const std::string& description() const { return description_; }

  /// If the last factorisation was too costly, these give a lower bound of its nominal time, and
  /// the reason in words. Otherwise they are 0 and empty.
  [[nodiscard]] double least_seconds() const { return least_seconds_; }
  [[nodiscard]] const std::string& objection() const { return objection_; }

 private:
  std::vector<double> substitute(const std::vector<double>& rhs, int count, bool transposed);
  Factorisation factorise_here(Triplets& A, std::vector<std::vector<double>> null_space,
                               double epsilon, double max_seconds, int ranks_on_node);
  Factorisation run_library(const Triplets& A, double max_seconds, int ranks_on_node);

  Communicator ranks_;
  std::unique_ptr<Factors> factors_;  // on the ranks that factorise
  bool by_mumps_ = false;
  std::optional<bool> distributed_;  // decided by the first factorisation
  Scales scales_;
  std::string description_, objection_;
  double least_seconds_ = 0;
};

}  // namespace cementite::detail
