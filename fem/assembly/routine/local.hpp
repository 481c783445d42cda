#pragma once

// The types of the Ke and fe that a routine fills, and the call of a routine.
//
// Unless a routine declares `whole_matrix`, it can only add to Ke and fe. Each term goes to a
// *sink*, an object with an `add` function, so a kernel can sum, discard or hash the terms.

#include <cmath>
#include <type_traits>

#include "cementite/core/detail/wrong_ranks.hpp"
#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/mapping/gradient_product.hpp"

namespace cementite::detail {

template <class Routine>
inline constexpr bool wants_whole_matrix = [] {
  if constexpr (requires { Routine::whole_matrix; }) return bool{Routine::whole_matrix};
  return false;
}();

/// Whether a routine declares `symmetric`. A `whole_matrix` routine may read any entry, so its
/// symmetry cannot be exploited.
template <class Routine>
inline constexpr bool is_symmetric = [] {
  if constexpr (requires { Routine::symmetric; }) {
    return Routine::symmetric && !wants_whole_matrix<Routine>;
  }
  return false;
}();

/// The relative tolerance for comparing two results that differ only in the order of summation.
template <class T>
inline constexpr T rounding = sizeof(T) == sizeof(double) ? T(1e-12) : T(2e-6);

/// Tests the symmetry of a Ke: fails if sum |K_ij - K_ji| > rounding * sum |K_ij| over the compared
/// pairs, or if one of them is NaN.
template <class T>
struct SymmetryCheck {
  T difference = 0;
  T scale = 0;

  CEMENTITE_INLINE void compare(T entry, T mirrored) {
    difference += std::fabs(entry - mirrored);  // unlike our abs, fabs costs no instruction
    scale += std::fabs(entry);
  }
  [[nodiscard]] CEMENTITE_INLINE bool fails() const { return !(difference <= rounding<T> * scale); }
};

/// Returns sum + x. The overload for a GradientProduct evaluates it by multiply-adds.
template <class T>
CEMENTITE_INLINE T added(T sum, T x) {
  return sum + x;
}
template <int N, class T>
CEMENTITE_INLINE T added(T sum, const GradientProduct<N, T>& x) {
  return x.added_to(sum);
}

/// A proxy for an entry of Ke or fe, which passes each added term to its sink. Any other use is a
/// compile error.
template <class T, class Sink>
struct Entry {
  Sink sink;

