// Lists the condensed nodes of each cell by insertion into its row of the table.

#include "cementite/fem/dofs/sparsity/condensed_cells.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"

namespace cementite::detail {
namespace {

constexpr const char* condensed_label = "Cementite::FillIn::condensed_cells";

struct CellCondenser {
  HangingView hanging;
  const Index* cell_nodes;
  const Index* cell_positions;
  int nodes_per_cell;

  [[nodiscard]] KOKKOS_FUNCTION const Index* nodes(Index cell) const {
    return cell_nodes + GlobalIndex{cell_positions[cell]} * nodes_per_cell;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool hangs(Index cell) const {
    for (int k = 0; k < nodes_per_cell; ++k) {
      if (nodes(cell)[k] != no_node && hanging.hangs(nodes(cell)[k])) return true;
    }
    return false;
  }

  // Writes the distinct nodes to `row`. Returns false if they exceed its `width`.
  KOKKOS_FUNCTION bool list(Index cell, Index* row, int width) const {
    int size = 0;
    bool fits = true;
    const auto insert = [&](Index node, double) {
      const int at = lower_bound(row, 0, size, node);
      if (at < size && row[at] == node) return;
      fits = fits && size < width;
      if (!fits) return;
      for (int m = size++; m > at; --m) row[m] = row[m - 1];
      row[at] = node;
    };
    for (int k = 0; k < nodes_per_cell; ++k) {
      const Index node = nodes(cell)[k];
      if (node == no_node) continue;
      if (!hanging.hangs(node)) insert(node, 1);
      hanging.for_each_master(node, insert);
    }
    for (; size < width; ++size) row[size] = no_node;
    return fits;
  }
};

}  // namespace

// A quadrilateral or a hexahedron keeps its number of nodes, but other cells may gain some.
CondensedCells condensed_cells(const DofHandlerBase& dofs) {
  const auto& space = dofs.context().space();
  const Numbering& nodes = numbering(dofs);
  const CellCondenser all{hanging_view(dofs), nodes.cell_nodes.data(), nodes.cell_positions.data(),
                          nodes.nodes_per_cell};
  const Index n_cells = dofs.grid().n_owned_cells();
  const auto marks = allocate_filled<Index>(space, condensed_label, GlobalIndex{n_cells} + 1);
  for_each(
      space, condensed_label, n_cells,
      KOKKOS_LAMBDA(Index cell) { marks(cell) = all.hangs(cell) ? 1 : 0; });
  const auto cells = list_marked(space, marks);
  const auto count = static_cast<GlobalIndex>(cells.size());
  for (int width = nodes.nodes_per_cell;; width *= 2) {
    const auto table = allocate<Index>(space, condensed_label,
                                       checked_index(count * width, "nodes of cells that hang"));
    const auto overflow = allocate_filled<Index>(space, condensed_label, 1);
    for_each(
        space, condensed_label, count, KOKKOS_LAMBDA(GlobalIndex k) {
          if (!all.list(cells(k), &table(k * width), width)) overflow(0) = 1;
        });
    if (read(space, overflow, 0) == 0) return {table, width};
  }
}

}  // namespace cementite::detail
