#pragma once

// Iterative refinement around a KSP: repeats the solve until the true residual |f - K u| / |f|
// meets the tolerance, whichever norm the KSP's own convergence test uses.

#include <vector>

#include "cementite/fem/solvers/petsc/objects.hpp"

namespace cementite::detail::petsc {

class Iteration {
 public:
  /// Borrows the system's f and u. Only the constructor reads `system.K`, so K may be moved from
  /// afterwards.
  Iteration(const Session& session, HostSystem& system);

  /// Whether the norms of K and f are within the range of double.
  [[nodiscard]] bool finite() const { return finite_; }

  /// Solves with the KSP's tolerance and iteration limit, and fills in the result's `end`, `cause`,
  /// `iterations` and `residual`. Unless `strict` is set, a residual at rounding level counts as
  /// converged. With `tolerance_from_options`, passing the KSP's own convergence test is enough.
  void run(KSP ksp, bool strict, bool tolerance_from_options, PetscResult& result);

 private:
  /// Brings u into the form in which it is returned: orthogonal to the null space, and rounded to
  /// float if the caller stores floats. Then sets r = f - K u and returns |r| / |f|.
  double update_residual(Mat K);

  [[nodiscard]] bool at_rounding_level(double residual) const;
  [[nodiscard]] const char* cause_of_stagnation(double residual) const;

  HostSystem& system_;
  std::vector<double> row_sums_;  // [owned row]: the absolute row sums of K
  Owned<Vec> f_;
  Owned<Vec> u_;
  Owned<Vec> r_;
  Owned<Vec> step_;
  double f_norm_ = 0;
  bool finite_ = true;
};

}  // namespace cementite::detail::petsc