  template <Number S>
  CEMENTITE_INLINE void operator+=(S x) const {
    sink.add(static_cast<T>(x));
  }
  template <Number S>
  CEMENTITE_INLINE void operator-=(S x) const {
    sink.add(-static_cast<T>(x));
  }
  template <int N>
  CEMENTITE_INLINE void operator+=(const GradientProduct<N, T>& x) const {
    sink.add(x);
  }
  template <int N>
  CEMENTITE_INLINE void operator-=(const GradientProduct<N, T>& x) const {
    sink.add(-x);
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

/// The sink that adds each term to `*value`, or ignores it if `kept` is false.
template <class T>
struct Sum {
  T* value;
  bool kept = true;

  template <class X>
  CEMENTITE_INLINE void add(const X& x) const {
    if (kept) *value = added(*value, x);
  }
};

/// The sink that drops all terms. It also serves as the `Sinks` of a Ke or fe that is not wanted.
template <class T>
struct Discard {
  using Scalar = T;

  template <class... Functions>
  CEMENTITE_INLINE Discard operator()(const Functions&...) const {
    return {};
  }
  template <class X>
  CEMENTITE_INLINE void add(const X&) const {}
};

/// The Ke or fe of a routine without `whole_matrix`. `Sinks` maps shape functions to the sink of
/// their entry.
template <class Sinks>
struct WriteOnly : Sinks {
  using T = typename Sinks::Scalar;

  template <int F, int G>
  requires std::is_invocable_v<Sinks&, Function<test, F, false>, Function<trial, G, false>>
      CEMENTITE_INLINE auto operator()(const Function<test, F, false>& i,
                                       const Function<trial, G, false>& j) {
    i.detail.status->written[test] = i.detail.status->written[trial] = true;
    return entry(Sinks::operator()(i, j));
  }
  template <int F>
  requires std::is_invocable_v<Sinks&, Function<test, F, false>> CEMENTITE_INLINE auto operator()(
      const Function<test, F, false>& i) {
    i.detail.status->written[test] = true;
    return entry(Sinks::operator()(i));
  }
  template <class... Indices>
  CEMENTITE_INLINE Entry<T, Discard<T>> operator()(const Indices&...) {
    static_assert(never<Indices...>,
                  "write Ke(i, j) and fe(i), with i from cell.test_functions() and j from "
                  "cell.trial_functions(); to index by numbers, declare whole_matrix");
    return {};
  }

 private:
  template <class Sink>
  CEMENTITE_INLINE static Entry<T, Sink> entry(const Sink& sink) {
    return {sink};
  }
};

/// The sums of a Ke of constant size. With `Symmetric`, only the upper triangle is summed, and a
/// few entries of column 0 for a symmetry check. The nodes of those entries lie in all directions
/// from node 0, so the check detects an advection term of any direction.
template <class T, int Rows, int Columns, bool Symmetric>
struct MatrixSums {
  using Scalar = T;
  static constexpr int checked_rows = Rows < 5 ? Rows : 5;

  T values[Rows][Columns] = {};

  template <int F, int G>
  CEMENTITE_INLINE Sum<T> operator()(const Function<test, F, false>& i,
                                     const Function<trial, G, false>& j) {
    const int row = i.detail.local;
    const int column = j.detail.local;
    const bool wanted = !Symmetric || row <= column || (column == 0 && row < checked_rows);
    return {&values[row][column], wanted && i.detail.kept && j.detail.kept};
  }

  [[nodiscard]] CEMENTITE_INLINE T at(int i, int j) const {
    return Symmetric && j < i ? values[j][i] : values[i][j];
  }

  [[nodiscard]] CEMENTITE_INLINE bool is_asymmetric() const {
    SymmetryCheck<T> check;
    CEMENTITE_UNROLL
    for (int i = 0; i < checked_rows; ++i) check.compare(values[0][i], values[i][0]);
    return check.fails();
  }
};

template <class T, int Rows>
struct VectorSums {
  using Scalar = T;

  T values[Rows] = {};

  template <int F>
  CEMENTITE_INLINE Sum<T> operator()(const Function<test, F, false>& i) {
    return {&values[i.detail.local], i.detail.kept};
  }

  [[nodiscard]] CEMENTITE_INLINE T at(int i) const { return values[i]; }
};

/// A Ke and an fe of constant size, which can stay in a lane's registers.
template <class T, int Rows, int Columns = Rows, bool Symmetric = false>
using LocalMatrix = WriteOnly<MatrixSums<T, Rows, Columns, Symmetric>>;
template <class T, int Rows>
using LocalVector = WriteOnly<VectorSums<T, Rows>>;

/// The Ke of a `whole_matrix` routine, which is read and written by local dof numbers.
template <class T, int N>
class WholeElementMatrix {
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

  [[nodiscard]] CEMENTITE_INLINE T at(int i, int j) const { return (*this)(i, j); }

 private:
  Array<T, N* N> values_ = {};
};

/// The fe of a `whole_matrix` routine.
template <class T, int N>
class WholeElementVector {
 public:
  CEMENTITE_INLINE T& operator()(int i) {
    CEMENTITE_CHECK_INDEX("fe", i, N);
    return values_[i];
  }
  CEMENTITE_INLINE T operator()(int i) const {
    CEMENTITE_CHECK_INDEX("fe", i, N);
    return values_[i];
  }

  [[nodiscard]] CEMENTITE_INLINE T at(int i) const { return (*this)(i); }

 private:
  Array<T, N> values_ = {};
};

/// What is being assembled. A routine may leave out the argument that is not needed.
enum class Output { matrix, vector, both };

/// The Ke and fe of a whole cell of a compiled element, whose size is a compile-time constant.
template <class E, class Routine, Output O, bool Symmetric = false>
struct WholeLocals {
  using T = typename E::Scalar;
  static constexpr bool whole_matrix = wants_whole_matrix<Routine>;

  std::conditional_t<whole_matrix, WholeElementMatrix<T, E::n_dofs>,
                     std::conditional_t<O == Output::vector, WriteOnly<Discard<T>>,
                                        LocalMatrix<T, E::n_dofs, E::n_dofs, Symmetric>>>
      matrix;
  std::conditional_t<whole_matrix, WholeElementVector<T, E::n_dofs>, LocalVector<T, E::n_dofs>>
      vector;
};

template <Output O, class Routine, class Cell, class Matrix, class Vector>
#ifdef __CUDACC__
CEMENTITE_INLINE
#else
inline  // if inlining were forced here, g++ would not flatten the routine into the kernel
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
