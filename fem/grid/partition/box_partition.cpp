// Recursive bisection of a box of cells, and the zones and ghosts of one of its parts.

#include "cementite/fem/grid/partition/box_partition.hpp"

#include <algorithm>
#include <optional>

namespace cementite::detail {
namespace {

using Position = std::array<Index, 3>;

// Walks down the bisection tree to a leaf, and returns the leaf's range and part. At each level,
// `goes_up(axis, plane, first part above the plane)` says whether to take the upper half.
template <class Choice>
std::pair<BoxRange, int> descend(const Position& counts, int n_parts, const Choice& goes_up) {
  BoxRange range{{}, counts};
  int first_part = 0;
  while (n_parts > 1) {
    int axis = 2;
    for (const int other : {1, 0}) axis = range.count(other) > range.count(axis) ? other : axis;
    const int n_lower = n_parts / 2;
    const auto plane = static_cast<Index>(
        range.first[axis] + (GlobalIndex{range.count(axis)} * n_lower + n_parts / 2) / n_parts);
    const bool up = goes_up(axis, plane, first_part + n_lower);
    (up ? range.first : range.end)[axis] = plane;
    first_part += up ? n_lower : 0;
    n_parts = up ? n_parts - n_lower : n_lower;
  }
  return {range, first_part};
}

BoxRange own_range(const Position& counts, int n_parts, int part) {
  return descend(counts, n_parts, [&](int, Index, int above) { return part >= above; }).first;
}

BoxRange grown(BoxRange range, Index layers, const Position& counts) {
  if (range.count(0) == 0 || range.count(1) == 0 || range.count(2) == 0) return {};
  for (int axis = 0; axis < 3; ++axis) {
    range.first[axis] -= std::min(layers, range.first[axis]);
    range.end[axis] += std::min(layers, counts[axis] - range.end[axis]);
  }
  return range;
}

bool holds(const BoxRange& range, const Position& at) {
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] < range.first[axis] || at[axis] >= range.end[axis]) return false;
  }
  return true;
}

GlobalIndex number_in(const BoxRange& range, const Position& at) {
  GlobalIndex number = 0;
  for (const int axis : {2, 1, 0})
    number = number * range.count(axis) + at[axis] - range.first[axis];
  return number;
}

template <class Visit>
void for_each_box(const BoxRange& range, const Visit& visit) {
  for (Index z = range.first[2]; z < range.end[2]; ++z) {
    for (Index y = range.first[1]; y < range.end[1]; ++y) {
      for (Index x = range.first[0]; x < range.end[0]; ++x) visit(Position{x, y, z});
    }
  }
}

}  // namespace

BoxRange range_with_ghosts(const Position& counts, int n_parts, int part) {
  return grown(own_range(counts, n_parts, part), 2, counts);
}

BoxPartition partition_box(const Position& counts, int cells_per_box, int n_parts, int part) {
  const BoxRange own = own_range(counts, n_parts, part);
  const BoxRange all = grown(own, 2, counts);
  const auto owner_of = [&](const Position& at) {
    return descend(counts, n_parts, [&](int axis, Index plane, int) { return at[axis] >= plane; })
        .second;
  };
  std::vector<std::optional<Zone>> zones(std::size_t{1} * all.count(0) * all.count(1) *
                                         all.count(2));
  const auto zone = [&](const Position& at) -> auto& { return zones[number_in(all, at)]; };
  // Assigns the zones, as local_partition.hpp defines them, from the first layer of ghosts. An
  // owned box that gets no zone is interior, and a ghost box that gets none is not held.
  for_each_box(grown(own, 1, counts), [&](const Position& at) {
    if (holds(own, at)) return;
    const bool higher = owner_of(at) > part;
    zone(at) = higher ? Zone::partition_boundary : Zone::outer;
    for_each_box(grown({at, {at[0] + 1, at[1] + 1, at[2] + 1}}, 1, counts),
                 [&](const Position& next) {
                   const bool owned = holds(own, next);
                   if (owned && !higher) zone(next) = Zone::partition_boundary;
                   if (!owned && higher && !zone(next)) zone(next) = Zone::outer;
                 });
  });

  BoxPartition result{{}, {}, std::vector<Index>(zones.size(), -1)};
  LocalPartition& partition = result.partition;
  partition.ids.reserve(zones.size() * cells_per_box);
  const auto add = [&](const Position& at) {
    result.positions[number_in(all, at)] = static_cast<Index>(result.boxes.size());
    result.boxes.push_back(static_cast<Index>(number_in(all, at)));
    for (int k = 0; k < cells_per_box; ++k) {
      partition.ids.push_back(number_in({{}, counts}, at) * cells_per_box + k);
      partition.zones.push_back(zone(at).value_or(Zone::interior));
    }
  };
  for_each_box(own, add);
  partition.n_owned = static_cast<Index>(partition.ids.size());
  std::vector<std::pair<int, Position>> ghosts;
  for_each_box(all, [&](const Position& at) {
    if (zone(at) && !holds(own, at)) ghosts.emplace_back(owner_of(at), at);
  });
  std::ranges::stable_sort(ghosts, {}, [](const auto& ghost) { return ghost.first; });
  for (const auto& [owner, at] : ghosts) {
    add(at);
    partition.owners.insert(partition.owners.end(), cells_per_box, owner);
  }
  return result;
}

}  // namespace cementite::detail
