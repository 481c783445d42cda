#pragma once

#include <cementite/fem/assembly/assembler.hpp>
#include <limits>

#include "bench.hpp"

namespace benchmark {

using namespace cementite;

// The struct Heat of the tutorial, cut from its source when the build is configured.
#include "tutorial_routine.hpp"

struct SymmetricHeat : Heat {
  static constexpr bool symmetric = true;
};

struct Case {
  std::string name;
  int boxes;  ///< per direction, at full size
  bool shuffled = false;
};

struct Variant {
  std::string name;
  Strategy strategy = Strategy::automatic;
  bool blocks = false;
};

/// The least that reassembly must do. Bytes: read the cells and the nodes, and write K and f.
/// Operations, at each point: map the cell (50, once if it is affine), map each gradient (9), add
/// to f (1), and add to one triangle of Ke (4 an entry).
template <class T>
void set_limits(Measurement& m, const DofHandlerBase& dofs, const CsrMatrix<T>& K, int n_points) {
  const GridBase& grid = dofs.grid();
  const double n = dofs.ndofs_per_cell();
  const double nodes = dofs.fields().front().n_nodes;
  const bool affine =
      reference_shape(grid.shape()).simplex && grid.kind(0) == CellKind(grid.shape());
  const double mappings = affine ? 1 : n_points;
  m.work = grid.n_cells();
  m.bytes = m.work * nodes * 4 + 24.0 * grid.n_nodes() +
            static_cast<double>(K.nnz() + dofs.ndofs()) * sizeof(T);
  if (sizeof(T) == 8) {
    m.operations = m.work * (50 * mappings + n_points * (9 * nodes + n + 2 * n * (n + 1)));
  }
  m.matrix_bytes = matrix_bytes(K);
}

/// Checks and times the reassembly of K and f, all that it overwrites included.
template <class Cell, class T = double, class Interpolation, class Rule, class Routine>
void reassemble(const Bench& bench, const Case& problem, const Variant& variant,
                Interpolation interpolation, const Rule& rule, const Routine& routine,
                CellKind kind) {
  if (!bench.wanted(problem.name, variant.name)) return;
  const Grid<Cell> grid(make_cube(bench, kind, bench.boxes(problem.boxes), problem.shuffled));
  reset_peak_memory();
  const DofHandler dofs(grid, Field{"u", interpolation});
  auto K = variant.blocks ? allocate_block_matrix<T>(dofs) : allocate_matrix<T>(dofs);
  auto f = allocate_vector<T>(dofs);
  K.fill(std::numeric_limits<T>::quiet_NaN());
  f.fill(std::numeric_limits<T>::quiet_NaN());
  const Assembler assembler(dofs, rule, variant.strategy);
  assembler.assemble(routine, K, f);

  Measurement m{problem.name, variant.name};
  m.peak_bytes = peak_memory();
  m.error = check(m.name + " " + m.variant, dofs, K, &f);
  set_limits(m, dofs, K, assembler.n_points());
  m.seconds = bench.time([&] { assembler.assemble(routine, K, f); });
  bench.report(m);
}

template <class Cell, class T = double, class Interpolation, class Rule, class Routine>
void reassemble(const Bench& bench, const Case& problem, const Variant& variant,
                Interpolation interpolation, Rule rule, const Routine& routine) {
  reassemble<Cell, T>(bench, problem, variant, interpolation, rule, routine, Cell::shape);
}

}  // namespace benchmark
