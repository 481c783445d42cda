#pragma once

// Asks nvcc whether a routine has a loop-carried dependence, by a compile-time taint analysis.
//
// Slices add up to the whole Ke and fe only if the routine carries no value from one iteration of
// its loops over shape functions to a later iteration, or out of the loops. Test runs cannot show
// that, since the branch that carries may be rare, but the compiler's dead code elimination can.
//
// The routine is therefore compiled into a kernel that is never launched. In that kernel,
// everything that a slice would miss derives from a *taint*, which is a load from an array in
// shared memory. The kernel's attributes show whether the compiler has removed the array. If it
// has, the taint cannot reach the result, on any cell and for any data. If it has not, the routine
// merely takes a slower kernel.

#include "cementite/fem/assembly/kernels/staged_points.hpp"
#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// True for the routines that the library builds around a function of one point, such as an energy
/// or a physics. Their loops are known to carry nothing.
template <class Routine>
inline constexpr bool is_pointwise = requires {
  typename Routine::Pointwise;
};

#ifdef KOKKOS_ENABLE_CUDA

/// A running hash of everything that a routine has added to Ke and fe.
struct Trace {
  const unsigned* opaque;  ///< values that the compiler cannot predict
  unsigned taint;
  unsigned* step_hashes[2];  ///< [role][iteration]: the hash after that iteration
  unsigned hash = 0;
  int open_steps[2] = {};     ///< [role]: the number of iterations in progress
  bool not_additive = false;  ///< whether the loop structure keeps slices from adding up

  CEMENTITE_INLINE void mix(unsigned x) { hash = hash * 0x9e3779b1U + x; }
};

/// Loops in which a single iteration, with an unpredictable shape function, stands for a slice. The
/// trace keeps the additions of that iteration alone.
///
/// With `Repeats`, the iteration is the last of a tainted number of identical ones, which exposes
/// counters. Otherwise it lies between two iterations with tainted shape functions, which exposes
/// sums, maxima and all other values that pass from one iteration to the next.
template <bool Repeats>
struct TracedLoops {
  Trace* trace;

  template <Role R, int F, unsigned C>
  class Iterator {
   public:
    CEMENTITE_INLINE Iterator(Trace* trace, RoutineStatus* status)
        : trace_(trace), status_(status) {
      trace_->mix(1);
      seed_ = trace_->hash;
      left_ = Repeats ? static_cast<int>(trace_->opaque[seed_ ^ trace_->taint] & 0xffff) : 2;
    }
    CEMENTITE_INLINE ~Iterator() {
      if (left_ >= 0) trace_->not_additive = true;  // an early exit differs between slices
    }
    Iterator(const Iterator&) = delete;
    Iterator& operator=(const Iterator&) = delete;

    CEMENTITE_INLINE Function<R, F, false> operator*() const {
      ++trace_->open_steps[R];
      trace_->hash = seed_;
      const unsigned k =
          trace_->opaque[seed_ + (Repeats || left_ == 1 ? 0 : trace_->taint + left_)];
      return {static_cast<int>(k / C), static_cast<int>(k % C), static_cast<int>(k), status_};
    }
    CEMENTITE_INLINE void operator++() {
      --trace_->open_steps[R];
      if constexpr (Repeats) {
        left_ -= 3;  // with a step of 1, nvcc unrolls the loop in part and then cannot delete it
      } else {
        trace_->step_hashes[R][left_--] = trace_->hash;
        trace_->hash = trace_->step_hashes[R][1];
      }
    }
    CEMENTITE_INLINE bool operator!=(LoopEnd) const { return left_ >= 0; }

   private:
    Trace* trace_;
    RoutineStatus* status_;
    unsigned seed_;
    int left_;
  };

  template <Role R, int F, unsigned C>
  CEMENTITE_INLINE Iterator<R, F, C> begin(const FieldSpan&, RoutineStatus* status) const {
    return Iterator<R, F, C>(trace, status);
  }
};

/// The sinks of a Ke or an fe whose terms are mixed into a trace.
template <class T>
struct TracedEntries {
  using Scalar = T;

  Trace* trace;

  template <class... Functions>
  CEMENTITE_INLINE TracedEntries operator()(const Functions&... functions) const {
    // Slices add up only if Ke(i, j) is nested in exactly the loops over i and j, and fe(i) in
    // exactly the loop over i.
    constexpr int trial_steps = sizeof...(Functions) - 1;
    if (trace->open_steps[test] != 1 || trace->open_steps[trial] != trial_steps) {
      trace->not_additive = true;
    }
    (trace->mix(functions.detail.local), ...);
    return *this;
  }

