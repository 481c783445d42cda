#pragma once

// What a solve through PETSc takes and reports. This header needs neither PETSc nor Kokkos.

#include <optional>
#include <string>
#include <vector>

namespace cementite::detail {

struct PetscRequest {
  /// As on a command line, a word each: {"-pc_type", "hypre"}. They override PETSC_OPTIONS, which
  /// overrides all below.
  std::vector<std::string> options = {};

  /// Bounds |f - K u| / |f|, unless the options hold -ksp_rtol or -ksp_atol. Left out, it aims at
  /// 1e-10 in double and 1e-7 in float, and settles for what rounding allows.
  std::optional<double> rtol = std::nullopt;

  /// Left out, PETSc's 10000.
  std::optional<int> max_iterations = std::nullopt;

  /// Whether K is taken for symmetric and positive (semi)definite. If so the default is CG with
  /// GAMG, and else PETSc's own: GMRES with ILU.
  bool positive_definite = true;

  /// Whether it settles for what rounding allows even if rtol is given.
  bool settles = false;
};

enum class PetscEnd { converged, out_of_iterations, stagnated, failed };

struct PetscResult {
  PetscEnd end = PetscEnd::converged;
  std::string cause;           ///< unless it converged: why, and the likely cure
  std::string method;          ///< the KSP's type, such as "cg"
  std::string preconditioner;  ///< the PC's type, such as "hypre"
  int iterations = 0;
  bool own_test = false;  ///< whether the options have set the tolerance
  double residual = 0;    ///< |f - K u| / |f|, computed anew from u; 0 if f is zero

  double transfer_seconds = 0;  ///< to start PETSc and hand it the system
  double setup_seconds = 0;     ///< of the preconditioner
  double solve_seconds = 0;
};

/// Why PETSc cannot be used here, with the package to install; else empty. It loads the library.
std::string objection_to_petsc();

}  // namespace cementite::detail
