#pragma once

// A *slice* is the part of Ke and fe that one lane computes: it runs the routine with loops over
// just a few nodes of each field. See dependence.hpp for when slices add up to the whole.

#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// The first of a group's nodes in a field. The last group overlaps the one before it, so that all
/// lanes take the same path. A field with fewer nodes than a group is padded.
CEMENTITE_INLINE int first_of_group(int group, int group_nodes, int field_nodes) {
  return max(0, min(group * group_nodes, field_nodes - group_nodes));
}

/// The Ke and fe of TestNodes by TrialNodes nodes of each field.
template <class E, int TestNodes, int TrialNodes>
struct Slice {
  using T = typename E::Scalar;
  static constexpr int test_nodes = TestNodes, rows = TestNodes * E::n_components;
  static constexpr int trial_nodes = TrialNodes, columns = TrialNodes * E::n_components;

  LocalMatrix<T, rows, columns> matrix;
  LocalVector<T, rows> vector;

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

/// The loops that fill a slice.
///
/// With `Reductions`, a loop that has not added to Ke or fe goes on over the other nodes, from the
/// slice's round to the one before it. So a sum or a maximum over the functions comes out whole.
template <class E, class Locals, bool Reductions = false>
struct SliceLoops {
  Locals* locals;
  int groups[2];  ///< by role

  template <Role R, int F, unsigned C>
  struct Iterator {
    static constexpr int nodes = R == test ? Locals::test_nodes : Locals::trial_nodes;
    static constexpr unsigned size = nodes * C;
    // nvcc seldom unrolls the loop over a vector field's test functions, and a Ke that is indexed
    // at run time goes to slow local memory. So there the routine always adds to row 0, and the
    // rows rotate by one at each step. If the loop is unrolled after all, the moves vanish.
    static constexpr bool rotates = R == test && E::n_fields == 1 && C > 1;

    // nvcc must see at once that a sole group starts at 0, or the point stays in memory.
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
