#include "cementite/fem/solvers/multigrid/coarsening/column_colors.hpp"

#include "cementite/core/detail/noise.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

constexpr const char* label = "Cementite::Amg::colors";
constexpr Index open = -1;
constexpr Index put_off = -2;  // until the next 64 colours

// Right for all columns whose rows have no ghosts.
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

// What a row knows of its columns.
struct Claim {
  std::uint64_t taken;  // colours, as bits
  std::uint64_t top;    // the highest priority among those that are open
};

// Jones and Plassmann's rounds, with the colours from `base` to `base + 63`: a node chooses once it
// is first in all its rows.
void color_rim(const IndexMap& nodes, const GraphView& rows, const DeviceArray<Index>& colors,
               Index base) {
  const ExecutionSpace& space = nodes.context().space();
  const auto priorities = allocate<std::uint64_t>(space, label, nodes.n_local());
  const auto claims = allocate_filled<Claim>(space, label, nodes.n_local());
  const GlobalIndex first = nodes.first_owned();
  for_each(
      space, label, nodes.n_owned(), KOKKOS_LAMBDA(Index i) {
        priorities(i) = scrambled(first + i);
        claims(i).top = 1;
      });
  nodes.update_ghosts(priorities);
  for (double left = 1; left > 0;) {
    nodes.update_ghosts(colors);
    for_each(
        space, label, nodes.n_owned(), KOKKOS_LAMBDA(Index i) {
          if (claims(i).top == 0) return;  // nothing has been open since the last round
          Claim claim{0, 0};
          for (GlobalIndex at = rows.begin(i); at < rows.end(i); ++at) {
            const Index color = colors(rows.columns[at]);
            if (color == open) claim.top = max(claim.top, priorities(rows.columns[at]));
            if (color >= base) claim.taken |= std::uint64_t{1} << (color - base);
          }
          claims(i) = claim;
        });
    nodes.update_ghosts(claims);
    left = sums_over<1>(
        nodes, label, KOKKOS_LAMBDA(Index j, double* sums) {
          if (colors(j) != open) return;
          std::uint64_t taken = 0;
          for (GlobalIndex at = rows.begin(j); at < rows.end(j); ++at) {
            const Claim claim = claims(rows.columns[at]);
            taken |= claim.taken;
            if (claim.top <= priorities(j)) continue;
            sums[0] += 1;
            return;
          }
          int bit = 0;
          while (bit < 64 && (taken >> bit & 1) != 0) ++bit;
          colors(j) = bit < 64 ? base + bit : Index{put_off};
        })[0];
  }
}

// Returns whether any part had some.
bool reopen(const IndexMap& nodes, const DeviceArray<Index>& colors) {
  return sums_over<1>(
             nodes, label, KOKKOS_LAMBDA(Index j, double* sums) {
               if (colors(j) >= 0) return;
               colors(j) = open;
               sums[0] += 1;
             })[0] > 0;
}

}  // namespace

ColumnColors color_columns(const IndexMap& nodes, const Graph& graph) {
  const Coloring local = color_locally(nodes, graph);
  const Communicator& ranks = nodes.communicator();
  if (ranks.size() == 1) return {local};

  // The rim gets colours of its own, which no part's interior has.
  const ExecutionSpace& space = nodes.context().space();
  const Index n = nodes.n_owned();
  const RimRows rim =
      find_rim_rows(nodes, {nullptr, graph.offsets.data(), graph.columns.data()}, n, n);
  const auto colors = allocate_filled<Index>(space, label, nodes.n_local());
  const std::uint8_t* on_rim = rim.list.size() > 0 ? rim.flags.data() : nullptr;
  const auto n_inner = static_cast<Index>(local.offsets.size()) - 1;
  for (Index color = 0; color < n_inner; ++color) {
    const Index* members = local.cells.data() + local.offsets[color];
    for_each(
        space, label, local.offsets[color + 1] - local.offsets[color], KOKKOS_LAMBDA(Index k) {
          colors(members[k]) = on_rim != nullptr && on_rim[members[k]] != 0 ? Index{open} : color;
        });
  }
  for (auto base = static_cast<Index>(ranks.max(n_inner)); reopen(nodes, colors); base += 64) {
    color_rim(nodes, graph.view(), colors, base);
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
  return {{sorter.values(), to_host(space, sorter.key_offsets(n_colors))}, colors, rim.list};
}

}  // namespace cementite::detail
