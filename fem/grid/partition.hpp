#pragma once

// The options for partitioning a mesh among several parts. This header needs no Kokkos.

#include <functional>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite {

enum class Partitioner {
  automatic,  ///< METIS if this build has it, and otherwise geometric
  geometric,  ///< recursive coordinate bisection of the cells' centres
  metis,      ///< METIS on the dual graph, which joins the cells that share a facet
};

struct PartitionOptions {
  Partitioner method = Partitioner::automatic;

  /// Returns the work of each cell of the whole mesh. By default, a cell's weight is its number of
  /// nodes.
  std::function<std::vector<double>(const MeshData&)> weights = nullptr;

  /// Returns each cell's part, given the whole mesh and the number of parts. If it is set, `method`
  /// and `weights` are ignored.
  std::function<std::vector<int>(const MeshData&, int)> parts = nullptr;
};

/// Returns each cell's part, from 0 to `n_parts` - 1. Throws an InputError if the mesh is
/// inconsistent, or if a function in `options` returns invalid weights or parts.
std::vector<int> partition_cells(const MeshData& mesh, int n_parts,
                                 const PartitionOptions& options = {});

}  // namespace cementite
