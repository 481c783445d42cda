#pragma once

// Launches kernels whose lanes cooperate through scratch (shared) memory. On CUDA a team is a
// thread block or a warp, and is launched directly because Kokkos caps a team's scratch at 48 KB.
// On the host a team is one lane, so kernels must loop over their work in steps of `size`.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "cementite/core/device/cuda.hpp"
#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

inline constexpr int warp_size = 32;

/// One lane's handle to its team: the team's number in the launch, the lane's number in the team,
/// and the team's scratch memory, which is aligned to 16 bytes.
template <int Lanes>
struct Team {
  static constexpr int size = on_gpu ? Lanes : 1;

  Index index;
  int lane;
  char* scratch;

  /// The number of lanes that were launched: `size`, unless the launch asked for fewer.
  [[nodiscard]] CEMENTITE_INLINE int n_lanes() const {
#ifdef __CUDA_ARCH__
    return static_cast<int>(blockDim.x);
#else
    return 1;
#endif
  }

  CEMENTITE_INLINE void barrier() const {
#ifdef __CUDA_ARCH__
    if constexpr (Lanes == warp_size) {
      __syncwarp();
    } else {
      __syncthreads();
    }
#endif
  }

  /// Serialises conflicting updates without atomics. Each lane runs `body` in its conflict round,
  /// or not at all if `round` is negative, and a barrier separates the rounds. All lanes of the
  /// warp must call this together.
  template <class Body>
  CEMENTITE_INLINE void run_in_rounds(int round, const Body& body) const {
    static_assert(Lanes == warp_size);
#ifdef __CUDA_ARCH__
    do {
      if (round == 0) body();
      __syncwarp();
    } while (__any_sync(~0U, --round >= 0));
#else
    if (round >= 0) body();
#endif
  }
};

/// The hardware limits from which kernels choose their team sizes.
struct TeamLimits {
  int n_processors;             ///< multiprocessors, or host threads
  std::size_t scratch;          ///< bytes for all teams on one multiprocessor
  std::size_t scratch_reserve;  ///< bytes that CUDA reserves for each thread block
  std::size_t block_scratch;    ///< the most bytes that one thread block can have
};

/// A cap on the scratch bytes of a thread block. Tests lower it to emulate a smaller GPU.
inline std::atomic<std::size_t> scratch_limit = SIZE_MAX / 2;

/// The limits of the GPU behind `space`. The host reports the scratch sizes of an H100.
inline TeamLimits team_limits(const ExecutionSpace& space) {
#ifdef KOKKOS_ENABLE_CUDA
  const cudaDeviceProp& device = space.cuda_device_prop();
  TeamLimits limits{device.multiProcessorCount, device.sharedMemPerMultiprocessor,
                    device.reservedSharedMemPerBlock, device.sharedMemPerBlockOptin};
#else
  TeamLimits limits{space.concurrency(), std::size_t{228} << 10, 1 << 10, std::size_t{227} << 10};
#endif
  limits.block_scratch = min(limits.block_scratch, scratch_limit.load());
  limits.scratch = min(limits.scratch, scratch_limit + limits.scratch_reserve);
  return limits;
}

#ifdef KOKKOS_ENABLE_CUDA

template <int Lanes, int Blocks, int Packing, class Kernel>
__global__ void __launch_bounds__(Lanes* Packing, Blocks)
    team_kernel(const __grid_constant__ Kernel kernel, Index n_teams, unsigned bytes) {
  extern __shared__ __align__(16) char team_scratch[];
  const unsigned member = Packing > 1 ? threadIdx.y : 0;
  const auto index = static_cast<Index>(blockIdx.x * Packing + member);
  if (index >= n_teams) return;
  kernel(Team<Lanes>{index, static_cast<int>(threadIdx.x), team_scratch + member * bytes});
}

#endif

/// Runs `kernel(team)` for `n_teams` teams with `bytes` of scratch each. Throws an Error if a
/// thread block would need more scratch than the GPU has.
///
/// `Kernel` defines three constants. `lanes` is the size of a team, which `n_lanes` may reduce.
/// `packing` is the number of one-warp teams in a thread block. `blocks` is the number of thread
/// blocks that should fit on a multiprocessor, which limits the registers of a lane.
template <class Kernel>
void launch_teams(const ExecutionSpace& space, const char* label, Index n_teams, std::size_t bytes,
                  const Kernel& kernel, [[maybe_unused]] int n_lanes = Kernel::lanes) {
  constexpr int lanes = Kernel::lanes;
  static_assert(Kernel::packing == 1 || lanes == warp_size);
  if (n_teams == 0) return;
  bytes = ceil_div<std::size_t>(bytes, 16) * 16;
  const std::size_t total = bytes * Kernel::packing;
  if (const std::size_t limit = team_limits(space).block_scratch; total > limit) {
    throw Error(text(label, " needs ", total, " bytes of shared memory, but this GPU has ", limit));
  }
#ifdef KOKKOS_ENABLE_CUDA
  const auto function = team_kernel<lanes, Kernel::blocks, Kernel::packing, Kernel>;
  const cudaStream_t stream = current_stream(space);
  static std::mutex mutex;  // logical devices on one GPU share the function's attributes
  const std::scoped_lock lock(mutex);
  if (total > space.cuda_device_prop().sharedMemPerBlock) {
    check_cuda(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(total)),
               label);
  }
  Kokkos::Profiling::pushRegion(label);
  function<<<ceil_div(n_teams, Kernel::packing), dim3(n_lanes, Kernel::packing), total, stream>>>(
      kernel, n_teams, static_cast<unsigned>(bytes));
  Kokkos::Profiling::popRegion();
  check_cuda(cudaGetLastError(), label);
#else
  static_assert(!on_gpu, "this GPU back end needs a team launch of its own here");
  using Policy = Kokkos::TeamPolicy<ExecutionSpace>;
  Kokkos::parallel_for(label,
                       Policy(space, n_teams, 1).set_scratch_size(1, Kokkos::PerTeam(bytes + 16)),
                       [&](const Policy::member_type& member) {
                         void* scratch = member.team_scratch(1).get_shmem_aligned(bytes, 16);
                         kernel(Team<lanes>{member.league_rank(), 0, static_cast<char*>(scratch)});
                       });
#endif
}

}  // namespace cementite::detail
