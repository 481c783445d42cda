#pragma once

// For tests that all ranks run together. They must not ASSERT: a rank that left would hang the
// rest.

#include <algorithm>
#include <vector>

#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "support/test.hpp"

namespace cementite::test {

/// All ranks; `context()` is this process alone.
const Context& world();

inline int rank() { return world().communicator().rank(); }
inline int n_ranks() { return world().communicator().size(); }

/// Where each rank's rows start, and the end: even shares of whole blocks, but none for `empty`.
inline std::vector<GlobalIndex> cuts(GlobalIndex n, int block_size = 1, int empty = -1) {
  const bool skip = n_ranks() > 1 && empty >= 0 && empty < n_ranks();
  std::vector<GlobalIndex> starts;
  for (int p = 0; p <= n_ranks(); ++p) {
    const int before = skip && p > empty ? p - 1 : p;
    starts.push_back(n / block_size * before / (n_ranks() - (skip ? 1 : 0)) * block_size);
  }
  return starts;
}

template <class T>
std::vector<T> slice(const std::vector<T>& all, GlobalIndex begin, GlobalIndex end) {
  return {all.begin() + begin, all.begin() + end};
}

template <class T>
HostRows<T> own_rows(const HostRows<T>& all, const std::vector<GlobalIndex>& starts) {
  auto offsets = slice(all.offsets, starts[rank()], starts[rank() + 1] + 1);
  const GlobalIndex begin = offsets.front();
  const GlobalIndex end = offsets.back();
  for (GlobalIndex& offset : offsets) offset -= begin;
  return {offsets, slice(all.columns, begin, end), slice(all.values, begin, end)};
}

/// A matrix that each rank holds whole, split.
template <class T>
CsrMatrix<T> split_matrix(const CsrMatrix<T>& whole, int empty = -1) {
  const int b = whole.pattern()->block_size;
  const auto starts = cuts(whole.map()->n_global(), b, empty);
  return matrix_from_rows(world(), own_rows(to_rows(whole), starts), b);
}

template <class T>
Vector<T> split_vector(const Vector<T>& whole, const std::shared_ptr<const IndexMap>& map) {
  return {map, slice(whole.to_host(), map->first_owned(), map->first_owned() + map->n_owned())};
}

}  // namespace cementite::test
