#pragma once

// Addresses the entries of the global matrix by nodes and slots, and adds to them.

#include <cstdint>

#include "cementite/fem/linalg/sparsity.hpp"

namespace cementite::detail {

/// The *slot* of each pair (i, j) of an item's nodes, as [item][i][j]: the position of node j's
/// columns within the rows of node i. Slots take one byte where the rows are short enough, and
/// otherwise two.
struct SlotsView {
  const std::uint8_t* narrow = nullptr;
  const std::uint16_t* wide = nullptr;

  CEMENTITE_INLINE int operator[](GlobalIndex pair) const {
    return narrow != nullptr ? narrow[pair] : wide[pair];
  }
};

/// The matrix rows of one node. Their values are contiguous, in CSR and in block CSR alike.
struct NodeRow {
  GlobalIndex start;
  int row_stride;
  int slot_stride;

  /// The offset from `start` of the entry that couples component a of this node with component b of
  /// the node in `slot`.
  [[nodiscard]] CEMENTITE_INLINE int at(int a, int slot, int b) const {
    return a * row_stride + slot * slot_stride + b;
  }
};

/// A sparsity pattern, addressed by nodes instead of dofs.
struct NodeRowsView {
  SparsityView pattern;
  const Index* first_dofs = nullptr;
  int slot_unit = 1;     ///< columns per slot: the components if all fields agree on them, else 1
  bool uniform = false;  ///< whether all fields have the same number of components

  [[nodiscard]] CEMENTITE_INLINE Index first_dof(Index node) const {
    return uniform ? node * slot_unit : first_dofs[node];
  }

  [[nodiscard]] CEMENTITE_INLINE GlobalIndex start(Index node) const {
    const int b = pattern.block_size;
    return pattern.offset(b > 1 ? node : first_dof(node)) * b * b;
  }

  [[nodiscard]] CEMENTITE_INLINE int slot_stride() const {
    return pattern.block_size > 1 ? pattern.block_size * pattern.block_size : slot_unit;
  }

  [[nodiscard]] CEMENTITE_INLINE NodeRow row(Index node) const {
    const GlobalIndex first = start(node);
    if (pattern.block_size > 1) return {first, pattern.block_size, slot_stride()};
    return {first, static_cast<int>(pattern.offset(first_dof(node) + 1) - first), slot_stride()};
  }

  /// The same as start(node) for a single field of C components, which needs no table of first
  /// dofs.
  template <int C>
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex start(Index node) const {
    const bool blocks = C > 1 && pattern.block_size > 1;
    return pattern.offset(blocks ? node : node * C) * (blocks ? C * C : 1);
  }

  /// The rows of a node whose values are [first, end), for a single field of C components.
  template <int C>
  [[nodiscard]] CEMENTITE_INLINE NodeRow row(int first, int end) const {
    if (C > 1 && pattern.block_size > 1) return {first, C, C * C};
    return {first, (end - first) / C, C};
  }
};

/// The values of K and f that an assembly fills. Either `matrix` or `vector` may be null.
template <class T>
struct Target {
  NodeRowsView rows;
  T* matrix = nullptr;
  GlobalIndex n_entries = 0;
  T* vector = nullptr;
  bool overwrite = true;
};

template <class T>
CEMENTITE_INLINE void add(T* to, T value, bool atomically) {
  if (atomically) {
    Kokkos::atomic_add(to, value);
  } else {
    *to += value;
  }
}

/// A team copies or adds `size` sums from scratch memory to `to`.
template <class Team, class T>
CEMENTITE_INLINE void write_out(const Team& team, const T* sums, int size, T* to, bool overwrite) {
  if (overwrite) {
    for (int k = team.lane; k < size; k += team.size) to[k] = sums[k];
  } else {
    for (int k = team.lane; k < size; k += team.size) to[k] += sums[k];
  }
}

}  // namespace cementite::detail
