#pragma once

// A *slice* is the share of Ke and fe that one lane computes. The lane runs the routine with loops
// that cover only a *group* of consecutive nodes of each field. dependence.hpp explains when the
// slices add up to the whole.

#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// The first node of a group, counted within its field. The last group overlaps the one before it,
/// so that all lanes run the same number of iterations. A field with fewer nodes than a group is
/// padded.
CEMENTITE_INLINE int first_of_group(int group, int group_nodes, int field_nodes) {
  return max(0, min(group * group_nodes, field_nodes - group_nodes));
}

/// The Ke and fe of a slice, with `TestNodes` nodes of each field in the rows and `TrialNodes` in
/// the columns.
template <class E, int TestNodes, int TrialNodes>
struct Slice {
  using T = typename E::Scalar;
  static constexpr int test_nodes = TestNodes, rows = TestNodes * E::n_components;
  static constexpr int trial_nodes = TrialNodes, columns = TrialNodes * E::n_components;

  LocalMatrix<T, rows, columns> matrix;
  LocalVector<T, rows> vector;

  /// Moves each row up by one, and row 0 to the end; see SliceLoops::Iterator::rotates.
  CEMENTITE_INLINE void rotate_rows() {
    CEMENTITE_UNROLL
    for (int i = 1; i < rows; ++i) {
      swap(vector.values[i - 1], vector.values[i]);
      CEMENTITE_UNROLL
      for (int j = 0; j < columns; ++j) swap(matrix.values[i - 1][j], matrix.values[i][j]);
    }
  }

 private:
  CEMENTITE_INLINE static void swap(T& a, T& b) {
    const T old = a;
    a = b;
    b = old;
  }
};

/// The loops over test and trial functions that fill a slice.
///
/// With `Reductions`, a loop that has not added to Ke or fe continues cyclically over the rest of
/// the field's nodes. A sum or a maximum over the shape functions therefore comes out complete.
template <class E, class Locals, bool Reductions = false>
struct SliceLoops {
  Locals* locals;
  int groups[2];  ///< [role]: the slice's group of test nodes and of trial nodes

  template <Role R, int F, unsigned C>
  struct Iterator {
    static constexpr int nodes = R == test ? Locals::test_nodes : Locals::trial_nodes;
    static constexpr unsigned size = nodes * C;
    // nvcc seldom unrolls the loop over a vector field's test functions, and a Ke that is indexed
    // at run time goes to slow local memory. In that loop the routine therefore always adds to row
    // 0, and the rows rotate by one after each iteration. If the loop is unrolled after all, the
    // compiler removes the moves.
    static constexpr bool rotates = R == test && E::n_fields == 1 && C > 1;

    // A compiled element has a single group of trial nodes. nvcc must see as a constant that the
    // group starts at node 0, or it keeps the quadrature point in memory.
    static constexpr bool whole = R == trial && !E::tabulated;

    FieldSpan field;
    int first;
    Locals* locals;
    RoutineStatus* status;
    unsigned k = 0;
    unsigned end = size;

    CEMENTITE_INLINE Function<R, F, false> operator*() const {
      const bool kept = !Reductions || k < size;
      int node = (whole ? 0 : first) + static_cast<int>(k / C);
      if (!kept && node >= field.n_nodes) node -= field.n_nodes;
      const int local = nodes * E::template Field<F>::components_before + static_cast<int>(k);
      return {field.first_node + node, static_cast<int>(k % C), rotates || !kept ? 0 : local,
              status, kept};
    }
    CEMENTITE_INLINE void operator++() {
      if (rotates && (!Reductions || k < size)) locals->rotate_rows();
      ++k;
      if (Reductions && !status->written[R])
        end = static_cast<unsigned>(field.n_nodes) * C;
      else
        end = size;
    }
    CEMENTITE_INLINE bool operator!=(LoopEnd) const { return k < (Reductions ? end : size); }
  };

  template <Role R, int F, unsigned C>
  CEMENTITE_INLINE Iterator<R, F, C> begin(const FieldSpan& field, RoutineStatus* status) const {
    status->written[R] = false;
    constexpr int nodes = Iterator<R, F, C>::nodes;
    return {field, E::tabulated ? first_of_group(groups[R], nodes, field.n_nodes) : groups[R],
            locals, status};
  }
};

}  // namespace cementite::detail
