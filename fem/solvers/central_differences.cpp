// The kernels of an explicit step, and the estimates of the stable step between runs of them.

#include "cementite/fem/solvers/central_differences.hpp"

#include <algorithm>

#include "cementite/fem/assembly/plan/no_waiting.hpp"
#include "cementite/fem/dofs/constraints/condense.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/grid/cell_diameters.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"
#include "cementite/fem/solvers/stepping/peak_acceleration.hpp"
#include "cementite/fem/solvers/stepping/scoped_flag.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite {
namespace {

using detail::text;

void check(const ExplicitOptions& options) {
  if (!(options.safety > 0 && options.safety < 1)) {
    throw InputError(text("safety is ", options.safety, ", but must lie between 0 and 1"));
  }
  if (options.longest_step && !(*options.longest_step > 0)) {
    throw InputError(text("longest_step is ", *options.longest_step, ", but must be positive"));
  }
  if (options.estimate_every < 1) {
    throw InputError(text("estimate_every is ", options.estimate_every, ", but must be 1 or more"));
  }
}

// Returns the inverse of the diagonal matrix C^T M C, which is 0 on the constrained dofs.
Vector<double> inverse_mass(const ConstraintHandler& constraints, const Vector<double>& mass) {
  const detail::ConstraintSnapshot snapshot(constraints);
  Vector<double> result = mass, probe(mass.map()), product(mass.map());
  detail::condense<double, double>(snapshot, result, true, 0, nullptr);
  detail::fill_with_noise(1, probe);
  detail::distribute(snapshot, probe, product, false);
  detail::multiply(mass, product);
  detail::condense(snapshot, product);
  const std::uint8_t* constrained = snapshot.view.constrained;
  const auto m = result.view(), x = probe.view(), y = product.view();
  const char* label = "Cementite::CentralDifferences::mass";
  const GlobalIndex massless = detail::first_where(
      *mass.map(), label, KOKKOS_LAMBDA(Index i) {
        return constrained[i] == 0 && !(m[i] > 0 && detail::is_finite(m[i]));
      });
  if (massless >= 0) {
    throw InputError(
        text("the mass of dof ", massless, " is ", result.at(massless), ", but an ",
             "explicit step needs a positive one; assemble it with physics::LumpedMass"));
  }
  const GlobalIndex coupled = detail::first_where(
      *mass.map(), label,
      KOKKOS_LAMBDA(Index i) { return detail::abs(y[i] - m[i] * x[i]) > 1e-10 * m[i]; });
  if (coupled >= 0) {
    throw InputError(text("a constraint with several masters couples the mass of dof ", coupled,
                          " to others, which an explicit step cannot take; use Newmark"));
  }
  detail::for_each(
      mass.context().space(), label, mass.size(),
      KOKKOS_LAMBDA(Index i) { m[i] = constrained[i] != 0 ? 0 : 1 / m[i]; });
  return result;
}

double smallest_cell(const GridBase& grid) {
  const CellData<double> diameters = cell_diameters(grid);
  const auto h = diameters.view();
  return -detail::max_over(
      grid.cell_map(), "Cementite::CentralDifferences::smallest_cell",
      KOKKOS_LAMBDA(Index cell) { return -h[cell]; });
}

// The mesh sets the highest eigenvalue, and the motion usually lies far below it. In a narrow
// spectrum, as that of a mass on a spring, there is no such room.
struct ModeRange {
  double highest = 0;
  bool is_narrow = false;
};

// Free motions do not count. In a wide spectrum, 20 Lanczos steps get well below the threshold.
ModeRange range_of_modes(const std::vector<double>& ascending) {
  const double highest = ascending.back();
  if (!(highest > 0 && std::isfinite(highest))) return {std::max(highest, 0.0)};
  return {highest, *std::ranges::upper_bound(ascending, 1e-9 * highest) > highest / 25};
}

// Changes the velocity by the forces over the time `kick`, moves u over the time `drift`, and
// zeroes the forces for the next assembly. A constrained dof goes to g, with the velocity of that
// move.
struct KickAndDrift {
  const double* inverse_mass;
  const double* g;
  double *u, *v, *r;
  double kick, drift;
  detail::PeakAcceleration::Watch watch;

