#pragma once

// Patches, and the tables with which kernels sum the rows of a patch without conflicts.
//
// A *patch* is a range of consecutive nodes, with all the items that touch them. In the default dof
// order such a range is compact in space, so few items belong to more than one patch.

#include <cstdint>
#include <optional>
#include <vector>

#include "cementite/fem/assembly/scatter/target.hpp"
#include "cementite/fem/elements/piola/orientation.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {

/// The connectivity of the items that a plan covers.
struct ItemTable {
  DeviceArray<Index> nodes;  ///< [item][local node]
  DeviceArray<Index> ids;    ///< [item]: the grid's number of its cell
  int nodes_per_item = 0;
  Index n_nodes = 0;  ///< all the nodes of the dof handler

  [[nodiscard]] Index size() const { return static_cast<Index>(ids.size()); }
};

/// The items of each patch, in CSR form. Patch p owns the nodes from p * nodes_per_patch on.
struct Patches {
  Index nodes_per_patch = 0;
  DeviceArray<Index> offsets;  ///< [patch + 1], into `items`
  DeviceArray<Index> items;    ///< ascending in each patch

  [[nodiscard]] Index size() const { return static_cast<Index>(offsets.size()) - 1; }
};

Patches make_patches(const ExecutionSpace& space, const ItemTable& table, Index nodes_per_patch);

/// The largest number of matrix entries in any patch of `nodes_per_patch` nodes.
Index largest_patch(const ExecutionSpace& space, const NodeRowsView& rows, Index n_nodes,
                    Index nodes_per_patch);

/// The storage behind a SlotsView. Only one of the two arrays is filled.
struct Slots {
  DeviceArray<std::uint8_t> narrow;
  DeviceArray<std::uint16_t> wide;

  [[nodiscard]] SlotsView view() const {
    return {wide.size() == 0 ? narrow.data() : nullptr, wide.data()};
  }
};

/// The largest number of slots in any node's rows, or an upper bound if the fields differ in their
/// numbers of components.
Index most_slots(const ExecutionSpace& space, const NodeRowsView& rows, Index n_nodes);

Slots make_slots(const ExecutionSpace& space, const ItemTable& table, const NodeRowsView& rows);

/// The conflict rounds of RowKernel, as [position in the incidence][j]. A warp takes a patch's
/// incidence entries in order, one for each lane, and in step j every lane adds to the column of
/// its item's local node j. A lane's *conflict round* is the number of earlier lanes that add to
/// the same matrix entry in that step, so lanes of the same round never collide.
DeviceArray<std::uint8_t> make_conflict_rounds(const ExecutionSpace& space, const ItemTable& table,
                                               const Incidence& incidence, Index nodes_per_patch);

/// The order in which a team of PatchKernel works through each patch. The team takes a *batch* of
/// items at once, one for each lane, and in step i every lane adds the rows of its local node i. No
/// two items of a batch have the same node of the patch as the same local node, so no two lanes add
/// to the same row at once.
struct Schedule {
  static constexpr int max_batches = 64;

  Index nodes_per_patch = 0;
  Index n_patches = 0;
  Index largest = 0;                 ///< the most matrix entries in any patch
  DeviceArray<Index> batch_offsets;  ///< [patch][max_batches] and the end, into `items`
  ItemTable items;                   ///< in batch order; an item appears in each of its patches
  Slots slots;
  DeviceArray<Orientations> orientations = {};  ///< [item], if the dof handler has them
};

/// Returns nothing if a patch would need more than max_batches batches, or a table would overflow
/// Index.
std::optional<Schedule> make_schedule(const ExecutionSpace& space, const ItemTable& table,
                                      const NodeRowsView& rows, Index nodes_per_patch,
                                      int batch_size);

}  // namespace cementite::detail
