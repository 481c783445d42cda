#pragma once

// The test and trial functions that a routine loops over. The library owns these loops, so it can
// hand a routine a slice of a cell's functions without the routine knowing.

#include "cementite/fem/elements/detail/field_index.hpp"

namespace cementite::detail {

enum Role { test, trial };

/// What a routine has met and done on a cell. Once it is inlined, the flags cost nothing.
struct RoutineStatus {
  bool inverted = false;
  bool written[2] = {};  ///< by role: whether the latest loop has added to Ke or fe
};

/// A shape function of field F. In a plain routine it converts to its local dof number.
template <Role R, int F, bool Plain>
struct Function {
  CEMENTITE_INLINE Function(int node, int component, int local, RoutineStatus* status,
                            bool kept = true)
      : detail{node, component, local, status, kept} {}

  [[nodiscard]] CEMENTITE_INLINE int component() const { return detail.component; }

  template <class Number, std::enable_if_t<Plain && std::is_integral_v<Number>, int> = 0>
  CEMENTITE_INLINE operator Number() const {
    return detail.local;
  }

  struct {
    int node;  ///< among the cell's nodes
    int component;
    int local;  ///< its row or column in the Ke at hand
    RoutineStatus* status;
    bool kept;  ///< whether that Ke has room for it
  } detail;
};

/// Where a field's nodes and dofs stand among those of a cell.
struct FieldSpan {
  int first_node;
  int n_nodes;
  int first_dof;
};

struct LoopEnd {};

/// The loops of a whole cell. Other kinds of loops have the same `begin`, which gives an iterator
/// over the functions of field F, with C components.
template <bool Plain>
struct WholeLoops {
  template <Role R, int F, unsigned C>
  struct Iterator {
    FieldSpan field;
    RoutineStatus* status;
    unsigned k = 0;

    CEMENTITE_INLINE Function<R, F, Plain> operator*() const {
      return {field.first_node + static_cast<int>(k / C), static_cast<int>(k % C),
              field.first_dof + static_cast<int>(k), status};
    }
    CEMENTITE_INLINE void operator++() { ++k; }
    CEMENTITE_INLINE bool operator!=(LoopEnd) const {
      return k < static_cast<unsigned>(field.n_nodes) * C;
    }
  };

  template <Role R, int F, unsigned C>
  CEMENTITE_INLINE Iterator<R, F, C> begin(const FieldSpan& field, RoutineStatus* status) const {
    return {field, status};
  }
};

}  // namespace cementite::detail
