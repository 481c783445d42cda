#include "command/progress.hpp"

#include <unistd.h>

#include <cstdio>

namespace command {

// A thread breaks the silence, since the activity at hand may last for minutes.
Progress::Progress(bool speaks) {
  if (!speaks) return;
  timer_ = std::jthread([this](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    alarm_.wait_for(lock, stop, std::chrono::duration<double>(interval), [] { return false; });
    if (stop.stop_requested()) return;
    long_run_ = true;
    show(activity_);
  });
}

void Progress::begin(const std::string& activity) {
  const std::scoped_lock lock(mutex_);
  activity_ = activity;
  if (long_run_) show(activity);
}

void Progress::update(const std::string& detail) {
  const std::scoped_lock lock(mutex_);
  if (long_run_ && elapsed() >= last_line_ + interval) show(detail);
}

double Progress::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::show(const std::string& words) {
  last_line_ = elapsed();
  // On a terminal, a solver's line of progress may be in the way.
  std::fprintf(stderr, "%s[%.1f s] %s\n", isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "", last_line_,
               words.c_str());
}

}  // namespace command
