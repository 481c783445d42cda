#pragma once

// Keeps load steps from passing from a stable branch of the equilibrium path to another one.

#include "cementite/fem/solvers/stepping/newton_iteration.hpp"

namespace cementite::detail {

/// A long step past a buckling load converges to a nearly straight and unstable state, or bends the
/// body against its imperfection. Newton's corrections then follow the buckling mode, so they show
/// the loss of stability at no cost. Those of a perfect body do not.
template <class T>
class BranchWatch {
 public:
  explicit BranchWatch(NewtonIteration<T>& newton) : newton_(&newton), last_step_(newton.u.map()) {}

  /// After a solve from `start` at `start_load` has converged, returns whether the step may have
  /// left the branch. Otherwise the last assembly is again at the solution. A step that cannot be
  /// shortened is doubted only if it has reversed the motion and ends in an unstable state.
  bool doubts_step(const Iterate<T>& start, double start_load, bool is_shortest);

 private:
  [[nodiscard]] double curvature(const Vector<T>& direction) const;
  bool is_stable_at(const Iterate<T>& state, double load, const Vector<T>& direction);

  NewtonIteration<T>* newton_;
  Vector<T> last_step_;
  bool watches_ = true;
};

}  // namespace cementite::detail
