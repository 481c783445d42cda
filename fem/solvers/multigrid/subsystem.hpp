#pragma once

// The rows and columns of a user's system that one hierarchy serves, grouped into nodes.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

struct Subsystem {
  NodeMap nodes;
  int width = 1;              ///< unknowns for each node
  DeviceArray<Index> places;  ///< [local dof]: node * width + component, or -1
  DeviceArray<Index> dofs;    ///< [owned place]
  bool whole = false;         ///< whether each dof is at its own place, on all ranks

  [[nodiscard]] Index size() const { return nodes->n_owned() * width; }
};

/// `marks` is 1 at the owned dofs to take and else 0, and has n_local() + 1 entries. It is used up.
Subsystem select_marked(const IndexMap& map, const DeviceArray<Index>& marks, int width);

Subsystem select_all(const IndexMap& map, int width);
Subsystem select_field(const DofHandlerBase& dofs, const FieldInfo& field, int width);

/// The same unknowns, with the ghosts of another map of the same owned dofs. `narrow` says that it
/// is the map of the user's vectors.
Subsystem with_ghosts_of(const Subsystem& part, const IndexMap& map, bool narrow);

/// The pairs of nodes that K couples.
Graph node_graph(const Subsystem& part, const SparsityPattern& pattern);

/// It shares K's values if these are in double and in the same blocks.
template <class T>
BlockMatrix node_matrix(const Subsystem& part, const CsrMatrix<T>& K, const Graph& graph);

/// Copies the subsystem's owned entries out of a whole vector, or back into it.
template <class T>
void gather(const Subsystem& part, const T* whole, T* values);
template <class T>
void scatter(const Subsystem& part, const T* values, T* whole);

/// Some vectors side by side, [local place][vector]. With none, a constant for each component.
template <class T>
DeviceArray<double> side_by_side(const Subsystem& part, const std::vector<Vector<T>>& vectors);

}  // namespace cementite::detail
