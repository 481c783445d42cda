// Finds each part's classes of cells, and then numbers the classes consistently across parts.

#include "cementite/fem/io/vtu/set_classes.hpp"

#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {

// Partition refinement: each set splits the classes that it meets.
SetClasses classify_cells(const GridBase& grid) {
  struct Split {
    Index parent, set;
  };
  std::vector<Split> splits = {{0, -1}};  // class 0 holds the cells that are in no set
  std::vector<Index> own(grid.n_cells());
  std::vector<std::string> names;
  for (const auto& [name, cells] : grid.cell_sets()) {
    std::map<Index, Index> children;
    for (const Index cell : cells) {
      const auto [child, fresh] =
          children.try_emplace(own[cell], static_cast<Index>(splits.size()));
      if (fresh) splits.push_back({own[cell], static_cast<Index>(names.size())});
      own[cell] = child->second;
    }
    names.push_back(name);
  }

  // Identify each class by its list of sets, and number the lists of all parts in sorted order.
  std::map<Index, std::vector<Index>> sets_of_own;
  Packet packet;
  for (const Index number : own) {
    const auto [entry, fresh] = sets_of_own.try_emplace(number);
    if (!fresh) continue;
    for (Index k = number; k > 0; k = splits[k].parent) entry->second.push_back(splits[k].set);
    packet.put(entry->second);
  }
  packet.bytes = gather_to_all(grid.context().communicator(), std::move(packet.bytes));
  std::map<std::vector<Index>, Index> numbers;
  while (!packet.at_end()) numbers[packet.take<std::vector<Index>>()] = 0;

  SetClasses classes;
  Index next = 0;
  for (auto& [sets, number] : numbers) {
    number = next++;
    for (const Index set : sets) classes.of_sets[names[set]].push_back(number);
  }
  for (Index& number : own) number = numbers.at(sets_of_own.at(number));
  classes.of_cells = std::move(own);
  return classes;
}

}  // namespace cementite::detail
