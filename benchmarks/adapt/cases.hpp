#pragma once

#include <cementite/parallel/context.hpp>
#include <chrono>
#include <functional>
#include <utility>

#include "../options.hpp"
#include "../parts/figures.hpp"

namespace benchmark {

struct AdaptBench {
  cementite::Context context;
  Options options;
  std::function<void(const FigureRow&)> report;

  [[nodiscard]] bool wants(const std::string& name) const {
    return std::regex_search(name, options.cases);
  }
};

/// Divides the time into laps, each of which ends when the device has finished.
class Stopwatch {
 public:
  explicit Stopwatch(const cementite::Context& context) : context_(context) { lap_ms(); }

  double lap_ms() {
    context_.fence();
    const auto start = std::exchange(start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(start_ - start).count();
  }

 private:
  const cementite::Context& context_;
  std::chrono::steady_clock::time_point start_;
};

/// Refines a tenth of a cube's cells, and transfers a solution of order 1.
void run_refinement(const AdaptBench& bench);

/// Solves on Fichera's corner at order 2, from its coarse mesh on.
void run_fichera(const AdaptBench& bench);

}  // namespace benchmark
