// MIS-2 aggregation. The roots are a distance-2 maximal independent set, found in rounds as by
// Kelley and Rajamanickam (2022). Each root forms an aggregate with its neighbours, and the
// remaining nodes then join those aggregates.

#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"

#include "cementite/core/detail/noise.hpp"

namespace cementite::detail {
namespace {

// Until the aggregates are numbered, each node stores its root or one of these two states. An
// isolated node has no strong coupling.
constexpr Index isolated = -1;
constexpr Index unassigned = -2;

// An undecided node enters the independent set if it has the highest priority within two edges. The
// two extreme values mark the nodes that are decided.
using Priority = std::uint64_t;
constexpr Priority out_of_mis = 0;
constexpr Priority in_mis = ~Priority{0};

// The graph of strong couplings between owned nodes.
struct Neighbours {
  GraphView graph;
  const std::uint8_t* strengths;
  Index n_owned;

  // Calls `visit(node, strength)` for a lane's share of the owned neighbours of i whose strength is
  // at least `least`.
  template <class Visit>
  CEMENTITE_INLINE void for_each(Index i, int least, const Visit& visit, int lane = 0,
                                 int n_lanes = 1) const {
    const GlobalIndex end = graph.end(i);
    for (GlobalIndex at = graph.begin(i) + lane; at < end; at += n_lanes) {
      const Index j = graph.columns[at];
      if (strengths[at] >= least && j < n_owned) visit(j, strengths[at]);
    }
  }

  // The highest priority among node i and its mutually strong neighbours.
  [[nodiscard]] CEMENTITE_INLINE Priority highest(Index i, const Priority* priorities,
                                                  const RowLanes& lanes) const {
    Priority best = priorities[i];
    for_each(
        i, mutually_strong, [&](Index j, int) { best = max(best, priorities[j]); }, lanes.lane,
        lanes.size);
    return lanes.largest(best);
  }
};

// The working arrays and the phases of aggregation.
struct Aggregation {
  ExecutionSpace space;
  Neighbours neighbours;
  int n_lanes;
  GlobalIndex first;  // the global number of the first owned node
  DeviceArray<Index> roots;
  // [owned node]: the node's priority, and the highest priority within one edge of it.
  DeviceArray<Priority> priorities, nearby;

  // A node with an unassigned, mutually strong neighbour is a candidate for a root. Its priority is
  // a hash of its global number, with its local number in the low bits to make it unique.
  void assign_priorities() const {
    const Neighbours around = neighbours;
    const Index* root = roots.data();
    Priority* priority = priorities.data();
    Priority* highest = nearby.data();
    const GlobalIndex offset = first;
    for_each(
        space, "Cementite::Amg::priorities", around.n_owned, KOKKOS_LAMBDA(Index i) {
          bool candidate = false;
          for (auto at = around.graph.begin(i); at < around.graph.end(i) && !candidate; ++at) {
            const Index j = around.graph.columns[at];
            candidate = around.strengths[at] >= mutually_strong && j < around.n_owned &&
                        root[j] == unassigned;
          }
          priority[i] = candidate ? (hash64(offset + i) >> 33 << 32) + i + 1 : out_of_mis;
          highest[i] = candidate ? 1 : out_of_mis;
        });
  }

  // One round of the independent-set search. Returns whether any node is still undecided.
  [[nodiscard]] bool mis_round(const DeviceArray<Index>& undecided) const {
    const Neighbours around = neighbours;
    Priority* priority = priorities.data();
    Priority* highest = nearby.data();
    for_each_row(
        space, "Cementite::Amg::spread_priorities", around.n_owned, n_lanes,
        KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
          if (i == 0) undecided(0) = 0;
          if (highest[i] == in_mis || highest[i] == out_of_mis) return;
          const Priority best = around.highest(i, priority, lanes);
          if (lanes.lane == 0) highest[i] = best;
        });
    for_each_row(
        space, "Cementite::Amg::decide_roots", around.n_owned, n_lanes,
        KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
          const Priority own = priority[i];
          if (own == in_mis || own == out_of_mis) return;
          const Priority best = around.highest(i, highest, lanes);
          if (lanes.lane != 0) return;
          priority[i] = best == in_mis ? out_of_mis : best == own ? in_mis : own;
          if (priority[i] == own && undecided(0) == 0) undecided(0) = 1;
        });
    return read(space, undecided, 0) != 0;
  }

