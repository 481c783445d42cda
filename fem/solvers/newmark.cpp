// Newmark's method (1959) in predictor-corrector form. Each step predicts u and v from the old
// acceleration, solves (M + gamma dt C + beta dt^2 K) a = f - C v - K u for the new one, and adds
// gamma dt a to v and beta dt^2 a to u. This form also holds for beta = 0.
//
// Only free dofs follow Newmark's formulas. Solved for the acceleration of a prescribed dof, the
// formulas would be unstable for 2 beta < gamma, and have no solution for beta = 0.

#include "cementite/fem/solvers/newmark.hpp"

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
#include "cementite/fem/solvers/stepping/drift.hpp"
#include "cementite/fem/solvers/stepping/stability.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite {
namespace {

using detail::subtract_product;
using detail::text;

// Applies the constraints to x, a time derivative of u. `rates` replaces the prescribed values and
// the constants of affine constraints.
template <class T>
void apply_rates(const ConstraintHandler& constraints, const Vector<double>& rates, Vector<T>& x) {
  const detail::ConstraintSnapshot snapshot(constraints);
  const ConstraintView c = snapshot.view;
  const auto given = rates.view();
  const auto values = x.view();
  const auto masters = snapshot.fetch<T>(values.data);
  detail::for_each(
      x.context().space(), "Cementite::Newmark::apply_rates", x.size(), KOKKOS_LAMBDA(Index i) {
        if (c.constrained[i] == 0) return;
        double rate = given[i];
        for (const AffineTerm& master : c.ties(i)) rate += master.weight * masters[master.dof];
        values[i] = static_cast<T>(rate);
      });
}

// The prescribed values and their time derivatives, in double, since finite differences lose
// digits.
struct PrescribedMotion {
  Vector<double> value, velocity, acceleration;

  explicit PrescribedMotion(const std::shared_ptr<const IndexMap>& map)
      : value(map), velocity(map), acceleration(map) {}

  // Differentiates the parabola through the values at t, t + h and t + k, and leaves the
  // constraints at time t.
  void find(ConstraintHandler& constraints, double t, double h, double k) {
    const auto sample = [&](double time, Vector<double>& g) {
      constraints.update(time);
      g.fill(0);
      apply(constraints, g);
    };
    sample(t + h, velocity);
    sample(t + k, acceleration);
    sample(t, value);
    axpby(-1, value, 1, velocity);
    axpby(-1, value, 1, acceleration);
    axpby(2 / (h * (h - k)), velocity, -2 / (k * (h - k)), acceleration);
    axpby(-h / 2, acceleration, 1 / h, velocity);
  }
};

}  // namespace

template <class T>
struct Newmark<T>::State {
  ConstraintHandler constraints;
  const CsrMatrix<T>& M;
  const CsrMatrix<T>& K;
  TimeDependentLoad<T> load;
  Vector<T>& u;
  Vector<T>& v;
  NewmarkOptions options;

  const CsrMatrix<T>* C = nullptr;
  detail::Referents referents{{&M, "M"}, {&K, "K"}, {&u, "u"}, {&v, "v"}};
  detail::Referents damping = {};
  detail::ChangeDetector<T> changes = {};
  std::pair<GlobalIndex, GlobalIndex> motion = {};  // the checksums of the u and v that `a` is for
  double stable_dt = 0;                             // the longest step known to be stable
  double time = constraints.time();
  double start_time = time;
  double largest_u = 0;  // the largest magnitude that u has had
  GlobalIndex steps = 0;
  bool started = false;
  double dt_of_A = 0;  // 0 while A is out of date
  CsrMatrix<T> A{K.pattern()};
  detail::ScaledSolver<T> solver{
      A, options.beta == 0 ? detail::for_mass_matrix(options.linear) : options.linear};
  PrescribedMotion prescribed{u.map()};
  Vector<T> a{u.map()}, next_u{u.map()}, next_v{u.map()}, next_a{u.map()};
  Vector<T> f{u.map()}, r{u.map()}, work{u.map()};

