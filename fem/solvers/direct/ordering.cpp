// Orders the graph of a matrix's nodes with METIS. Debian's MUMPS is built without it.

#include "cementite/fem/solvers/direct/ordering.hpp"

#ifdef CEMENTITE_HAVE_METIS

#include <metis.h>

#include <algorithm>
#include <new>
#include <numeric>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

// Runs of rows with the same columns, such as the components at a node, become one vertex each.
struct Supervariables {
  std::vector<Index> of_row;
  std::vector<idx_t> sizes;
  std::vector<std::span<const Index>> columns;
};

Supervariables merge_equal_rows(Index n, std::span<const Index> rows,
                                std::span<const Index> columns) {
  Supervariables merged;
  std::size_t end = 0;
  for (Index row = 0; row < n; ++row) {
    const std::size_t begin = end;
    while (end < rows.size() && rows[end] == row) ++end;
    const auto own = columns.subspan(begin, end - begin);
    if (row == 0 || !std::ranges::equal(own, merged.columns.back())) {
      merged.sizes.push_back(0);
      merged.columns.push_back(own);
    }
    ++merged.sizes.back();
    merged.of_row.push_back(static_cast<Index>(merged.sizes.size()) - 1);
  }
  return merged;
}

// Calls `visit(a, b)` at least once for each direction of each edge.
template <class Visit>
void visit_edges(const Supervariables& vertices, const Visit& visit) {
  for (Index a = 0; a < std::ssize(vertices.sizes); ++a) {
    Index last = a;
    for (const Index column : vertices.columns[a]) {
      const Index b = vertices.of_row[column];
      if (b == a || b == std::exchange(last, b)) continue;
      visit(a, b);
      visit(b, a);
    }
  }
}

}  // namespace

std::vector<Index> nested_dissection(Index n, std::span<const Index> rows,
                                     std::span<const Index> columns) {
  Supervariables vertices = merge_equal_rows(n, rows, columns);
  auto count = static_cast<idx_t>(vertices.sizes.size());
  std::vector<GlobalIndex> ends(count + 1);
  visit_edges(vertices, [&](Index a, Index) { ++ends[a + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  if (ends.back() == 0 || !std::in_range<idx_t>(ends.back())) return {};
  std::vector<idx_t> neighbors(ends.back());
  visit_edges(vertices, [&](Index a, Index b) { neighbors[ends[a]++] = b; });

  std::vector<idx_t> offsets(count + 1), seen_by(count, -1);
  GlobalIndex at = 0;
  for (idx_t a = 0, kept = 0; a < count; offsets[++a] = kept) {
    for (; at < ends[a]; ++at) {
      if (std::exchange(seen_by[neighbors[at]], a) != a) neighbors[kept++] = neighbors[at];
    }
  }

  std::vector<idx_t> order(count), firsts(count);
  const int status = METIS_NodeND(&count, offsets.data(), neighbors.data(), vertices.sizes.data(),
                                  nullptr, order.data(), firsts.data());
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) throw Error("METIS has failed to order K; use an iterative solver");
  idx_t next = 0;
  for (const idx_t vertex : order)
    firsts[vertex] = std::exchange(next, next + vertices.sizes[vertex]);
  std::vector<Index> positions(n);
  for (Index row = 0; row < n; ++row)
    positions[row] = static_cast<Index>(firsts[vertices.of_row[row]]++);
  return positions;
}

}  // namespace cementite::detail

#else

std::vector<cementite::Index> cementite::detail::nested_dissection(Index, std::span<const Index>,
                                                                   std::span<const Index>) {
  return {};
}

#endif
