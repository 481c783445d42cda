#pragma once

// What a solve takes and reports. This header needs no Kokkos.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/fem/solvers/amg_options.hpp"

namespace cementite {

enum class Solver {
  automatic,  ///< chosen from K's size, symmetry and fields
  cg,         ///< conjugate gradients; K symmetric positive definite
  direct,     ///< Eigen's sparse factorisations, on the host and in double; K a CsrMatrix
  gmres,      ///< restarted; any K
  fgmres,     ///< the same for a preconditioner that varies, in twice the memory
  minres,     ///< K symmetric, the preconditioner symmetric positive definite
  bicgstab,   ///< any K, in little memory
  petsc,      ///< whatever `petsc_options` name; K a CsrMatrix
};

/// Which preconditioner an iterative solver makes for itself.
enum class Preconditioning { automatic, none, jacobi, amg, block };

/// What K annihilates, as in a problem with no Dirichlet condition.
enum class NullSpace {
  none,
  constants,   ///< one for each component of the field
  rigid_body,  ///< translations and rotations
};

/// The enumerator's own name, but "auto" for `automatic`.
std::string_view name(Solver solver);
std::string_view name(Preconditioning preconditioner);

/// The inverses of `name`. An unknown name is an error that lists the known ones.
Solver parse_solver(std::string_view text);
Preconditioning parse_preconditioner(std::string_view text);

struct SolverOptions {
  Solver solver = Solver::automatic;

  /// The solve fails unless |f - K u| <= rtol |f|. Left out, it aims at 1e-10 in double and 1e-7
  /// in float, and settles for what rounding allows. Below 1e-3, the error is judged too.
  std::optional<double> rtol = std::nullopt;

  /// Left out, 1000 and ten more for each unknown.
  std::optional<int> max_iterations = std::nullopt;

  Preconditioning preconditioner = Preconditioning::automatic;
  AmgOptions amg = {};

  /// The iterations between restarts of GMRES. Each takes a vector.
  int restart = 50;

  /// u comes out orthogonal to it. Of several fields, it is that of `null_space_field`.
  NullSpace null_space = NullSpace::none;
  std::string null_space_field = {};

  /// With a declared null space: drops the part of f that has no solution, however large.
  bool project_load = false;

  /// If false, a solve that fails returns a result that says so.
  bool throw_on_failure = true;

  /// The seconds after which a solve shows its progress, if stderr is a terminal.
  double progress_after = 1;

  /// As on PETSc's command line, a word each: {"-pc_type", "hypre"}.
  std::vector<std::string> petsc_options = {};
};

/// Why a solve stopped.
enum class Stop {
  tolerance,        ///< success: the residual is within rtol
  rounding,         ///< rounding allows no less: a success unless rtol was given
  iteration_limit,  ///< max_iterations was reached
  stagnation,       ///< the residual has stopped falling, or has grown
  breakdown,        ///< the method or its preconditioner cannot go on
  singular,         ///< K is singular, or f has no solution
  indefinite,       ///< K or the preconditioner is not positive definite, as the method needs
  not_symmetric,    ///< K is not symmetric, as the method needs
  not_finite,       ///< NaN or infinity, in the system or by overflow
  ill_conditioned,  ///< rounding leaves fewer than three digits of a field
};

/// The enumerator's own name.
std::string_view name(Stop stop);

struct SolveResult {
  Solver solver = Solver::cg;  ///< the one that ran: never `automatic`
  int iterations = 0;          ///< 0 for `direct`; those that measure the error do not count
  double residual = 0;         ///< |f - K u| / |f|, computed anew from u; 0 if f is zero
  bool converged = true;
  Stop stop = Stop::tolerance;
  std::string method = {};   ///< such as "CG with AMG (4 levels, complexity 1.05)"
  std::string reason = {};   ///< why that method, if it was chosen automatically
  std::string message = {};  ///< after a failure, what went wrong and its likely cause
  double setup_seconds = 0;  ///< checks, and the preconditioner or the factors
  double solve_seconds = 0;
};

}  // namespace cementite