  // Forms A = M + C_factor C + K_factor K, with homogeneous constraints.
  void make_matrix(double C_factor, double K_factor) {
    dt_of_A = 0;
    detail::add_matrices(1, M, 0, A);
    if (C != nullptr && C_factor != 0) detail::add_matrices(C_factor, *C, 1, A);
    if (K_factor != 0) detail::add_matrices(K_factor, K, 1, A);
    apply_zero(constraints, A, work);
  }

  // Invalidates the acceleration if the matrices, the constraints, u or v have changed.
  void detect_changes() {
    referents.require_alive("the stepper");
    detail::require_kept_pattern(A, K);
    damping.require_alive("the stepper");
    if (changes.changed(constraints, {&M, &K, C})) {
      started = false;
      stable_dt = 0;
    }
    if (motion != std::pair(detail::checksum(u), detail::checksum(v))) started = false;
  }

  // A step is stable if M + (gamma - 1/2) dt C - (gamma / 2 - beta) dt^2 K is positive definite.
  void check_stability(double dt) {
    const double coefficient = options.gamma / 2 - options.beta;
    const bool damped = C != nullptr && options.gamma > 0.5;
    if (coefficient <= 0 || dt <= stable_dt) return;
    CsrMatrix<T> inertia = M;
    if (damped) detail::add_matrices((options.gamma - 0.5) * dt, *C, 1, inertia);
    const auto limit = [&](std::complex<double> value) {
      return 1 / std::sqrt(coefficient * (value.real() > 0 ? std::abs(value) : 0));
    };
    stable_dt = detail::require_stable(dt, constraints, std::move(inertia), K, limit,
                                       "take a beta of gamma / 2 or more");
    if (damped) stable_dt = dt;
  }

  void constrain_next() {
    apply(constraints, next_u);
    apply_rates(constraints, prescribed.velocity, next_v);
    apply_rates(constraints, prescribed.acceleration, next_a);
  }

  // Solves for the change of `next_a` that removes the residual of the equation of motion, and
  // updates `next_u` and `next_v` to match.
  SolveResult correct_once(detail::ScaledSolver<T>& scaled_solver, double v_factor,
                           double u_factor) {
    r = f;
    subtract_product(1, K, next_u, r, work);
    if (C != nullptr) subtract_product(1, *C, next_v, r, work);
    if (norm(next_a) > 0) subtract_product(1, M, next_a, r, work);
    apply_zero(constraints, r);
    SolveResult result = scaled_solver.solve(r);
    scaled_solver.add_to(next_a);
    scaled_solver.add_to(next_v, v_factor);
    scaled_solver.add_to(next_u, u_factor);
    constrain_next();
    if (!std::isfinite(norm(next_u) + norm(next_v) + norm(next_a)))
      throw SolverError(scaled_solver.overflow());
    return result;
  }

  // Solves for the acceleration a at the time `at`, adds v_factor a and u_factor a to the predicted
  // v and u, and commits the new state.
  //
  // Stiff regions can oscillate with dt^2 |a| far above |u|, in terms that cancel in u. The
  // solver's error is relative to that acceleration, so up to two steps of iterative refinement
  // follow.
  SolveResult correct(detail::ScaledSolver<T>& scaled_solver, double dt, double at, double v_factor,
                      double u_factor) {
    next_a.fill(0);
    constrain_next();
    load.evaluate(at, f);
    detail::require_unlifted(f, "the load");
    detail::require_finite(f, "the load", at);
    SolveResult result = correct_once(scaled_solver, v_factor, u_factor);
    const double size = std::max(largest_u, detail::largest_magnitude(next_u));
    const double swing = dt * dt * detail::largest_magnitude(next_a);
    for (int pass = 0;
         pass < 2 && size > 0 &&
         dt * dt * scaled_solver.size * detail::largest_magnitude(scaled_solver.x) > 100 * size;
         ++pass) {
      correct_once(scaled_solver, v_factor, u_factor);
    }
    const double lost = detail::epsilon_of<T> * swing * std::sqrt(static_cast<double>(steps + 1));
    if (at > time && lost > detail::three_digits * size) {
      throw SolverError(detail::too_few_digits("u", lost / size, detail::is_single<T>).message);
    }
    if (at > time && detail::is_drift_check_step(steps)) {
      detail::require_little_drift(constraints, M, K, 2 / std::pow(at - start_time, 2), next_u);
    }
    u = next_u;
    v = next_v;
    a = next_a;
    largest_u = std::max(largest_u, detail::largest_magnitude(u));
    motion = {detail::checksum(u), detail::checksum(v)};
    return result;
  }