  template <class X>
  CEMENTITE_INLINE void add(const X& x) const {
    const double value = added(T(-0.0), x);
    unsigned words[2];
    memcpy(words, &value, sizeof value);
    trace->mix(words[0] ^ words[1]);
  }
};

/// The sizes of the taint arrays, as distinct powers of two so that their sum identifies them. The
/// control taint is never dead, which confirms that the kernel's attributes count such arrays.
inline constexpr int control_bytes = 16, matrix_bytes = 32, other_bytes = 64;

template <int Bytes>
__device__ __forceinline__ unsigned load_taint() {
  unsigned taint;  // the asm is not volatile, so that the compiler can remove it
  asm("{ .shared .align 4 .b8 taint[%1]; ld.shared.u32 %0, [taint]; }" : "=r"(taint) : "n"(Bytes));
  return taint;
}

/// The total size of the taint arrays that the compiler has left in a kernel.
template <class Kernel>
std::size_t remaining_taint_bytes(const AssemblyPlan& plan, Kernel* kernel) {
  current_stream(plan.space());
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's attributes");
  return attributes.sharedSizeBytes % 1024;  // without what the driver reserves
}

/// Runs the routine with both kinds of traced loops and returns the hash of Ke. Without
/// `MatrixAlone`, the hash also covers fe, and the routine's stores to point data take effect.
template <bool MatrixAlone, Output O, class Routine, class E>
__device__ __forceinline__ unsigned trace_routine(const Routine& routine, CellContext<E> context,
                                                  const StagedPoints<E>& points,
                                                  const unsigned* opaque, unsigned taint) {
  using T = typename E::Scalar;
  // nvcc unrolls a large loop only to take an array out of memory, and the larger, the sooner.
  unsigned test_hashes[64] = {}, trial_hashes[64] = {};
  Trace trace{opaque, taint, {test_hashes, trial_hashes}};
  WriteOnly<TracedEntries<T>> Ke{{&trace}};
  WriteOnly<std::conditional_t<MatrixAlone, Discard<T>, TracedEntries<T>>> fe{};
  if constexpr (!MatrixAlone) fe.trace = &trace;
  context.primary = !MatrixAlone;
  const CellView<E, StagedPoints<E>, TracedLoops<true>> repeating(context, points, {&trace});
  const CellView<E, StagedPoints<E>, TracedLoops<false>> between(context, points, {&trace});
  call_routine<O>(routine, repeating, Ke, fe);
  call_routine<O>(routine, between, Ke, fe);
  return trace.hash + (trace.not_additive ? taint : 0);
}

/// Never launched: only the size of its shared memory is read.
template <class E, class Routine, Output O>
__global__ void dependence_kernel(const __grid_constant__ Routine routine,
                                  const __grid_constant__ CellContext<E> context,
                                  const __grid_constant__ StagedPoints<E> points,
                                  const unsigned* __restrict__ opaque, unsigned* hashes) {
  if (!in_dependence_kernel()) return;
  hashes[0] = load_taint<control_bytes>();
  hashes[1] = trace_routine<true, O>(routine, context, points, opaque, load_taint<matrix_bytes>());
  hashes[2] = trace_routine<false, O>(routine, context, points, opaque, load_taint<other_bytes>());
}

#endif

/// What may depend on a carried value, as far as the compiler has proved for this routine and
/// element. A host build has no such proof, and assumes the worst.
template <class E, class Routine, Output O>
Dependence dependence_of([[maybe_unused]] const AssemblyPlan& plan) {
  if constexpr (is_pointwise<Routine>) {
    return Dependence::none;
  } else {
#ifdef KOKKOS_ENABLE_CUDA
    static const std::size_t bytes = remaining_taint_bytes(plan, dependence_kernel<E, Routine, O>);
    const Dependence proved = bytes == control_bytes                 ? Dependence::none
                              : bytes == control_bytes + other_bytes ? Dependence::vector
                                                                     : Dependence::matrix;
#else
    const Dependence proved = Dependence::matrix;
#endif
    return plan.assumed_dependence.value_or(proved);
  }
}

}  // namespace cementite::detail
