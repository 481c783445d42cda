#pragma once

// Overloads that catch tensor products whose operands have the wrong ranks. Each gives one compile
// error that says what to write instead, and returns a double so that no further errors follow.

#include "cementite/core/tensor.hpp"

namespace cementite {

template <detail::Number A, detail::Number B>
CEMENTITE_INLINE double dot(A, B) {
  static_assert(
      detail::never<A>,
      "dot is for vectors and tensors, but the values of a scalar field are numbers: use *");
  return 0;
}

template <detail::Number A, int N, class T>
CEMENTITE_INLINE double dot(A, const Vec<N, T>&) {
  static_assert(detail::never<A>,
                "dot has a number and a vector; is a value meant to be a gradient, or the field to "
                "have components?");
  return 0;
}

template <detail::Number A, int N, class T>
CEMENTITE_INLINE double dot(const Vec<N, T>& a, A b) {
  return dot(b, a);
}

template <int M, int N, detail::Number T, detail::Number U, std::enable_if_t<M != N, int> = 0>
CEMENTITE_INLINE double dot(const Vec<M, T>&, const Vec<N, U>&) {
  static_assert(detail::never<T>,
                "dot has vectors of different sizes; a gradient has Cell::dim entries");
  return 0;
}

template <int M, int N, detail::Number T, detail::Number U>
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
