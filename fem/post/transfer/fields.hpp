#pragma once

// Transfers one field of a solution. Each new dof is computed by its owner, in the first cell that
// has it, so the result does not depend on the order of the threads. All is done in reference
// coordinates, where a child's map into its parent is affine even if the cells are curved.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/post/transfer/cell_links.hpp"

namespace cementite::detail {

/// A field of a dof handler.
struct HandlerField {
  const DofHandlerBase& dofs;
  const FieldInfo& info;
};

/// The nodes of one field in each cell.
struct FieldColumns {
  const Index* cell_positions;
  const Index* cell_nodes;
  const Index* first_dofs;
  const Index* first_entries;
  const Orientations* orientations;  ///< null for nodal fields
  int nodes_per_cell, first_node, n_nodes, n_components;

  [[nodiscard]] CEMENTITE_INLINE const Index* nodes(Index cell) const {
    return cell_nodes + GlobalIndex{cell_positions[cell]} * nodes_per_cell + first_node;
  }

  /// The first cell that has a node, and the node's number in this field there, or -1 if the node
  /// belongs to another field.
  [[nodiscard]] CEMENTITE_INLINE Index cell(Index node) const {
    return first_entries[node] / nodes_per_cell;
  }
  [[nodiscard]] CEMENTITE_INLINE int local(Index node) const {
    const int n = first_entries[node] % nodes_per_cell - first_node;
    return n >= 0 && n < n_nodes ? n : -1;
  }
};

FieldColumns columns_of(const HandlerField& field);

/// The old field in each source. This part's own cells are read in place. The row of another part's
/// cell has its orientations, or -1 if it lacks the field, and then its dofs.
struct SourceField {
  FieldColumns columns;
  const double* u;
  SourceRows<double> rows;

  [[nodiscard]] CEMENTITE_INLINE bool lives_in(Index source) const {
    return source < rows.n_owned ? columns.nodes(source)[0] != no_node : rows[source][0] >= 0;
  }
  [[nodiscard]] CEMENTITE_INLINE Orientations orientations(Index source) const {
    return source < rows.n_owned ? columns.orientations[source]
                                 : static_cast<Orientations>(rows[source][0]);
  }

  /// The components at a local node.
  [[nodiscard]] CEMENTITE_INLINE const double* at(Index source, int n) const {
    return source < rows.n_owned ? u + columns.first_dofs[columns.nodes(source)[n]]
                                 : rows[source] + 1 + GlobalIndex{n} * columns.n_components;
  }
};

/// The field `from` of u, which must have its ghosts. Throws an InputError if it is absent from a
/// source of a cell that has the field `to`. Collective.
SourceField fetch_sources(CellLinks& links, const HandlerField& from, const double* u,
                          const HandlerField& to);

/// These set the owned dofs of the field `to` in `new_u`, which must be 0: the first for a nodal
/// field, and the second for an edge or a face field.
void interpolate_nodes(CellLinks& links, const HandlerField& from, const SourceField& old,
                       const HandlerField& to, double* new_u);
void take_moments(const CellLinks& links, const HandlerField& from, const SourceField& old,
                  const HandlerField& to, double* new_u);

}  // namespace cementite::detail
