// Tests an iteration for convergence and stagnation, and prints its progress line.

#include "cementite/fem/solvers/krylov/monitor.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

namespace cementite::detail {

Monitor::Monitor(std::string method, const Limits& limits)
    : method_(std::move(method)), limits_(limits), on_terminal_(isatty(STDERR_FILENO) != 0) {
  if (!on_terminal_) limits_.progress_after = limits_.log_every;
}

Monitor::~Monitor() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

std::optional<Stop> Monitor::count(double error) {
  ++iterations_;
  show(error);
  if (!std::isfinite(error)) return Stop::not_finite;
  if (reached(error) || rebounds(error)) return Stop::tolerance;
  if (exhausted() || gives_way(error)) return Stop::iteration_limit;
  if (stagnates(error)) return Stop::stagnation;
  return std::nullopt;
}

// On a singular system, CG diverges once only rounding errors along the null space are left in its
// residual. The round then ends, as it would at its goal.
bool Monitor::rebounds(double error) {
  least_in_round_ = std::min(least_in_round_, error);
  return limits_.free_gauge && least_in_round_ < 1e-8 && error > 3 * least_in_round_;
}

// A residual does not fall monotonically, so this compares its minimum over one window of
// iterations with that over the window before. Windows grow with the iteration count. The first
// does not count, since CG's residual often rises at the start.
bool Monitor::stagnates(double error) {
  if (limits_.stagnation_window == 0) return false;
  least_in_window_ = std::min(least_in_window_, error);
  if (iterations_ - window_start_ < std::max(limits_.stagnation_window, window_start_ / 2))
    return false;
  if (least_in_window_ > 0.9 * least_before_) return true;
  if (window_start_ > 0) least_before_ = least_in_window_;
  window_start_ = iterations_;
  least_in_window_ = none_yet;
  return false;
}

// Extrapolates the rate of the latter half of the iterations. A residual may stay level for a while
// and then fall fast, so the forecast is at most ten times the iterations so far.
bool Monitor::gives_way(double error) {
  if (!limits_.gives_way) return false;
  const int window = limits_.forecast_window;
  const std::size_t last = (iterations_ - 1) / window;
  least_errors_.resize(last + 1, error);  // an iteration that ends a round does not come here
  least_errors_[last] = std::min(least_errors_[last], error);
  if (iterations_ == 2 && error > limits_.ominous_growth)
    return limits_.gives_way(limits_.many_iterations);
  if (iterations_ % window != 0 || last < 3) return false;
  const std::size_t middle = last / 2;
  const double rate = std::log(least_errors_[middle] / least_errors_[last]) /
                      static_cast<double>((last - middle) * window);
  const double left = rate > 0 ? std::log(least_errors_[last] / limits_.rtol) / rate : none_yet;
  return iterations_ + left > limits_.many_iterations &&
         limits_.gives_way(std::min(left, 10.0 * iterations_));
}

void Monitor::show(double error) {
  if (!limits_.progress_after) return;
  const double now = watch_.seconds();
  if (now < *limits_.progress_after) return;
  limits_.progress_after = now + (on_terminal_ ? 0.2 : limits_.log_every.value_or(0));
  std::fprintf(stderr, "%s%s: iteration %d, residual %.1e, aiming at %.1e, %.0f s%s",
               on_terminal_ ? "\r" : "", method_.c_str(), iterations_, error, limits_.rtol, now,
               on_terminal_ ? "\033[K" : "\n");
  shown_ = on_terminal_;
}

}  // namespace cementite::detail
