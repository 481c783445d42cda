#pragma once

// The common mistakes in a routine, each as one compile error that names the cure.

#include "cementite/fem/assembly/detail/dispatch.hpp"
#include "cementite/fem/assembly/detail/local.hpp"

namespace cementite {
namespace detail {

template <class Local>
struct Uncopyable : Local {
  Uncopyable(const Uncopyable&) = delete;
};

template <Output O, class Routine, class Cell, class Matrix, class Vector>
constexpr bool is_callable() {
  if constexpr (std::is_invocable_v<Routine&, const Cell&, Matrix&, Vector&>) {
    return true;
  } else if constexpr (O == Output::both) {
    return false;
  } else {
    using Local = std::conditional_t<O == Output::matrix, Matrix, Vector>;
    return std::is_invocable_v<Routine&, const Cell&, Local&>;
  }
}

/// If this is false, the compiler has said why, and the caller spares the user all further errors.
template <Output O, class Routine, class E>
constexpr bool has_signature() {
  constexpr bool plain = wants_whole_matrix<Routine>;
  using Cell = CellView<E, typename TabulatedItems<E>::template Points<false, false>, 1, 1, plain>;
  using T = typename E::Scalar;
  using Matrix = std::conditional_t<plain, PlainMatrix<T, 1>, SliceMatrix<T, 1>>;
  using Vector = std::conditional_t<plain, PlainVector<T, 1>, SliceVector<T, 1>>;
  if constexpr (is_callable<O, const Routine, Cell, Uncopyable<Matrix>, Uncopyable<Vector>>()) {
    return true;
  } else {
    constexpr bool by_value = is_callable<O, const Routine, Cell, Matrix, Vector>();
    constexpr bool changes = !by_value && is_callable<O, Routine, Cell, Matrix, Vector>();
    static_assert(!by_value, "a routine must take Ke and fe by reference, or it fills a copy");
    static_assert(!changes, "a routine's operator() must be const");
    static_assert(
        by_value || changes,
        "a routine needs template <class Cell, class Matrix, class Vector> "
        "KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const; "
        "it may leave out Ke or fe if only the other is assembled");
    return false;
  }
}

}  // namespace detail

// Products of the wrong ranks. Each gives a number, so that no second error follows.

template <Number A, Number B>
CEMENTITE_INLINE double dot(A, B) {
  static_assert(
      detail::never<A>,
      "dot is for vectors and tensors, but the values of a scalar field are numbers: use *");
  return 0;
}

template <Number A, int N, class T>
CEMENTITE_INLINE double dot(A, const Vec<N, T>&) {
  static_assert(detail::never<A>,
                "dot has a number and a vector; is a value meant to be a gradient, or the field to "
                "have components?");
  return 0;
}

template <Number A, int N, class T>
CEMENTITE_INLINE double dot(const Vec<N, T>& a, A b) {
  return dot(b, a);
}

template <int M, int N, Number T, Number U, std::enable_if_t<M != N, int> = 0>
CEMENTITE_INLINE double dot(const Vec<M, T>&, const Vec<N, U>&) {
  static_assert(detail::never<T>,
                "dot has vectors of different sizes; a gradient has Cell::dim entries");
  return 0;
}

template <int M, int N, Number T, Number U>
CEMENTITE_INLINE double ddot(const Vec<M, T>&, const Vec<N, U>&) {
  static_assert(detail::never<T>,
                "ddot is for tensors, but the gradient of a scalar field is a vector: use dot");
  return 0;
}

template <int M, int N, class T, class U>
CEMENTITE_INLINE double operator*(const Vec<M, T>&, const Vec<N, U>&) {
  static_assert(detail::never<T>,
                "* does not multiply two vectors or tensors: use dot, ddot or outer");
  return 0;
}

}  // namespace cementite
