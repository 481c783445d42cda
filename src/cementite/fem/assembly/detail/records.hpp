#pragma once

// A *record* is an element matrix in memory, in the order in which its kernel writes it fastest.
// What reads records does not depend on the routine, and is compiled once.

#include "cementite/fem/assembly/detail/plan.hpp"

namespace cementite::detail {

/// A record is a grid of tiles. Tile (I, J) couples the nodes of group I, every `groups`-th of each
/// field from the I-th on, with those of group J. One group is the whole matrix.
struct RecordFormat {
  int groups = 1;
  int side = 0;            ///< rows and columns of a tile
  bool symmetric = false;  ///< one of (I, J) and (J, I) is stored; of a single tile, its triangle
  int slice_nodes = 0;     ///< if not 0, a group has room for just so many nodes of every field

  [[nodiscard]] CEMENTITE_INLINE constexpr int n_tiles() const {
    return symmetric ? groups * (groups + 1) / 2 : groups * groups;
  }

  /// Tiles are numbered by rows, which start at the diagonal and wrap round. With symmetry and an
  /// even number of groups, half a diagonal is left over and comes last.
  [[nodiscard]] CEMENTITE_INLINE constexpr int row_length() const {
    return symmetric ? (groups + 1) / 2 : groups;
  }

  /// The I and J of a tile.
  [[nodiscard]] CEMENTITE_INLINE constexpr Array<int, 2> tile(int number) const {
    const int length = row_length();
    const int rest = number - groups * length;
    if (rest >= 0) return {rest, rest + length};
    return {number / length, (number / length + number % length) % groups};
  }

  [[nodiscard]] constexpr int size() const {
    return symmetric && groups == 1 ? side * (side + 1) / 2 : n_tiles() * side * side;
  }
};

template <class T>
struct RecordsView {
  T* values = nullptr;
  GlobalIndex record_stride = 0;
  GlobalIndex entry_stride = 0;

  CEMENTITE_INLINE T& operator()(Index record, int entry) const {
    return values[record * record_stride + entry * entry_stride];
  }
};

/// Room for `count` records, laid out so that neighbouring lanes write neighbouring values.
template <class T>
RecordsView<T> make_records(T* values, const RecordFormat& format, Index count) {
  if (on_gpu && format.groups == 1) return {values, 1, count};
  return {values, format.size(), 1};
}

/// The plan's room for an fe of each item: [item][local dof].
template <class T>
T* element_vectors(Plan& plan) {
  return plan.buffer<T>(Plan::vectors, GlobalIndex{plan.n_items()} * plan.n_dofs());
}

/// Some items: those of a list, or with no list a run of them.
struct Batch {
  const Index* list = nullptr;
  Index first = 0;
  Index count = 0;

  [[nodiscard]] CEMENTITE_INLINE Index operator[](Index k) const {
    return list != nullptr ? list[first + k] : first + k;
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

RecordLookup record_lookup(Plan& plan, const RecordFormat& format);

/// The rows of the nodes of one chunk each sum their entries from the chunk's records.
template <class T>
void gather_rows(Plan& plan, const RecordLookup& lookup, const RecordsView<T>& records,
                 const Index* sources, Index first_node, Index n_nodes, const Target<T>& target);

/// The same with no slots, for where Plan::needs_search: a lane searches each node's rows.
template <class T>
void search_rows(Plan& plan, const RecordLookup& lookup, const RecordsView<T>& records,
                 const Index* sources, Index first_node, Index n_nodes, const Target<T>& target);

/// Each dof sums its entries from element vectors, [item][local dof], in a fixed order.
template <class T>
void gather_vector(Plan& plan, const T* vectors, T* to, bool overwrite);

/// Adds a batch's records, and its items' element vectors, to the target.
template <class T>
void scatter_records(Plan& plan, const RecordLookup& lookup, const RecordsView<T>& records,
                     const T* vectors, const Batch& batch, const Target<T>& target,
                     bool atomically);

}  // namespace cementite::detail
