// Follows an equilibrium path through limit points, by Riks's method: each step goes along the last
// secant, and Newton's method returns to the path within the plane that is normal to it.

#include <algorithm>

#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/stepping/commit_check.hpp"
#include "cementite/fem/solvers/stepping/newton_iteration.hpp"

namespace cementite::detail {
namespace {

// Returns a x + b y.
template <class T>
Iterate<T> combined(double a, const Iterate<T>& x, double b, Iterate<T> y) {
  axpby(a, x.u, b, y.u);
  for (std::size_t k = 0; k < y.g.size(); ++k) y.g[k] = a * x.g[k] + b * y.g[k];
  return y;
}

template <class T>
void take_magnitudes(const std::uint8_t* constrained, Vector<T>& x) {
  const auto entries = x.view();
  for_each(
      x.context().space(), "Cementite::Newton::path_weights", x.size(),
      KOKKOS_LAMBDA(Index i) { entries[i] = constrained[i] != 0 ? 0 : abs(entries[i]); });
}

// The metric of the path. The unknowns are weighted by the tangent's diagonal, which gives fields
// of any units a common measure. The first step has length 1, half from them and half from the
// load.
template <class T>
class PathMetric {
 public:
  PathMetric(const NewtonIteration<T>& newton, const Iterate<T>& first_step)
      : weights_{newton.K.diagonal(), std::vector<double>(first_step.g.size())} {
    take_magnitudes(newton.constraints.view().constrained, weights_.u);
    for (int k = 0; newton.globals && k < newton.globals->size(); ++k) {
      weights_.g[k] = std::abs(newton.globals->block(k, k));
    }
    const double size = length(first_step);
    weights_ = combined(0, weights_, size > 0 ? 0.5 / size / size : 0, weights_);
    weights_.g.back() = 0.5 / first_step.g.back() / first_step.g.back();
  }

  [[nodiscard]] Iterate<T> weighted(Iterate<T> x) const {
    multiply(weights_.u, x.u);
    for (std::size_t k = 0; k < x.g.size(); ++k) x.g[k] *= weights_.g[k];
    return x;
  }

  [[nodiscard]] double length(const Iterate<T>& x) const {
    const Iterate<T> y = weighted(x);
    double sum = dot(x.u, y.u);
    for (std::size_t k = 0; k < x.g.size(); ++k) sum += x.g[k] * y.g[k];
    return std::sqrt(sum);
  }

 private:
  Iterate<T> weights_;
};

// The unknowns with the load, whether or not Newton's method has a plane at the moment.
template <class T>
class PathState {
 public:
  explicit PathState(NewtonIteration<T>& newton) : newton_(&newton) {}
  PathState(const PathState&) = delete;
  PathState& operator=(const PathState&) = delete;
  ~PathState() { newton_->plane.reset(); }

  [[nodiscard]] Iterate<T> get() const {
    newton_->plane.reset();
    Iterate<T> x{Vector<T>(newton_->u.map())};
    newton_->save(x);
    x.g.push_back(newton_->load);
    return x;
  }

  void set(const Iterate<T>& x) const {
    newton_->plane.reset();
    newton_->restore(x);
    newton_->constraints.update(newton_->load = x.g.back());
    apply(newton_->constraints, newton_->u);
  }

