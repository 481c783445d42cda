// Chooses the methods of a solve. The tables in docs/reference/solvers.md state the same rules.

#include "cementite/fem/solvers/selection/choice.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/selection/costs.hpp"

namespace cementite::detail {
namespace {

// On fewer rows, a solve with Jacobi ends before multigrid would be set up.
constexpr GlobalIndex min_multigrid_rows = 2000;

// An indefinite or unsymmetric K whose analysis takes no longer is factorised straight away, since
// an iteration could save little and may fail.
constexpr double brief_analysis_seconds = 0.15;

// The iterations of a solve that goes well.
constexpr double usual_iterations = 30;

// Returns the direct solver, limited to the time that an iteration with a poor outlook may take.
Choice factorise_instead_of(const Choice& iteration, const std::string& why, const Traits& traits) {
  return {Solver::direct, Preconditioning::none, why + ", and K is cheap enough to factorise",
          std::max(3.0, 1000 * traits.n_solves * iteration_seconds(iteration, traits))};
}

bool is_left_open(const SolverOptions& options, const Traits& traits) {
  return options.solver == Solver::automatic && traits.n_entries &&
         options.preconditioner == Preconditioning::automatic && !traits.user_preconditioner;
}

bool has_blocks(const Traits& traits) { return traits.n_fields > 1 && traits.n_entries; }

void add_reason(Choice& choice, const std::string& reason) {
  choice.reason += (choice.reason.empty() ? "" : "; ") + reason;
}

Choice choose_solver(const SolverOptions& options, const Traits& traits) {
  const Preconditioning asked = options.preconditioner;
  if (options.solver != Solver::automatic) return {options.solver, asked};
  const std::string objection = traits.objection_to_cg();
  if (objection.empty()) return {Solver::cg, asked, "K is symmetric with a positive diagonal"};
  if (!traits.symmetric) return {Solver::gmres, asked, "K is not symmetric"};
  // A triangular block preconditioner, which MINRES cannot take, halves the iterations.
  const bool by_blocks = has_blocks(traits) && !traits.user_preconditioner &&
                         (asked == Preconditioning::automatic || asked == Preconditioning::block);
  return {by_blocks ? Solver::gmres : Solver::minres, asked, "K is symmetric, but " + objection};
}

std::pair<Preconditioning, std::string> choose_preconditioner(const SolverOptions& options,
                                                              const Traits& traits) {
  const bool positive = traits.nonpositive_row < 0;
  // Jacobi would leave the gradients in a weak conductor unsolved, with a small residual.
  if (options.null_space == NullSpace::gradients && positive && traits.objection_to_amg.empty()) {
    return {Preconditioning::amg, "the gauge is free"};
  }
  if (positive && traits.n_rows < min_multigrid_rows) {
    return {Preconditioning::jacobi, text(traits.n_rows, " unknowns are too few for multigrid")};
  }
  if (has_blocks(traits)) {
    return {Preconditioning::block, text("K has ", traits.n_fields, " fields")};
  }
  const std::string objection = positive ? traits.objection_to_amg : traits.objection_to_cg();
  if (!objection.empty()) return {Preconditioning::jacobi, "no multigrid, since " + objection};
  return {Preconditioning::amg, text(traits.n_rows, " unknowns are enough for multigrid")};
}

}  // namespace

std::string Traits::objection_to_cg() const {
  if (nonpositive_row >= 0) {
    return text("the diagonal of K is not positive in row ", nonpositive_row);
  }
  return symmetric ? "" : "K is not symmetric";
}

Choice choose(const SolverOptions& options, const Traits& traits) {
  Choice iteration = choose_iteration(options, traits);
  if (!is_left_open(options, traits)) return iteration;
  if (traits.n_solves > 1) {
    return {
        Solver::direct, Preconditioning::none, "the factors of K serve many solves",
        std::max(0.3, traits.n_solves * usual_iterations * iteration_seconds(iteration, traits))};
  }
  if (iteration.solver == Solver::cg) {
    if (!traits.negative_on_constants) return iteration;
    return factorise_instead_of(iteration, "K is indefinite", traits);
  }
  const bool well_preconditioned = iteration.preconditioner != Preconditioning::jacobi;
  if (well_preconditioned && analysis_seconds(traits) > brief_analysis_seconds) return iteration;
  return factorise_instead_of(iteration, traits.objection_to_cg(), traits);
}

bool may_give_way(const SolverOptions& options, const Traits& traits) {
  return is_left_open(options, traits) && !options.max_iterations;
}

Choice choose_iteration(const SolverOptions& options, const Traits& traits) {
  Choice choice = choose_solver(options, traits);
  if (choice.solver == Solver::direct || choice.solver == Solver::petsc ||
      traits.user_preconditioner) {
    choice.preconditioner = Preconditioning::none;
  } else if (choice.preconditioner == Preconditioning::automatic) {
    const auto [preconditioner, reason] = choose_preconditioner(options, traits);
    choice.preconditioner = preconditioner;
    add_reason(choice, reason);
  }
  return choice;
}

std::optional<Failure> refusal(const Choice& choice, const Traits& traits) {
  const bool positive = traits.nonpositive_row < 0;
  const std::string objection = traits.objection_to_cg();
  const char* others = traits.symmetric ? "the solver minres" : "the solver gmres";
  const std::string cure =
      text("; check the coefficients, or use ", others, " or the direct solver");
  if (choice.solver == Solver::cg && !objection.empty()) {
    return Failure{positive ? Stop::not_symmetric : Stop::indefinite,
                   "CG needs a symmetric positive definite matrix, but " + objection + cure};
  }
  if (choice.solver == Solver::minres && !traits.symmetric) {
    return Failure{Stop::not_symmetric,
                   "MINRES needs a symmetric matrix, but K is not symmetric" + cure};
  }
  return std::nullopt;
}

std::optional<Choice> fall_back_to_jacobi(const Choice& failed, const std::string& why,
                                          const SolverOptions& options, const Traits& traits) {
  if (options.preconditioner != Preconditioning::automatic || traits.nonpositive_row >= 0 ||
      failed.preconditioner == Preconditioning::jacobi ||
      failed.preconditioner == Preconditioning::none) {
    return std::nullopt;
  }
  Choice choice{failed.solver, Preconditioning::jacobi, failed.reason};
  add_reason(choice, "but " + why);
  return choice;
}

std::vector<Choice> fallbacks(const Choice& failed, Stop stop, bool preconditioner_at_fault,
                              const SolverOptions& options, const Traits& traits) {
  if (failed.solver == Solver::direct || failed.solver == Solver::petsc || stop == Stop::rounding ||
      stop == Stop::ill_conditioned || (stop == Stop::iteration_limit && options.max_iterations) ||
      (stop == Stop::not_finite && traits.symmetric && !preconditioner_at_fault)) {
    return {};
  }
  const std::string why = text(title(failed.solver), " stopped (", name(stop), ")");
  std::vector<Choice> list;
  const bool automatic = options.solver == Solver::automatic;
  if (automatic && traits.n_entries) list.push_back(factorise_instead_of(failed, why, traits));
  const auto jacobi = fall_back_to_jacobi(failed, why + " with it", options, traits);
  const Preconditioning simplest = jacobi ? Preconditioning::jacobi : failed.preconditioner;
  // Multigrid can diverge where convection dominates, while Jacobi is only slow.
  const bool diverged = !traits.symmetric && (stop == Stop::stagnation || stop == Stop::not_finite);
  if (jacobi && (preconditioner_at_fault || diverged)) list.push_back(*jacobi);
  if (!automatic) return list;
  if (failed.solver == Solver::cg && (stop == Stop::indefinite || preconditioner_at_fault)) {
    if (jacobi && !preconditioner_at_fault)
      list.push_back({Solver::minres, failed.preconditioner, why});
    list.push_back({Solver::minres, simplest, why});
  }
  if (failed.solver == Solver::gmres) {
    list.push_back({traits.symmetric ? Solver::minres : Solver::bicgstab, simplest, why});
  }
  if (traits.n_entries) {
    list.push_back({Solver::direct, Preconditioning::none,
                    why + ", and no iteration is left to try", last_resort_seconds});
  }
  return list;
}

}  // namespace cementite::detail
