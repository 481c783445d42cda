#pragma once

// The options and the result of a solve through PETSc. This header depends on neither PETSc nor
// Kokkos.

#include <optional>
#include <string>
#include <vector>

namespace cementite::detail {

struct PetscRequest {
  /// PETSc options as the words of a command line: {"-pc_type", "hypre"}. They override
  /// PETSC_OPTIONS, which overrides the members below.
  std::vector<std::string> options = {};

  /// The tolerance on |f - K u| / |f|, unless the options set -ksp_rtol or -ksp_atol. The default
  /// is 1e-10 in double and 1e-7 in float, or the level of rounding errors if that is higher.
  std::optional<double> rtol = std::nullopt;

  /// The default is PETSc's, 10000.
  std::optional<int> max_iterations = std::nullopt;

  /// Whether K is assumed to be symmetric positive (semi)definite. If so, the default method is CG
  /// with GAMG. Otherwise it is PETSc's default, GMRES with ILU.
  bool positive_definite = true;

  /// Whether a residual at rounding level counts as converged even if `rtol` is given.
  bool accept_rounding_level = false;
};

enum class PetscEnd { converged, out_of_iterations, stagnated, failed };

struct PetscResult {
  PetscEnd end = PetscEnd::converged;
  std::string cause;           ///< if not converged: the cause and the likely remedy
  std::string method;          ///< the KSP's type, such as "cg"
  std::string preconditioner;  ///< the PC's type, such as "hypre"
  int iterations = 0;
  bool tolerance_from_options = false;  ///< whether -ksp_rtol or -ksp_atol was set
  double residual = 0;                  ///< |f - K u| / |f|, recomputed from u; 0 if f is zero

  double transfer_seconds = 0;  ///< to initialise PETSc and copy the system
  double setup_seconds = 0;     ///< to set up the preconditioner
  double solve_seconds = 0;
};

/// Returns the reason why PETSc cannot be used, with the package to install, or an empty string if
/// it can. The first call loads the library.
std::string objection_to_petsc();

}  // namespace cementite::detail
