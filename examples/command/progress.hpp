#pragma once

// Tells on stderr what a long run is doing. This header needs no Kokkos.

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace command {

/// Stays silent for the first seconds. Then it shows the activity at hand, and each later one.
class Progress {
 public:
  /// The seconds before the first line, and between two lines about one activity.
  static constexpr double interval = 2;

  /// Of several ranks, only one `speaks`.
  explicit Progress(bool speaks);

  void begin(const std::string& activity);

  /// Shows a detail of the activity, unless the last line is recent.
  void update(const std::string& detail);

  /// The seconds since the construction.
  [[nodiscard]] double elapsed() const;

 private:
  void show(const std::string& words);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable_any alarm_;
  std::string activity_;
  bool long_run_ = false;
  double last_line_ = 0;
  std::jthread timer_;  // last, so that it stops before the other members go
};

}  // namespace command
