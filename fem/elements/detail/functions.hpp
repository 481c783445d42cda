#pragma once

// The test and trial functions that a routine loops over. The library supplies the iterators, so a
// kernel can restrict the loops to a slice of the cell's functions with no change to the routine.

#include "cementite/fem/elements/detail/field_index.hpp"

namespace cementite::detail {

/// Test functions index the rows of Ke, and trial functions its columns.
enum Role { test, trial };

/// Flags that record what happened while a routine ran on a cell. They cost nothing once the
/// routine is inlined.
struct RoutineStatus {
  bool inverted = false;  ///< whether the Jacobian determinant was not positive at some point
  bool written[2] = {};   ///< [Role]: whether the latest loop has added to Ke or fe
};

/// The loop variable `i` or `j`: one shape function of field F. With `WholeMatrix`, as in a routine
/// that declares `whole_matrix`, it converts to its local dof number.
template <Role R, int F, bool WholeMatrix>
struct Function {
  CEMENTITE_INLINE Function(int node, int component, int local, RoutineStatus* status,
                            bool kept = true)
      : detail{node, component, local, status, kept} {}

  [[nodiscard]] CEMENTITE_INLINE int component() const { return detail.component; }

  template <class Number, std::enable_if_t<WholeMatrix && std::is_integral_v<Number>, int> = 0>
  CEMENTITE_INLINE operator Number() const {
    return detail.local;
  }

  struct {
    int node;  ///< the local node, counted over all fields
    int component;
    int local;  ///< the row or column in the kernel's Ke, which may be a slice
    RoutineStatus* status;
    bool kept;  ///< false for a function outside the slice, whose terms are discarded
  } detail;
};

/// The range of one field among a cell's local nodes and dofs.
struct FieldSpan {
  int first_node;
  int n_nodes;
  int first_dof;
};

/// The sentinel that ends a loop over shape functions.
struct LoopEnd {};

/// Loops over all shape functions of a cell. Every loop policy has this `begin`, which returns an
/// iterator over the functions of a field F with C components.
template <bool WholeMatrix>
struct WholeLoops {
  template <Role R, int F, unsigned C>
  struct Iterator {
    FieldSpan field;
    RoutineStatus* status;
    unsigned k = 0;

    CEMENTITE_INLINE Function<R, F, WholeMatrix> operator*() const {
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
