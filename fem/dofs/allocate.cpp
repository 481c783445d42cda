// Builds sparsity patterns on the device from the graph of the nodes: one pass counts the entries
// of each row, a scan gives the offsets, and a second pass writes the columns.

#include "cementite/fem/dofs/allocate.hpp"

#include <limits>
#include <optional>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/sparsity/coupling_mask.hpp"
#include "cementite/fem/dofs/sparsity/node_graph.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// The range of rows, and likewise of columns, of a node: its dofs in CSR, or one block in block
// CSR.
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
        graph.for_each_coupled(node, [&](Index other) { length += rows.count(other); });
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
        if (rows.blocks) {
          graph.for_each_coupled(node, [&](Index other) { columns(at++) = other; });
          return;
        }
        graph.for_each_coupled(node, [&](Index other) {
          for (Index column = rows.first(other); column < rows.first(other + 1); ++column, ++at) {
            for (Index row = 0; row < n_rows; ++row) columns(at + row * length) = column;
          }
        });
      });
}

// Both passes for a masked pattern. If `columns` is null, stores the length of each row in
// `offsets`, which must be zero. Otherwise writes the columns.
void masked_rows(const ExecutionSpace& space, Index n_nodes, NodeGraph graph, NodeRows rows,
                 MaskView mask, const DeviceArray<GlobalIndex>& offsets, Index* columns) {
  for_each(
      space, "Cementite::Sparsity::masked", n_nodes, KOKKOS_LAMBDA(Index node) {
        for (Index row = rows.first(node); row < rows.first(node + 1); ++row) {
          GlobalIndex at = offsets(row);
          graph.for_each_coupled(node, [&](Index other) {
            for (Index column = rows.first(other); column < rows.first(other + 1); ++column) {
              if (!mask.keeps(row, column)) continue;
              if (columns != nullptr) columns[at] = column;
              ++at;
            }
          });
          if (columns == nullptr) offsets(row) = at;
        }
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

// A pattern together with its remaining inputs, which decide whether another matrix can share it.
struct CachedPattern : SparsityPattern {
  std::vector<std::uint8_t> mask;
  std::weak_ptr<const ResolvedConstraints> resolved;
  bool hanging = false;  // whether it has the fill-in of hanging nodes
};

// Fills the arrays of a pattern whose map, block size and coupling are set. `resolved` may be null.
void build_pattern(const DofHandlerBase& dofs, const ResolvedConstraints* resolved,
                   OffsetWidth width, CachedPattern& pattern) {
  const auto& space = dofs.context().space();
  const Numbering& nodes = numbering(dofs);
  const Incidence incidence = make_incidence(space, nodes.cell_nodes, nodes.n_nodes);
  NodeGraph graph{nodes.cell_nodes.data(), incidence.offsets.data(), incidence.entries.data(),
                  nodes.nodes_per_cell,    nodes.cell_ids.data(),    nodes.cell_positions.data()};
  std::optional<Topology> topology;
  FinerNeighbors finer;
  if (pattern.interfaces) {
    graph.topology = topology.emplace(dofs.grid()).view();
    graph.n_facets = topology->facets_per_cell();
    finer = finer_neighbors(dofs.grid());
    graph.finer = finer.view();
  }
  const StoredNeighbors stored = store_neighbors(space, graph, nodes.n_nodes);
  const FillIn fill_in =
      resolved != nullptr ? find_fill_in(dofs, graph, *resolved) : FillIn{{}, {}, nodes.first_dofs};
  graph.fill_offsets = fill_in.offsets.data();
  graph.fill_nodes = fill_in.nodes.data();
  if (resolved != nullptr &&
      on_any_rank(dofs.context().communicator(), !fill_in.extra_ghosts.empty())) {
    pattern.wider_map = std::make_shared<const IndexMap>(*dofs.map(), fill_in.extra_ghosts);
  }
  const bool scalar = count_dofs(dofs.fields()) == count_nodes(dofs.fields());
  const NodeRows rows{fill_in.first_dofs.data(), scalar || pattern.block_size > 1};
  const Mask mask = pattern.masked ? make_mask(dofs, *pattern.column_map(), pattern.mask,
                                               pattern.block_size, resolved)
                                   : Mask{};

  const auto offsets = allocate_filled<GlobalIndex>(space, "Cementite::Sparsity::offsets",
                                                    dofs.map()->n_local() / pattern.block_size + 1);
  if (pattern.masked) {
    masked_rows(space, nodes.n_nodes, graph, rows, mask.view(), offsets, nullptr);
  } else {
    count_rows(space, nodes.n_nodes, graph, rows, offsets);
  }
  const GlobalIndex size = exclusive_scan(space, offsets);
  if (needs_wide_offsets(size, width)) {
    pattern.wide_offsets = subarray(offsets, 0, pattern.n_block_rows() + 1);
  } else {
    pattern.narrow_offsets = subarray(narrowed(space, offsets), 0, pattern.n_block_rows() + 1);
  }
  pattern.columns = allocate<Index>(space, "Cementite::Sparsity::columns", size);
  if (pattern.masked) {
    masked_rows(space, nodes.n_nodes, graph, rows, mask.view(), offsets, pattern.columns.data());
  } else {
    fill_rows(space, nodes.n_nodes, graph, rows, offsets, pattern.columns);
  }
  // The ghost rows stay allocated, past the end of the array.
  const GlobalIndex owned = read(space, offsets, pattern.n_block_rows());
  pattern.columns = subarray(pattern.columns, 0, owned);
  pattern.ghost_row_blocks = size - owned;
}

bool same_inputs(const CachedPattern& a, const CachedPattern& b) {
  return a.block_size == b.block_size && a.interfaces == b.interfaces && a.mask == b.mask &&
         a.hanging == b.hanging && !a.resolved.owner_before(b.resolved) &&
         !b.resolved.owner_before(a.resolved);
}

// Finds the pattern in the handler's cache, or builds it. `resolved` may be null.
std::shared_ptr<const SparsityPattern> shared_pattern(
    const DofHandlerBase& dofs, bool blocks, OffsetWidth width, const Coupling& coupling,
    std::shared_ptr<const ResolvedConstraints> resolved, bool with_hanging) {
  auto wanted = std::make_shared<CachedPattern>();
  wanted->map = dofs.map();
  wanted->block_size = blocks ? common_components(dofs) : 1;
  wanted->interfaces = coupling.interfaces;
  wanted->oriented = std::ranges::any_of(dofs.fields(), detail::is_piola);
  wanted->mask = component_mask(dofs, coupling, wanted->block_size);
  wanted->masked = !wanted->mask.empty();
  wanted->hanging = with_hanging && has_hanging_dofs(dofs);
  // The fill-in of hanging nodes is the same with any Dirichlet conditions, and with none.
  if (resolved && !resolved->only_hanging()) wanted->resolved = resolved;

  auto& known = DofHandlerAccess::patterns(dofs);
  std::erase_if(known, [](const auto& pattern) { return pattern.expired(); });
  for (const auto& candidate : known) {
    auto pattern = std::static_pointer_cast<const CachedPattern>(candidate.lock());
    const auto size = static_cast<GlobalIndex>(pattern->columns.size()) + pattern->ghost_row_blocks;
    if (same_inputs(*pattern, *wanted) && pattern->wide() == needs_wide_offsets(size, width)) {
      return pattern;
    }
  }
  if (wanted->hanging && !resolved) resolved = ConstraintAccess::resolved(ConstraintHandler(dofs));
  build_pattern(dofs, resolved ? &resolved->sparse() : nullptr, width, *wanted);
  known.emplace_back(wanted);
  return wanted;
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
                                                    OffsetWidth width, const Coupling& coupling,
                                                    const ConstraintHandler* constraints) {
  if (constraints == nullptr) return shared_pattern(dofs, blocks, width, coupling, nullptr, true);
  require_same_map(constraints->dof_handler().map(), dofs.map(), "the constraints and the matrix");
  return shared_pattern(dofs, blocks, width, coupling, ConstraintAccess::resolved(*constraints),
                        true);
}

std::shared_ptr<const SparsityPattern> make_plain_pattern(const DofHandlerBase& dofs,
                                                          const Coupling& coupling) {
  return shared_pattern(dofs, false, OffsetWidth::automatic, coupling, nullptr, false);
}

}  // namespace cementite::detail