  SolveResult start(double dt) {
    detail::require_finite(u, "the displacement", time);
    detail::require_finite(v, "the velocity", time);
    prescribed.find(constraints, time, dt, 2 * dt);  // one-sided: no values exist before the start
    next_u = u;
    next_v = v;
    make_matrix(0, 0);
    // M gets a separate solver, or the steps would inherit a multigrid hierarchy that was built for
    // M.
    detail::ScaledSolver<T> mass_solver(A, detail::for_mass_matrix(options.linear));
    SolveResult result = correct(mass_solver, dt, time, 0, 0);
    started = true;
    return result;
  }

  SolveResult step(double dt) {
    check_stability(dt);
    const double v_factor = options.gamma * dt;
    const double u_factor = options.beta * dt * dt;
    if (dt != dt_of_A) {
      make_matrix(v_factor, u_factor);
      solver.solver.update();
      dt_of_A = dt;
    }
    prescribed.find(constraints, time + dt, dt, -dt);
    next_u = u;
    axpby(dt, v, 1, next_u);
    axpby(dt * dt / 2 - u_factor, a, 1, next_u);
    next_v = v;
    axpby(dt - v_factor, a, 1, next_v);
    SolveResult result = correct(solver, dt, time + dt, v_factor, u_factor);
    time += dt;
    ++steps;
    return result;
  }
};

template <class T>
Newmark<T>::Newmark(const ConstraintHandler& constraints, const CsrMatrix<T>& M,
                    const CsrMatrix<T>& K, std::type_identity_t<TimeDependentLoad<T>> f,
                    Vector<T>& u, Vector<T>& v, const NewmarkOptions& options) {
  if (!(options.gamma >= 0.5 && std::isfinite(options.gamma))) {
    throw InputError(text("gamma is ", options.gamma,
                          ", but must be finite and at least 0.5, or every vibration grows"));
  }
  if (!(options.beta >= 0 && std::isfinite(options.beta))) {
    throw InputError(text("beta is ", options.beta, ", but must be finite and at least 0"));
  }
  detail::require_same_pattern(M, K, "M and K");
  detail::require_same_map(K.map(), u.map(), "K and u");
  detail::require_same_map(K.map(), v.map(), "K and v");
  if (&u == &v) throw InputError("u and v are one vector; Newmark needs two");
  apply(constraints, u);
  state_ = std::make_unique<State>(constraints, M, K, std::move(f), u, v, options);
}

template <class T>
Newmark<T>::Newmark(Newmark&&) noexcept = default;
template <class T>
Newmark<T>& Newmark<T>::operator=(Newmark&&) noexcept = default;
template <class T>
Newmark<T>::~Newmark() = default;

template <class T>
void Newmark<T>::set_damping(const CsrMatrix<T>& C) {
  detail::require_same_pattern(C, state_->K, "C and K");
  state_->C = &C;
  state_->damping = {{&C, "C"}};
  state_->started = false;
}

template <class T>
SolveResult Newmark<T>::start(double dt) {
  detail::check_step(state_->time, dt);
  state_->detect_changes();
  try {
    return state_->start(dt);
  } catch (const SolverError& error) {
    throw SolverError(
        text("in solving with M for the first acceleration, for which each free dof needs mass: ",
             error.what()));
  }
}

template <class T>
SolveResult Newmark<T>::step(double dt) {
  detail::check_step(state_->time, dt);
  state_->detect_changes();
  if (!state_->started) start(dt);
  try {
    return state_->step(dt);
  } catch (const SolverError& error) {
    throw SolverError(text("in step ", state_->steps + 1, ": ", error.what()));
  }
}

template <class T>
double Newmark<T>::time() const {
  return state_->time;
}

template <class T>
const Vector<T>& Newmark<T>::acceleration() const {
  return state_->a;
}

template <class T>
LinearSolver<T>& Newmark<T>::linear_solver() {
  return state_->solver.solver;
}

template class Newmark<float>;
template class Newmark<double>;

}  // namespace cementite
