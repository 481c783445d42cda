#pragma once

// What `automatic` chooses. This header needs no Kokkos.

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/solvers/diagnostics/failure.hpp"

namespace cementite::detail {

/// What is known of a system before it is solved. All ranks know the same.
struct Traits {
  GlobalIndex n_rows = 0;
  std::optional<GlobalIndex> n_entries = std::nullopt;  ///< if K is a CsrMatrix
  int n_fields = 0;                                     ///< 0 if K has no dof handler
  bool symmetric = true;
  GlobalIndex nonpositive_row = -1;  ///< the first whose diagonal entry is not positive, if any
  std::string objection_to_amg = {};
  bool own_preconditioner = false;

  /// Why K cannot be symmetric positive definite, as in "K is not symmetric"; else empty.
  [[nodiscard]] std::string objection_to_cg() const;
};

/// Neither member is `automatic`.
struct Choice {
  Solver solver = Solver::cg;
  Preconditioning preconditioner = Preconditioning::none;
  std::string reason = {};
  double most_work = std::numeric_limits<double>::infinity();  ///< of the direct solver
};

/// The multiplications that `automatic` spends on factors when all else has failed: some minutes.
inline constexpr double last_resort_work = 2e11;

/// Whether it is worth bringing K to one host, to see what its factors would cost.
inline bool fits_on_host(GlobalIndex n_entries) { return n_entries <= 100'000'000; }

/// Fills in what the options leave open.
Choice choose(const SolverOptions& options, const Traits& traits);

/// Why the choice is not worth trying on this system, if so.
std::optional<Failure> refusal(const Choice& choice, const Traits& traits);

/// Jacobi in place of a preconditioner that was chosen automatically, because of `why`.
std::optional<Choice> retreat_to_jacobi(const Choice& failed, const std::string& why,
                                        const SolverOptions& options, const Traits& traits);

/// What to try after a failure, in order, where the options leave room for it.
std::vector<Choice> fall_backs(const Choice& failed, Stop stop, bool preconditioner_at_fault,
                               const SolverOptions& options, const Traits& traits);

}  // namespace cementite::detail
