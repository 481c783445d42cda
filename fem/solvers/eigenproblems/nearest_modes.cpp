// Interior eigenvalues: places the shift at the target, but clear of the eigenvalues.

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/diagnostics/failure.hpp"
#include "cementite/fem/solvers/eigenproblems/pencil.hpp"
#include "cementite/fem/solvers/eigenproblems/shift_invert.hpp"

namespace cementite {
namespace detail {
namespace {

// A shift that is an eigenvalue, as 0 is for a free body, is moved below it by as little as will
// do.
void shift_near(ShiftInvert& T, double target) {
  SolveResult result = T.set_shift(target);
  double distance = 1e-13 * typical_ratio(T.K, T.B) + 1e-9 * std::abs(target);
  for (int trial = 0; trial < 4 && result.stop == Stop::singular; ++trial, distance *= 30) {
    result = T.set_shift(target - distance);
  }
  ShiftInvert::require_solved(result);
}

// A residual r changes an eigenvalue by up to r / value^2. That has to be small beside the distance
// from the shift, and also beside the eigenvalue, or for one near 0 the spread of the block.
double residual_scale(const ShiftInvert& T, const std::vector<RitzPair>& pairs,
                      const RitzPair& pair) {
  const double spread = std::abs(1 / pairs.front().value - 1 / pairs.back().value);
  const double size = std::max(std::abs(T.eigenvalue(pair.value)), 1e-3 * spread);
  return std::abs(pair.value) * std::min(1.0, size * std::abs(pair.value));
}

// Throws unless each eigenvalue has three digits, or is 0 as far as the iteration can tell.
void require_accurate(const ShiftInvert& T, const BlockLanczos& search, const Modes& modes,
                      double rtol) {
  std::vector<double> values = modes.eigenvalues;
  std::vector<double> noise = T.energy_noise(modes.vectors);
  const auto count = static_cast<int>(values.size());
  std::vector<RitzPair> pairs = search.pairs();
  std::ranges::sort(pairs.begin(), pairs.begin() + count, {},
                    [&](const RitzPair& pair) { return T.eigenvalue(pair.value); });
  const double spread =
      std::abs(1 / search.pairs().front().value - 1 / search.pairs().back().value);
  for (int j = 0; j < count; ++j) {
    if (std::abs(values[j]) <= 10 * noise[j] + rtol * rtol * spread) {
      values[j] = 0;
      continue;
    }
    const double share = pairs[j].noise / residual_scale(T, search.pairs(), pairs[j]);
    if (share <= most_mode_noise) continue;
    throw SolverError(text("rounding leaves fewer than three digits of eigenvalue ", j + 1,
                           ", since it lies too far from the target; ask for fewer modes, or move "
                           "the target towards it"));
  }
  // The other pairs of the block show whether a gap sets the zeros apart.
  for (auto pair = pairs.begin() + count; pair != pairs.end(); ++pair) {
    const double value = T.eigenvalue(pair->value);
    const double error = (pair->residual + pair->noise) / (pair->value * pair->value);
    values.push_back(std::abs(value) > 10 * error ? value : 0);
    noise.push_back(noise.back());
  }
  require_digits(values, noise, count);
}

Modes find_nearest(const CsrMatrix<double>& K, const CsrMatrix<double>& M,
                   const ConstraintHandler* constraints, double target, int count,
                   const ModeOptions& options) {
  if (!std::isfinite(target))
    throw InputError(text("the target is ", target, "; give a finite one"));
  const Index width =
      block_width(count, check_pencil(K, M, constraints, count, options, "nearest_modes", "M"));
  ShiftInvert T(K, 1, M, constraints, options.linear, width);
  check_diagonal(T.B, "M", "the density");
  shift_near(T, target);
  BlockLanczos search(
      T.problem(T.B, "M", [&](double value) { return std::abs(T.eigenvalue(value) - target); }),
      width);
  LanczosProgress progress(search, T, count, options, [&](const RitzPair& pair) {
    return residual_scale(T, search.pairs(), pair);
  });
  for (int moves = 0;;
       progress.step("move the target nearer to the eigenvalues, or raise max_iterations")) {
    if (progress.iterations() < 2) continue;
    // The rounding errors of an eigenvalue very near the shift would swamp the others.
    const auto [least, most] = std::ranges::minmax(
        search.pairs(), {}, [](const RitzPair& pair) { return std::abs(pair.value); });
    if (std::abs(most.value) > 1e4 * std::abs(least.value) && least.value != 0 && moves++ < 8) {
      shift_near(T, T.shift() - 3e-3 / std::abs(least.value));
      search.restart();
    } else if (progress.error() <= options.rtol) {
      break;
    }
  }
  Modes modes = progress.result(T.K, T.B);
  require_accurate(T, search, modes, options.rtol);
  if (constraints != nullptr) complete_modes(*constraints, modes.vectors);
  return modes;
}

}  // namespace
}  // namespace detail

Modes nearest_modes(const CsrMatrix<double>& K, const CsrMatrix<double>& M, double target,
                    int count, const ModeOptions& options) {
  return detail::find_nearest(K, M, nullptr, target, count, options);
}

Modes nearest_modes(const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                    const CsrMatrix<double>& M, double target, int count,
                    const ModeOptions& options) {
  return detail::find_nearest(K, M, &constraints, target, count, options);
}

}  // namespace cementite
