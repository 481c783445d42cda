#include "cementite/fem/grid/refine.hpp"

#include <algorithm>

#include "cementite/fem/grid/checks/jacobians.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"
#include "cementite/fem/grid/refinement/subdivide.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

detail::Surfaces surfaces_of(const GridBase& grid) {
  if (grid.node_sets().empty()) return {};
  detail::NodeCover cover(grid);
  detail::Surfaces surfaces{cover.topology().boundary_facets()};
  for (const auto& set : grid.node_sets())
    surfaces.sets.push_back(cover.of(set.second).on_boundary);
  return surfaces;
}

// The same cells on the same parts, changed by a step that may fail on some.
GridBase changed(const GridBase& grid, const std::function<MeshData()>& change) {
  detail::MeshPart part;
  detail::agree_on_errors(grid.context().communicator(), [&] { part.mesh = change(); });
  if (grid.cut() != nullptr) part.cut = *grid.cut();
  return {grid.context(), std::move(part)};
}

// Each part refines what it holds, and drops the children that lie too far out. They get the
// numbers that they have when the whole is refined.
GridBase refine_parts(const GridBase& grid) {
  const Communicator& ranks = grid.context().communicator();
  const detail::LocalPartition& cut = *grid.cut();
  const auto is_pyramid = [&](Index cell) { return grid.kind(cell).shape == Shape::pyramid; };
  std::vector<GlobalIndex> pyramids;  // they have 10 children
  for (Index cell = 0; cell < cut.n_owned; ++cell) {
    if (is_pyramid(cell)) pyramids.push_back(cut.ids[cell]);
  }
  pyramids = detail::gather_to_all(ranks, std::move(pyramids));
  std::ranges::sort(pyramids);

  MeshData mesh = grid.to_host();
  detail::Surfaces surfaces = surfaces_of(grid);
  detail::MeshPart part;
  detail::agree_on_errors(ranks, [&] {
    mesh = detail::refine_mesh(std::move(mesh), 1, std::move(surfaces));
    const int usual = 1 << grid.cell_dimension();
    std::vector<GlobalIndex> ids;
    std::vector<int> owners;
    for (Index cell = 0; cell < grid.n_cells(); ++cell) {
      const GlobalIndex before =
          std::ranges::lower_bound(pyramids, cut.ids[cell]) - pyramids.begin();
      for (int child = 0; child < (is_pyramid(cell) ? 10 : usual); ++child) {
        ids.push_back(cut.ids[cell] * usual + 2 * before + child);
        owners.push_back(cell < cut.n_owned ? ranks.rank() : cut.owners[cell - cut.n_owned]);
      }
    }
    part = detail::Cutter(mesh, owners, ranks.size(), ids).take(ranks.rank());
  });
  return {grid.context(), std::move(part)};
}

}  // namespace

GridBase detail::refined(const GridBase& grid, int times) {
  if (grid.cut() != nullptr && times > 0) {
    // Before the first step, so that too many of them fail at once.
    agree_on_errors(grid.context().communicator(),
                    [&] { check_refinement(grid.to_host(), times); });
    return times == 1 ? refine_parts(grid) : refined(refine_parts(grid), times - 1);
  }
  MeshData mesh = grid.to_host();
  Surfaces surfaces = surfaces_of(grid);
  return changed(grid, [&] { return refine_mesh(std::move(mesh), times, std::move(surfaces)); });
}

GridBase with_geometry(const GridBase& grid, CellGeometry geometry) {
  MeshData mesh = grid.to_host();
  detail::Surfaces surfaces = surfaces_of(grid);
  return changed(grid, [&] {
    MeshData result = detail::change_geometry(std::move(mesh), geometry, std::move(surfaces));
    detail::refuse_tangled_cells(
        result, [&](Index cell) { return "with its new geometry, " + grid.describe_cell(cell); });
    return result;
  });
}

GridBase embed(const GridBase& grid, int dimension) {
  return changed(grid, [&] { return detail::change_embedding(grid.to_host(), dimension); });
}

}  // namespace cementite
