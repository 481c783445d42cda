#pragma once

// Builds the cells that take the place of a part's owned cells.

#include "cementite/fem/grid/adaptivity/families.hpp"

namespace cementite::detail {

/// What becomes of the old cells. Kernels take it by value.
struct CellChanges {
  Families families;
  DeviceArray<SplitTree> trees;
  DeviceArray<std::uint8_t> merged;  ///< as choose_merges gives it

  [[nodiscard]] KOKKOS_FUNCTION bool is_merged(Index cell) const {
    return merged.size() > 0 && merged(cell) != 0;
  }
};

/// The new cells are in the order of the old ones. A parent takes the place of its first child.
struct NewCells {
  /// It has the kinds_with_children, and all old nodes followed by the new ones.
  DeviceMesh mesh;
  Forest forest = {};

  DeviceArray<Index> first_cells = {};  ///< [old cell + 1]: those in its place; none for a ghost
  DeviceArray<Index> origins = {};      ///< [new cell]: the old one in whose place it is
  DeviceArray<Index> changed = {};      ///< the new cells that are descendants of old ones

  /// As in Adaptation, but the sources are old local cells.
  DeviceArray<Index> offsets = {};
  DeviceArray<CellLink> links = {};
};

/// Throws an InputError if the result is too large, or a cell too small.
NewCells make_new_cells(const GridBase& grid, const CellChanges& changes);

/// Replaces `labelled`, which is the old grid, by the new cells with all their labels.
void inherit_labels(const ExecutionSpace& space, const CellChanges& changes, const NewCells& made,
                    LabelledMesh& labelled, BoundarySets boundary);

/// `adapt` for a forest whose roots have their refinement edges.
GridBase adapt_forest(const GridBase& grid, const ForestView& view, const Twins& twins,
                      const CellData<Mark>& marks);

}  // namespace cementite::detail
