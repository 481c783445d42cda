// The theta method in incremental form. Each step solves (M / dt + theta K) d = f - K u for the
// increment d of u, where f = theta f(t + dt) + (1 - theta) f(t). So the tolerance applies to the
// increment, and a steady state is preserved.

#include "cementite/fem/solvers/theta_method.hpp"

#include "cementite/fem/solvers/stepping/drift.hpp"
#include "cementite/fem/solvers/stepping/stability.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite {
namespace {

using detail::subtract_product;
using detail::text;

// Returns the stability limit for the eigenvalue lambda of M^-1 K. The amplification factor g = (1
// - (1 - theta) z) / (1 + theta z), with z = dt lambda, has |g| <= 1 for dt <= 2 Re(lambda) / ((1 -
// 2 theta) |lambda|^2). A negative real part is physical growth, and counts as 0. For a complex
// lambda, |g|^2 may exceed 1 by about 1e-4, or no step would suit an undamped oscillation.
double longest_theta_step(double theta, std::complex<double> value) {
  const double decay = std::max(value.real(), 0.0);
  const double growth = (1 - 2 * theta) * std::norm(std::complex(decay, value.imag()));
  if (growth == 0) return std::numeric_limits<double>::infinity();
  return (decay + std::sqrt(decay * decay + (value.imag() != 0 ? 1e-4 * growth : 0))) / growth;
}

// Adds the increment to u by Kahan summation. `lost` carries the rounding error to the next step,
// or increments below u's last digit would never accumulate.
template <class T>
void add_change(const detail::ScaledSolver<T>& change, Vector<T>& u, Vector<T>& lost) {
  const auto x = change.x.view();
  const auto state = u.view(), rest = lost.view();
  const double size = change.size;
  detail::for_each(
      u.context().space(), "Cementite::ThetaMethod::add_change", u.size(), KOKKOS_LAMBDA(Index i) {
        const double step = size * x[i] + rest[i];
        const T sum = static_cast<T>(state[i] + step);
        rest[i] = static_cast<T>(step - (double{sum} - state[i]));
        state[i] = sum;
      });
}

}  // namespace

template <class T>
struct ThetaMethod<T>::State {
  ConstraintHandler constraints;
  const CsrMatrix<T>& M;
  const CsrMatrix<T>& K;
  TimeDependentLoad<T> load;
  Vector<T>& u;
  ThetaOptions options;

  detail::Referents referents{{&M, "M"}, {&K, "K"}, {&u, "u"}};
  detail::ChangeDetector<T> changes = {};
  double stable_dt = 0;  // the longest step that is known to be stable
  double time = constraints.time();
  double start_time = time;
  GlobalIndex steps = 0;
  double dt_of_A = 0;  // 0 while A is out of date
  CsrMatrix<T> A{K.pattern()};
  detail::ScaledSolver<T> change{
      A, options.theta == 0 ? detail::for_mass_matrix(options.linear) : options.linear};
  Vector<T> f_old{u.map()}, f_new{u.map()};
  Vector<T> next{u.map()}, gap{u.map()}, r{u.map()}, work{u.map()};
  Vector<T> lost{u.map()};
  GlobalIndex checksum_of_u = 0;  // of the u that `lost` belongs to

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
    detail::require_unlifted(f, "the load");
    detail::require_finite(f, "the load", at);
  }

  // Forms the constrained right-hand side r, and makes `next` the present u with the new prescribed
  // values. Their jump `gap` contributes -(M / dt + theta K) gap to r.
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
    referents.require_alive("the stepper");
    detail::require_kept_pattern(A, K);
    if (steps == 0) detail::require_finite(u, "the first state", time);
    if (changes.changed(constraints, {&M, &K})) dt_of_A = stable_dt = 0;
    if (options.theta < 0.5 && dt > stable_dt) {
      stable_dt = detail::require_stable(
          dt, constraints, M, K,
          [&](std::complex<double> value) { return longest_theta_step(options.theta, value); },
          "take a theta of 0.5 or more");
    }
    if (dt != dt_of_A) make_matrix(dt);
    make_right_side(dt);
    SolveResult result = change.solve(r);
    if (std::exchange(checksum_of_u, 0) != detail::checksum(u)) lost.fill(0);
    add_change(change, next, lost);
    apply(constraints, next);
    if (!std::isfinite(norm(next))) throw SolverError(change.overflow());
    if (detail::is_drift_check_step(steps)) {
      detail::require_little_drift(constraints, M, K, 1 / (time + dt - start_time), next);
    }

    u = next;
    checksum_of_u = detail::checksum(u);
    std::swap(f_old, f_new);
    time += dt;
    ++steps;
    return result;
  }
};

template <class T>
ThetaMethod<T>::ThetaMethod(const ConstraintHandler& constraints, const CsrMatrix<T>& M,
                            const CsrMatrix<T>& K, std::type_identity_t<TimeDependentLoad<T>> f,
                            Vector<T>& u, const ThetaOptions& options) {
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
