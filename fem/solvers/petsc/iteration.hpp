#pragma once

// Drives a KSP until the true residual is small, whichever norm the KSP itself watches.

#include <vector>

#include "cementite/fem/solvers/petsc/objects.hpp"

namespace cementite::detail::petsc {

class Iteration {
 public:
  /// It works in the system's u, and reads its K now and never again.
  Iteration(const Session& session, HostSystem& system);

  /// Whether the norms of K and f are within the range of double.
  [[nodiscard]] bool finite() const { return finite_; }

  /// Takes the tolerance and the limit on iterations from the KSP, and fills in the result's end,
  /// cause, iterations and residual. Unless `strict`, it settles for what rounding allows. With
  /// `own_test`, the KSP's own test of convergence is enough.
  void run(KSP ksp, bool strict, bool own_test, PetscResult& result);

 private:
  /// Puts u into the form in which it is returned, and gives its relative residual.
  double update_residual(Mat K);

  [[nodiscard]] bool at_rounding_level(double residual) const;
  [[nodiscard]] const char* cause_of_stagnation(double residual) const;

  HostSystem& system_;
  std::vector<double> row_sums_;  // of absolute values
  Owned<Vec> f_;
  Owned<Vec> u_;
  Owned<Vec> r_;
  Owned<Vec> step_;
  double f_norm_ = 0;
  bool finite_ = true;
};

}  // namespace cementite::detail::petsc
