// Derives grids from a grid: checks the request, subdivides the mesh on the device, and gives the
// result its partition.

#include "cementite/fem/grid/refine.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/adapt.hpp"
#include "cementite/fem/grid/checks/jacobians.hpp"
#include "cementite/fem/grid/refinement/inherit_sets.hpp"
#include "cementite/fem/grid/refinement/parent_grid.hpp"
#include "cementite/fem/grid/refinement/refined_part.hpp"

namespace cementite {
namespace {

/// Throws if the result could overflow an Index. A grid stores `widest` entries for each cell, and
/// there are fewer new nodes than entries.
void check_derived_size(const GridBase& grid, double n_cells, int widest,
                        const std::string& action) {
  constexpr Index limit = std::numeric_limits<Index>::max() - 1;
  if (n_cells * widest + grid.n_nodes() <= limit) return;
  throw InputError(detail::text(action, " would give ", n_cells, " cells of up to ", widest,
                                " nodes, but one part holds at most ", limit,
                                " cell-node pairs; use a coarser mesh"));
}

void check_refinement(const GridBase& grid, int times) {
  using detail::text;
  if (times < 0) {
    throw InputError(text("the grid is to be refined ", times, " times; give 0 or more"));
  }
  const auto is_pyramid = [](CellKind kind) { return kind.shape == Shape::pyramid; };
  double pyramids = 0;
  if (std::ranges::any_of(grid.kinds(), is_pyramid)) {
    for (Index cell = 0; cell < grid.n_cells(); ++cell)
      pyramids += is_pyramid(grid.kind(cell)) ? 1 : 0;
  }
  double others = grid.n_cells() - pyramids;
  for (int level = 1; level <= times && grid.n_cells() > 0; ++level) {
    others = others * (1 << grid.cell_dimension()) + 4 * pyramids;
    pyramids *= 6;
    check_derived_size(grid, others + pyramids, grid.nodes_per_cell(),
                       text("refining ", grid.n_cells(), " cells ", level, " times",
                            level < times ? text(", let alone ", times, ",") : ""));
  }
}

/// Halves the edges of `labelled` in place.
detail::Lineage halve_edges(const ExecutionSpace& space, detail::LabelledMesh& labelled,
                            detail::BoundarySets& boundary) {
  const detail::Subdivided fine =
      detail::subdivide(space, labelled.mesh, detail::refinement_patterns(labelled.mesh.kinds));
  detail::inherit_labels(space, fine, labelled, boundary);
  return fine.lineage;
}

/// Makes a grid from the mesh that `change` returns, which has the cells of `grid` with the same
/// owners. If `change` throws on any part, all parts throw.
GridBase with_same_cells(const GridBase& grid,
                         const std::function<detail::LabelledMesh()>& change) {
  std::shared_ptr<detail::GridState> state;
  agree_on_errors(grid.context().communicator(),
                  [&] { state = detail::derived_state(grid, change()); });
  state->partition = grid.state().partition;
  state->cell_map = grid.cell_map();
  return GridBase(std::move(state));
}

GridBase refine_whole(const GridBase& grid, int times) {
  detail::BoundarySets boundary = detail::find_boundary_sets(grid);
  detail::LabelledMesh labelled = detail::labelled_mesh(grid);
  const auto& space = grid.context().space();
  auto parent = grid.state().parent;
  for (int level = 0; level < times; ++level) {
    detail::ParentGrid coarse{labelled.mesh, nullptr, std::nullopt, parent};
    coarse.link(space, halve_edges(space, labelled, boundary), nullptr);
    parent = std::make_shared<const detail::ParentGrid>(std::move(coarse));
  }
  auto state = detail::derived_state(grid, labelled);
  state->parent = parent;
  state->take_partition(std::nullopt);
  return GridBase(std::move(state));
}

/// Refines a partitioned grid once, so that the ghost layers stay thin.
GridBase refine_parts(const GridBase& grid) {
  detail::BoundarySets boundary = detail::find_boundary_sets(grid);
  const std::vector<GlobalIndex> pyramids_before = detail::count_pyramids_before(grid);
  std::shared_ptr<detail::GridState> state;
  detail::LocalPartition partition;
  agree_on_errors(grid.context().communicator(), [&] {
    detail::LabelledMesh labelled = detail::labelled_mesh(grid);
    const detail::Lineage lineage = halve_edges(grid.context().space(), labelled, boundary);
    DeviceArray<Index> kept;
    std::tie(partition, kept) = detail::trim_refined_part(grid, pyramids_before, lineage, labelled);
    const detail::GridState& own = grid.state();
    detail::ParentGrid coarse{own.mesh, own.partition, own.cell_map, own.parent};
    coarse.link(grid.context().space(), lineage, &kept);
    state = detail::derived_state(grid, labelled);
    state->parent = std::make_shared<const detail::ParentGrid>(std::move(coarse));
  });
  state->take_partition(std::move(partition));
  return GridBase(std::move(state));
}

MeshData change_embedding(MeshData mesh, int dimension) {
  using detail::text;
  const int before = mesh.dimension();
  if (dimension < mesh.cell_dimension() || dimension > 3) {
    throw InputError(text("the grid is to lie in ", dimension, " dimensions, but its cells take ",
                          mesh.cell_dimension(), " to 3"));
  }
  std::vector<double> coordinates(static_cast<std::size_t>(mesh.n_nodes()) * dimension);
  for (std::size_t k = 0; k < mesh.coordinates.size(); ++k) {
    const auto axis = static_cast<int>(k % before);
    if (axis < dimension) {
      coordinates[k / before * dimension + axis] = mesh.coordinates[k];
    } else if (mesh.coordinates[k] != 0) {
      throw InputError(text("node ", k / before, " has ", "xyz"[axis], " = ", mesh.coordinates[k],
                            ", which ", dimension, " dimensions would lose; move it to 0 first"));
    }
  }
  mesh.coordinates = std::move(coordinates);
  mesh.embedding_dimension = dimension > mesh.cell_dimension() ? dimension : 0;
  return mesh;
}

}  // namespace

GridBase detail::refined(const GridBase& grid, int times) {
  // Checks the final size first, so that too many levels fail before any work is done.
  agree_on_errors(grid.context().communicator(), [&] { check_refinement(grid, times); });
  if (times == 0 || grid.n_global_cells() == 0) {
    GridBase same = with_same_cells(grid, [&] {
      LabelledMesh copy = labelled_mesh(grid);
      copy.mesh.coordinates = clone(grid.context().space(), grid.coordinates());
      return copy;
    });
    inherit_history(same.state(), grid, grid.state().forest);
    same.state().parent = grid.state().parent;
    same.state().has_hanging_nodes = grid.state().has_hanging_nodes;
    return same;
  }
  const bool hanging = grid.state().has_hanging_nodes;
  if (!hanging && grid.local_partition() == nullptr) return refine_whole(grid, times);
  GridBase fine = grid;
  for (int level = 0; level < times; ++level)
    fine = hanging ? adapted(fine, CellData<Mark>(fine, Mark::refine)) : refine_parts(fine);
  return fine;
}

GridBase with_geometry(const GridBase& grid, CellGeometry geometry) {
  detail::refuse_hanging_nodes(grid, "change its geometry");
  const auto& space = grid.context().space();
  detail::BoundarySets boundary = detail::find_boundary_sets(grid);
  GridBase result = with_same_cells(grid, [&] {
    detail::SplitPatterns patterns;
    for (const CellKind kind : grid.kinds()) {
      check_derived_size(grid, grid.n_cells(), n_nodes({kind.shape, geometry}), "the new geometry");
      patterns.push_back({detail::geometry_pattern(kind, geometry)});
    }
    detail::LabelledMesh labelled = detail::labelled_mesh(grid);
    detail::inherit_labels(space, detail::subdivide(space, labelled.mesh, patterns), labelled,
                           boundary);
    detail::drop_abandoned_nodes(space, labelled, grid.state().mesh);
    return labelled;
  });
  if (!detail::can_tangle(result.kinds())) return result;
  agree_on_errors(grid.context().communicator(), [&] {
    detail::refuse_tangled_cells(result.to_host(), [&](Index cell) {
      return "with its new geometry, " + result.describe_cell(cell);
    });
  });
  return result;
}

GridBase embed(const GridBase& grid, int dimension) {
  detail::refuse_hanging_nodes(grid, "embed it");
  detail::MeshPart part;
  agree_on_errors(grid.context().communicator(),
                  [&] { part.mesh = change_embedding(grid.to_host(), dimension); });
  if (grid.local_partition() != nullptr) part.partition = *grid.local_partition();
  GridBase result(grid.context(), std::move(part));
  detail::inherit_history(result.state(), grid);
  return result;
}

}  // namespace cementite
