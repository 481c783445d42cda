#pragma once

// A *patch* is a run of consecutive nodes, with all the items that touch them. In the default dof
// order such a run is compact in space, so few items belong to more than one patch.

#include <cstdint>
#include <optional>
#include <vector>

#include "cementite/fem/assembly/scatter/target.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {

/// The nodes of the items that an assembler covers.
struct ItemTable {
  DeviceArray<Index> nodes;  ///< [item][local node]
  DeviceArray<Index> ids;    ///< [item]: the grid's number of its cell
  int nodes_per_item = 0;
  Index n_nodes = 0;  ///< of the dof handler

  [[nodiscard]] Index size() const { return static_cast<Index>(ids.size()); }
};

struct Patches {
  Index nodes_per_patch = 0;
  DeviceArray<Index> offsets;  ///< [patch + 1]
  DeviceArray<Index> items;    ///< ascending in each patch

  [[nodiscard]] Index size() const { return static_cast<Index>(offsets.size()) - 1; }
};

Patches make_patches(const ExecutionSpace& space, const ItemTable& table, Index nodes_per_patch);

/// The most matrix entries that any patch of this many nodes has.
Index largest_patch(const ExecutionSpace& space, const NodeRowsView& rows, Index n_nodes,
                    Index nodes_per_patch);

struct Slots {
  DeviceArray<std::uint8_t> narrow;
  DeviceArray<std::uint16_t> wide;

  [[nodiscard]] SlotsView view() const {
    return {wide.size() == 0 ? narrow.data() : nullptr, wide.data()};
  }
};

/// The most slots that any row has.
Index most_slots(const ExecutionSpace& space, const NodeRowsView& rows, Index n_nodes);

Slots make_slots(const ExecutionSpace& space, const ItemTable& table, const NodeRowsView& rows);

/// A warp takes a patch's places in the incidence's order, a lane each, and in step j every lane
/// adds to the column of its local node j. For each place and step, how many lanes before it add to
/// the same entry: [position in the incidence][j].
DeviceArray<std::uint8_t> make_turns(const ExecutionSpace& space, const ItemTable& table,
                                     const Incidence& incidence, Index nodes_per_patch);

/// The order in which a team works through each patch. It takes a *batch* of items at once, a lane
/// each, and in step i every lane adds the rows of its local node i. No two items of a batch have
/// the same node of the patch at the same local place, so no two lanes meet.
struct Schedule {
  static constexpr int max_batches = 64;

  Index nodes_per_patch = 0;
  Index n_patches = 0;
  Index largest = 0;                 ///< matrix entries in a patch
  DeviceArray<Index> batch_offsets;  ///< [patch][max_batches], and the end
  ItemTable items;                   ///< batch after batch; an item is in each of its patches
  Slots slots;
};

/// Nothing if some patch would need too many batches.
std::optional<Schedule> make_schedule(const ExecutionSpace& space, const ItemTable& table,
                                      const NodeRowsView& rows, Index nodes_per_patch,
                                      int batch_size);

}  // namespace cementite::detail
