#pragma once

#include <cementite/fem/dofs/allocate.hpp>
#include <functional>
#include <string>
#include <vector>

#include "peers.hpp"

namespace benchmark {

/// One run of the benchmark: what was asked for, and what has been measured.
struct Bench {
  cementite::Context context;
  double scale = 1;  ///< of the boxes per direction
  int repeats = 21;
  std::function<bool(const std::string& name, const std::string& variant)> wanted;
  std::function<void(const Measurement&)> report;

  [[nodiscard]] int boxes(int at_full_size) const {
    return std::max(2, static_cast<int>(std::lround(at_full_size * scale)));
  }

  /// time_steps, waiting for the device after each step.
  [[nodiscard]] std::vector<double> time(const std::function<void()>& step) const;

  /// Reports the peers that the build has found. The problem's boxes are those at full size.
  void run_peers(Problem problem) const;
};

/// The rates of a large copy and of independent multiply-adds, where the kernels run.
Machine measure_machine(const Bench& bench);

/// Counts what Kokkos allocates from now on.
void track_memory();
void reset_peak_memory();
double peak_memory();

/// The distorted cube. If `shuffled`, its cells and nodes come in a seeded random order.
cementite::GridBase make_cube(const Bench& bench, cementite::CellKind kind, int boxes,
                              bool shuffled);

/// The same of 10-node tetrahedra whose edges are straight.
cementite::GridBase make_straight_cube(const Bench& bench, int boxes);

template <class T>
double matrix_bytes(const cementite::CsrMatrix<T>& K) {
  const auto& pattern = *K.pattern();
  return static_cast<double>(K.values().size() * sizeof(T) + pattern.columns.size() * 4 +
                             pattern.narrow_offsets.size() * 4 + pattern.wide_offsets.size() * 8);
}

/// Checks diffusion, or for a vector field elasticity, against what holds exactly on the cube: a
/// linear field has a known energy and leaves no residual inside, and the unit load f, if given,
/// sums to the volume. Returns the largest error.
template <class T>
double check(const std::string& what, const cementite::DofHandlerBase& dofs,
             const cementite::LinearOperator<T>& K, const cementite::Vector<T>* f);

void run_trilinear(const Bench& bench);
void run_how_to(const Bench& bench, const std::string& name, int boxes);
void run_tetrahedra(const Bench& bench);
void run_high_order(const Bench& bench);
void run_elasticity(const Bench& bench);
void run_tabulated(const Bench& bench);
void run_edge_elements(const Bench& bench);
void run_carrying(const Bench& bench);
void run_hyperelasticity(const Bench& bench);
void run_matrix_free(const Bench& bench);

}  // namespace benchmark
