#pragma once

// A table of nodes by cell on the host, and its transpose. Needs no Kokkos.

#include <numeric>
#include <span>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// It borrows `nodes`.
struct CellTable {
  std::span<const Index> nodes;  ///< [cell][local node]
  int nodes_per_cell = 1;
  Index n_nodes = 0;

  [[nodiscard]] Index n_cells() const { return static_cast<Index>(nodes.size() / nodes_per_cell); }
  [[nodiscard]] std::span<const Index> operator[](Index cell) const {
    return nodes.subspan(static_cast<std::size_t>(cell) * nodes_per_cell, nodes_per_cell);
  }
};

/// For each node its cells, ascending.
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
