// The radix sort: CUB's on CUDA, and a serial least-significant-digit sort on the host.

#include "cementite/core/device/sort.hpp"

#include <algorithm>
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

void PairSorter::sort_runs(GlobalIndex run, int bits) {
  sort(ceil_div(static_cast<GlobalIndex>(keys_.size()), run) << bits);
}

#else

namespace {

// One digit's pass over the pairs.
struct RadixPass {
  const std::uint32_t* keys;
  const Index* values;
  std::uint32_t* sorted_keys;
  Index* sorted_values;
  Index* positions;
  GlobalIndex size, n_chunks;
  GlobalIndex shift, n_digits;

  void count(GlobalIndex chunk) const {
    Index* counts = positions + chunk * n_digits;
    std::fill_n(counts, n_digits, 0);
    const GlobalIndex end = size * (chunk + 1) / n_chunks;
    for (GlobalIndex i = size * chunk / n_chunks; i < end; ++i) ++counts[digit(keys[i])];
  }

  void scatter(GlobalIndex chunk) const {
    Index* next = positions + chunk * n_digits;
    const GlobalIndex end = size * (chunk + 1) / n_chunks;
    for (GlobalIndex i = size * chunk / n_chunks; i < end; ++i) {
      const std::uint32_t key = keys[i];
      const Index to = next[digit(key)]++;
      sorted_keys[to] = key;
      sorted_values[to] = values[i];
    }
  }

  [[nodiscard]] GlobalIndex digit(std::uint32_t key) const { return key >> shift & (n_digits - 1); }
};

}  // namespace

// A least-significant-digit radix sort. Each thread counts the digits of its chunk of the pairs, a
// scan over (digit, chunk) gives the chunk's position in each bucket, and the threads scatter.
void PairSorter::sort_bits(int bits) {
  static_assert(!on_gpu, "this GPU back end needs a radix sort of its own here");
  // With digits of up to 11 bits, the counters and the end of each bucket stay in cache.
  const int digit_bits = ceil_div(bits, ceil_div(bits, 11));
  const Index n_digits = 1 << digit_bits;
  const auto size = static_cast<GlobalIndex>(keys_.size());
  const GlobalIndex n_chunks = std::clamp<GlobalIndex>(size / 16384, 1, space_.concurrency());
  std::vector<Index> positions(n_chunks * n_digits);  // [chunk][digit]
  for (int shift = 0; shift < bits; shift += digit_bits) {
    const RadixPass pass{keys_.data(),     values_.data(), other_keys_.data(), other_values_.data(),
                         positions.data(), size,           n_chunks,           shift,
                         n_digits};
    for_each(space_, "Cementite::PairSorter::count", n_chunks,
             [=](GlobalIndex chunk) { pass.count(chunk); });
    space_.fence();  // the host scans the counts
    Index sum = 0;
    for (Index digit = 0; digit < n_digits; ++digit) {
      for (GlobalIndex chunk = 0; chunk < n_chunks; ++chunk) {
        const Index count = std::exchange(positions[chunk * n_digits + digit], sum);
        sum += count;
      }
    }
    for_each(space_, "Cementite::PairSorter::scatter", n_chunks,
             [=](GlobalIndex chunk) { pass.scatter(chunk); });
    std::swap(keys_, other_keys_);
    std::swap(values_, other_values_);
  }
  space_.fence();  // the positions are freed
}

// Once there are enough runs, each thread sorts whole runs, which then stay in its cache.
void PairSorter::sort_runs(GlobalIndex run, int bits) {
  const auto size = static_cast<GlobalIndex>(keys_.size());
  const GlobalIndex n_runs = ceil_div(size, run);
  if (n_runs < GlobalIndex{4} * space_.concurrency()) return sort(n_runs << bits);
  for_each(space_, "Cementite::PairSorter::sort_runs", n_runs, [&](GlobalIndex r) {
    constexpr Index n_digits = 256;
    Index positions[n_digits];
    const GlobalIndex first = r * run;
    std::uint32_t* keys[] = {&keys_(first), &other_keys_(first)};
    Index* values[] = {&values_(first), &other_values_(first)};
    for (const GlobalIndex from : {0, 1}) {
      const RadixPass pass{keys[from],
                           values[from],
                           keys[1 - from],
                           values[1 - from],
                           positions,
                           min(run, size - first),
                           1,
                           8 * from,
                           n_digits};
      pass.count(0);
      std::exclusive_scan(positions, positions + n_digits, positions, 0);
      pass.scatter(0);
    }
  });
}

#endif

DeviceArray<Index> PairSorter::key_offsets(Index n_keys) const {
  auto offsets = allocate<Index>(space_, "Cementite::PairSorter::offsets", n_keys + 1);
  const std::uint32_t* keys = keys_.data();
  const auto size = static_cast<Index>(keys_.size());
  if (on_gpu) {
    for_each(
        space_, "Cementite::PairSorter::key_offsets", n_keys + 1, KOKKOS_LAMBDA(GlobalIndex key) {
          offsets(key) = lower_bound(keys, 0, size, static_cast<std::uint32_t>(key));
        });
  } else {
    // A CPU reads the keys once instead: each position starts the keys since the previous one.
    for_each(
        space_, "Cementite::PairSorter::key_offsets", GlobalIndex{size} + 1,
        KOKKOS_LAMBDA(GlobalIndex k) {
          const GlobalIndex last = k < size ? min<GlobalIndex>(keys[k], n_keys) : n_keys;
          for (GlobalIndex key = k > 0 ? GlobalIndex{keys[k - 1]} + 1 : 0; key <= last; ++key) {
            offsets(key) = static_cast<Index>(k);
          }
        });
  }
  return offsets;
}

}  // namespace cementite::detail
