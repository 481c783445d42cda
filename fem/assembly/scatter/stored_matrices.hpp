#pragma once

// Element matrices that are stored in device memory, and the kernels that add them to the global
// matrix. These kernels do not depend on the routine, so they are compiled once.

#include "cementite/fem/assembly/plan/plan.hpp"

namespace cementite::detail {

/// The layout of a stored element matrix. A full matrix is stored by rows. A symmetric matrix,
/// which has one field, stores a square block for each pair of nodes in the lower triangle, so that
/// both a row and a column are read in contiguous pieces.
struct StoredFormat {
  int n_dofs = 0;
  int block = 0;             ///< the field's components if symmetric, and otherwise 0
  bool interleaved = false;  ///< [entry][matrix], for kernels with a lane for each matrix

  [[nodiscard]] CEMENTITE_INLINE bool symmetric() const { return block > 0; }

  [[nodiscard]] CEMENTITE_INLINE int size() const {
    return symmetric() ? n_dofs * (n_dofs + block) / 2 : n_dofs * n_dofs;
  }

  /// The index of the block that couples two local nodes, for column <= row.
  [[nodiscard]] CEMENTITE_INLINE static int pair_number(int row, int column) {
    return row * (row + 1) / 2 + column;
  }

  /// The offset of entry (i, j). In a symmetric matrix (i, j) and (j, i) have the same offset, even
  /// within a diagonal block.
  [[nodiscard]] int entry(int i, int j) const {
    if (!symmetric()) return i * n_dofs + j;
    const int row = max(i, j);
    const int column = min(i, j);
    return (pair_number(row / block, column / block) * block + row % block) * block +
           column % block;
  }
};

/// An array of stored element matrices, indexed by the matrix and by StoredFormat::entry.
template <class T>
struct StoredMatricesView {
  T* values = nullptr;
  GlobalIndex matrix_stride = 0;
  Index entry_stride = 0;
  StoredFormat format = {};

  CEMENTITE_INLINE T& operator()(Index stored, int entry) const {
    return values[stored * matrix_stride + GlobalIndex{entry} * entry_stride];
  }
};

template <class T>
StoredMatricesView<T> make_stored_view(T* values, const StoredFormat& format, Index count) {
  if (format.interleaved) return {values, 1, count, format};
  return {values, format.size(), 1, format};
}

/// The plan's buffer for the fe of every item: [item][local dof].
template <class T>
T* element_vectors(AssemblyPlan& plan) {
  return plan.buffer<T>(AssemblyPlan::vectors, GlobalIndex{plan.n_items()} * plan.n_dofs());
}

/// `count` items: those of `list` from position `first` on or, without a list, the items first + k
/// * step.
struct Batch {
  const Index* list = nullptr;
  Index first = 0;
  Index count = 0;
  Index step = 1;

  [[nodiscard]] CEMENTITE_INLINE Index operator[](Index k) const {
    return list != nullptr ? list[first + k] : first + k * step;
  }
};

/// Device tables that relate an item's local dofs to its nodes and to a stored element matrix.
struct StoredLookup {
  int n_nodes = 0;
  int n_dofs = 0;
  const int* dof_nodes = nullptr;   ///< [dof]: its local node
  const int* components = nullptr;  ///< [dof]: its component
  const int* node_dofs = nullptr;   ///< [node]: its first local dof
  const int* entries = nullptr;     ///< [dof][dof]: the offset in a stored matrix
};

StoredLookup stored_lookup(AssemblyPlan& plan, const StoredFormat& format);

/// Reports to the plan's FailureView if one of a batch's element matrices is not symmetric. The
/// matrices must be stored in full.
template <class T>
void check_symmetry(AssemblyPlan& plan, const StoredMatricesView<T>& matrices, const Batch& batch);

/// Sums the matrix rows of a chunk's nodes from the chunk's stored element matrices, with a warp
/// for every few nodes. `sources` is Chunks::sources. Returns false, having done nothing, if a
/// node's rows do not fit in scratch memory.
template <class T>
bool gather_rows(AssemblyPlan& plan, const StoredMatricesView<T>& matrices, const Index* sources,
                 Index first_node, Index n_nodes, const Target<T>& target);

/// The same as gather_rows, with one lane for each node. It serves on a CPU, for rows of any
/// length, and where AssemblyPlan::needs_search.
template <class T>
void gather_rows_by_node(AssemblyPlan& plan, const StoredMatricesView<T>& matrices,
                         const Index* sources, Index first_node, Index n_nodes,
                         const Target<T>& target);

/// Sums each dof's entries of the element vectors, [item][local dof], in a fixed order.
template <class T>
void gather_vector(AssemblyPlan& plan, const T* vectors, T* to, bool overwrite);

/// Adds a batch's stored element matrices, and its items' element vectors, to the target. Unless
/// the additions are atomic, no two items may share a node.
template <class T>
void scatter_matrices(AssemblyPlan& plan, const StoredLookup& lookup,
                      const StoredMatricesView<T>& matrices, const T* vectors, const Batch& batch,
                      const Target<T>& target, bool atomically);

}  // namespace cementite::detail
