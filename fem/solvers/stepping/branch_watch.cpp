// Compares the tangents at both ends of a load step, along a correction of negative curvature.

#include "cementite/fem/solvers/stepping/branch_watch.hpp"

namespace cementite::detail {

template <class T>
double BranchWatch<T>::curvature(const Vector<T>& direction) const {
  newton_->K.apply(direction, newton_->work);
  return dot(direction, newton_->work);
}

template <class T>
bool BranchWatch<T>::is_stable_at(const Iterate<T>& state, double load,
                                  const Vector<T>& direction) {
  NewtonIteration<T>& newton = *newton_;
  const auto evaluate_at = [&](const Iterate<T>& at, double factor) {
    newton.restore(at);
    newton.constraints.update(newton.load = factor);
    newton.stale_vectors.forget();
    newton.evaluate();
  };
  Iterate<T> present{Vector<T>(newton.u.map())};
  newton.save(present);
  const double present_load = newton.load;
  evaluate_at(state, load);
  const bool stable = std::isfinite(newton.residual) && curvature(direction) > 0;
  evaluate_at(present, present_load);
  return stable;
}

template <class T>
bool BranchWatch<T>::doubts_step(const Iterate<T>& start, double start_load, bool is_shortest) {
  NewtonIteration<T>& newton = *newton_;
  Vector<T> step = newton.u;
  axpby(-1, start.u, 1, step);
  // The tangent of a mixed problem has negative curvature in stable states too.
  if (watches_ && newton.negative_curvature && minimum(newton.K.diagonal()) > 0) {
    const Vector<T>& mode = *newton.negative_curvature;
    const bool unstable = curvature(mode) < 0;
    const double onward = dot(mode, step) * dot(mode, last_step_);
    if ((unstable || onward <= 0) && is_stable_at(start, start_load, mode)) {
      if (!is_shortest || (unstable && onward < 0)) return true;
      watches_ = false;  // the branch itself turns unstable, as where a material softens
    }
  }
  last_step_ = step;
  return false;
}

template class BranchWatch<float>;
template class BranchWatch<double>;

}  // namespace cementite::detail
