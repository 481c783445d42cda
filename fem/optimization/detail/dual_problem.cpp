// Newton's method with an active set. The dual is concave, but flat wherever all variables are at
// their bounds, so the steps are damped as by Levenberg and Marquardt.

#include "cementite/fem/optimization/detail/dual_problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

constexpr double largest_multiplier = 1e6;

using Numbers = std::vector<double>;

bool leaves_range(double multiplier, double direction) {
  return (multiplier <= 0 && direction < 0) || (multiplier >= largest_multiplier && direction > 0);
}

struct DualPoint {
  Numbers multipliers;
  DualSums sums;

  [[nodiscard]] double slope(const Numbers& direction) const {
    return std::inner_product(direction.begin(), direction.end(), sums.values.begin() + 1, 0.0);
  }
  [[nodiscard]] double value() const { return sums.values[0] + slope(multipliers); }

  [[nodiscard]] bool is_held(std::size_t c) const {
    return leaves_range(multipliers[c], sums.values[c + 1]);
  }

  // The largest entry of the projected gradient.
  [[nodiscard]] double residual() const {
    double largest = 0;
    for (std::size_t c = 0; c < multipliers.size(); ++c) {
      if (!is_held(c)) largest = std::max(largest, std::abs(sums.values[c + 1]));
    }
    return largest;
  }
};

// Gaussian elimination on the rows that are not held. They are positive definite, so it does not
// pivot.
Numbers damped_newton_step(const DualSums& sums, const std::vector<bool>& held, double damping) {
  const std::size_t m = held.size();
  Numbers A(m * m), step(m);
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < m; ++j)
      A[i * m + j] = held[i] || held[j] ? 0 : sums.curvature[i * m + j];
    A[i * m + i] += damping + 1e-12 * A[i * m + i];
    step[i] = held[i] ? 0 : sums.values[i + 1];
  }
  for (std::size_t k = 0; k < m; ++k) {
    for (std::size_t i = k + 1; i < m; ++i) {
      const double factor = A[i * m + k] / A[k * m + k];
      for (std::size_t j = k; j < m; ++j) A[i * m + j] -= factor * A[k * m + j];
      step[i] -= factor * step[k];
    }
  }
  for (std::size_t i = m; i-- > 0;) {
    for (std::size_t j = i + 1; j < m; ++j) step[i] -= A[i * m + j] * step[j];
    step[i] /= A[i * m + i];
  }
  return step;
}

Numbers ascent_direction(const DualPoint& point, double damping) {
  const std::size_t m = point.multipliers.size();
  std::vector<bool> held(m);
  for (std::size_t c = 0; c < m; ++c) held[c] = point.is_held(c);
  while (true) {
    Numbers direction = damped_newton_step(point.sums, held, damping);
    std::size_t c = 0;
    while (c < m && !leaves_range(point.multipliers[c], direction[c])) ++c;
    if (c == m) return direction;
    held[c] = true;
  }
}

// The length of the step at which a multiplier reaches the end of its range.
double room_along(double multiplier, double direction) {
  if (direction == 0) return HUGE_VAL;
  return ((direction < 0 ? 0 : largest_multiplier) - multiplier) / direction;
}

// Moves the point along the direction. Returns whether the first trial was good.
bool search_line(DualPoint& point, const Numbers& direction, const DualFunction& evaluate) {
  const std::size_t m = direction.size();
  double length = 1;
  for (std::size_t c = 0; c < m; ++c)
    length = std::min(length, room_along(point.multipliers[c], direction[c]));
  const double slope = point.slope(direction);
  for (int trial = 0; trial < 60; ++trial) {
    DualPoint next{point.multipliers, {}};
    for (std::size_t c = 0; c < m; ++c) {
      double& multiplier = next.multipliers[c];
      const double end = direction[c] < 0 ? 0 : largest_multiplier;
      const bool arrives = length >= room_along(multiplier, direction[c]);
      multiplier = arrives ? end : multiplier + length * direction[c];
    }
    next.sums = evaluate(next.multipliers);
    // Near the top, rounding hides the gain in value, but not that in slope.
    const double gain = next.value() - point.value(), next_slope = next.slope(direction);
    const bool level = std::abs(gain) <= 1e-13 * std::abs(point.value());
    if (next_slope >= (level ? -slope / 2 : 0) || (!level && gain > 0.1 * length * slope)) {
      point = std::move(next);
      return trial == 0;
    }
    length *= std::clamp(slope / (slope - next_slope), 0.1, 0.5);
  }
  return false;
}

}  // namespace

bool maximize_dual(Numbers& multipliers, const DualFunction& evaluate) {
  if (multipliers.empty()) return true;
  DualPoint point{multipliers, evaluate(multipliers)};
  double radius = 1 + *std::ranges::max_element(multipliers);  // no step is much longer
  for (int iteration = 0; iteration < 1000 && point.residual() > 1e-12; ++iteration) {
    const Numbers before = point.multipliers;
    const bool whole =
        search_line(point, ascent_direction(point, point.residual() / radius), evaluate);
    double moved = 0;
    for (std::size_t c = 0; c < before.size(); ++c)
      moved = std::max(moved, std::abs(point.multipliers[c] - before[c]));
    if (moved == 0) break;
    radius = whole ? std::min(4 * radius, largest_multiplier) : 2 * moved;
  }
  if (!(point.residual() <= 1e-6)) {
    throw SolverError(text("the subproblem of the moving asymptotes kept a residual of ",
                           point.residual(), "; look for constraints that contradict each other"));
  }
  multipliers = point.multipliers;
  return *std::ranges::max_element(multipliers) < largest_multiplier;
}

}  // namespace cementite::detail
