// Each step predicts u and v from the old acceleration, and solves for the new one:
// (M + gamma dt C + beta dt^2 K) a = f - C v - K u. This form also holds for beta = 0.
//
// Only free dofs follow Newmark's formulas. Solved for the acceleration of a prescribed dof, they
// would be unstable for 2 beta < gamma, and have no solution for beta = 0.

#include "cementite/fem/solvers/newmark.hpp"

#include "cementite/fem/dofs/detail/ties.hpp"
#include "cementite/fem/solvers/detail/stepping.hpp"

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
  Load<T> load;
  Vector<T>& u;
  Vector<T>& v;
  NewmarkOptions options;

  const CsrMatrix<T>* C = nullptr;
  double time = constraints.time();
  GlobalIndex steps = 0;
  bool started = false;
  double dt_of_A = 0;  // 0 while A is out of date
  CsrMatrix<T> A{K.pattern()};
  detail::ScaledSolver<T> solver{
      A, options.beta == 0 ? detail::for_mass_matrix(options.linear) : options.linear};
  PrescribedMotion prescribed{u.map()};
  Vector<T> a{u.map()}, next_u{u.map()}, next_v{u.map()}, next_a{u.map()};
  Vector<T> r{u.map()}, work{u.map()};

  void make_matrix(double of_C, double of_K) {
    dt_of_A = 0;
    A = M;
    if (C != nullptr && of_C != 0) detail::add_matrices(of_C, *C, 1, A);
    if (of_K != 0) detail::add_matrices(of_K, K, 1, A);
    apply_zero(constraints, A, work);
  }

  void constrain_next() {
    apply(constraints, next_u);
    apply_rates(constraints, prescribed.velocity, next_v);
    apply_rates(constraints, prescribed.acceleration, next_a);
  }

  // Solves for the acceleration at `at`, and corrects the predicted u and v by their shares of it.
  SolveResult correct(detail::ScaledSolver<T>& with, double at, double of_v, double of_u) {
    const char* cure = 2 * options.beta < options.gamma
                           ? "shorten dt, or take a beta of gamma / 2 or more"
                           : detail::choose_other_units;
    next_a.fill(0);
    constrain_next();
    load.evaluate(at, r);
    detail::require_finite(r, "the load", at);
    subtract_product(1, K, next_u, r, work);
    if (C != nullptr) subtract_product(1, *C, next_v, r, work);
    if (norm(next_a) > 0) subtract_product(1, M, next_a, r, work);
    apply_zero(constraints, r);

    SolveResult result = with.solve(r, cure);
    with.add_to(next_a);
    with.add_to(next_v, of_v);
    with.add_to(next_u, of_u);
    constrain_next();
    if (!std::isfinite(norm(next_u) + norm(next_v) + norm(next_a))) {
      throw SolverError(with.overflow(cure));
    }
    u = next_u;
    v = next_v;
    a = next_a;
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
    SolveResult result = correct(mass_solver, time, 0, 0);
    started = true;
    return result;
  }

  SolveResult step(double dt) {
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
    SolveResult result = correct(solver, time + dt, of_v, of_u);
    time += dt;
    ++steps;
    return result;
  }
};

template <class T>
Newmark<T>::Newmark(const ConstraintHandler& constraints, const CsrMatrix<T>& M,
                    const CsrMatrix<T>& K, std::type_identity_t<Load<T>> f, Vector<T>& u,
                    Vector<T>& v, const NewmarkOptions& options) {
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
  state_->started = false;
}

template <class T>
SolveResult Newmark<T>::start(double dt) {
  detail::check_step(state_->time, dt);
  try {
    return state_->start(dt);
  } catch (const SolverError& error) {
    throw SolverError(text("in solving with M for the first acceleration: ", error.what()));
  }
}

template <class T>
SolveResult Newmark<T>::step(double dt) {
  detail::check_step(state_->time, dt);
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