  // Finds the roots, and assigns their mutually strong neighbours to them.
  void form_aggregates() const {
    assign_priorities();
    const auto undecided = allocate_filled<Index>(space, "Cementite::Amg::undecided", 1);
    while (mis_round(undecided)) {
    }
    const Neighbours around = neighbours;
    const Priority* priority = priorities.data();
    Index* root = roots.data();
    for_each_row(
        space, "Cementite::Amg::follow_roots", around.n_owned, n_lanes,
        KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
          if (root[i] != unassigned) return;
          Index found = unassigned;
          around.for_each(
              i, mutually_strong, [&](Index j, int) { found = priority[j] == in_mis ? j : found; },
              lanes.lane, lanes.size);
          found = lanes.largest(found);
          if (lanes.lane == 0) root[i] = priority[i] == in_mis ? i : found;
        });
  }

  // Each unassigned node joins the adjacent aggregate with the largest total strength, if there is
  // one. The kernel reads a copy of the roots, so that the order of the threads does not matter.
  void join() const {
    const Neighbours around = neighbours;
    const auto before = clone(space, roots);
    Index* root = roots.data();
    for_each(
        space, "Cementite::Amg::join", around.n_owned, KOKKOS_LAMBDA(Index i) {
          if (before(i) != unassigned) return;
          constexpr int room = 8;
          Index candidates[room] = {};
          int totals[room] = {};
          int size = 0;
          around.for_each(i, 1, [&](Index j, int strength) {
            if (before(j) < 0) return;
            int k = 0;
            while (k < size && candidates[k] != before(j)) ++k;
            if (k == room) return;
            size = max(size, k + 1);
            candidates[k] = before(j);
            totals[k] += strength;
          });
          int best = 0;
          for (int k = 1; k < size; ++k) best = totals[k] > totals[best] ? k : best;
          if (size > 0) root[i] = candidates[best];
        });
  }
};

}  // namespace

Aggregates aggregate(const IndexMap& nodes, const Graph& graph, const Strengths& strengths,
                     const Singletons& singletons) {
  const ExecutionSpace& space = nodes.context().space();
  const Index n = nodes.n_owned();
  const auto roots =
      allocate_filled<Index>(space, "Cementite::Amg::aggregates", nodes.n_local(), isolated);
  const GraphView rows = graph.view();
  for_each(
      space, "Cementite::Amg::find_isolated", n, KOKKOS_LAMBDA(Index i) {
        GlobalIndex at = rows.begin(i);
        while (at < rows.end(i) && strengths(at) == 0) ++at;
        if (at < rows.end(i)) roots(i) = unassigned;
      });
  const Aggregation aggregation{space,
                                {rows, strengths.data(), n},
                                lanes_for(graph.mean_length(), 8),
                                nodes.first_owned(),
                                roots,
                                allocate<Priority>(space, "Cementite::Amg::priorities", n),
                                allocate<Priority>(space, "Cementite::Amg::priorities", n)};
  aggregation.form_aggregates();
  aggregation.join();
  aggregation.join();

  // Each singleton, and each node that is still unassigned, becomes an aggregate by itself.
  const std::uint8_t* is_singleton = singletons.flags.data();
  const auto numbers = allocate_filled<Index>(space, "Cementite::Amg::numbers", n);
  for_each(
      space, "Cementite::Amg::count_roots", n, KOKKOS_LAMBDA(Index i) {
        if (roots(i) == unassigned || (is_singleton != nullptr && is_singleton[i] != 0))
          roots(i) = i;
        numbers(i) = roots(i) == i ? 1 : 0;
      });
  const auto count = static_cast<Index>(exclusive_scan(space, numbers));
  for_each(
      space, "Cementite::Amg::number_aggregates", n, KOKKOS_LAMBDA(Index i) {
        if (roots(i) >= 0) roots(i) = numbers(roots(i));
      });
  return {roots, count};
}

}  // namespace cementite::detail
