#pragma once

// The Ke and fe that a routine fills, and how a routine is called.

#include <type_traits>

#include "cementite/core/detail/wrong_ranks.hpp"
#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/detail/gradient_product.hpp"

namespace cementite::detail {

template <class Routine>
inline constexpr bool wants_whole_matrix = [] {
  if constexpr (requires { Routine::whole_matrix; }) return bool{Routine::whole_matrix};
  return false;
}();

/// A routine that sees the whole matrix may read any entry, so it gains nothing from symmetry.
template <class Routine>
inline constexpr bool is_symmetric = [] {
  if constexpr (requires { Routine::symmetric; }) {
    return Routine::symmetric && !wants_whole_matrix<Routine>;
  }
  return false;
}();

/// An entry of Ke or fe: it can only be added to.
template <class T>
struct Entry {
  T* value;
  bool kept;

  template <Number S>
  CEMENTITE_INLINE void operator+=(S x) const {
    if (kept) *value += static_cast<T>(x);
  }
  template <Number S>
  CEMENTITE_INLINE void operator-=(S x) const {
    if (kept) *value -= static_cast<T>(x);
  }
  template <int N>
  CEMENTITE_INLINE void operator+=(const GradientProduct<N, T>& x) const {
    if (kept) *value = x.added_to(*value);
  }
  template <int N>
  CEMENTITE_INLINE void operator-=(const GradientProduct<N, T>& x) const {
    *this += -x;
  }

  template <int N, class S>
  CEMENTITE_INLINE void operator+=(const Vec<N, S>&) const {
    static_assert(never<S>,
                  "an entry of Ke or fe is a number, but this is a vector or a tensor; contract "
                  "vectors with dot, and tensors with ddot");
  }
  template <int N, class S>
  CEMENTITE_INLINE void operator-=(const Vec<N, S>& x) const {
    *this += x;
  }
  template <class S>
  CEMENTITE_INLINE void operator=(const S&) const {
    static_assert(never<S>, "Ke and fe can only be added to; use +=, or declare whole_matrix");
  }
};

template <class T, class... Indices>
CEMENTITE_INLINE Entry<T> wrong_entry() {
  static_assert(never<Indices...>,
                "write Ke(i, j) and fe(i), with i from cell.test_functions() and j from "
                "cell.trial_functions(); to index by numbers, declare whole_matrix");
  return {};
}

// Slices add up to the whole only if Ke(i, j) stands in just the loops of i and j, and fe(i) in
// just that of i.
CEMENTITE_INLINE void expect_loops(Watch* watch, int trial_loops) {
  if (watch->open_loops[test] != 1 || watch->open_loops[trial] != trial_loops) {
    watch->miscounted = true;
  }
}

/// Where entry (i, j) of n columns is stored: by rows, and if `packed` only the upper triangle.
CEMENTITE_INLINE constexpr int local_entry(int i, int j, int n, bool packed) {
  if (!packed) return i * n + j;
  const int row = min(i, j);
  return row * n - row * (row + 1) / 2 + max(i, j);
}

/// Rows = 0 takes additions and keeps none; Symmetric reads only the upper triangle.
template <class T, int Rows, int Columns = Rows, bool Symmetric = false>
class SliceMatrix {
  static constexpr bool skips = Symmetric && on_gpu;  // a CPU is faster with whole rows

 public:
  template <int F, int G>
  CEMENTITE_INLINE Entry<T> operator()(const Function<test, F, false>& i,
                                       const Function<trial, G, false>& j) {
    expect_loops(i.detail.watch, 1);
    const int row = i.detail.local;
    const int column = j.detail.local;
    return {&values_[Rows > 0 ? row : 0][column], Rows > 0 && (!skips || row <= column)};
  }
  template <class... Indices>
  CEMENTITE_INLINE Entry<T> operator()(const Indices&...) {
    return wrong_entry<T, Indices...>();
  }

  CEMENTITE_INLINE friend T entry(const SliceMatrix& matrix, int i, int j) {
    return Symmetric && j < i ? matrix.values_[j][i] : matrix.values_[i][j];
  }

 private:
  template <class, int, int>
  friend struct Slice;

