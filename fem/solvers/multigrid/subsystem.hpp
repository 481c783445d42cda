#pragma once

// The rows and columns of a user's system that one hierarchy preconditions, grouped into nodes.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

/// A subset of a system's dofs. The *position* of a dof in it is node * width + component.
struct Subsystem {
  NodeMap nodes;
  int width = 1;                 ///< the number of unknowns per node
  DeviceArray<Index> positions;  ///< [local dof]: its position, or -1 if it is not selected
  DeviceArray<Index> dofs;       ///< [owned position]: its dof
  bool whole = false;            ///< whether each dof equals its position, on all ranks

  [[nodiscard]] Index size() const { return nodes->n_owned() * width; }
};

/// Selects the owned dofs at which `marks` is 1, and makes a node of each `width` in a row. `marks`
/// has n_local() + 1 entries, is 0 elsewhere, and is overwritten. Collective.
Subsystem select_marked(const IndexMap& map, const DeviceArray<Index>& marks, int width);

/// Selects all dofs of a map, or those of one field.
Subsystem select_all(const IndexMap& map, int width);
Subsystem select_field(const DofHandlerBase& dofs, const FieldInfo& field, int width);

/// The same unknowns with the ghosts of `map`, which must have the same owned dofs. `is_vector_map`
/// says that `map` is that of the user's vectors, and not a matrix's wider column map.
Subsystem with_ghosts_of(const Subsystem& subsystem, const IndexMap& map, bool is_vector_map);

/// The pattern of a block of the matrix: the nodes of `rows` and of `columns` that `pattern`
/// couples.
Graph node_graph(const Subsystem& rows, const Subsystem& columns, const SparsityPattern& pattern);

/// That block of K, on `graph`. It shares K's values if K is in double, the block is all of K, and
/// K's blocks are the nodes. Otherwise it holds a copy.
template <class T>
BlockMatrix node_matrix(const Subsystem& rows, const Subsystem& columns, const CsrMatrix<T>& K,
                        const Graph& graph);

/// `gather` copies the subsystem's owned entries out of a vector of the whole system, and `scatter`
/// copies them back.
template <class T>
void gather(const Subsystem& subsystem, const T* whole, T* values);
template <class T>
void scatter(const Subsystem& subsystem, const T* values, T* whole);

/// Interleaves the subsystem's entries of `vectors` as [local position][vector], with the ghosts
/// left unset. If there are no vectors, returns a constant vector for each component.
template <class T>
DeviceArray<double> interleave_vectors(const Subsystem& subsystem,
                                       const std::vector<Vector<T>>& vectors);

}  // namespace cementite::detail