 private:
  NewtonIteration<T>* newton_;
};

}  // namespace

template <class T>
std::vector<LoadStep> follow_path(NewtonIteration<T>& newton, const LoadSteps& steps,
                                  const std::function<bool(const LoadStep&)>& commit) {
  if (steps.to == steps.from) throw InputError("a path needs an end `to` other than its start");
  if (newton.energy) throw InputError("a path has unstable states, so leave out set_energy");
  const PathState<T> state(newton);
  const double increment = (steps.to - steps.from) / steps.steps;
  const auto solve_at = [&](double load) {
    const NewtonResult result = newton.solve(load);
    if (!result.converged)
      throw SolverError(
          text("the path has no start at the load ", steps.from, ": ", result.message));
    return state.get();
  };
  // A short step of the load gives the first direction, and cannot jump over a limit point.
  constexpr double probe = std::is_same_v<T, float> ? 1e-1 : 1e-3;
  Iterate<T> last = solve_at(steps.from);
  Iterate<T> direction =
      combined(1 / probe, solve_at(steps.from + probe * increment), -1 / probe, last);
  const PathMetric<T> metric(newton, direction);
  direction = combined(0, direction, 1 / metric.length(direction), direction);

  std::vector<LoadStep> taken;
  // Steps start short and double, since a limit point may lie far below the first increment.
  double length = std::max(4e-3, steps.smallest), largest_load = 0;
  for (double last_length = 0, travelled = 0; std::ssize(taken) < GlobalIndex{100} * steps.steps;) {
    length = std::min(length, std::abs(increment / direction.g.back()));
    Iterate<T> guess = combined(length, direction, 1, last);
    state.set(guess);
    newton.plane = {guess, metric.weighted(direction), probe / 10 * increment};
    NewtonResult result = newton.solve(guess.g.back());
    Iterate<T> next = state.get();
    // A sharp turn may be a jump to another branch. One that remains at short steps is a corner.
    const double turn = metric.length(combined(-1, guess, 1, next)) / length;
    bool accepted = result.converged && turn <= (length > 16 * steps.smallest ? 0.5 : 20);
    largest_load = std::max(largest_load, std::abs(last.g.back()));
    // A limit load is a result, so the step that passes one is cut until it samples the peak well.
    const double slope =
        (next.g.back() - last.g.back()) / metric.length(combined(-1, last, 1, next));
    const double bend = (slope - direction.g.back()) * length / (length + last_length);
    if (std::abs(slope) <= 2 * std::abs(bend) && length > 16 * steps.smallest &&
        std::abs(bend) * length / 4 >
            5e-4 * std::max(std::abs(last.g.back()),
                            std::min(largest_load, std::abs(increment)) / 10)) {
      accepted = false;
    }
    const bool arrives = accepted && (next.g.back() - steps.to) / increment >= -1e-9;
    if (arrives) {
      const double share = (steps.to - last.g.back()) / (next.g.back() - last.g.back());
      guess = combined(share, next, 1 - share, last);
      state.set(guess);
      result = newton.solve(steps.to);
      next = state.get();
      accepted =
          result.converged && metric.length(combined(-1, guess, 1, next)) <= length * (1 + turn);
    }
    if (!accepted) {
      length /= 2;
      if (length >= steps.smallest) continue;
      state.set(last);
      throw SolverError(text("the path cannot be followed beyond the load ", last.g.back(), ": ",
                             result.converged ? "it turns back too sharply" : result.message));
    }
    taken.push_back({static_cast<int>(taken.size()) + 1, true, next.g.back(), result});
    CommitCheck<T> history(newton);
    if ((commit && !commit(taken.back())) || arrives) return taken;
    history.require_commit(last);
    direction = combined(-1, last, 1, next);
    const double secant = metric.length(direction);
    direction = combined(0, direction, 1 / secant, direction);
    last = std::move(next);
    travelled += last_length = secant;
    if (turn > 0.2) length = std::max(length / 2, 2 * steps.smallest);
    if (turn < 0.1) length = std::min(2 * length, std::max(1.0, travelled / 10));
  }
  throw SolverError(text("after ", taken.size(), " steps the path is at the load ", last.g.back(),
                         ", and has not reached ", steps.to, "; end it by returning false from ",
                         "the callback"));
}

template std::vector<LoadStep> follow_path(NewtonIteration<float>&, const LoadSteps&,
                                           const std::function<bool(const LoadStep&)>&);
template std::vector<LoadStep> follow_path(NewtonIteration<double>&, const LoadSteps&,
                                           const std::function<bool(const LoadStep&)>&);

}  // namespace cementite::detail
