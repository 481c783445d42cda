#pragma once

// The cell-to-node connectivity on the host, and its transpose. This header needs no Kokkos.

#include <numeric>
#include <span>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// The nodes of each cell. The table does not own `nodes`.
struct CellTable {
  std::span<const Index> nodes;  ///< [cell][local node]
  int nodes_per_cell = 1;
  Index n_nodes = 0;
  std::vector<Index> offsets = {};  ///< [cell + 1], in place of nodes_per_cell if cells differ

  [[nodiscard]] Index n_cells() const {
    return static_cast<Index>(offsets.empty() ? nodes.size() / nodes_per_cell : offsets.size() - 1);
  }
  [[nodiscard]] std::span<const Index> operator[](Index cell) const {
    if (!offsets.empty()) return nodes.subspan(offsets[cell], offsets[cell + 1] - offsets[cell]);
    return nodes.subspan(static_cast<std::size_t>(cell) * nodes_per_cell, nodes_per_cell);
  }
};

/// The table of a mesh. It refers to `mesh.cells`, which must outlive it.
inline CellTable cell_table(const MeshData& mesh) {
  CellTable table{mesh.cells, n_nodes(mesh.kinds[0]), mesh.n_nodes()};
  if (mesh.kinds.size() == 1) return table;
  table.offsets.push_back(0);
  for (const CellKind kind : mesh.kinds) {
    table.offsets.push_back(table.offsets.back() + n_nodes(kind));
  }
  return table;
}

/// The cells around each node, in ascending order, stored as CSR.
class CellsByNode {
 public:
  explicit CellsByNode(const CellTable& table)
      : offsets_(table.n_nodes + 1), cells_(table.nodes.size()) {
    for (const Index node : table.nodes) ++offsets_[node];
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    for (Index cell = table.n_cells() - 1; cell >= 0; --cell) {
      for (const Index node : table[cell]) cells_[--offsets_[node]] = cell;
    }
  }

  [[nodiscard]] std::span<const Index> operator[](Index node) const {
    return {cells_.data() + offsets_[node], cells_.data() + offsets_[node + 1]};
  }

 private:
  std::vector<Index> offsets_;
  std::vector<Index> cells_;
};

}  // namespace cementite::detail
