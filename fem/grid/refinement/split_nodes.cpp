// Duplicates the nodes between groups of cells; see split_nodes in grid.hpp.

#include <algorithm>

#include "cementite/fem/grid/grid.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {

// The partition stays valid, because a copy touches only cells that the original node touched.
GridBase detail::split_nodes(const GridBase& grid,
                             const std::function<bool(Index, Index)>& same_group) {
  MeshPart part{grid.to_host()};
  MeshData& mesh = part.mesh;
  struct Copy {
    Index cell = -1;  // the first cell that uses the copy, which represents its group
    Index next = -1;  // the next copy of the same node
  };
  std::vector<Copy> copies(mesh.n_nodes());
  const GlobalIndex dim = mesh.dimension();
  auto entry = mesh.cells.begin();
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    for (int n = 0; n < n_nodes(mesh.kind(cell)); ++n, ++entry) {
      Index& node = *entry;
      if (copies[node].cell < 0) copies[node].cell = cell;
      while (copies[node].cell != cell && !same_group(copies[node].cell, cell)) {
        if (copies[node].next < 0) {
          copies[node].next = static_cast<Index>(copies.size());
          copies.push_back({cell});
          for (int d = 0; d < dim; ++d)
            mesh.coordinates.push_back(mesh.coordinates[node * dim + d]);
        }
        node = copies[node].next;
      }
    }
  }
  if (!on_any_rank(grid.context().communicator(), mesh.n_nodes() > grid.n_nodes())) return grid;
  if (grid.local_partition() != nullptr) part.partition = *grid.local_partition();
  GridBase split(grid.context(), std::move(part));
  split.set_unsplit(grid);
  return split;
}

}  // namespace cementite
