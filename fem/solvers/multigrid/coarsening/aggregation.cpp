// Roots come from a maximal independent set at distance 2, found in rounds as by Kelley and
// Rajamanickam (2022). Each takes its neighbours, and the other nodes join those aggregates.

#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"

#include "cementite/core/detail/noise.hpp"

namespace cementite::detail {
namespace {

// Until the aggregates are numbered, a node holds its root, or one of these.
constexpr Index isolated = -1;
constexpr Index unassigned = -2;

// A node's bid to become a root: the highest within two steps wins.
using Bid = std::uint64_t;
constexpr Bid lost = 0;
constexpr Bid won = ~Bid{0};

struct Neighbours {
  GraphView graph;
  const std::uint8_t* strengths;
  Index n_owned;

  // Calls `visit(node, strength)` for a lane's share of the owned ones that are that strong.
  template <class Visit>
  CEMENTITE_INLINE void for_each(Index i, int least, const Visit& visit, int lane = 0,
                                 int n_lanes = 1) const {
    const GlobalIndex end = graph.end(i);
    for (GlobalIndex at = graph.begin(i) + lane; at < end; at += n_lanes) {
      const Index j = graph.columns[at];
      if (strengths[at] >= least && j < n_owned) visit(j, strengths[at]);
    }
  }

  // Among a node and its mutually strong neighbours.
  [[nodiscard]] CEMENTITE_INLINE Bid highest(Index i, const Bid* bids,
                                             const RowLanes& lanes) const {
    Bid best = bids[i];
    for_each(
        i, mutually_strong, [&](Index j, int) { best = max(best, bids[j]); }, lanes.lane,
        lanes.size);
    return lanes.largest(best);
  }
};

struct Aggregation {
  ExecutionSpace space;
  Neighbours neighbours;
  int n_lanes;
  GlobalIndex first;
  DeviceArray<Index> roots;
  DeviceArray<Bid> bids, near;  // near: the highest bid within one step

  // An unassigned node bids if it has a mutually strong neighbour.
  void place_bids() const {
    const Neighbours around = neighbours;
    const Index* root = roots.data();
    Bid* bid = bids.data();
    Bid* highest = near.data();
    const GlobalIndex offset = first;
    for_each(
        space, "Cementite::Amg::bid", around.n_owned, KOKKOS_LAMBDA(Index i) {
          bool bids = false;
          for (auto at = around.graph.begin(i); at < around.graph.end(i) && !bids; ++at) {
            const Index j = around.graph.columns[at];
            bids = around.strengths[at] >= mutually_strong && j < around.n_owned &&
                   root[j] == unassigned;
          }
          bid[i] = bids ? (scrambled(offset + i) >> 33 << 32) + i + 1 : lost;
          highest[i] = bids ? 1 : lost;
        });
  }

  // Returns whether any bid is still open.
  [[nodiscard]] bool bid_once(const DeviceArray<Index>& open) const {
    const Neighbours around = neighbours;
    Bid* bid = bids.data();
    Bid* highest = near.data();
    for_each_row(
        space, "Cementite::Amg::spread_bids", around.n_owned, n_lanes,
        KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
          if (i == 0) open(0) = 0;
          if (highest[i] == won || highest[i] == lost) return;
          const Bid best = around.highest(i, bid, lanes);
          if (lanes.lane == 0) highest[i] = best;
        });
    for_each_row(
        space, "Cementite::Amg::decide_bids", around.n_owned, n_lanes,
        KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
          const Bid own = bid[i];
          if (own == won || own == lost) return;
          const Bid best = around.highest(i, highest, lanes);
          if (lanes.lane != 0) return;
          bid[i] = best == won ? lost : best == own ? won : own;
          if (bid[i] == own && open(0) == 0) open(0) = 1;
        });
    return read(space, open, 0) != 0;
  }

  void form_aggregates() const {
    place_bids();
    const auto open = allocate_filled<Index>(space, "Cementite::Amg::open", 1);
    while (bid_once(open)) {
    }
    const Neighbours around = neighbours;
    const Bid* bid = bids.data();
    Index* root = roots.data();
    for_each_row(
        space, "Cementite::Amg::follow_roots", around.n_owned, n_lanes,
        KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
          if (root[i] != unassigned) return;
          Index found = unassigned;
          around.for_each(
              i, mutually_strong, [&](Index j, int) { found = bid[j] == won ? j : found; },
              lanes.lane, lanes.size);
          found = lanes.largest(found);
          if (lanes.lane == 0) root[i] = bid[i] == won ? i : found;
        });
  }

  // Each unassigned node joins the aggregate that it is most strongly coupled with, if any.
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
                     const Pins& pins) {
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
                                allocate<Bid>(space, "Cementite::Amg::bids", n),
                                allocate<Bid>(space, "Cementite::Amg::bids", n)};
  aggregation.form_aggregates();
  aggregation.join();
  aggregation.join();

  // What is left stands alone.
  const std::uint8_t* pinned = pins.flags.data();
  const auto numbers = allocate_filled<Index>(space, "Cementite::Amg::numbers", n);
  for_each(
      space, "Cementite::Amg::count_roots", n, KOKKOS_LAMBDA(Index i) {
        if (roots(i) == unassigned || (pinned != nullptr && pinned[i] != 0)) roots(i) = i;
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
