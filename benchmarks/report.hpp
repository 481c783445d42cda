#pragma once

// What the benchmark measures, and how it reports it. This header needs no Kokkos, so that the
// peers can use it too.

#include <cmath>
#include <functional>
#include <string>
#include <vector>

namespace benchmark {

struct Measurement {
  std::string name;     ///< of the case
  std::string variant;  ///< whose code, and how it is used
  double work = 0;      ///< in `unit`s
  std::string unit = "cells";
  double bytes = 0;       ///< the least that must cross the memory bus; 0 if not known
  double operations = 0;  ///< the least FP64 instructions, an FMA as one; 0 if not known
  double peak_bytes = 0;  ///< the most memory held at once, from the grid on; 0 if not known
  double matrix_bytes = 0;
  double error = 0;  ///< relative, of the check that came before the timing
  std::vector<double> seconds = {};
};

struct Machine {
  std::string device;
  double bytes_per_second = 0;
  double operations_per_second = 0;
};

/// Seconds for each of `repeats` calls of `step`, after one to warm up. A step must wait for the
/// device. Slow steps are repeated less often, but at least three times.
std::vector<double> time_steps(int repeats, const std::function<void()>& step);

/// Throws unless `error` is at most `tolerance`; returns it.
double checked(const std::string& what, double error, double tolerance);

std::string format_header(const Machine& machine);
std::string format_row(const Machine& machine, const Measurement& measurement);
std::string format_json(const Machine& machine, const std::vector<Measurement>& measurements);

/// Moves a point of [-1, 1]^3 so that no cell stays a box, but the cube stays the cube.
inline void distort(double* x) {
  const double at[3] = {x[0], x[1], x[2]};
  for (int d = 0; d < 3; ++d) {
    x[d] += 0.06 * (1 - at[d] * at[d]) * std::sin(3 * at[(d + 1) % 3] + 2 * at[(d + 2) % 3] + d);
  }
}

inline constexpr double cube_volume = 8;

/// The gradient of the linear field that results are checked with; a scalar field has its first
/// row.
inline constexpr double field_gradient[3][3] = {{1, 2, -3}, {0.5, -2, 1}, {4, 1, 3}};

/// That field's u . K u on the cube: diffusion with k = 1, or elasticity with lambda = 1.2 and
/// mu = 0.8.
double exact_energy(bool elasticity);

}  // namespace benchmark
