// Greedy colouring with bit masks of 64 colours, and the WorkStream algorithm on top of it.

#include "cementite/fem/grid/coloring/host_coloring.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace cementite::detail {
namespace {

/// WorkStream's zones: the levels of a breadth-first search. A zone touches only the zones just
/// before and after it.
std::vector<std::vector<Index>> find_zones(const CellTable& table) {
  const CellsByNode cells_at(table);
  std::vector<bool> zoned(table.n_cells());
  std::vector<bool> searched(table.n_nodes);
  std::vector<std::vector<Index>> zones;
  for (Index seed = 0; seed < table.n_cells(); ++seed) {
    if (zoned[seed]) continue;
    zoned[seed] = true;
    for (std::vector<Index> zone{seed}; !zone.empty();) {
      zones.push_back(std::move(zone));
      zone.clear();
      for (const Index cell : zones.back()) {
        const auto known = std::ssize(zone);
        for (const Index node : table[cell]) {
          if (searched[node]) continue;
          searched[node] = true;
          for (const Index neighbor : cells_at[node]) {
            if (!zoned[neighbor]) zone.push_back(neighbor);
            zoned[neighbor] = true;
          }
        }
        std::sort(zone.begin() + known, zone.end());
      }
    }
  }
  return zones;
}

/// Merges the colours of every second zone, from zone `first` on. Those zones do not touch, so each
/// zone's largest colour can join the smallest merged colour, which balances the sizes.
ColorLists merge_zones(std::vector<ColorLists>& zones, std::size_t first) {
  if (first >= zones.size()) return {};
  std::size_t richest = first;
  for (std::size_t z = first; z < zones.size(); z += 2) {
    if (zones[z].size() > zones[richest].size()) richest = z;
  }
  ColorLists merged = std::move(zones[richest]);
  for (std::size_t z = first; z < zones.size(); z += 2) {
    if (z == richest) continue;
    ColorLists& zone = zones[z];
    std::ranges::stable_sort(zone, std::greater(), [](const auto& cells) { return cells.size(); });
    std::vector<std::size_t> by_size(merged.size());
    std::iota(by_size.begin(), by_size.end(), 0);
    std::ranges::stable_sort(by_size, {}, [&](std::size_t color) { return merged[color].size(); });
    for (std::size_t k = 0; k < zone.size(); ++k) {
      auto& color = merged[by_size[k]];
      color.insert(color.end(), zone[k].begin(), zone[k].end());
    }
  }
  return merged;
}

}  // namespace

std::vector<Index> GreedyColoring::colors_of(std::span<const Index> cells) {
  constexpr int colors_per_pass = 64;
  std::vector<Index> colors(cells.size());
  std::vector<Index> pending(cells.size());  // as positions in `cells`
  std::iota(pending.begin(), pending.end(), 0);
  for (Index first_color = 0; !pending.empty(); first_color += colors_per_pass) {
    std::vector<Index> deferred;
    for (const Index i : pending) {
      std::uint64_t around = 0;
      for (const Index node : table_[cells[i]]) around |= taken_[node];
      const int color = std::countr_one(around);
      if (color == colors_per_pass) {
        deferred.push_back(i);
        continue;
      }
      colors[i] = first_color + color;
      for (const Index node : table_[cells[i]]) taken_[node] |= std::uint64_t{1} << color;
    }
    for (const Index i : pending) {
      for (const Index node : table_[cells[i]]) taken_[node] = 0;
    }
    pending = std::move(deferred);
  }
  return colors;
}

ColorLists GreedyColoring::lists_of(std::span<const Index> cells) {
  const auto colors = colors_of(cells);
  ColorLists lists(cells.empty() ? 0 : std::ranges::max(colors) + 1);
  for (std::size_t i = 0; i < cells.size(); ++i) lists[colors[i]].push_back(cells[i]);
  return lists;
}

ColorLists greedy_coloring(const CellTable& table) {
  std::vector<Index> cells(table.n_cells());
  std::iota(cells.begin(), cells.end(), 0);
  return GreedyColoring(table).lists_of(cells);
}

ColorLists workstream_coloring(const CellTable& table) {
  GreedyColoring greedy(table);
  std::vector<ColorLists> zones;
  for (const auto& zone : find_zones(table)) zones.push_back(greedy.lists_of(zone));
  ColorLists colors = merge_zones(zones, 0);
  for (auto& color : merge_zones(zones, 1)) colors.push_back(std::move(color));
  for (auto& color : colors) std::ranges::sort(color);
  return colors;
}

}  // namespace cementite::detail
