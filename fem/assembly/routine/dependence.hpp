#pragma once

// Slices add up to the whole Ke and fe only if a routine carries nothing from one step of its loops
// to a later step, or out of them. No number of trials can show that, since the branch that carries
// may be rare. But the compiler's dead code elimination can.
//
// So the routine is compiled into a kernel that is never launched. There, all that a slice would
// miss comes from a *taint*: a load from an array in shared memory. If the compiler has dropped
// that array, as the kernel's attributes tell, it has proved that the taint cannot reach the
// result, on any cell and for any data. If it has not, the routine merely takes a slower kernel.

#include "cementite/fem/assembly/kernels/staged_points.hpp"
#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// True of the routines whose loops the library has written, round a function of one point.
template <class Routine>
inline constexpr bool is_pointwise = requires {
  typename Routine::Pointwise;
};

#ifdef KOKKOS_ENABLE_CUDA

/// A hash of all that a routine has added to Ke and fe.
struct Trace {
  const unsigned* unknowns;  ///< numbers of which the compiler knows nothing
  unsigned taint;
  unsigned* step_hashes[2];  ///< by role
  unsigned hash = 0;
  int open_steps[2] = {};   ///< by role
  bool miscounted = false;  ///< the routine has done what slices would not add up to

  CEMENTITE_INLINE void mix(unsigned x) { hash = hash * 0x9e3779b1U + x; }
};

/// Loops in which one step, with an unknown function, stands for a slice. The trace keeps the
/// additions of that step alone.
///
/// With `Repeats`, that step is the last of a tainted number of like ones, which shows counters.
/// Otherwise it stands between two steps with tainted functions, which shows sums, maxima and all
/// other values that pass from step to step.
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
      left_ = Repeats ? static_cast<int>(trace_->unknowns[seed_ ^ trace_->taint] & 0xffff) : 2;
    }
    CEMENTITE_INLINE ~Iterator() {
      if (left_ >= 0) trace_->miscounted = true;  // each slice would stop elsewhere
    }
    Iterator(const Iterator&) = delete;
    Iterator& operator=(const Iterator&) = delete;

    CEMENTITE_INLINE Function<R, F, false> operator*() const {
      ++trace_->open_steps[R];
      trace_->hash = seed_;
      const unsigned k =
          trace_->unknowns[seed_ + (Repeats || left_ == 1 ? 0 : trace_->taint + left_)];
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

/// The sinks of a Ke or an fe that adds to a trace.
template <class T>
struct TracedEntries {
  using Scalar = T;

  Trace* trace;

  template <class... Functions>
  CEMENTITE_INLINE TracedEntries operator()(const Functions&... functions) const {
    // Slices add up only if Ke(i, j) stands in just the loops of i and j, and fe(i) in that of i.
    constexpr int trial_steps = sizeof...(Functions) - 1;
    if (trace->open_steps[test] != 1 || trace->open_steps[trial] != trial_steps) {
      trace->miscounted = true;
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

/// The sizes of the taints. The first always stays, which shows that the attributes can be read so.
inline constexpr int control_bytes = 16, matrix_bytes = 32, other_bytes = 64;

template <int Bytes>
__device__ __forceinline__ unsigned load_taint() {
  unsigned taint;  // not volatile, so that it can be dropped
  asm("{ .shared .align 4 .b8 taint[%1]; ld.shared.u32 %0, [taint]; }" : "=r"(taint) : "n"(Bytes));
  return taint;
}

/// The bytes of the taints that the compiler has left in a kernel.
template <class Kernel>
std::size_t taints_of(const AssemblyPlan& plan, Kernel* kernel) {
  current_stream(plan.space());
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's attributes");
  return attributes.sharedSizeBytes % 1024;  // less what the driver reserves
}

/// The hash of Ke, and unless `MatrixAlone` of fe; the point data are then stored too.
template <bool MatrixAlone, Output O, class Routine, class E>
__device__ __forceinline__ unsigned trace_routine(const Routine& routine, CellContext<E> place,
                                                  const StagedPoints<E>& points,
                                                  const unsigned* unknowns, unsigned taint) {
  using T = typename E::Scalar;
  // nvcc unrolls a large loop only to take an array out of memory, and the larger, the sooner.
  unsigned test_hashes[64] = {}, trial_hashes[64] = {};
  Trace trace{unknowns, taint, {test_hashes, trial_hashes}};
  WriteOnly<TracedEntries<T>> Ke{{&trace}};
  WriteOnly<std::conditional_t<MatrixAlone, Discard<T>, TracedEntries<T>>> fe{};
  if constexpr (!MatrixAlone) fe.trace = &trace;
  place.primary = !MatrixAlone;
  const CellView<E, StagedPoints<E>, TracedLoops<true>> repeating(place, points, {&trace});
  const CellView<E, StagedPoints<E>, TracedLoops<false>> between(place, points, {&trace});
  call_routine<O>(routine, repeating, Ke, fe);
  call_routine<O>(routine, between, Ke, fe);
  return trace.hash + (trace.miscounted ? taint : 0);
}

template <class E, class Routine, Output O>
__global__ void dependence_kernel(const __grid_constant__ Routine routine,
                                  const __grid_constant__ CellContext<E> place,
                                  const __grid_constant__ StagedPoints<E> points,
                                  const unsigned* __restrict__ unknowns, unsigned* hashes) {
  if (!in_dependence_kernel()) return;
  hashes[0] = load_taint<control_bytes>();
  hashes[1] = trace_routine<true, O>(routine, place, points, unknowns, load_taint<matrix_bytes>());
  hashes[2] = trace_routine<false, O>(routine, place, points, unknowns, load_taint<other_bytes>());
}

#endif

/// What the compiler has proved of a routine on an element. On the host it is not asked.
template <class E, class Routine, Output O>
Dependence dependence_of([[maybe_unused]] const AssemblyPlan& plan) {
  if constexpr (is_pointwise<Routine>) {
    return Dependence::none;
  } else {
#ifdef KOKKOS_ENABLE_CUDA
    static const std::size_t bytes = taints_of(plan, dependence_kernel<E, Routine, O>);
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
