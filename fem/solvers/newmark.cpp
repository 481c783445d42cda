// Each step predicts u and v from the old acceleration, and solves for the new one:
// (M + gamma dt C + beta dt^2 K) a = f - C v - K u. This form also holds for beta = 0.
//
// Only free dofs follow Newmark's formulas. Solved for the acceleration of a prescribed dof, they
// would be unstable for 2 beta < gamma, and have no solution for beta = 0.

#include "cementite/fem/solvers/newmark.hpp"

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
#include "cementite/fem/solvers/stepping/drift.hpp"
#include "cementite/fem/solvers/stepping/stability.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite {
namespace {

using detail::subtract_product;
using detail::text;

// As `apply`, for a rate of u: `rates` takes the place of the prescribed values.
template <class T>
void apply_rates(const ConstraintHandler& constraints, const Vector<double>& rates, Vector<T>& x) {
  const detail::Rules rules(constraints);
  const ConstraintView c = rules.view;
  const auto given = rates.view();
  const auto values = x.view();
  const auto masters = rules.fetch<T>(values.data);
  detail::for_each(
      x.context().space(), "Cementite::Newmark::apply_rates", x.size(), KOKKOS_LAMBDA(Index i) {
        if (c.constrained[i] == 0) return;
        double rate = given[i];
        for (const AffineTerm& master : c.ties(i)) rate += master.weight * masters[master.dof];
        values[i] = static_cast<T>(rate);
      });
}

// How the prescribed values move. They are in double, since differences lose digits.
struct PrescribedMotion {
  Vector<double> value, velocity, acceleration;

  explicit PrescribedMotion(const std::shared_ptr<const IndexMap>& map)
      : value(map), velocity(map), acceleration(map) {}

  // From the parabola through the values at t, t + h and t + k. Leaves the constraints at t.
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
  detail::Changes<T> changes = {};
  std::pair<GlobalIndex, GlobalIndex> motion = {};  // the checksums of the u and v that `a` is for
  double stable_dt = 0;                             // the longest that is known to be
  double time = constraints.time();
  double start_time = time;
  double reach = 0;  // the largest magnitude that u has had
  GlobalIndex steps = 0;
  bool started = false;
  double dt_of_A = 0;  // 0 while A is out of date
  CsrMatrix<T> A{K.pattern()};
  detail::ScaledSolver<T> solver{
      A, options.beta == 0 ? detail::for_mass_matrix(options.linear) : options.linear};
  PrescribedMotion prescribed{u.map()};
  Vector<T> a{u.map()}, next_u{u.map()}, next_v{u.map()}, next_a{u.map()};
  Vector<T> f{u.map()}, r{u.map()}, work{u.map()};

  void make_matrix(double of_C, double of_K) {
    dt_of_A = 0;
    detail::add_matrices(1, M, 0, A);
    if (C != nullptr && of_C != 0) detail::add_matrices(of_C, *C, 1, A);
    if (of_K != 0) detail::add_matrices(of_K, K, 1, A);
    apply_zero(constraints, A, work);
  }

  // The acceleration belongs to the matrices and the motion that it was found for.
  void follow_changes() {
    referents.require_alive("the stepper");
    damping.require_alive("the stepper");
    if (changes.seen(constraints, {&M, &K, C})) {
      started = false;
      stable_dt = 0;
    }
    if (motion != std::pair(detail::checksum(u), detail::checksum(v))) started = false;
  }

  // Steps are stable while M + (gamma - 1/2) dt C - (gamma / 2 - beta) dt^2 K is positive.
  void check_stability(double dt) {
    const double share = options.gamma / 2 - options.beta;
    const bool damped = C != nullptr && options.gamma > 0.5;
    if (share <= 0 || dt <= stable_dt) return;
    CsrMatrix<T> inertia = M;
    if (damped) detail::add_matrices((options.gamma - 0.5) * dt, *C, 1, inertia);
    const auto limit = [&](std::complex<double> value) {
      return 1 / std::sqrt(share * (value.real() > 0 ? std::abs(value) : 0));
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

  SolveResult correct_once(detail::ScaledSolver<T>& with, double of_v, double of_u) {
    r = f;
    subtract_product(1, K, next_u, r, work);
    if (C != nullptr) subtract_product(1, *C, next_v, r, work);
    if (norm(next_a) > 0) subtract_product(1, M, next_a, r, work);
    apply_zero(constraints, r);
    SolveResult result = with.solve(r);
    with.add_to(next_a);
    with.add_to(next_v, of_v);
    with.add_to(next_u, of_u);
    constrain_next();
    if (!std::isfinite(norm(next_u) + norm(next_v) + norm(next_a)))
      throw SolverError(with.overflow());
    return result;
  }

  // Solves for the acceleration at `at`, and corrects the predicted u and v by their shares of it.
  //
  // Stiff parts can ring with accelerations that would move u by far more than its size, and that
  // cancel. The solver's error is relative to those, so it is then solved for again.
  SolveResult correct(detail::ScaledSolver<T>& with, double dt, double at, double of_v,
                      double of_u) {
    next_a.fill(0);
    constrain_next();
    load.evaluate(at, f);
    detail::require_untreated(f, "the load");
    detail::require_finite(f, "the load", at);
    SolveResult result = correct_once(with, of_v, of_u);
    const double size = std::max(reach, detail::largest_magnitude(next_u));
    const double swing = dt * dt * detail::largest_magnitude(next_a);
    for (int pass = 0; pass < 2 && size > 0 &&
                       dt * dt * with.size * detail::largest_magnitude(with.x) > 100 * size;
         ++pass) {
      correct_once(with, of_v, of_u);
    }
    const double lost = detail::epsilon_of<T> * swing * std::sqrt(static_cast<double>(steps + 1));
    if (at > time && lost > detail::three_digits * size) {
      throw SolverError(detail::too_few_digits("u", lost / size, detail::is_single<T>).message);
    }
    if (at > time && detail::doubles_the_run(steps)) {
      detail::require_little_drift(constraints, M, K, 2 / std::pow(at - start_time, 2), next_u);
    }
    u = next_u;
    v = next_v;
    a = next_a;
    reach = std::max(reach, detail::largest_magnitude(u));
    motion = {detail::checksum(u), detail::checksum(v)};
    return result;
  }

  SolveResult start(double dt) {
    detail::require_finite(u, "the displacement", time);
    detail::require_finite(v, "the velocity", time);
    prescribed.find(constraints, time, dt, 2 * dt);  // they may not be defined before the start
    next_u = u;
    next_v = v;
    make_matrix(0, 0);
    // A solver of its own, or the steps would be left with a hierarchy that was made for M.
    detail::ScaledSolver<T> mass_solver(A, detail::for_mass_matrix(options.linear));
    SolveResult result = correct(mass_solver, dt, time, 0, 0);
    started = true;
    return result;
  }

  SolveResult step(double dt) {
    check_stability(dt);
    const double of_v = options.gamma * dt;
    const double of_u = options.beta * dt * dt;
    if (dt != dt_of_A) {
      make_matrix(of_v, of_u);
      solver.solver.update();
      dt_of_A = dt;
    }
    prescribed.find(constraints, time + dt, dt, -dt);
    next_u = u;
    axpby(dt, v, 1, next_u);
    axpby(dt * dt / 2 - of_u, a, 1, next_u);
    next_v = v;
    axpby(dt - of_v, a, 1, next_v);
    SolveResult result = correct(solver, dt, time + dt, of_v, of_u);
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
  state_->follow_changes();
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
  state_->follow_changes();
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
