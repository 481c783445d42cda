// Colours each rank's interior nodes locally, and then the nodes at the partition boundary in
// rounds across all ranks.

#include "cementite/fem/solvers/multigrid/coarsening/column_colors.hpp"

#include "cementite/core/detail/noise.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

constexpr const char* label = "Cementite::Amg::colors";
constexpr Index no_color = -1;
constexpr Index deferred_color = -2;  // waits for the next range of 64 colours

// Colours the owned nodes without communication, by treating each row as a cell whose nodes are its
// columns. The result is valid for the nodes whose rows have no ghost columns.
Coloring color_locally(const IndexMap& nodes, const Graph& graph) {
  const ExecutionSpace& space = nodes.context().space();
  const GraphView rows = graph.view();
  const auto lengths = allocate<Index>(space, "Cementite::Amg::lengths", graph.n_rows);
  for_each(
      space, "Cementite::Amg::lengths", graph.n_rows,
      KOKKOS_LAMBDA(Index i) { lengths(i) = static_cast<Index>(rows.end(i) - rows.begin(i)); });
  const Index longest = max(largest(space, lengths), 1);
  Index size = 0;
  agree_on_errors(nodes.communicator(), [&] {
    size = checked_index(GlobalIndex{graph.n_rows} * longest, "neighbours to probe");
  });
  const auto table = allocate<Index>(space, "Cementite::Amg::neighbours", size);
  for_each(
      space, "Cementite::Amg::pad_rows", size, KOKKOS_LAMBDA(Index k) {
        const Index i = k / longest;
        table(k) = k % longest < lengths(i) ? rows.columns[rows.begin(i) + k % longest] : i;
      });
  return color_on_device(space, table, longest, nodes.n_local());
}

// The state of the columns of one row.
struct RowColors {
  std::uint64_t taken;  // bit k is set if a column has the colour base + k
  std::uint64_t top;    // the highest priority of an uncoloured column, or 0
};

// Jones-Plassmann colouring of the uncoloured nodes, with the colours `base` to `base + 63`. A node
// takes the lowest free colour once it has the highest priority in every row that holds it. A node
// that finds all 64 taken is deferred.
void color_boundary(const IndexMap& nodes, const GraphView& rows, const DeviceArray<Index>& colors,
                    Index base) {
  const ExecutionSpace& space = nodes.context().space();
  const auto priorities = allocate<std::uint64_t>(space, label, nodes.n_local());
  const auto states = allocate_filled<RowColors>(space, label, nodes.n_local());
  const GlobalIndex first = nodes.first_owned();
  for_each(
      space, label, nodes.n_owned(), KOKKOS_LAMBDA(Index i) {
        priorities(i) = hash64(first + i);
        states(i).top = 1;
      });
  nodes.update_ghosts(priorities);
  for (double left = 1; left > 0;) {
    nodes.update_ghosts(colors);
    for_each(
        space, label, nodes.n_owned(), KOKKOS_LAMBDA(Index i) {
          if (states(i).top == 0) return;  // all of the row's columns are decided
          RowColors state{0, 0};
          for (GlobalIndex at = rows.begin(i); at < rows.end(i); ++at) {
            const Index color = colors(rows.columns[at]);
            if (color == no_color) state.top = max(state.top, priorities(rows.columns[at]));
            if (color >= base) state.taken |= std::uint64_t{1} << (color - base);
          }
          states(i) = state;
        });
    nodes.update_ghosts(states);
    left = sums_over<1>(
        nodes, label, KOKKOS_LAMBDA(Index j, double* sums) {
          if (colors(j) != no_color) return;
          std::uint64_t taken = 0;
          for (GlobalIndex at = rows.begin(j); at < rows.end(j); ++at) {
            const RowColors state = states(rows.columns[at]);
            taken |= state.taken;
            if (state.top <= priorities(j)) continue;
            sums[0] += 1;
            return;
          }
          int bit = 0;
          while (bit < 64 && (taken >> bit & 1) != 0) ++bit;
          colors(j) = bit < 64 ? base + bit : Index{deferred_color};
        })[0];
  }
}

// Marks the deferred nodes as uncoloured. Returns whether any rank has an uncoloured node.
bool retry_deferred(const IndexMap& nodes, const DeviceArray<Index>& colors) {
  return sums_over<1>(
             nodes, label, KOKKOS_LAMBDA(Index j, double* sums) {
               if (colors(j) >= 0) return;
               colors(j) = no_color;
               sums[0] += 1;
             })[0] > 0;
}

}  // namespace

ColumnColors color_columns(const IndexMap& nodes, const Graph& graph) {
  const Coloring local = color_locally(nodes, graph);
  const Communicator& ranks = nodes.communicator();
  if (ranks.size() == 1) return {local};

  // Nodes at the partition boundary get colours that no rank uses for its interior.
  const ExecutionSpace& space = nodes.context().space();
  const Index n = nodes.n_owned();
  const PartitionBoundaryRows boundary = find_partition_boundary_rows(
      nodes, {nullptr, graph.offsets.data(), graph.columns.data()}, n, n);
  const auto colors = allocate_filled<Index>(space, label, nodes.n_local());
  const std::uint8_t* on_boundary = boundary.list.size() > 0 ? boundary.flags.data() : nullptr;
  const auto n_inner = static_cast<Index>(local.offsets.size()) - 1;
  for (Index color = 0; color < n_inner; ++color) {
    const Index* members = local.cells.data() + local.offsets[color];
    for_each(
        space, label, local.offsets[color + 1] - local.offsets[color], KOKKOS_LAMBDA(Index k) {
          colors(members[k]) =
              on_boundary != nullptr && on_boundary[members[k]] != 0 ? Index{no_color} : color;
        });
  }
  for (auto base = static_cast<Index>(ranks.max(n_inner)); retry_deferred(nodes, colors);
       base += 64) {
    color_boundary(nodes, graph.view(), colors, base);
  }
  nodes.update_ghosts(colors);

  const Index n_colors = static_cast<Index>(ranks.max(largest(space, colors))) + 1;
  PairSorter sorter(space, n);
  const auto keys = sorter.keys();
  const auto values = sorter.values();
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index j) {
        keys(j) = colors(j);
        values(j) = j;
      });
  sorter.sort(n_colors);
  return {{sorter.values(), to_host(space, sorter.key_offsets(n_colors))}, colors, boundary.list};
}

}  // namespace cementite::detail
