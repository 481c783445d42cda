// Finds the multiplier that bisection of [0, 1e9] would, as in Andreassen et al. (2011), but tries
// 31 multipliers in each pass over the variables. That is five levels of the bisection, or as many
// octaves while the lower end is still 0. The octaves go on above 1e9, so any units will do.

#include "cementite/fem/optimization/optimality_criteria.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/fem/optimization/detail/design_space.hpp"

namespace cementite {
namespace detail {
namespace {

constexpr int n_trials = 31;
constexpr const char* criteria_label = "Cementite::optimality_criteria";

struct Criteria {
  BoundedVariables variables;
  DesignEntries gradient, weights;

  // The new value for a multiplier of 1, without bounds.
  [[nodiscard]] CEMENTITE_INLINE double wanted(Index k) const {
    return variables.x[k] * sqrt(max(-gradient[k], 0.0) / weights[k]);
  }
};

struct SurveyCriteria {
  Criteria criteria;

  KOKKOS_FUNCTION void operator()(Index k, double* sums) const {
    const double weight = criteria.weights[k], wanted = criteria.wanted(k);
    const double least = criteria.variables.least(k);
    if (!is_finite(criteria.gradient[k])) sums[0] += 1;
    if (!(weight > 0) || !is_finite(weight) || criteria.variables.lower[k] < 0) sums[1] += 1;
    sums[2] += weight * least;
    sums[3] += weight * (wanted > 0 ? criteria.variables.most(k) : least);
    sums[4] += weight * wanted;
  }
};

struct TrialVolumes {
  Criteria criteria;
  Array<double, n_trials> factors;  // 1 / sqrt(multiplier)

  KOKKOS_FUNCTION void operator()(Index k, double* volumes) const {
    const double weight = criteria.weights[k], wanted = criteria.wanted(k);
    const double least = criteria.variables.least(k), most = criteria.variables.most(k);
    CEMENTITE_UNROLL
    for (int t = 0; t < n_trials; ++t)
      volumes[t] += weight * min(max(wanted * factors[t], least), most);
  }
};

struct MeetCriteria {
  Criteria criteria;
  double factor;  // may be infinite

  KOKKOS_FUNCTION double operator()(Index k) const {
    const BoundedVariables& variables = criteria.variables;
    const double wanted = criteria.wanted(k);
    const double free = wanted > 0 ? wanted * factor : 0;
    return variables.set(k, min(max(free, variables.least(k)), variables.most(k)));
  }
};

struct MultiplierSearch {
  const DesignSpace& space;
  Criteria criteria;
  const VolumeLimit& volume;

  template <class Multiplier>
  [[nodiscard]] std::array<double, n_trials> volumes(const Multiplier& multiplier) const {
    TrialVolumes trials{criteria, {}};
    for (int t = 0; t < n_trials; ++t) trials.factors[t] = 1 / std::sqrt(multiplier(t));
    return space.sums<n_trials>(criteria_label, trials);
  }

  // The least multiplier of the form 1e9 · 2ⁿ that keeps the limit.
  [[nodiscard]] double octave(double guess) const {
    constexpr int farthest = 950;  // within the range of a double
    int first = std::clamp(std::ilogb(guess / 1e9), -farthest, farthest) - n_trials / 2;
    while (true) {
      const auto found = volumes([&](int t) { return std::ldexp(1e9, first + t); });
      const auto over = static_cast<int>(
          std::ranges::count_if(found, [&](double one) { return one > volume.limit; }));
      const int next = first + (over == 0 ? 1 - n_trials : n_trials - 1);
      if ((over > 0 && over < n_trials) || std::abs(next) > farthest)
        return std::ldexp(1e9, first + over);
      first = next;
    }
  }

  // The last middle of the bisection.
  [[nodiscard]] double bisect(double upper) const {
    double lower = upper / 2, middle = upper;
    const auto open = [&] { return upper - lower > volume.tolerance * (upper + lower); };
    while (open()) {
      const double start = lower, spacing = (upper - lower) / (n_trials + 1);
      const auto multiplier = [&](int t) { return start + (t + 1) * spacing; };
      const auto found = volumes(multiplier);
      for (int t = n_trials / 2, stride = (n_trials + 1) / 2; stride > 0 && open();) {
        middle = multiplier(t);
        stride /= 2;
        const bool over = found[t] > volume.limit;
        (over ? lower : upper) = middle;
        t += over ? stride : -stride;
      }
    }
    return middle;
  }
};

}  // namespace
}  // namespace detail

DesignStep optimality_criteria(const DesignVariables& x, const DesignValues& gradient,
                               const VolumeLimit& volume, const DesignBounds& bounds) {
  using namespace detail;
  if (!(volume.limit > 0) || !std::isfinite(volume.limit))
    throw InputError(text("the limit on the volume is ", volume.limit, "; give a positive one"));
  if (!(volume.tolerance >= 1e-14 && volume.tolerance <= 0.1)) {
    throw InputError(
        text("the bisection's tolerance is ", volume.tolerance, "; give one from 1e-14 to 0.1"));
  }
  const DesignSpace space(x);
  const Criteria criteria{space.within(bounds), space.entries(gradient, "the gradient"),
                          space.entries(volume.weights, "the volume's weights")};
  const auto [not_finite, not_positive, least, most, wanted] =
      space.sums<5>(criteria_label, SurveyCriteria{criteria});
  if (not_positive > 0) {
    throw InputError(
        "the optimality criteria need positive weights, and no bound below 0; for other problems, "
        "use MovingAsymptotes");
  }
  if (not_finite > 0 || !std::isfinite(wanted))
    throw InputError("the gradient has entries that are not finite, or that overflow");

  double multiplier = most <= volume.limit ? 0 : infinity;
  if (least < volume.limit && volume.limit < most) {
    const MultiplierSearch search{space, criteria, volume};
    multiplier = search.bisect(search.octave(std::pow(wanted / volume.limit, 2)));
  }
  const double change =
      space.largest(criteria_label, MeetCriteria{criteria, 1 / std::sqrt(multiplier)});
  space.update_ghosts();
  return {change, {multiplier}, least <= volume.limit};
}

}  // namespace cementite
