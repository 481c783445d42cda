#pragma once

// A mesh with its sets, tags and sections, all on the device. It is the form in which one grid is
// turned into another.

#include <memory>

#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/fem/grid/sets/packed_sets.hpp"

namespace cementite::detail {

struct LabelledMesh {
  DeviceMesh mesh;
  DeviceArray<GlobalIndex> cell_tags = {};  ///< may be empty
  DeviceArray<Index> cell_sections = {};    ///< may be empty
  PackedSets<Index> cell_sets = {};
  PackedSets<FacetIndex> facet_sets = {};
  PackedSets<Index> node_sets = {};
};

/// The result shares the grid's coordinates and cells.
LabelledMesh labelled_mesh(const GridBase& grid);

/// The state of a new grid, still without a partition. The names of the sets and the data of the
/// mesh file are those of `origin`.
std::shared_ptr<GridState> derived_state(const GridBase& origin, const LabelledMesh& labelled);

/// Gives a grid that derives from `origin` its periodic sides, and a forest or none.
void inherit_history(GridState& state, const GridBase& origin,
                     std::shared_ptr<const Forest> forest = nullptr);

/// Removes the nodes that `former` had in its cells and `labelled` has not. Those that no cell had
/// stay. Returns as keep_nodes does.
DeviceArray<Index> drop_abandoned_nodes(const ExecutionSpace& space, LabelledMesh& labelled,
                                        const DeviceMesh& former);

/// Keeps the tags and the sections of the listed cells, in that order.
void take_cell_labels(const ExecutionSpace& space, LabelledMesh& labelled,
                      const DeviceArray<Index>& cells);

/// Removes the cells or the nodes whose mark is 0, and keeps the order of the rest. `marks` is as
/// list_marked takes it. No cell that remains may have a node that goes. Both return the
/// former number of each that remains.
DeviceArray<Index> keep_cells(const ExecutionSpace& space, LabelledMesh& labelled,
                              const DeviceArray<Index>& marks);
DeviceArray<Index> keep_nodes(const ExecutionSpace& space, LabelledMesh& labelled,
                              const DeviceArray<Index>& marks);

}  // namespace cementite::detail
