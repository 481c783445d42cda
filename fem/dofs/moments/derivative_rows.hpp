#pragma once

// The rows of a discrete gradient or curl: the dofs that the derivative of each shape function of
// one field has in the next space of the de Rham complex. They do not depend on the geometry.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/piola/piola_map.hpp"

namespace cementite::detail {

/// DerivativeRows as kernels see them.
struct DerivativeRowsView {
  /// A field's columns of its handler's table of nodes, and its OrientedNode for [kind][node].
  struct Side {
    int nodes_per_cell, first_node, n_nodes;
    const Orientations* orientations;  ///< null for a nodal field
    const OrientedNode* nodes;
  };

  GridView grid;
  Side target, source;
  const Index* first_entries;   ///< of the target's handler
  const Index* cell_positions;  ///< of the source's handler, as are the `cell_nodes`
  const Index* cell_nodes;
  int n_functions;
  const double* table;  ///< [kind][target's node][orientation][source's function]

  /// Calls `visit(source's node, value)` for each entry in the row of a target's node.
  template <class Visit>
  CEMENTITE_INLINE void for_each(Index node, const Visit& visit) const {
    const Index cell = first_entries[node] / target.nodes_per_cell;
    const int kind = grid.kind_number(cell);
    const int local =
        kind * target.n_nodes + first_entries[node] % target.nodes_per_cell - target.first_node;
    const int orientation = orientation_of(target.nodes[local], target.orientations[cell]);
    const double* row = table + GlobalIndex{local * most_orientations + orientation} * n_functions;
    const Index* columns =
        cell_nodes + GlobalIndex{cell_positions[cell]} * source.nodes_per_cell + source.first_node;
    const Orientations turns = source.orientations != nullptr ? source.orientations[cell] : 0;
    for (int n = 0; n < source.n_nodes; ++n) {
      const int function = function_of(source.nodes[kind * source.n_nodes + n], turns);
      const double value = function < 0 ? -row[-function] : row[function];
      if (value != 0) visit(columns[n], value);
    }
  }
};

class DerivativeRows {
 public:
  /// The target is an edge field with a scalar source for the gradient, or a face field for the
  /// curl of an edge field in 3D and of a scalar in 2D. The source lives on all the target's cells.
  DerivativeRows(const DofHandlerBase& target_dofs, const FieldInfo& target,
                 const DofHandlerBase& source_dofs, const FieldInfo& source);

  [[nodiscard]] const DerivativeRowsView& view() const { return view_; }

 private:
  DofHandlerBase target_dofs_, source_dofs_;  // declared first, to keep Kokkos alive
  DeviceArray<OrientedNode> target_nodes_, source_nodes_;
  DeviceArray<double> table_;
  DerivativeRowsView view_;
};

/// The interpolation of the highest order whose derivatives all lie in the edge or face field.
FieldInfo potential_of(const FieldInfo& field, int dim);

}  // namespace cementite::detail
