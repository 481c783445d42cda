// Finds each part's classes of cells, and then numbers the classes consistently across parts.

#include "cementite/fem/io/vtu/set_classes.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// The members of all sets are numbered from 1, set after set. A class that a set splits off takes
// the number of one of its members, and class 0 holds the cells that are in no set.
struct ClassTree {
  std::vector<Index> first_members = {1};  // [set + 1]
  DeviceArray<Index> parents;              // [class]: the class that it was split from
  DeviceArray<Index> of_cells;
};

// Partition refinement: each set splits the classes that it meets.
ClassTree split_by_sets(const GridBase& grid, const std::vector<std::string>& names) {
  const auto& space = grid.context().space();
  ClassTree tree;
  for (const std::string& name : names) {
    const auto size = static_cast<GlobalIndex>(grid.device_cell_set(name).size());
    tree.first_members.push_back(
        checked_index(tree.first_members.back() + size, "members of cell sets"));
  }
  const Index count = tree.first_members.back();
  const auto parents = tree.parents =
      allocate<Index>(space, "Cementite::ClassTree::parents", count);
  const auto classes = tree.of_cells =
      allocate_filled<Index>(space, "Cementite::ClassTree::of_cells", grid.n_cells());
  // Later sets have higher members, so the maximum needs no reset between sets.
  const auto children = allocate_filled<Index>(space, "Cementite::ClassTree::children", count);
  for (std::size_t set = 0; set < names.size(); ++set) {
    const DeviceArray<Index> cells = grid.device_cell_set(names[set]);
    const Index first = tree.first_members[set];
    const Index size = tree.first_members[set + 1] - first;
    for_each(
        space, "Cementite::ClassTree::split", size, KOKKOS_LAMBDA(Index k) {
          parents(first + k) = classes(cells(k));
          Kokkos::atomic_fetch_max(&children(parents(first + k)), first + k);
        });
    for_each(
        space, "Cementite::ClassTree::descend", size,
        KOKKOS_LAMBDA(Index k) { classes(cells(k)) = children(parents(first + k)); });
  }
  return tree;
}

// The classes that have cells, in ascending order.
DeviceArray<Index> occupied_classes(const ExecutionSpace& space, const ClassTree& tree) {
  const auto classes = tree.of_cells;
  const auto marks =
      allocate_filled<Index>(space, "Cementite::ClassTree::marks", tree.first_members.back() + 1);
  for_each(
      space, "Cementite::ClassTree::mark", static_cast<GlobalIndex>(classes.size()),
      KOKKOS_LAMBDA(Index cell) { Kokkos::atomic_fetch_max(&marks(classes(cell)), 1); });
  return list_marked(space, marks);
}

// For each of `classes`, its sets in descending order.
std::vector<std::vector<Index>> sets_of_classes(const ExecutionSpace& space, const ClassTree& tree,
                                                const DeviceArray<Index>& classes) {
  const auto n = static_cast<Index>(classes.size());
  const auto parents = tree.parents;
  const auto offsets = allocate_filled<Index>(space, "Cementite::ClassTree::offsets", n + 1);
  for_each(
      space, "Cementite::ClassTree::count_ancestors", n, KOKKOS_LAMBDA(Index k) {
        for (Index at = classes(k); at > 0; at = parents(at)) ++offsets(k);
      });
  const auto ancestors =
      allocate<Index>(space, "Cementite::ClassTree::ancestors", exclusive_scan(space, offsets));
  for_each(
      space, "Cementite::ClassTree::list_ancestors", n, KOKKOS_LAMBDA(Index k) {
        Index next = offsets(k);
        for (Index at = classes(k); at > 0; at = parents(at)) ancestors(next++) = at;
      });
  std::vector<Index> sets = to_host(space, ancestors);
  const std::vector<Index>& firsts = tree.first_members;
  for (Index& set : sets)
    set = static_cast<Index>(std::ranges::upper_bound(firsts, set) - firsts.begin() - 1);
  const std::vector<Index> ends = to_host(space, offsets);
  std::vector<std::vector<Index>> lists(n);
  for (Index k = 0; k < n; ++k) lists[k].assign(sets.begin() + ends[k], sets.begin() + ends[k + 1]);
  return lists;
}

}  // namespace

SetClasses classify_cells(const GridBase& grid) {
  const auto& space = grid.context().space();
  const std::vector<std::string> names = grid.cell_set_names();
  const ClassTree tree = split_by_sets(grid, names);
  const DeviceArray<Index> occupied = occupied_classes(space, tree);
  const auto lists = sets_of_classes(space, tree, occupied);

  // Identify each class by its list of sets, and number the lists of all parts in sorted order.
  Packet packet;
  for (const auto& sets : lists) packet.put(sets);
  packet.bytes = gather_to_all(grid.context().communicator(), std::move(packet.bytes));
  std::map<std::vector<Index>, Index> numbers;
  while (!packet.at_end()) numbers[packet.take<std::vector<Index>>()] = 0;
  SetClasses classes;
  Index next = 0;
  for (auto& [sets, number] : numbers) {
    number = next++;
    for (const Index set : sets) classes.of_sets[names[set]].push_back(number);
  }

  std::vector<Index> own_numbers;
  own_numbers.reserve(lists.size());
  for (const auto& sets : lists) own_numbers.push_back(numbers.at(sets));
  const auto renumbered = to_device(space, "Cementite::SetClasses::numbers", own_numbers);
  const auto n_occupied = static_cast<Index>(occupied.size());
  const auto of_cells = classes.of_cells = subarray(tree.of_cells, 0, grid.n_owned_cells());
  for_each(
      space, "Cementite::SetClasses::renumber", grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        of_cells(cell) =
            renumbered(lower_bound<Index, Index>(occupied.data(), 0, n_occupied, of_cells(cell)));
      });
  return classes;
}

}  // namespace cementite::detail