  KOKKOS_FUNCTION void operator()(GlobalIndex i) const {
    const double inverse = inverse_mass[i];
    watch(i, u, v, inverse * r[i]);
    if (inverse > 0) {
      const double velocity = v[i] - kick * inverse * r[i];
      v[i] = velocity;
      u[i] += drift * velocity;
    } else {
      v[i] = (g[i] - u[i]) / drift;
      u[i] = g[i];
    }
    r[i] = 0;
  }
};

// Adds the motion of their masters to the dependent dofs, which KickAndDrift has moved to g.
void follow_masters(const detail::ConstraintSnapshot& snapshot, double dt, Vector<double>& u,
                    Vector<double>& v, Vector<double>& work) {
  detail::distribute(snapshot, u, work, true);
  const std::uint8_t* constrained = snapshot.view.constrained;
  const double* whole = work.values().data();
  double *position = u.view().data, *velocity = v.view().data;
  detail::for_each(
      u.context().space(), "Cementite::CentralDifferences::follow_masters", u.size(),
      KOKKOS_LAMBDA(Index i) {
        if (constrained[i] == 0) return;
        velocity[i] += (whole[i] - position[i]) / dt;
        position[i] = whole[i];
      });
}

}  // namespace

struct CentralDifferences::State {
  ConstraintHandler constraints;
  Vector<double> mass;
  Vector<double>&u, &v;
  Forces forces;
  ExplicitOptions options;

  detail::Referents referents{{&u, "u"}, {&v, "v"}};
  GlobalIndex revision = detail::ConstraintAccess::revision(constraints);
  Vector<double> inverse = inverse_mass(constraints, mass), r{u.map()}, work{u.map()};
  double cell_size = smallest_cell(constraints.dof_handler().grid());
  detail::PeakAcceleration peak{u};
  double time = constraints.time(), first_time = time;
  GlobalIndex n_steps = 0;

  double limit = 0;          // the last estimate
  double longest_taken = 0;  // since that estimate
  int interval = 1;          // the steps between estimates
  int steps_left = 0;        // until the next estimate
  GlobalIndex u_checksum = 0;
  ModeRange stiffness = {}, damping = {};  // of the last estimate
  double disturbed = time;                 // when the run started, or the user last changed u
  double omega = 0;                        // the frequency that the steps resolve, if any

  void prepare() {
    referents.require_alive("the stepper");
    detail::require_same_map(mass.map(), u.map(), "the mass and u");
    detail::require_same_map(mass.map(), v.map(), "the mass and v");
    const GlobalIndex now = detail::ConstraintAccess::revision(constraints);
    if (std::exchange(revision, now) != now) {
      inverse = inverse_mass(constraints, mass);
      steps_left = 0;
    }
    constraints.update(time);
    apply(constraints, u);
  }

  void find_forces(const detail::ConstraintSnapshot& snapshot, double t,
                   Vector<double>& into) const {
    forces(into, t);
    if (snapshot.resolved) detail::condense(snapshot, into);
  }

  void require_finite_state() const {
    if (std::isfinite(norm(u)) && std::isfinite(detail::sum_of_magnitudes(inverse, r))) return;
    throw SolverError(text("u or its forces hold NaN or infinity at the time ", time,
                           "; check the ",
                           "coefficients, and whether a cell has turned inside out"));
  }

  [[nodiscard]] double largest_acceleration() const {
    Vector<double> acceleration = r;
    detail::multiply(inverse, acceleration);
    return detail::largest_magnitude(acceleration);
  }

  // The spectrum of M^-1 dr/dy, where y is u or v, by the Lanczos method in the inner
  // product of M. The differences from the forces `base` change y by `reach` at most, and leave it
  // changed.
  ModeRange find_spectrum(Vector<double>& y, const Vector<double>& base, double reach, double t) {
    constexpr Index most = 20;
    const detail::ConstraintSnapshot snapshot(constraints);
    const Vector<double> present = y;
    // `force` is M x, so that only the inverse mass is needed.
    Vector<double> x(u.map()), force(u.map()), last_force(u.map()), next(u.map());
    detail::fill_with_noise(3, next);
    detail::multiply(mass, next);
    DenseMatrix T(most, most);
    Index k = 0;
    for (; k < most; ++k) {
      x = next;
      detail::multiply(inverse, x);
      const double length = std::sqrt(dot(x, next));
      if (k > 0 ? !(length > 1e-6 * std::abs(T(k - 1, k - 1))) : length == 0) break;
      if (k > 0) T(k, k - 1) = T(k - 1, k) = length;
      last_force = force;
      axpby(1 / length, next, 0, force);
      axpby(1 / length, x, 0, x);
      const double epsilon = reach / detail::largest_magnitude(x);
      detail::distribute(snapshot, x, y, false);
      axpby(1, present, epsilon, y);
      next.fill(0);
      find_forces(snapshot, t, next);
      axpby(-1 / epsilon, base, 1 / epsilon, next);
      T(k, k) = dot(x, next);
      axpby(-T(k, k), force, 1, next);
      axpby(-length, last_force, 1, next);
    }
    return k > 0 ? range_of_modes(detail::symmetric_spectrum(T.part(0, 0, k, k)).values)
                 : ModeRange{};
  }

