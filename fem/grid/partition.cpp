// Turns a mesh into the input of a partitioner: the cells' centres, or the dual graph.

#include "cementite/fem/grid/partition.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/parallel/partition/partitioners.hpp"

namespace cementite {
namespace {

using detail::CellTable;
using detail::text;

std::vector<double> centres(const MeshData& mesh, const CellTable& table) {
  const std::size_t dim = mesh.dimension();
  std::vector<double> points(table.n_cells() * dim);
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    for (const Index node : table[cell]) {
      for (std::size_t d = 0; d < dim; ++d) {
        points[cell * dim + d] += mesh.coordinates[node * dim + d] / std::ssize(table[cell]);
      }
    }
  }
  return points;
}

// The dual graph joins two cells if they share at least as many nodes as the smallest facet has
// vertices.
std::vector<int> by_metis(const MeshData& mesh, const CellTable& table, int n_parts,
                          const std::vector<double>& weights) {
  const detail::CellsByNode around(table);
  const int least = mesh.cell_dimension();
  std::vector<GlobalIndex> offsets{0};
  std::vector<Index> neighbors;
  std::vector<std::uint8_t> shared(table.n_cells());
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    for (const Index node : table[cell]) {
      for (const Index other : around[node]) {
        if (++shared[other] == least && other != cell) neighbors.push_back(other);
      }
    }
    for (const Index node : table[cell]) {
      for (const Index other : around[node]) shared[other] = 0;
    }
    offsets.push_back(std::ssize(neighbors));
  }
  return detail::partition_graph(offsets, neighbors, n_parts, weights);
}

std::vector<int> checked_parts(std::vector<int> parts, Index n_cells, int n_parts) {
  if (std::ssize(parts) != n_cells) {
    throw InputError(text("the partition names ", parts.size(), " parts for ", n_cells,
                          " cells; give one for each cell"));
  }
  for (Index cell = 0; cell < n_cells; ++cell) {
    if (parts[cell] >= 0 && parts[cell] < n_parts) continue;
    throw InputError(text("the partition puts cell ", cell, " in part ", parts[cell],
                          ", but the parts are 0 to ", n_parts - 1));
  }
  return parts;
}

}  // namespace

std::vector<int> partition_cells(const MeshData& mesh, int n_parts,
                                 const PartitionOptions& options) {
  detail::check_mesh(mesh);
  const CellTable table = detail::cell_table(mesh);
  if (options.parts) return checked_parts(options.parts(mesh, n_parts), table.n_cells(), n_parts);
  std::vector<double> weights;
  if (options.weights) {
    weights = options.weights(mesh);
  } else if (mesh.kinds.size() > 1) {
    for (const CellKind kind : mesh.kinds) weights.push_back(n_nodes(kind));
  }
  const bool metis = options.method == Partitioner::metis ||
                     (options.method == Partitioner::automatic && detail::has_metis());
  return metis ? by_metis(mesh, table, n_parts, weights)
               : detail::partition_points(centres(mesh, table), mesh.dimension(), n_parts, weights);
}

}  // namespace cementite
