// Applies the host functions of refinement/subdivide.hpp to a grid, and keeps its partition
// consistent.

#include "cementite/fem/grid/refine.hpp"

#include <algorithm>

#include "cementite/fem/grid/checks/jacobians.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"
#include "cementite/fem/grid/refinement/subdivide.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

detail::BoundarySets boundary_sets_of(const GridBase& grid) {
  if (grid.node_sets().empty()) return {};
  detail::NodeCover& cover = grid.node_cover();
  detail::BoundarySets boundary{cover.topology().boundary_facets()};
  for (const auto& set : grid.node_sets())
    boundary.set_on_boundary.push_back(cover.of(set.second).on_boundary);
  return boundary;
}

// Makes a grid from the mesh that `change` returns, whose cells keep their owners. If `change`
// throws on any part, all parts throw.
GridBase with_same_partition(const GridBase& grid, const std::function<MeshData()>& change) {
  detail::MeshPart part;
  agree_on_errors(grid.context().communicator(), [&] { part.mesh = change(); });
  if (grid.local_partition() != nullptr) part.partition = *grid.local_partition();
  return {grid.context(), std::move(part)};
}

// Refines a partitioned grid once. Each part refines all its cells, and drops the children that lie
// beyond its new ghost layers. Children get the global numbers that refining the whole mesh gives.
GridBase refine_parts(const GridBase& grid) {
  const Communicator& ranks = grid.context().communicator();
  const detail::LocalPartition& partition = *grid.local_partition();
  const auto is_pyramid = [&](Index cell) { return grid.kind(cell).shape == Shape::pyramid; };
  std::vector<GlobalIndex> pyramids;  // each has 10 children, not 8, which shifts later numbers
  for (Index cell = 0; cell < partition.n_owned; ++cell) {
    if (is_pyramid(cell)) pyramids.push_back(partition.ids[cell]);
  }
  pyramids = detail::gather_to_all(ranks, std::move(pyramids));
  std::ranges::sort(pyramids);

  MeshData mesh = grid.to_host();
  detail::BoundarySets boundary = boundary_sets_of(grid);
  detail::MeshPart part;
  agree_on_errors(ranks, [&] {
    mesh = detail::refine_mesh(std::move(mesh), 1, std::move(boundary));
    const int n_children = 1 << grid.cell_dimension();
    std::vector<GlobalIndex> ids;
    std::vector<int> owners;
    for (Index cell = 0; cell < grid.n_cells(); ++cell) {
      const GlobalIndex before =
          std::ranges::lower_bound(pyramids, partition.ids[cell]) - pyramids.begin();
      for (int child = 0; child < (is_pyramid(cell) ? 10 : n_children); ++child) {
        ids.push_back(partition.ids[cell] * n_children + 2 * before + child);
        owners.push_back(cell < partition.n_owned ? ranks.rank()
                                                  : partition.owners[cell - partition.n_owned]);
      }
    }
    part = detail::PartExtractor(mesh, owners, ranks.size(), ids).extract(ranks.rank());
  });
  return {grid.context(), std::move(part)};
}

}  // namespace

GridBase detail::refined(const GridBase& grid, int times) {
  if (grid.local_partition() != nullptr && times > 0) {
    // Checks the final size first, so that too many levels fail before any work is done.
    agree_on_errors(grid.context().communicator(),
                    [&] { check_refinement(grid.to_host(), times); });
    return times == 1 ? refine_parts(grid) : refined(refine_parts(grid), times - 1);
  }
  MeshData mesh = grid.to_host();
  BoundarySets boundary = boundary_sets_of(grid);
  return with_same_partition(
      grid, [&] { return refine_mesh(std::move(mesh), times, std::move(boundary)); });
}

GridBase with_geometry(const GridBase& grid, CellGeometry geometry) {
  MeshData mesh = grid.to_host();
  detail::BoundarySets boundary = boundary_sets_of(grid);
  return with_same_partition(grid, [&] {
    MeshData result = detail::change_geometry(std::move(mesh), geometry, std::move(boundary));
    detail::refuse_tangled_cells(
        result, [&](Index cell) { return "with its new geometry, " + grid.describe_cell(cell); });
    return result;
  });
}

GridBase embed(const GridBase& grid, int dimension) {
  return with_same_partition(grid,
                             [&] { return detail::change_embedding(grid.to_host(), dimension); });
}

}  // namespace cementite
