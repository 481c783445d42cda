#pragma once

// The rules by which `automatic` chooses a solver, a preconditioner and their fallbacks. This
// header needs no Kokkos.

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/solvers/diagnostics/failure.hpp"

namespace cementite::detail {

/// The properties of a system that the choice depends on. They are the same on all ranks.
struct Traits {
  GlobalIndex n_rows = 0;
  std::optional<GlobalIndex> n_entries = std::nullopt;  ///< if K is a CsrMatrix
  int n_fields = 0;                                     ///< 0 if K has no dof handler
  bool symmetric = true;
  GlobalIndex nonpositive_row = -1;    ///< the first with a diagonal entry <= 0, or -1
  bool negative_on_constants = false;  ///< whether 1^T K 1 < 0, as for Helmholtz's equation
  std::string objection_to_amg = {};   ///< why multigrid cannot take K, or empty
  bool user_preconditioner = false;    ///< whether the user has supplied one
  double n_solves = 1;                 ///< how many solves with this K are expected
  bool on_gpus = false;
  double n_processors = 1;  ///< the GPUs, or else the threads, of all parts together

  /// Returns why K cannot be symmetric positive definite, as in "K is not symmetric", or an empty
  /// string.
  [[nodiscard]] std::string objection_to_cg() const;
};

/// A solver and a preconditioner, neither of which is `automatic`.
struct Choice {
  Solver solver = Solver::cg;
  Preconditioning preconditioner = Preconditioning::none;
  std::string reason = {};
  /// The limit on a factorisation's nominal time; see costs.hpp.
  double max_seconds = std::numeric_limits<double>::infinity();
};

/// Replaces each `automatic` in the options by a method that suits the traits. If that is the
/// direct solver and it proves too costly, `choose_iteration` gives the method to take instead.
Choice choose(const SolverOptions& options, const Traits& traits);
Choice choose_iteration(const SolverOptions& options, const Traits& traits);

/// Returns whether the options let a slow iteration give way to the direct solver.
bool may_give_way(const SolverOptions& options, const Traits& traits);

/// Returns a failure if the system lacks the symmetry or definiteness that the solver needs.
std::optional<Failure> refusal(const Choice& choice, const Traits& traits);

/// Returns the same solver with Jacobi, if the failed preconditioner was chosen automatically and
/// the diagonal is positive. `why` is appended to the reason.
std::optional<Choice> fall_back_to_jacobi(const Choice& failed, const std::string& why,
                                          const SolverOptions& options, const Traits& traits);

/// Returns the methods to try after a failure, in order, as far as the options leave the choice
/// open.
std::vector<Choice> fallbacks(const Choice& failed, Stop stop, bool preconditioner_at_fault,
                              const SolverOptions& options, const Traits& traits);

}  // namespace cementite::detail
