#pragma once

// Loops on the host's threads, for code that has no Kokkos.

#include <sched.h>

#include <algorithm>
#include <future>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Cuts [0, size) into consecutive chunks, one for each core that the process may use, and calls
/// `work(begin, end)` on each at once. Returns their results in order, or throws what the first of
/// them threw.
template <class Work>
auto map_chunks(Index size, const Work& work) {
  constexpr int most_chunks = 8;  // memory is the limit beyond that
  constexpr Index least_size = 4096;
  cpu_set_t cores;
  const int usable =
      sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : most_chunks;
  const GlobalIndex count = std::clamp(size / least_size, 1, std::min(usable, most_chunks));
  using Result = decltype(work(0, 0));
  std::vector<std::future<Result>> futures;
  futures.reserve(count);
  for (GlobalIndex k = 0; k < count; ++k) {
    futures.push_back(std::async(k == 0 ? std::launch::deferred : std::launch::async,
                                 std::cref(work), static_cast<Index>(size * k / count),
                                 static_cast<Index>(size * (k + 1) / count)));
  }
  std::vector<Result> results;
  results.reserve(count);
  for (auto& future : futures) results.push_back(future.get());
  return results;
}

/// The same for work that gives lists, which are joined.
template <class Work>
auto join_chunks(Index size, const Work& work) {
  auto lists = map_chunks(size, work);
  std::size_t total = 0;
  for (const auto& list : lists) total += list.size();
  auto all = std::move(lists[0]);
  all.reserve(total);
  for (std::size_t k = 1; k < lists.size(); ++k)
    all.insert(all.end(), lists[k].begin(), lists[k].end());
  return all;
}

}  // namespace cementite::detail
