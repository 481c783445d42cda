#pragma once

// How a mesh is cut into parts. This header needs no Kokkos.

#include <functional>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite {

enum class Partitioner {
  automatic,  ///< METIS if this build has it
  geometric,  ///< recursive bisection of the cells' centres
  metis,      ///< on the graph of cells that share a facet
};

struct PartitionOptions {
  Partitioner method = Partitioner::automatic;

  /// The work of each cell, given the whole mesh. Left out, a cell's number of nodes.
  std::function<std::vector<double>(const MeshData&)> weights = nullptr;

  /// In place of both: each cell's part, given the whole mesh and the number of parts.
  std::function<std::vector<int>(const MeshData&, int)> parts = nullptr;
};

/// Each cell's part.
std::vector<int> partition_cells(const MeshData& mesh, int n_parts,
                                 const PartitionOptions& options = {});

}  // namespace cementite
