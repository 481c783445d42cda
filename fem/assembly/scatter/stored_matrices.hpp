#pragma once

// A *record* is an element matrix in memory. What reads records does not depend on the routine, and
// is compiled once.

#include "cementite/fem/assembly/plan/plan.hpp"

namespace cementite::detail {

/// A record holds Ke by rows. A symmetric one, which has one field, holds the lower triangle of its
/// pairs of nodes, each as a square block: so a row and a column are both read in runs.
struct RecordFormat {
  int n_dofs = 0;
  int block = 0;             ///< if symmetric, the field's components
  bool interleaved = false;  ///< whether an entry of all records is one run, for a lane per record

  [[nodiscard]] CEMENTITE_INLINE bool symmetric() const { return block > 0; }

  [[nodiscard]] CEMENTITE_INLINE int size() const {
    return symmetric() ? n_dofs * (n_dofs + block) / 2 : n_dofs * n_dofs;
  }

  /// Which block of the triangle couples two nodes.
  [[nodiscard]] CEMENTITE_INLINE static int pair_number(int row, int column) {
    return row * (row + 1) / 2 + column;
  }

  /// Where entry (i, j) stands. Both of a mirrored pair are the same number, in a diagonal block
  /// too.
  [[nodiscard]] int entry(int i, int j) const {
    if (!symmetric()) return i * n_dofs + j;
    const int row = max(i, j);
    const int column = min(i, j);
    return (pair_number(row / block, column / block) * block + row % block) * block +
           column % block;
  }
};

template <class T>
struct RecordsView {
  T* values = nullptr;
  GlobalIndex record_stride = 0;
  Index entry_stride = 0;
  RecordFormat format = {};

  CEMENTITE_INLINE T& operator()(Index record, int entry) const {
    return values[record * record_stride + GlobalIndex{entry} * entry_stride];
  }
};

template <class T>
RecordsView<T> make_records(T* values, const RecordFormat& format, Index count) {
  if (format.interleaved) return {values, 1, count, format};
  return {values, format.size(), 1, format};
}

/// The plan's room for an fe of each item: [item][local dof].
template <class T>
T* element_vectors(AssemblyPlan& plan) {
  return plan.buffer<T>(AssemblyPlan::vectors, GlobalIndex{plan.n_items()} * plan.n_dofs());
}

/// Some items: those of a list, or with no list evenly spaced ones.
struct Batch {
  const Index* list = nullptr;
  Index first = 0;
  Index count = 0;
  Index step = 1;

  [[nodiscard]] CEMENTITE_INLINE Index operator[](Index k) const {
    return list != nullptr ? list[first + k] : first + k * step;
  }
};

/// Tables that say where a local dof, or a pair of them, stands.
struct RecordLookup {
  int n_nodes = 0;
  int n_dofs = 0;
  const int* dof_nodes = nullptr;   ///< [dof]
  const int* components = nullptr;  ///< [dof]
  const int* node_dofs = nullptr;   ///< [node]: its first
  const int* entries = nullptr;     ///< [dof][dof]: in a record
};

RecordLookup record_lookup(AssemblyPlan& plan, const RecordFormat& format);

/// Notes in the plan's failure if one of a batch's records, which are in full, is not symmetric.
template <class T>
void check_symmetry(AssemblyPlan& plan, const RecordsView<T>& records, const Batch& batch);

/// The rows of the nodes of one chunk each sum their entries from the chunk's records, by warps.
/// Returns false, having done nothing, if a node's rows do not fit in scratch.
template <class T>
bool gather_rows(AssemblyPlan& plan, const RecordsView<T>& records, const Index* sources,
                 Index first_node, Index n_nodes, const Target<T>& target);

/// The same with a lane for each node: on a CPU, for rows of any length, and where
/// AssemblyPlan::needs_search.
template <class T>
void collect_rows(AssemblyPlan& plan, const RecordsView<T>& records, const Index* sources,
                  Index first_node, Index n_nodes, const Target<T>& target);

/// Each dof sums its entries from element vectors, [item][local dof], in a fixed order.
template <class T>
void gather_vector(AssemblyPlan& plan, const T* vectors, T* to, bool overwrite);

/// Adds a batch's records, and its items' element vectors, to the target.
template <class T>
void scatter_records(AssemblyPlan& plan, const RecordLookup& lookup, const RecordsView<T>& records,
                     const T* vectors, const Batch& batch, const Target<T>& target,
                     bool atomically);

}  // namespace cementite::detail