  // The dt at which (ω dt / 2)^2 + γ dt / 2 = 1, for the highest frequency ω and the highest rate
  // of damping γ.
  double estimate_limit(const Vector<double>& position, double t) {
    const Vector<double> present = u, velocity = v;
    // The strain of a difference is far above rounding, and far below that at which materials
    // yield.
    const double reach = std::max(1e-6 * cell_size, 1e-9 * detail::largest_magnitude(position));
    const detail::ConstraintSnapshot snapshot(constraints);
    Vector<double> base(u.map());
    try {
      u = position;
      find_forces(snapshot, t, base);
      // A secant over the present speeds, since dry friction has no finite tangent.
      const double speed = detail::largest_magnitude(v);
      damping = find_spectrum(v, base, speed > 0 ? speed : reach, t);
      v = velocity;
      stiffness = find_spectrum(u, base, reach, t);
    } catch (...) {
      u = present;
      v = velocity;
      throw;
    }
    u = present;
    // The state that the forces store must be that of u again.
    work.fill(0);
    find_forces(snapshot, time, work);
    const double half = damping.highest / 2;
    const double rate = half + std::sqrt(half * half + stiffness.highest);
    return rate > 0 ? 2 / rate : detail::infinity;
  }

  // With little stiffness, the loads still need steps that follow them. And where even the slowest
  // mode is nearly as fast as the fastest, a step that is merely stable resolves nothing.
  [[nodiscard]] double accurate_step(double end) const {
    double dt = (end - first_time) / 100;
    if (omega > 0) {
      // The phase gains (ω dt)^2 / 24 in each radian, and is to gain 0.002 in the run.
      const double angle = std::sqrt(24 * 2e-3 / (omega * (end - first_time)));
      dt = std::min(dt, std::max(angle, 0.01) / omega);
    }
    if (damping.is_narrow) {
      // Drag acts half a step early, which must be little of the time for which it has acted.
      dt = std::min(dt, std::max(2e-3 / damping.highest, 5e-3 * (time - disturbed)));
    }
    return dt;
  }

  [[nodiscard]] double margin() const { return (1 - options.safety) / 4; }

  double checked_limit(const Vector<double>& position, double t, double share) {
    const double found = estimate_limit(position, t);
    if (longest_taken > share * found) {
      throw SolverError(text("by the time ", t, " the stable step has fallen from ", limit, " to ",
                             found, ", too short for the step of ", longest_taken, " that was ",
                             "taken; if the body stiffens suddenly, as in contact, set ",
                             "longest_step to ", found / 4, " or less"));
    }
    return found;
  }

  // The lowest limit at the present u and at the peaks since the last estimate.
  double lowest_limit() {
    std::vector<double> found;
    for (const auto& step : peak.find(u, v)) {
      for (const double before : {step.dt, 0.0}) {
        Vector<double> position = *step.u;
        axpby(-before, *step.v, 1, position);
        if (!std::isfinite(norm(position))) require_finite_state();
        // Contact gains energy already at a step just below the limit.
        found.push_back(checked_limit(position, step.end - before, 1 - margin()));
      }
    }
    require_finite_state();
    found.push_back(checked_limit(u, time, 1));
    // A contact that chatters gains energy unless its own frequency has ω dt < 1.
    const auto [low, high] = std::ranges::minmax(found);
    return std::min(low, 0.5 / std::sqrt(1 / (low * low) - 1 / (high * high)));
  }

