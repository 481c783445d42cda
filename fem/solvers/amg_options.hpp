#pragma once

// The options of the multigrid preconditioner. This header does not depend on Kokkos.

namespace cementite {

/// The relaxation method that is applied on each level.
enum class Smoother {
  chebyshev,  ///< a Chebyshev polynomial in the Jacobi-scaled matrix
  jacobi,     ///< damped Jacobi sweeps
};

struct AmgOptions {
  Smoother smoother = Smoother::chebyshev;

  /// The degree of the Chebyshev polynomial, or the number of Jacobi sweeps, before and after each
  /// coarse-grid correction. It must be 1 to 100.
  int sweeps = 2;

  /// The strength-of-connection threshold, in [0, 1). A node is aggregated along the couplings that
  /// exceed this fraction of its strongest coupling.
  double threshold = 0.3;

  /// Runs the cycle on float copies of the matrices. The solve keeps its own precision.
  bool single_precision = false;

  /// Whether a field of higher order is first coarsened to order 1. An operator with no stored
  /// entries is always coarsened in this way.
  bool p_multigrid = true;
};

}  // namespace cementite
