#pragma once

// This header needs no Kokkos.

#include <chrono>
#include <limits>
#include <optional>
#include <string>

#include "cementite/fem/solvers/options.hpp"

namespace cementite::detail {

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
  int patience = 0;  ///< the iterations in which the error must fall by a tenth; 0 for no such rule
  std::optional<double> progress_after = std::nullopt;  ///< seconds; left out, nothing is shown
};

/// Counts a solve's iterations, says when to stop, and shows progress on a terminal. It decides
/// from global sums alone, so all ranks decide alike.
class Monitor {
 public:
  Monitor(std::string method, const Limits& limits);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  [[nodiscard]] double rtol() const { return limits_.rtol; }
  [[nodiscard]] int iterations() const { return iterations_; }

  /// Sets the error at which a round ends.
  void aim_at(double goal) { goal_ = goal; }
  [[nodiscard]] bool reached(double error) const { return error <= goal_; }

  /// Counts an iteration that has left this error. Stop::tolerance means that the goal is reached.
  std::optional<Stop> count(double error);

  [[nodiscard]] bool exhausted() const { return iterations_ >= limits_.max_iterations; }

 private:
  bool stagnates(double error);
  void show(double error);

  static constexpr double none_yet = std::numeric_limits<double>::infinity();

  std::string method_;
  Limits limits_;
  Stopwatch watch_;
  int iterations_ = 0;
  double goal_ = 0;
  int window_start_ = 0;
  double least_in_window_ = none_yet;
  double least_before_ = none_yet;
  bool shown_ = false;
};

}  // namespace cementite::detail