  // Estimates more often while the limit falls, so that the safety factor covers the fall. The
  // limit rises slowly, since a contact that has opened may close again.
  void renew_limit() {
    const double before = std::exchange(limit, lowest_limit());
    if (before > 0) limit = std::min(limit, (1 + margin()) * before);
    // A contact may narrow the spectrum for a moment, and a sudden change of the step would cost
    // it energy. So the start decides whether the steps resolve the highest frequency.
    if (time == disturbed) omega = 0;
    if (stiffness.is_narrow && (time == disturbed || omega > 0))
      omega = std::sqrt(stiffness.highest);
    longest_taken = 0;
    peak.restart(largest_acceleration());
    if (limit < (1 - margin()) * before) {
      interval = (interval + 1) / 2;
    } else if (before > 0 && limit >= (1 - margin() / 2) * before) {
      interval *= 2;
    }
    steps_left = interval = std::min(interval, options.estimate_every);
  }

  void move(const detail::ConstraintSnapshot& snapshot, double kick, double drift) {
    detail::for_each(
        u.context().space(), "Cementite::CentralDifferences::step", u.size(),
        KickAndDrift{inverse.values().data(), snapshot.view.values, u.view().data, v.view().data,
                     r.view().data, kick, drift, peak.watch(time, drift)});
    peak.share();
    if (snapshot.resolved) follow_masters(snapshot, drift, u, v, work);
  }

  void start() {
    prepare();
    r.fill(0);
    find_forces(detail::ConstraintSnapshot(constraints), time, r);
  }

  void advance(double end, const std::function<void()>& commit) {
    if (end == time) return;
    detail::check_step(time, end - time);
    start();
    if (std::exchange(u_checksum, 0) != detail::checksum(u)) {
      steps_left = 0;
      disturbed = time;
    }
    const detail::ConstraintSnapshot snapshot(constraints);
    double last_dt = 0;
    while (time < end) {
      if (steps_left == 0) renew_limit();
      const double longest =
          std::min(options.safety * limit, options.longest_step.value_or(accurate_step(end)));
      const double count = std::ceil((end - time) / longest * (1 - 1e-12));
      const double dt = (end - time) / count, from = time;
      detail::check_step(time, dt);
      longest_taken = std::max(longest_taken, dt);
      for (int step = 1; steps_left > 0 && step <= count; ++step, --steps_left) {
        time = step == count ? end : from + step * dt;
        constraints.update(time);
        move(snapshot, (std::exchange(last_dt, dt) + dt) / 2, dt);
        {
          const detail::ScopedFlag asynchronous(detail::avoids_waiting);
          find_forces(snapshot, time, r);
        }
        ++n_steps;
        if (commit) commit();
      }
    }
    if (!peak.find(u, v).empty() || peak.is_exceeded_by(largest_acceleration())) renew_limit();
    // Half a kick brings v to the time of u.
    work = r;
    detail::multiply(inverse, work);
    detail::distribute(snapshot, work, work, false);
    axpby(-last_dt / 2, work, 1, v);
    require_finite_state();
    u_checksum = detail::checksum(u);
  }
};

CentralDifferences::CentralDifferences(const ConstraintHandler& constraints,
                                       const Vector<double>& mass, Vector<double>& u,
                                       Vector<double>& v, Forces forces,
                                       const ExplicitOptions& options) {
  check(options);
  if (!forces) throw InputError("the stepper needs a function that assembles the forces");
  if (&u == &v) throw InputError("u and v are one vector; the stepper needs two");
  detail::require_same_map(constraints.dof_handler().map(), mass.map(),
                           "the constraints and the mass");
  // Hanging dofs give their mass to their masters, as C^T M C would not be diagonal.
  Vector<double> lumped = mass;
  detail::condense_hanging(constraints.dof_handler(), lumped.values());
  state_ =
      std::make_unique<State>(constraints, std::move(lumped), u, v, std::move(forces), options);
  state_->prepare();
}

CentralDifferences::CentralDifferences(CentralDifferences&&) noexcept = default;
CentralDifferences& CentralDifferences::operator=(CentralDifferences&&) noexcept = default;
CentralDifferences::~CentralDifferences() = default;

double CentralDifferences::stable_step() {
  state_->start();
  state_->require_finite_state();
  return state_->estimate_limit(state_->u, state_->time);
}

void CentralDifferences::advance(double end, const std::function<void()>& commit) {
  state_->advance(end, commit);
}

double CentralDifferences::time() const { return state_->time; }

GlobalIndex CentralDifferences::n_steps() const { return state_->n_steps; }

}  // namespace cementite
