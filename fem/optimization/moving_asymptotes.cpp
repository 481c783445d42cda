// A variable's two asymptotes lie at the distance σ from it. For a step of t σ, a function changes
// by about σ t (p / (1 - t) - q / (1 + t)), where p and q are a little more than the positive and
// the negative part of its derivative. The approximations are separable, so the multipliers give
// each variable's step in closed form, and only sums over the variables reach the host.

#include "cementite/fem/optimization/moving_asymptotes.hpp"

#include <cmath>

#include "cementite/fem/optimization/detail/design_space.hpp"
#include "cementite/fem/optimization/detail/dual_problem.hpp"

namespace cementite {
namespace detail {
namespace {

constexpr const char* asymptotes_label = "Cementite::MovingAsymptotes";
constexpr int max_functions = MovingAsymptotes::max_constraints + 1;

struct SpanOfFunction {
  BoundedVariables variables;
  DesignEntries gradient;

  KOKKOS_FUNCTION void operator()(Index k, double* sum) const {
    *sum += abs(gradient[k]) * variables.range(k);
  }
};

// Function 0 is the objective. Steps are fractions of a variable's range, and each function is
// divided by the most that it could change, to first order, within the bounds.
struct Approximation {
  BoundedVariables variables;
  double* distances;   // [variable]: σ, or 0 before the first step
  double* last_steps;  // [variable]
  double convexity;    // added to p and q
  int n_functions;
  Array<DesignEntries, max_functions> gradients = {};
  Array<double, max_functions> scales = {};
  Array<double, max_functions> multipliers = {};

  struct Terms {
    double p, q;
  };

  struct Minimum {
    double sigma, t;
    double compliance;  // the inverse of the second derivative, or 0 at a bound
  };

  [[nodiscard]] CEMENTITE_INLINE Terms terms(int function, Index k) const {
    const double slope = gradients[function][k] * variables.range(k) * scales[function];
    const double both = 1e-3 * abs(slope) + convexity;
    return {max(slope, 0.0) + both, max(-slope, 0.0) + both};
  }

  // Of the Lagrangian, for a variable that is not fixed.
  [[nodiscard]] CEMENTITE_INLINE Minimum minimum(Index k) const {
    double p = 0, q = 0;
    for (int f = 0; f < n_functions; ++f) {
      const Terms one = terms(f, k);
      p += multipliers[f] * one.p;
      q += multipliers[f] * one.q;
    }
    const double sigma = distances[k] > 0 ? distances[k] : 0.5;
    const double unit = sigma * variables.range(k), x = variables.x[k];
    const double free = (sqrt(q) - sqrt(p)) / (sqrt(q) + sqrt(p));
    const double t = min(max(free, max(-0.9, (variables.least(k) - x) / unit)),
                         min(0.9, (variables.most(k) - x) / unit));
    const double a = 1 - t, b = 1 + t;
    return {sigma, t, t == free ? sigma / (2 * (p / (a * a * a) + q / (b * b * b))) : 0};
  }
};

// Sums some entries of DualSums, as many as a reduction takes at full speed.
struct SumDualEntries {
  static constexpr int width = 9;
  Approximation model;
  int count = 0;
  Array<int, width> rows = {}, columns = {};  // a column of 0 stands for the row's change

  KOKKOS_FUNCTION void operator()(Index k, double* sums) const {
    if (model.variables.range(k) == 0) return;
    const auto [sigma, t, compliance] = model.minimum(k);
    const double a = 1 / (1 - t), b = 1 / (1 + t);
    for (int e = 0; e < count; ++e) {
      const auto row = model.terms(rows[e], k), column = model.terms(columns[e], k);
      sums[e] += columns[e] == 0 ? sigma * t * (row.p * a - row.q * b)
                                 : compliance * (row.p * a * a - row.q * b * b) *
                                       (column.p * a * a - column.q * b * b);
    }
  }
};

// The asymptotes close in on a variable that oscillates, and recede from one that keeps going.
struct TakeAsymptoteStep {
  Approximation model;

