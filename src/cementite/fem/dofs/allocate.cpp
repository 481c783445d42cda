#include "cementite/fem/dofs/allocate.hpp"

#include <limits>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/incidence.hpp"

namespace cementite::detail {
namespace {

struct NodeGraph {
  const Index* cell_nodes;
  const Index* offsets;
  const Index* places;
  int nodes_per_cell;

  // Calls `take` with each node that shares a cell with `node`, in ascending order. A pass keeps
  // the lowest that fit a fixed window, so rows of any length need no memory of their own.
  template <class Take>
  KOKKOS_FUNCTION void for_each_neighbor(Index node, const Take& take) const {
    constexpr int window = 128;
    Index sorted[window];
    Index done = -1;
    for (int size = window; size == window; done = sorted[size - 1]) {
      size = 0;
      for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
        const Index* nodes = cell_nodes + places[k] / nodes_per_cell * nodes_per_cell;
        for (int j = 0; j < nodes_per_cell; ++j) {
          const Index other = nodes[j];
          if (other <= done) continue;
          const int at = lower_bound(sorted, 0, size, other);
          if (at == window || (at < size && sorted[at] == other)) continue;
          size = min(size + 1, window);
          for (int m = size - 1; m > at; --m) sorted[m] = sorted[m - 1];
          sorted[at] = other;
        }
      }
      for (int m = 0; m < size; ++m) take(sorted[m]);
      if (size == 0) break;
    }
  }
};

// The rows, and the columns, that a node has: its dofs, or one block.
struct NodeRows {
  const Index* first_dofs;
  bool blocks;

  [[nodiscard]] KOKKOS_FUNCTION Index first(Index node) const {
    return blocks ? node : first_dofs[node];
  }
  [[nodiscard]] KOKKOS_FUNCTION Index count(Index node) const {
    return first(node + 1) - first(node);
  }
};

int common_components(const DofHandlerBase& dofs) {
  const FieldInfo& first = dofs.fields().front();
  for (const FieldInfo& field : dofs.fields()) {
    if (field.n_components != first.n_components) {
      throw InputError(text("block CSR needs fields of one size, but '", first.name, "' has ",
                            first.n_components, " components and '", field.name, "' has ",
                            field.n_components, "; use allocate_matrix"));
    }
  }
  return first.n_components;
}

void count_rows(const ExecutionSpace& space, Index n_nodes, NodeGraph graph, NodeRows rows,
                const DeviceArray<GlobalIndex>& lengths) {
  for_each(
      space, "Cementite::Sparsity::count", n_nodes, KOKKOS_LAMBDA(GlobalIndex n) {
        const auto node = static_cast<Index>(n);
        GlobalIndex length = 0;
        graph.for_each_neighbor(node, [&](Index other) { length += rows.count(other); });
        for (Index row = rows.first(node); row < rows.first(node + 1); ++row) lengths(row) = length;
      });
}

void fill_rows(const ExecutionSpace& space, Index n_nodes, NodeGraph graph, NodeRows rows,
               const DeviceArray<GlobalIndex>& offsets, const DeviceArray<Index>& columns) {
  for_each(
      space, "Cementite::Sparsity::fill", n_nodes, KOKKOS_LAMBDA(GlobalIndex n) {
        const auto node = static_cast<Index>(n);
        const Index n_rows = rows.count(node);
        GlobalIndex at = offsets(rows.first(node));
        const GlobalIndex length = offsets(rows.first(node) + 1) - at;
        graph.for_each_neighbor(node, [&](Index other) {
          for (Index column = rows.first(other); column < rows.first(other + 1); ++column, ++at) {
            for (Index row = 0; row < n_rows; ++row) columns(at + row * length) = column;
          }
        });
      });
}

DeviceArray<Index> narrowed(const ExecutionSpace& space, const DeviceArray<GlobalIndex>& wide) {
  const auto size = static_cast<GlobalIndex>(wide.size());
  const auto narrow = allocate<Index>(space, wide.label(), size);
  for_each(
      space, "Cementite::Sparsity::narrow", size,
      KOKKOS_LAMBDA(GlobalIndex row) { narrow(row) = static_cast<Index>(wide(row)); });
  return narrow;
}

SparsityPattern build_pattern(const DofHandlerBase& dofs, int block_size, OffsetWidth width) {
  const auto& space = dofs.context().space();
  const Numbering& nodes = numbering(dofs);
  const Incidence incidence = make_incidence(space, nodes.cell_nodes, nodes.n_nodes);
  const NodeGraph graph{nodes.cell_nodes.data(), incidence.offsets.data(), incidence.places.data(),
                        nodes.nodes_per_cell};
  const NodeRows rows{nodes.first_dofs.data(), dofs.map()->n_owned() / block_size == nodes.n_nodes};

  SparsityPattern pattern{dofs.map(), block_size, {}, {}, {}};
  const auto offsets = allocate_filled<GlobalIndex>(space, "Cementite::Sparsity::offsets",
                                                    pattern.n_block_rows() + 1);
  count_rows(space, nodes.n_nodes, graph, rows, offsets);
  const GlobalIndex size = exclusive_scan(space, offsets);
  if (needs_wide_offsets(size, width)) {
    pattern.wide_offsets = offsets;
  } else {
    pattern.narrow_offsets = narrowed(space, offsets);
  }
  pattern.columns = allocate<Index>(space, "Cementite::Sparsity::columns", size);
  fill_rows(space, nodes.n_nodes, graph, rows, offsets, pattern.columns);
  return pattern;
}

}  // namespace

bool needs_wide_offsets(GlobalIndex entries, OffsetWidth width) {
  const bool too_many = entries > std::numeric_limits<Index>::max();
  if (too_many && width == OffsetWidth::narrow) {
    throw InputError(text("the matrix has ", entries, " entries, but 32-bit row offsets reach ",
                          std::numeric_limits<Index>::max(),
                          "; leave the offset type open, or pin it to std::int64_t"));
  }
  return too_many || width == OffsetWidth::wide;
}

std::shared_ptr<const SparsityPattern> make_pattern(const DofHandlerBase& dofs, bool blocks,
                                                    OffsetWidth width) {
  const int block_size = blocks ? common_components(dofs) : 1;
  auto& known = DofHandlerAccess::patterns(dofs);
  std::erase_if(known, [](const auto& pattern) { return pattern.expired(); });
  for (const auto& candidate : known) {
    auto pattern = candidate.lock();
    const auto size = static_cast<GlobalIndex>(pattern->columns.size());
    if (pattern->block_size == block_size && pattern->wide() == needs_wide_offsets(size, width)) {
      return pattern;
    }
  }
  auto pattern = std::make_shared<const SparsityPattern>(build_pattern(dofs, block_size, width));
  known.push_back(pattern);
  return pattern;
}

}  // namespace cementite::detail
