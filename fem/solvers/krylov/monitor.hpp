#pragma once

// Stopping criteria and progress display for iterative methods. This header needs no Kokkos.

#include <chrono>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/solvers/options.hpp"

namespace cementite::detail {

/// Measures the wall-clock time since its construction.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Limits {
  double rtol = 0;
  int max_iterations = 0;
  int stagnation_window = 0;  ///< iterations in which the error must fall by 10%; 0 for no test
  std::optional<double> progress_after = std::nullopt;  ///< seconds; if unset, nothing is shown
  std::optional<double> log_every = std::nullopt;  ///< seconds between lines, without a terminal
  bool accepts_rounding = false;  ///< whether a residual at rounding level will do, above rtol
  bool free_gauge = false;        ///< whether K has a null space that is not projected out

  /// If it is set, it is told how many more iterations to expect, after every `forecast_window` of
  /// them while progress is poor. Returning true ends the solve with Stop::iteration_limit.
  std::function<bool(double iterations_left)> gives_way = {};
  int forecast_window = 5;
  double many_iterations = 150;  ///< progress is poor if more than these are expected in all
  /// Progress is also poor if two iterations leave the error above this, as in a thin plate.
  double ominous_growth = std::numeric_limits<double>::infinity();
};

/// Counts the iterations of a solve, decides when to stop, and shows progress on stderr. It
/// decides from global sums alone, so all ranks stop together.
class Monitor {
 public:
  Monitor(std::string method, const Limits& limits);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  [[nodiscard]] double rtol() const { return limits_.rtol; }
  [[nodiscard]] bool accepts_rounding() const { return limits_.accepts_rounding; }
  [[nodiscard]] int iterations() const { return iterations_; }

  /// Sets the error at which the current round ends; see `iterate`.
  void aim_at(double goal) {
    goal_ = goal;
    least_in_round_ = none_yet;
  }
  [[nodiscard]] bool reached(double error) const { return error <= goal_; }

  /// Counts one iteration that has left this error, and returns a reason to stop, if any.
  /// Stop::tolerance means that the goal of `aim_at` is reached.
  std::optional<Stop> count(double error);

  [[nodiscard]] bool exhausted() const { return iterations_ >= limits_.max_iterations; }

 private:
  bool rebounds(double error);
  bool stagnates(double error);
  bool gives_way(double error);
  void show(double error);

  static constexpr double none_yet = std::numeric_limits<double>::infinity();

  std::string method_;
  Limits limits_;
  Stopwatch watch_;
  int iterations_ = 0;
  double goal_ = 0;
  double least_in_round_ = none_yet;
  int window_start_ = 0;
  double least_in_window_ = none_yet;
  double least_before_ = none_yet;
  std::vector<double> least_errors_;  // [forecast window]
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace cementite::detail
