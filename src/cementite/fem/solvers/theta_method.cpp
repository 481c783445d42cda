// Each step solves for the change d of u: (M / dt + theta K) d = f - K u, with f weighted between
// the two times. So the tolerance applies to the change, and a steady state stays as it is.

#include "cementite/fem/solvers/theta_method.hpp"

#include "cementite/fem/solvers/detail/stepping.hpp"

namespace cementite {

using detail::subtract_product;
using detail::text;

template <class T>
struct ThetaMethod<T>::State {
  ConstraintHandler constraints;
  const CsrMatrix<T>& M;
  const CsrMatrix<T>& K;
  Load<T> load;
  Vector<T>& u;
  ThetaOptions options;

  double time = constraints.time();
  GlobalIndex steps = 0;
  double dt_of_A = 0;  // 0 while A is out of date
  CsrMatrix<T> A{K.pattern()};
  detail::ScaledSolver<T> change{
      A, options.theta == 0 ? detail::for_mass_matrix(options.linear) : options.linear};
  Vector<T> f_old{u.map()}, f_new{u.map()};
  Vector<T> next{u.map()}, gap{u.map()}, r{u.map()}, work{u.map()};

  void make_matrix(double dt) {
    dt_of_A = 0;
    detail::add_matrices(1 / dt, M, 0, A);
    detail::add_matrices(options.theta, K, 1, A);
    apply_zero(constraints, A, work);
    change.solver.update();
    dt_of_A = dt;
  }

  void evaluate_load(double at, Vector<T>& f) const {
    load.evaluate(at, f);
    detail::require_finite(f, "the load", at);
  }

  // Also makes `next` the present u with the new prescribed values.
  void make_right_side(double dt) {
    const double theta = options.theta;
    if (steps == 0 && theta < 1) evaluate_load(time, f_old);
    evaluate_load(time + dt, f_new);
    axpby(theta, f_new, 0, r);
    axpby(1 - theta, f_old, 1, r);
    subtract_product(1, K, u, r, work);

    constraints.update(time + dt);
    next = u;
    apply(constraints, next);
    gap = next;
    axpby(-1, u, 1, gap);
    if (norm(gap) > 0) {
      subtract_product(1 / dt, M, gap, r, work);
      subtract_product(theta, K, gap, r, work);
    }
    apply_zero(constraints, r);
  }

  SolveResult step(double dt) {
    const char* cure = options.theta < 0.5 ? "shorten dt, or take a theta of 0.5 or more"
                                           : detail::choose_other_units;
    if (steps == 0) detail::require_finite(u, "the first state", time);
    if (dt != dt_of_A) make_matrix(dt);
    make_right_side(dt);
    SolveResult result = change.solve(r, cure);
    change.add_to(next);
    apply(constraints, next);
    if (!std::isfinite(norm(next))) throw SolverError(change.overflow(cure));

    u = next;
    std::swap(f_old, f_new);
    time += dt;
    ++steps;
    return result;
  }
};

template <class T>
ThetaMethod<T>::ThetaMethod(const ConstraintHandler& constraints, const CsrMatrix<T>& M,
                            const CsrMatrix<T>& K, std::type_identity_t<Load<T>> f, Vector<T>& u,
                            const ThetaOptions& options) {
  if (!(options.theta >= 0 && options.theta <= 1)) {
    throw InputError(text("theta is ", options.theta, ", but must lie from 0 to 1"));
  }
  detail::require_same_pattern(M, K, "M and K");
  detail::require_same_map(K.map(), u.map(), "K and u");
  apply(constraints, u);
  state_ = std::make_unique<State>(constraints, M, K, std::move(f), u, options);
}

template <class T>
ThetaMethod<T>::ThetaMethod(ThetaMethod&&) noexcept = default;
template <class T>
ThetaMethod<T>& ThetaMethod<T>::operator=(ThetaMethod&&) noexcept = default;
template <class T>
ThetaMethod<T>::~ThetaMethod() = default;

template <class T>
SolveResult ThetaMethod<T>::step(double dt) {
  detail::check_step(state_->time, dt);
  try {
    return state_->step(dt);
  } catch (const SolverError& error) {
    throw SolverError(text("in step ", state_->steps + 1, ": ", error.what()));
  }
}

template <class T>
double ThetaMethod<T>::time() const {
  return state_->time;
}

template <class T>
void ThetaMethod<T>::update() {
  state_->dt_of_A = 0;
}

template <class T>
LinearSolver<T>& ThetaMethod<T>::linear_solver() {
  return state_->change.solver;
}

template class ThetaMethod<float>;
template class ThetaMethod<double>;

}  // namespace cementite
