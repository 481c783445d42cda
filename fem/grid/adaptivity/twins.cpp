// Records periodic pairs as affine maps, and matches their nodes by position. Every part sees all
// nodes of the two sides.

#include "cementite/fem/grid/adaptivity/twins.hpp"

#include <algorithm>

#include "cementite/fem/grid/detail/points.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

Triple center_of(const Communicator& ranks, const std::vector<Triple>& points) {
  std::array<double, 4> sums{0, 0, 0, static_cast<double>(points.size())};
  for (const Triple& x : points) {
    for (int d = 0; d < 3; ++d) sums[d] += x[d];
  }
  ranks.sum(sums);
  return plus_times({}, 1 / std::max(sums[3], 1.0), {sums[0], sums[1], sums[2]});
}

struct SideNodes {
  std::vector<Index> nodes;
  std::vector<Triple> points;
  std::vector<Name> names;
};

SideNodes nodes_of_side(const GridBase& grid, const Forest& forest, const std::string& set) {
  const auto& space = grid.context().space();
  SideNodes side;
  side.nodes =
      grid.facet_sets().contains(set) ? facet_nodes(grid, grid.facet_set(set)) : grid.node_set(set);
  const std::vector<double> x = grid.coordinates_of(side.nodes);
  side.points.resize(side.nodes.size());
  for (std::size_t k = 0; k < x.size(); ++k)
    side.points[k / grid.dimension()][k % grid.dimension()] = x[k];
  side.names = to_host(
      space, take_rows(space, forest.names, 1, to_device(space, "Cementite::Twins", side.nodes)));
  return side;
}

void match_side(const Context& context, const SideNodes& own, const SideNodes& other, double reach,
                Name* twins) {
  const Communicator& ranks = context.communicator();
  const std::vector<Name> names = ranks.concatenate(other.names);
  const std::vector<Index> partners =
      match_points(own.points, ranks.concatenate(other.points), reach);
  std::vector<Name> found(partners.size());
  for (std::size_t k = 0; k < partners.size(); ++k) {
    if (partners[k] >= 0) found[k] = names[partners[k]];
  }
  const char* label = "Cementite::Twins";
  const auto nodes = to_device(context.space(), label, own.nodes);
  const auto values = to_device(context.space(), label, found);
  for_each(
      context.space(), label, std::ssize(found),
      KOKKOS_LAMBDA(Index k) { twins[nodes(k)] = values(k); });
}

}  // namespace

void remember_periodic_sides(const GridBase& grid, const std::string& mirror,
                             const std::string& image, const std::vector<Triple>& from,
                             const std::vector<Triple>& to, double reach) {
  const Communicator& ranks = grid.context().communicator();
  PeriodicSides sides{mirror, image, center_of(ranks, from), center_of(ranks, to), {}, reach};
  std::array<double, 18> sums{};
  for (std::size_t k = 0; k < from.size(); ++k) {
    const Triple x = difference(from[k], sides.mirror_center);
    const Triple shift = difference(difference(to[k], sides.image_center), x);
    for (int i = 0; i < 9; ++i) {
      sums[i] += x[i / 3] * x[i % 3];
      sums[9 + i] += shift[i / 3] * x[i % 3];
    }
  }
  ranks.sum(sums);
  // Least squares for the difference from a translation, by Gauss-Jordan elimination with diagonal
  // pivots. A flat side says nothing about its normal, which keeps the translation.
  const double negligible = 1e-13 * (sums[0] + sums[4] + sums[8]);
  std::array<bool, 3> solved{};
  for (int step = 0; step < 3; ++step) {
    int pivot = -1;
    for (int d = 0; d < 3; ++d) {
      if (!solved[d] && sums[4 * d] > (pivot < 0 ? negligible : sums[4 * pivot])) pivot = d;
    }
    if (pivot < 0) break;
    solved[pivot] = true;
    const double diagonal = sums[4 * pivot];
    for (int row = 0; row < 6; ++row) sums[3 * row + pivot] /= diagonal;
    for (int d = 0; d < 3; ++d) {
      const double factor = d == pivot ? 0 : sums[3 * pivot + d];
      for (int row = 0; row < 6; ++row) sums[3 * row + d] -= factor * sums[3 * row + pivot];
    }
  }
  for (int i = 0; i < 9; ++i)
    sides.matrix[i / 3][i % 3] = (i % 4 == 0 ? 1 : 0) + (solved[i % 3] ? sums[9 + i] : 0);
  auto& known = grid.state().labels->periodic_sides;
  std::erase_if(known, [&](const PeriodicSides& other) {
    return other.mirror == mirror && other.image == image;
  });
  known.push_back(sides);
}

Twins::Twins(const GridBase& grid, const Forest& forest) : n_nodes(grid.n_nodes()) {
  const auto& pairs = grid.state().labels->periodic_sides;
  if (pairs.empty()) return;
  const Context& context = grid.context();
  const char* label = "Cementite::Twins";
  names = allocate_filled<Name>(context.space(), label, 2 * std::ssize(pairs) * n_nodes);
  std::vector<double> entries;
  for (const PeriodicSides& pair : pairs) {
    SideNodes mirror = nodes_of_side(grid, forest, pair.mirror);
    const SideNodes image = nodes_of_side(grid, forest, pair.image);
    for (Triple& x : mirror.points) {
      const Triple offset = difference(x, pair.mirror_center);
      for (int d = 0; d < 3; ++d) x[d] = pair.image_center[d] + dot_product(pair.matrix[d], offset);
    }
    match_side(context, mirror, image, pair.reach, names.data() + GlobalIndex{n_sides++} * n_nodes);
    match_side(context, image, mirror, pair.reach, names.data() + GlobalIndex{n_sides++} * n_nodes);
    for (const Triple& row : pair.matrix) entries.insert(entries.end(), row.begin(), row.end());
  }
  matrices = to_device(context.space(), label, entries);
}

DeviceArray<Name> share_names(const Context& context, const DeviceArray<Name>& names) {
  const auto& space = context.space();
  const char* label = "Cementite::share_names";
  const auto size = static_cast<GlobalIndex>(names.size());
  const auto marks = allocate_filled<Index>(space, label, size + 1);
  for_each(
      space, label, size, KOKKOS_LAMBDA(GlobalIndex k) { marks(k) = names(k).empty() ? 0 : 1; });
  auto own = take_rows(space, names, 1, list_marked(space, marks));
  if (context.communicator().size() == 1) return own;
  return to_device(space, label, context.communicator().concatenate(to_host(space, own)));
}

DeviceArray<Name> twins_of_facets(const Context& context, const ForestView& view,
                                  const Twins& twins, const DeviceArray<Index>& cells) {
  const auto& space = context.space();
  const char* label = "Cementite::twins_of_facets";
  const auto size = static_cast<GlobalIndex>(cells.size());
  const auto find = KOKKOS_LAMBDA(Index cell, Name * to) {
    int count = 0;
    for (int k = 0; k < twins.n_sides * view.kind(cell).n_facets; ++k) {
      const Name twin =
          twins.at(view, k % twins.n_sides, cell, facet_center(view.kind(cell), k / twins.n_sides));
      if (twin.empty()) continue;
      if (to != nullptr) to[count] = twin;
      ++count;
    }
    return count;
  };
  const auto starts = allocate<Index>(space, label, size);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) { starts(k) = find(cells(k), nullptr); });
  const auto names = allocate<Name>(space, label, exclusive_scan(space, starts));
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) { find(cells(k), names.data() + starts(k)); });
  return share_names(context, names);
}

}  // namespace cementite::detail
