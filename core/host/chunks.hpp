#pragma once

// Parallel loops on host threads, for code that is compiled without Kokkos.

#include <algorithm>
#include <future>
#include <vector>

#include "cementite/core/host/thread_count.hpp"
#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Splits [0, size) into consecutive chunks, at most one for each of the host_threads(),
/// and calls `work(begin, end)` on all chunks concurrently. Returns the results in chunk order. If
/// some chunks throw, rethrows the exception of the lowest one.
template <class Work>
auto map_chunks(Index size, const Work& work) {
  constexpr int most_chunks = 8;  // memory bandwidth limits the speed-up beyond that
  constexpr Index least_size = 4096;
  const GlobalIndex count = std::clamp(size / least_size, 1, std::min(host_threads(), most_chunks));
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

/// Like map_chunks, for `work` that returns a vector. Returns the concatenation of the vectors.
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
