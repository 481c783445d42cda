#pragma once

// Divides a step into increments, by the format's rules. This header needs no Kokkos.

#include <algorithm>

#include "deck/step.hpp"

namespace deck {

class Increments {
 public:
  explicit Increments(const Step& step)
      : step_(step), length_(step.incremental ? step.first_increment : step.period) {}

  [[nodiscard]] bool finished() const { return time_ == step_.period; }
  [[nodiscard]] int count() const { return count_; }  ///< of the accepted ones
  [[nodiscard]] double time() const { return time_; }

  /// The end of the next increment. It lands on the times of output, and on the step's end.
  [[nodiscard]] double target() const {
    const auto& stops = step_.output_times;
    const auto next = std::upper_bound(stops.begin(), stops.end(), time_ + 1e-9 * step_.period);
    const double stop = next == stops.end() || !step_.incremental ? step_.period : *next;
    return time_ + length_ * (1 + 1e-6) >= stop ? stop : time_ + length_;
  }

  /// The length grows after two easy increments in a row, and shrinks after a hard one.
  void accept(int iterations) {
    time_ = target();
    ++count_;
    n_cuts_ = 0;
    if (step_.direct) return;
    const bool easy = iterations <= 4;
    const double factor = iterations > 10 ? 0.75 : easy && was_easy_ ? 1.5 : 1;
    length_ = std::clamp(factor * length_, step_.least_increment, step_.largest_increment);
    was_easy_ = easy;
  }

  /// Shortens the increment after a failure. Returns false if that is not allowed.
  bool cut(double factor) {
    const double tried = target() - time_;
    was_easy_ = false;
    length_ = std::max(factor * tried, step_.least_increment);
    return step_.incremental && !step_.direct && length_ < 0.99 * tried && ++n_cuts_ <= 10;
  }

  /// Whether the deck asks for results at the end of the last accepted increment.
  [[nodiscard]] bool wants_output() const {
    const auto& stops = step_.output_times;
    if (!stops.empty() && !finished()) return std::binary_search(stops.begin(), stops.end(), time_);
    return finished() || count_ % step_.output_every == 0;
  }

 private:
  const Step& step_;
  double length_;
  double time_ = 0;
  int count_ = 0;
  int n_cuts_ = 0;
  bool was_easy_ = false;
};

}  // namespace deck