  KOKKOS_FUNCTION double operator()(Index k) const {
    const BoundedVariables& variables = model.variables;
    if (variables.range(k) == 0) return 0;
    const Approximation::Minimum best = model.minimum(k);
    const double step = best.sigma * best.t, trend = step * model.last_steps[k];
    const double growth = trend > 0 ? 1.2 : trend < 0 ? 0.7 : 1;
    model.distances[k] = min(max(growth * best.sigma, 1e-9), 10.0);
    model.last_steps[k] = step;
    const double moved = variables.x[k] + step * variables.range(k);
    return variables.set(k, min(max(moved, variables.least(k)), variables.most(k)));
  }
};

DualSums sum_dual_entries(const DesignSpace& space, const Approximation& model) {
  const int m = model.n_functions - 1;
  std::vector<std::pair<int, int>> entries;
  for (int row = 0; row <= m; ++row) {
    for (int column = 0; column <= row; ++column) entries.emplace_back(row, column);
  }
  DualSums result{std::vector<double>(m + 1), std::vector<double>(std::size_t{1} * m * m)};
  for (std::size_t first = 0; first < entries.size(); first += SumDualEntries::width) {
    SumDualEntries body{model};
    body.count = std::min<int>(SumDualEntries::width, static_cast<int>(entries.size() - first));
    for (int e = 0; e < body.count; ++e)
      std::tie(body.rows[e], body.columns[e]) = entries[first + e];
    const auto sums = space.sums<SumDualEntries::width>(asymptotes_label, body);
    for (int e = 0; e < body.count; ++e) {
      const int i = body.rows[e] - 1, j = body.columns[e] - 1;
      if (j < 0) {
        result.values[i + 1] = sums[e];
      } else {
        result.curvature[i * m + j] = result.curvature[j * m + i] = sums[e];
      }
    }
  }
  return result;
}

void add_function(const DesignSpace& space, const DesignValues& gradient, double value,
                  Approximation& model) {
  const int f = model.n_functions++;
  const std::string name = f == 0 ? "the objective" : text("constraint ", f - 1);
  model.gradients[f] = space.entries(gradient, "the gradient of " + name);
  const double span =
      space.sums<1>(asymptotes_label, SpanOfFunction{model.variables, model.gradients[f]})[0];
  if (!std::isfinite(span) || !std::isfinite(value))
    throw InputError("the value or the gradient of " + name + " is not finite");
  model.scales[f] = std::isnormal(span) ? 1 / span : std::isnormal(value) ? 1 / std::abs(value) : 1;
}

}  // namespace
}  // namespace detail

struct MovingAsymptotes::History {
  detail::DesignSpace space;  // declared first, to keep Kokkos alive for the arrays
  std::shared_ptr<double> distances = space.allocate_zeros();
  std::shared_ptr<double> last_steps = space.allocate_zeros();
  std::vector<double> multipliers = {};  // scaled; the next search starts from them
};

MovingAsymptotes::MovingAsymptotes(DesignBounds bounds) : bounds_(std::move(bounds)) {}
MovingAsymptotes::MovingAsymptotes(MovingAsymptotes&&) noexcept = default;
MovingAsymptotes& MovingAsymptotes::operator=(MovingAsymptotes&&) noexcept = default;
MovingAsymptotes::~MovingAsymptotes() = default;

DesignStep MovingAsymptotes::update(const DesignVariables& x, const DesignValues& gradient,
                                    const std::vector<DesignConstraint>& constraints) {
  using namespace detail;
  const auto m = static_cast<int>(constraints.size());
  if (m > max_constraints) {
    throw InputError(text("there are ", m, " constraints, but MovingAsymptotes takes at most ",
                          max_constraints, "; aggregate them, as by a p-norm"));
  }
  const DesignSpace space(x);
  const BoundedVariables variables = space.within(bounds_);
  if (!history_) history_ = std::make_unique<History>(History{space});
  if (!space.same_layout(history_->space)) {
    throw InputError(
        "the design has another grid, index map or length than in the last update; start a new "
        "MovingAsymptotes for it");
  }
  Approximation model{variables, history_->distances.get(), history_->last_steps.get(),
                      1e-5 / static_cast<double>(std::max<GlobalIndex>(space.n_global(), 1)), 0};
  add_function(space, gradient, 0, model);
  for (const auto& [value, slopes] : constraints) add_function(space, slopes, value, model);

  const auto set_multipliers = [&](const std::vector<double>& multipliers) {
    model.multipliers[0] = 1;
    std::ranges::copy(multipliers, &model.multipliers[1]);
  };
  std::vector<double>& multipliers = history_->multipliers;
  multipliers.resize(m, 1.0);
  DesignStep step;
  step.feasible = maximize_dual(multipliers, [&](const std::vector<double>& trial) {
    set_multipliers(trial);
    DualSums sums = sum_dual_entries(space, model);
    for (int c = 0; c < m; ++c) sums.values[c + 1] += constraints[c].value * model.scales[c + 1];
    return sums;
  });
  set_multipliers(multipliers);
  step.change = space.largest(asymptotes_label, TakeAsymptoteStep{model});
  space.update_ghosts();
  for (int c = 0; c < m; ++c)
    step.multipliers.push_back(multipliers[c] * model.scales[c + 1] / model.scales[0]);
  return step;
}

}  // namespace cementite
