#pragma once

// The options and the result of a linear solve. This header needs no Kokkos.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/fem/solvers/amg_options.hpp"

namespace cementite {

/// The method of a linear solve, and what it requires of K.
enum class Solver {
  automatic,  ///< chosen from K's size, symmetry and fields
  cg,         ///< conjugate gradients; K symmetric positive definite
  direct,     ///< Eigen's sparse factorisations, on the host and in double; K a CsrMatrix
  gmres,      ///< restarted GMRES; any K
  fgmres,     ///< flexible GMRES, for a preconditioner that varies; twice the memory
  minres,     ///< K symmetric, the preconditioner symmetric positive definite
  bicgstab,   ///< any K, in little memory
  petsc,      ///< the PETSc solver that `petsc_options` select; K a CsrMatrix
};

/// The preconditioner that an iterative solver builds.
enum class Preconditioning { automatic, none, jacobi, amg, block };

/// The null space of a singular K, as in a problem with no Dirichlet condition.
enum class NullSpace {
  none,
  constants,   ///< one for each component of the field
  rigid_body,  ///< translations and rotations
  gradients,   ///< the curl-free fields of an edge element, wherever K has no mass term
};

/// Returns the enumerator's name, but "auto" for `automatic`.
std::string_view name(Solver solver);
std::string_view name(Preconditioning preconditioner);

/// The inverses of `name`. An unknown name throws an InputError that lists the known ones.
Solver parse_solver(std::string_view text);
Preconditioning parse_preconditioner(std::string_view text);

struct SolverOptions {
  Solver solver = Solver::automatic;

  /// The solve fails unless |f - K u| <= rtol |f|. If unset, the solve aims at 1e-10 in double and
  /// 1e-7 in float, and accepts the lowest residual that rounding allows. Below 1e-3, the error of
  /// each field is checked as well.
  std::optional<double> rtol = std::nullopt;

  /// If unset, the limit is 1000 plus 10 for each unknown, and a solve also ends if it stagnates.
  std::optional<int> max_iterations = std::nullopt;

  Preconditioning preconditioner = Preconditioning::automatic;
  AmgOptions amg = {};

  /// The number of iterations between restarts of GMRES. Each needs one vector of memory.
  int restart = 100;

  /// The null space of K, to which u will be orthogonal unless it is `gradients`. If K has several
  /// fields, `null_space_field` names the one that it belongs to.
  NullSpace null_space = NullSpace::none;
  std::string null_space_field = {};

  /// Removes the component of f in the declared null space, however large. Otherwise, a component
  /// above the tolerance makes the solve fail.
  bool project_load = false;

  /// If false, a failed solve returns `converged == false` instead of throwing a SolverError.
  bool throw_on_failure = true;

  /// Stops as soon as |f - K u| <= rtol |f|, and neither measures the error nor searches K for free
  /// motions. That suits a result such as the compliance, to which soft regions add little.
  bool residual_only = false;

  /// The seconds after which a solve shows its progress, if stderr is a terminal.
  double progress_after = 1;

  /// If it is set, a solve whose stderr is no terminal prints a line of progress this often, in
  /// seconds.
  std::optional<double> log_every = std::nullopt;

  /// PETSc's command-line options, one word in each string: {"-pc_type", "hypre"}.
  std::vector<std::string> petsc_options = {};
};

/// Why a solve stopped.
enum class Stop {
  tolerance,        ///< success: the residual is within rtol
  rounding,         ///< the residual is at rounding level: a success unless rtol was given
  iteration_limit,  ///< max_iterations was reached
  stagnation,       ///< the residual has stopped falling, or has grown
  breakdown,        ///< the method or its preconditioner cannot go on
  singular,         ///< K is singular, or f has no solution
  indefinite,       ///< K or the preconditioner is not positive definite, as the method needs
  not_symmetric,    ///< K is not symmetric, as the method needs
  not_finite,       ///< NaN or infinity, in the system or by overflow
  ill_conditioned,  ///< rounding leaves fewer than three digits of a field
};

/// Returns the enumerator's name.
std::string_view name(Stop stop);

/// What a linear solve reports.
struct SolveResult {
  Solver solver = Solver::cg;  ///< the method that ran, never `automatic`
  int iterations = 0;          ///< 0 for `direct`; excludes those of the error estimate
  double residual = 0;         ///< |f - K u| / |f|, recomputed from u; 0 if f is zero
  bool converged = true;
  Stop stop = Stop::tolerance;
  std::string method = {};   ///< such as "CG with AMG (4 levels, complexity 1.05)"
  std::string reason = {};   ///< why that method was chosen, if the choice was automatic
  std::string message = {};  ///< after a failure, what went wrong and its likely cause
  double setup_seconds = 0;  ///< for the checks, and the preconditioner or factorisation
  double solve_seconds = 0;
};

}  // namespace cementite
