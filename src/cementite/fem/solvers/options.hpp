#pragma once

// What a solve takes and reports. This header needs no Kokkos.

#include <optional>
#include <string_view>

namespace cementite {

enum class Solver {
  automatic,  ///< `cg`; for a small CsrMatrix that CG does not suit, `direct`
  cg,         ///< conjugate gradients with Jacobi, on the device; K symmetric positive definite
  direct,     ///< Eigen's sparse factorisations, on the host and in double; K a CsrMatrix
};

/// "auto", "cg" or "direct".
std::string_view name(Solver solver);

/// The inverse of `name`. An unknown name is an error that lists the known ones.
Solver parse_solver(std::string_view text);

struct SolverOptions {
  Solver solver = Solver::automatic;

  /// The solve fails unless |f - K u| <= rtol |f|. Left out, it aims at 1e-10 in double and 1e-7
  /// in float, and settles for what rounding allows.
  std::optional<double> rtol = std::nullopt;

  /// Left out, 1000 and ten more for each unknown.
  std::optional<int> max_iterations = std::nullopt;
};

struct SolveResult {
  Solver solver = Solver::cg;  ///< the one that ran: never `automatic`
  int iterations = 0;          ///< 0 for `direct`
  double residual = 0;         ///< |f - K u| / |f|, computed anew from u; 0 if f is zero
};

}  // namespace cementite
