#pragma once

// The kernels of the fabric test. Only cuda_hardware.cpp includes this header.

#include "cementite/parallel/fabric/detail/hardware.hpp"
#include "cementite/parallel/runtime/cuda_check.hpp"

namespace cementite::detail::fabric_kernels {

inline constexpr int threads = 512;

__device__ inline std::size_t first_item() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline std::size_t stride() { return std::size_t{gridDim.x} * blockDim.x; }

static __global__ void fill(char* data, std::size_t bytes, Pattern pattern) {
  for (std::size_t k = first_item(); 4 * k < bytes; k += stride()) pattern.put(data, bytes, k);
}

// Lowers `*first` to the index of the first word that differs from the pattern.
static __global__ void find_wrong(const char* data, std::size_t bytes, Pattern pattern,
                                  unsigned long long* first) {
  for (std::size_t k = first_item(); 4 * k < bytes; k += stride()) {
    if (pattern.holds(data, bytes, k)) continue;
    atomicMin(first, k);
    return;
  }
}

enum Gate : int { closed, open, timed_out };

// Spins until the host opens gate[0], or for at most 10 s. A timeout is also recorded in gate[1],
// which opening the gate does not overwrite.
static __global__ void wait_at_gate(volatile int* gate) {
  const unsigned long long start = nanoseconds_now();
  while (*gate == closed) {
    if (nanoseconds_now() - start <= 10'000'000'000ULL) continue;
    gate[0] = timed_out;
    gate[1] = timed_out;
  }
}

// The copy of the method `sm`. Each thread keeps several loads in flight, because one block per
// multiprocessor could not hide a link's latency otherwise. __ldcv fetches anew in each iteration.
static __global__ void __launch_bounds__(threads)
    copy(char* to, const char* from, std::size_t bytes, int iterations) {
  constexpr int batch = 12;
  auto* out = reinterpret_cast<uint4*>(to);
  const auto* in = reinterpret_cast<const uint4*>(from);
  const std::size_t words = bytes / 16;
  for (int round = 0; round < iterations; ++round) {
    std::size_t k = first_item();
    for (; k + (batch - 1) * stride() < words; k += batch * stride()) {
      uint4 held[batch];
      for (int b = 0; b < batch; ++b) held[b] = __ldcv(in + k + b * stride());
      for (int b = 0; b < batch; ++b) out[k + b * stride()] = held[b];
    }
    for (; k < words; k += stride()) out[k] = __ldcv(in + k);
    if (const std::size_t at = 16 * words + first_item(); at < bytes) to[at] = __ldcv(from + at);
  }
}

// The three multicast methods, by PTX's multimem instructions.
static __global__ void __launch_bounds__(threads)
    multicast(CopyMethod method, char* to, const char* from, std::size_t bytes, int iterations) {
#if __CUDA_ARCH__ >= 900
  const std::size_t unit = method == CopyMethod::multicast ? 16 : 4;
  for (int round = 0; round < iterations; ++round) {
    for (std::size_t at = unit * first_item(); at < bytes; at += unit * stride()) {
      if (method == CopyMethod::multicast) {
        const float4 v = __ldcv(reinterpret_cast<const float4*>(from + at));
        asm volatile("multimem.st.weak.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to + at),
                     "f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w)
                     : "memory");
      } else if (method == CopyMethod::multicast_add) {
        const unsigned v = __ldcv(reinterpret_cast<const unsigned*>(from + at));
        asm volatile("multimem.red.relaxed.sys.global.add.u32 [%0], %1;" ::"l"(to + at), "r"(v)
                     : "memory");
      } else {
        unsigned sum;
        asm volatile("multimem.ld_reduce.relaxed.sys.global.add.u32 %0, [%1];"
                     : "=r"(sum)
                     : "l"(from + at)
                     : "memory");
        *reinterpret_cast<unsigned*>(to + at) = sum;
      }
    }
  }
#else
  __trap();  // multicast needs compute capability 9.0
#endif
}

// The state of a pointer chase, which persists between launches.
struct ChaseState {
  unsigned long long nanoseconds;
  unsigned loads, link;
};

// Continues the pointer chase for `loads` timed loads. A block is launched for each multiprocessor,
// but only `active_block` runs, so that successive launches average over the multiprocessors.
static __global__ void chase_pointers(const char* chain, unsigned links, unsigned active_block,
                                      int loads, ChaseState* chase) {
  if (blockIdx.x != active_block) return;
  unsigned link = chase->link;
  unsigned long long start = 0;
  for (int k = -warm_up_loads; k < loads; ++k) {
    if (link >= links) link = 0;  // a corrupted chain must not cause a read out of bounds
    if (k == 0) start = nanoseconds_now();
    link = __ldcv(reinterpret_cast<const unsigned*>(chain + link * link_bytes));
  }
  *const_cast<volatile unsigned*>(&chase->link) = link;  // the clock must wait for the last load
  chase->nanoseconds += nanoseconds_now() - start;
  chase->loads += warm_up_loads + loads;
}

}  // namespace cementite::detail::fabric_kernels
