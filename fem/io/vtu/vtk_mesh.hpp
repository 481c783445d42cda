#pragma once

// The points and cells of an output file, on the device.

#include <map>
#include <optional>
#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/io/vtu/vtk_cells.hpp"

namespace cementite::detail {

/// For kernels: the nodes of each grid cell, either the grid's own or those of a field.
struct NodesByCell {
  const Index* table = nullptr;
  const Index* positions = nullptr;  ///< [cell]: its row; null if that is the cell's number
  int stride = 0;
  int first = 0;
  Index n_nodes = 0;  ///< all nodes are below this

  explicit NodesByCell(const GridBase& grid);
  NodesByCell(const DofHandlerBase& dofs, const FieldInfo& field);

  /// The nodes are negative in a cell that lacks the field.
  CEMENTITE_INLINE const Index* operator[](Index cell) const {
    return table + GlobalIndex{positions != nullptr ? positions[cell] : cell} * stride + first;
  }
};

/// Where a point is evaluated. A *slot* is one of VTK's points in one kind of cell, and the slots
/// are numbered kind after kind.
struct PointOrigin {
  Index cell;
  int slot;
};

/// The shape functions that are not zero at each slot, with their values, as CSR.
struct SlotWeights {
  DeviceArray<int> offsets;
  DeviceArray<WeightedNode> terms;
};

/// The owned cells of a grid as VTK's cells.
struct VtkMesh {
  /// Whether the layout has shared points other than the nodes of these kinds of cell. The
  /// constructor then needs a numbering of the points.
  static bool needs_numbers(const VtkLayout& layout, const std::vector<CellKind>& kinds);

  /// `numbers` has the nodes of the layout's interpolation, and equal numbers mean one shared
  /// point. Without it, the grid's own nodes are used. Pass it if `needs_numbers` says so, or if
  /// some neighbours must not share points.
  VtkMesh(const GridBase& source, const VtkLayout& layout,
          const std::optional<NodesByCell>& numbers);

  /// The weights of a basis for each kind of cell, which is null for a kind that has none.
  const SlotWeights& weights(const std::vector<const Basis*>& bases);

  GridBase grid;
  std::vector<VtkCell> cells;  ///< [kind]
  DeviceArray<Index> connectivity;
  DeviceArray<GlobalIndex> offsets;  ///< [cell + 1]
  DeviceArray<std::uint8_t> types;
  DeviceArray<PointOrigin> origins;  ///< [point]

  /// [point]: the grid node at that point, or else a unique number above the nodes'. Empty if no
  /// node is duplicated into several points.
  DeviceArray<Index> point_ids;

 private:
  std::map<std::vector<const Basis*>, SlotWeights> weights_;
};

}  // namespace cementite::detail
