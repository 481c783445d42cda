// Linear buckling: K x = lambda (-G) x, with a shift that rises towards the lowest positive factor.

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/failure.hpp"
#include "cementite/fem/solvers/eigenproblems/pencil.hpp"
#include "cementite/fem/solvers/eigenproblems/shift_invert.hpp"

namespace cementite {
namespace detail {
namespace {

// A load factor this many times the smallest of either sign counts as none.
constexpr double no_buckling_ratio = 1e6;

// Returns how far the shift should move towards the lowest load factor, which it is not to pass.
// A shift separates the factors of a shell, which cluster, and damps those of the reversed load.
double advance_of_shift(const ShiftInvert& T, const std::vector<RitzPair>& pairs) {
  const auto [first, residual, noise] = pairs.front();
  if (first < 0 && T.eigenvalue(first) > 0) return 0;  // it has passed all the same
  const double gap = 1 / (std::max(first, 0.0) + residual);
  const double last = pairs.back().value;
  const double spread = last > 0 ? std::min(1 / last - gap, 3 * T.shift()) : 3 * T.shift();
  return gap > 0.1 * spread ? 0.8 * gap : 0;
}

SolverError no_buckling(std::ptrdiff_t found, int count, double limit) {
  const std::string range =
      std::isfinite(limit) ? text(" below ", std::setprecision(2), limit) : "";
  if (found > 0) {
    return SolverError(text("the load has only ", found, " positive buckling factors", range,
                            ", where ", count, " were asked for"));
  }
  return SolverError(text("the load has no positive buckling factor", range,
                          ", since it compresses nothing; check its size and its direction"));
}

// Iterates until `count` positive factors have converged, or throws if there are fewer. `largest`
// is the largest magnitude of 1 / lambda.
void find_factors(ShiftInvert& T, BlockLanczos& search, LanczosProgress& progress, int count,
                  double rtol, const double& largest) {
  for (;; progress.step("ask for fewer modes, or raise max_iterations or rtol")) {
    const double limit = largest > 0 ? no_buckling_ratio / largest : infinity;
    const auto found = std::ranges::count_if(search.pairs(), [&](const RitzPair& pair) {
      return T.eigenvalue(pair.value) > 0 && T.eigenvalue(pair.value) < limit;
    });
    if (found >= count && progress.error() <= rtol) return;
    const int done = progress.iterations();
    if (largest == 0 || (done >= 200 && found < count)) throw no_buckling(found, count, limit);
    if (done == 0 || done % 8 != 0) continue;
    const double shift = T.shift() + advance_of_shift(T, search.pairs());
    if (!(shift < limit)) throw no_buckling(0, count, limit);
    if (shift == T.shift()) continue;
    ShiftInvert::require_solved(T.set_shift(shift));
    search.restart();
  }
}

}  // namespace
}  // namespace detail

Modes buckling_modes(const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                     const CsrMatrix<double>& G, int count, const ModeOptions& options) {
  const Index width = detail::block_width(
      count, detail::check_pencil(K, G, &constraints, count, options, "buckling_modes", "G"));
  detail::ShiftInvert T(K, -1, G, &constraints, options.linear, width);
  detail::check_diagonal(T.K, "K", "its coefficients");
  const SolveResult trial = T.set_shift(0);
  if (trial.stop == Stop::singular) {
    throw SolverError("buckling needs a body that its supports hold, but " +
                      trial.message.substr(0, trial.message.find(';')));
  }
  detail::ShiftInvert::require_solved(trial);

  // The rank is -1 / lambda, so the positive factors come first, and then those nearest to
  // infinity.
  double largest = 0;
  const auto rank = [&](double value) {
    if (T.shift() == 0) largest = std::max(largest, std::abs(value));
    return -value / (1 + T.shift() * value);
  };
  detail::BlockLanczos search(T.problem(T.K, "K", rank), width);
  detail::LanczosProgress progress(
      search, T, count, options, [](const detail::RitzPair& pair) { return std::abs(pair.value); });
  detail::find_factors(T, search, progress, count, options.rtol, largest);

  Modes modes = progress.result(T.B, T.K);
  const std::vector<double> noise = T.energy_noise(modes.vectors);
  for (int j = 0; j < count; ++j) {
    modes.eigenvalues[j] = -1 / modes.eigenvalues[j];
    const detail::RitzPair& pair = search.pairs()[j];
    const double error = std::max(
        noise[j] / 2, 1e-3 * std::pow(pair.noise / pair.value / detail::most_mode_noise, 2));
    if (error <= 1e-3 && modes.eigenvalues[j] > 0) continue;
    throw SolverError(
        detail::too_few_digits(detail::text("load factor ", j + 1), error, false).message);
  }
  detail::complete_modes(constraints, modes.vectors);
  return modes;
}

}  // namespace cementite
