#pragma once

// Kokkos, with the differences between its versions and between compilers kept in this one place.

#include <Kokkos_Core.hpp>
#include <cmath>

#include "cementite/core/index.hpp"

/// For small functions of kernels: arrays stay in registers only if all their users are inlined.
#if defined(__CUDACC__)
#define CEMENTITE_INLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define CEMENTITE_INLINE __attribute__((always_inline)) inline
#endif

/// For a large function of a kernel. g++ takes minutes over the copies that inlining would make.
#if defined(__CUDACC__)
#define CEMENTITE_OUTLINE_ON_CPU CEMENTITE_INLINE
#else
#define CEMENTITE_OUTLINE_ON_CPU __attribute__((noinline, flatten))
#endif

/// Before a loop with compile-time bounds that indexes an array meant for registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define CEMENTITE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CEMENTITE_UNROLL
#else
#define CEMENTITE_UNROLL _Pragma("GCC unroll 32")
#endif

namespace cementite {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;

/// An array where the kernels run: on the GPU in a GPU build, else on the host.
template <class T>
using DeviceArray = Kokkos::View<T*, ExecutionSpace::memory_space>;

inline constexpr bool on_gpu = !std::is_same_v<ExecutionSpace::memory_space, Kokkos::HostSpace>;

namespace detail {

/// A dependent `false`, for a static_assert that fails only when its template is instantiated.
template <class...>
inline constexpr bool never = false;

/// Lets the calling thread launch kernels. Before version 3.7, Kokkos's OpenMP back end keeps its
/// instance in a variable of the thread that initialised it, and that thread has to call this
/// first.
inline void admit_calling_thread() {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 30700
  static auto* const instance = Kokkos::Impl::t_openmp_instance;
  Kokkos::Impl::t_openmp_instance = instance;
#endif
}

template <class T>
CEMENTITE_INLINE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
CEMENTITE_INLINE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
CEMENTITE_INLINE constexpr T abs(T a) {
#ifndef __CUDACC__
  // The comparison would become a branch, which a CPU mispredicts on a matrix's entries.
  if constexpr (std::is_floating_point_v<T>) return std::fabs(a);
#endif
  return a < 0 ? -a : a;
}

template <class T>
CEMENTITE_INLINE T sqrt(T a) {
#if KOKKOS_VERSION >= 30700
  return Kokkos::sqrt(a);
#else
  return Kokkos::Experimental::sqrt(a);
#endif
}

/// 1 / a to the last bit or so, for a normal number. A GPU's division of doubles branches to
/// handle the others, and the compiler moves no work across that branch. With `Limits`, zero and
/// infinity give each other too, and subnormal numbers count as zero.
template <bool Limits = false, class T>
CEMENTITE_INLINE T reciprocal(T a) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, double>) {
    double guess;  // good to 20 bits, which one step of third order triples
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(a));
    const double error = fma(-a, guess, 1.0);
    const double refined = fma(guess, fma(error, error, error), guess);
    return !Limits || fabs(error) < 1 ? refined : guess;
  }
#endif
  return T(1) / a;
}

template <class T>
CEMENTITE_INLINE constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

/// Calls `body(k)` for 0 <= k < N. Loops whose arrays cannot fit in registers are best not
/// unrolled: they would only take long to compile.
template <int N, bool Unrolled, class Body>
CEMENTITE_INLINE void repeat(const Body& body) {
  if constexpr (Unrolled) {
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) body(k);
  } else {
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int k = 0; k < N; ++k) body(k);
  }
}

/// std::array for kernels; Kokkos::Array is not constexpr in Kokkos 3.4.
template <class T, int N>
struct Array {
  T entries[N > 0 ? N : 1];

  CEMENTITE_INLINE constexpr T& operator[](int i) { return entries[i]; }
  CEMENTITE_INLINE constexpr const T& operator[](int i) const { return entries[i]; }
};

/// The first position in [begin, end) of the sorted `values` that is not below `value`.
template <class T, class Position>
CEMENTITE_INLINE Position lower_bound(const T* values, Position begin, Position end, T value) {
  if (begin >= end) return begin;
  // The steps depend only on the length, so a CPU mispredicts no branch and overlaps searches.
  for (Position length = end - begin; length > 1; length -= length / 2) {
    begin += values[begin + length / 2 - 1] < value ? length / 2 : 0;
  }
  return begin + (values[begin] < value ? 1 : 0);
}

}  // namespace detail
}  // namespace cementite
