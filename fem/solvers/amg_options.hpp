#pragma once

// This header needs no Kokkos.

namespace cementite {

enum class Smoother {
  chebyshev,  ///< a polynomial in the Jacobi-scaled matrix
  jacobi,     ///< damped
};

struct AmgOptions {
  Smoother smoother = Smoother::chebyshev;

  /// The polynomial's degree, or the number of sweeps, before and after each coarse correction.
  int sweeps = 2;

  /// Nodes are aggregated along couplings of at least this share of their strongest.
  double threshold = 0.3;

  /// Runs the cycle on float copies of the matrices. The solve keeps its own precision.
  bool single_precision = false;

  /// Whether the first coarse level of a higher-order field is that of order 1.
  bool p_multigrid = true;
};

}  // namespace cementite
