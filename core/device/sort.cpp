// The radix sort: CUB's on CUDA, and a serial least-significant-digit sort on the host.

#include "cementite/core/device/sort.hpp"

#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "cementite/core/device/arrays.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>

#include "cementite/core/device/cuda.hpp"
#endif

namespace cementite::detail {

PairSorter::PairSorter(const ExecutionSpace& space, Index size)
    : space_(space),
      keys_(allocate<std::uint32_t>(space, "Cementite::PairSorter::keys", size)),
      other_keys_(allocate<std::uint32_t>(space, "Cementite::PairSorter::keys", size)),
      values_(allocate<Index>(space, "Cementite::PairSorter::values", size)),
      other_values_(allocate<Index>(space, "Cementite::PairSorter::values", size)) {}

void PairSorter::sort(GlobalIndex key_limit) {
  if (key_limit <= 1 || keys_.size() == 0) return;
  sort_bits(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(key_limit - 1))));
}

#ifdef KOKKOS_ENABLE_CUDA

void PairSorter::sort_bits(int bits) {
  cub::DoubleBuffer<std::uint32_t> keys(keys_.data(), other_keys_.data());
  cub::DoubleBuffer<Index> values(values_.data(), other_values_.data());
  std::size_t bytes = 0;
  const auto call = [&](void* workspace) {
    check_cuda(cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, values,
                                               static_cast<Index>(keys_.size()), 0, bits,
                                               current_stream(space_)),
               "a sort");
  };
  call(nullptr);  // only queries the size of the workspace
  if (workspace_.size() < bytes) {
    workspace_ = allocate<char>(space_, "Cementite::PairSorter::workspace", bytes);
  }
  call(workspace_.data());
  if (keys.Current() != keys_.data()) std::swap(keys_, other_keys_);
  if (values.Current() != values_.data()) std::swap(values_, other_values_);
}

#else

void PairSorter::sort_bits(int bits) {
  static_assert(!on_gpu, "this GPU back end needs a radix sort of its own here");
  // With digits of up to 11 bits, the counters and the end of each bucket stay in cache.
  const int digit_bits = ceil_div(bits, ceil_div(bits, 11));
  const std::uint32_t mask = (1U << digit_bits) - 1;
  const std::size_t size = keys_.size();
  space_.fence();  // the host reads what kernels wrote
  for (int shift = 0; shift < bits; shift += digit_bits) {
    std::vector<Index> next(mask + 1);
    for (std::size_t i = 0; i < size; ++i) ++next[keys_(i) >> shift & mask];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
    for (std::size_t i = 0; i < size; ++i) {
      const Index to = next[keys_(i) >> shift & mask]++;
      other_keys_(to) = keys_(i);
      other_values_(to) = values_(i);
    }
    std::swap(keys_, other_keys_);
    std::swap(values_, other_values_);
  }
}

#endif

DeviceArray<Index> PairSorter::key_offsets(Index n_keys) const {
  auto offsets = allocate<Index>(space_, "Cementite::PairSorter::offsets", n_keys + 1);
  const std::uint32_t* keys = keys_.data();
  const auto size = static_cast<Index>(keys_.size());
  for_each(
      space_, "Cementite::PairSorter::key_offsets", n_keys + 1, KOKKOS_LAMBDA(GlobalIndex key) {
        offsets(key) = lower_bound(keys, 0, size, static_cast<std::uint32_t>(key));
      });
  return offsets;
}

}  // namespace cementite::detail