  T values_[Rows > 0 ? Rows : 1][Columns] = {};
};

template <class T, int Rows>
class SliceVector {
 public:
  template <int F>
  CEMENTITE_INLINE Entry<T> operator()(const Function<test, F, false>& i) {
    expect_loops(i.detail.watch, 0);
    return {&values_[i.detail.local], true};
  }
  template <class... Indices>
  CEMENTITE_INLINE Entry<T> operator()(const Indices&...) {
    return wrong_entry<T, Indices...>();
  }

  CEMENTITE_INLINE friend T entry(const SliceVector& vector, int i) { return vector.values_[i]; }

 private:
  template <class, int, int>
  friend struct Slice;

  Array<T, Rows> values_ = {};
};

/// The part of Ke and fe that one lane computes.
///
/// nvcc seldom unrolls the loop over a vector field's test functions, and a Ke that is indexed at
/// run time goes to slow local memory. So there the routine always adds to row 0, and the rows
/// *turn* by one at each step. Wherever a later pass unrolls the loop after all, the moves vanish.
template <class E, int Rows, int Columns>
struct Slice {
  using T = typename E::Scalar;
  static constexpr bool turns = E::n_fields == 1 && E::template Field<0>::n_components > 1;

  SliceMatrix<T, Rows, Columns> matrix;
  SliceVector<T, Rows> vector;

  CEMENTITE_INLINE void turn() {
    CEMENTITE_UNROLL
    for (int i = 1; i < Rows; ++i) {
      swap(vector.values_[i - 1], vector.values_[i]);
      CEMENTITE_UNROLL
      for (int j = 0; j < Columns; ++j) swap(matrix.values_[i - 1][j], matrix.values_[i][j]);
    }
  }

 private:
  CEMENTITE_INLINE static void swap(T& a, T& b) {
    const T old = a;
    a = b;
    b = old;
  }
};

/// A whole Ke, to read and write by local dof numbers.
template <class T, int N>
class PlainMatrix {
 public:
  CEMENTITE_INLINE T& operator()(int i, int j) {
    CEMENTITE_CHECK_INDEX("Ke", i, N);
    CEMENTITE_CHECK_INDEX("Ke", j, N);
    return values_[i * N + j];
  }
  CEMENTITE_INLINE T operator()(int i, int j) const {
    CEMENTITE_CHECK_INDEX("Ke", i, N);
    CEMENTITE_CHECK_INDEX("Ke", j, N);
    return values_[i * N + j];
  }

  CEMENTITE_INLINE friend T entry(const PlainMatrix& matrix, int i, int j) { return matrix(i, j); }

 private:
  Array<T, N* N> values_ = {};
};

template <class T, int N>
class PlainVector {
 public:
  CEMENTITE_INLINE T& operator()(int i) {
    CEMENTITE_CHECK_INDEX("fe", i, N);
    return values_[i];
  }
  CEMENTITE_INLINE T operator()(int i) const {
    CEMENTITE_CHECK_INDEX("fe", i, N);
    return values_[i];
  }

  CEMENTITE_INLINE friend T entry(const PlainVector& vector, int i) { return vector(i); }

 private:
  Array<T, N> values_ = {};
};

/// What the caller asked for. A routine may leave out the argument that is not.
enum class Output { matrix, vector, both };

/// The Ke and fe of a whole cell.
template <class E, class Routine, Output O>
struct WholeLocals {
  using T = typename E::Scalar;
  static constexpr bool plain = wants_whole_matrix<Routine>;
  static constexpr int rows = O == Output::vector ? 0 : E::n_dofs;

  std::conditional_t<plain, PlainMatrix<T, E::n_dofs>,
                     SliceMatrix<T, rows, E::n_dofs, is_symmetric<Routine>>>
      matrix;
  std::conditional_t<plain, PlainVector<T, E::n_dofs>, SliceVector<T, E::n_dofs>> vector;
};

template <Output O, class Routine, class Cell, class Matrix, class Vector>
#ifdef __CUDACC__
CEMENTITE_INLINE
#else
inline  // were this forced, g++ would not flatten the routine into the kernel
#endif
    void
    call_routine(const Routine& routine, const Cell& cell, Matrix& Ke, Vector& fe) {
  if constexpr (std::is_invocable_v<const Routine&, const Cell&, Matrix&, Vector&>) {
    routine(cell, Ke, fe);
  } else if constexpr (O == Output::matrix) {
    routine(cell, Ke);
  } else {
    routine(cell, fe);
  }
}

}  // namespace cementite::detail
