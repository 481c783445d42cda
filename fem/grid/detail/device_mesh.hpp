#pragma once

// The nodes and cells of one part on the device, without sets or a partition.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

/// The members mean the same as the functions of GridBase and the members of GridView.
struct DeviceMesh {
  std::vector<CellKind> kinds = {};
  int dimension = 0;
  DeviceArray<double> coordinates = {};
  DeviceArray<Index> cells = {};
  DeviceArray<std::uint8_t> kind_numbers = {};

  [[nodiscard]] int nodes_per_cell() const {
    int most = 0;
    for (const CellKind kind : kinds) most = std::max(most, cementite::n_nodes(kind));
    return most;
  }

  /// The largest number of vertices that any cell has.
  [[nodiscard]] int vertices_per_cell() const {
    int most = 0;
    for (const CellKind kind : kinds) most = std::max(most, cementite::n_nodes(kind.shape));
    return most;
  }

  [[nodiscard]] Index n_cells() const {
    return static_cast<Index>(cells.size() / nodes_per_cell());
  }
  [[nodiscard]] Index n_nodes() const { return static_cast<Index>(coordinates.size() / dimension); }

  [[nodiscard]] std::uint8_t kind_number(CellKind kind) const {
    return static_cast<std::uint8_t>(std::find(kinds.begin(), kinds.end(), kind) - kinds.begin());
  }

  [[nodiscard]] GridView view() const {
    return {coordinates.data(), cells.data(), kinds.size() > 1 ? kind_numbers.data() : nullptr,
            dimension, nodes_per_cell()};
  }
};

/// Each kind once, in the order of first appearance.
inline std::vector<CellKind> distinct_kinds(const std::vector<CellKind>& all) {
  std::vector<CellKind> kinds;
  for (const CellKind kind : all) {
    if (std::find(kinds.begin(), kinds.end(), kind) == kinds.end()) kinds.push_back(kind);
  }
  return kinds;
}

}  // namespace cementite::detail
