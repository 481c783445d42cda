#include "cementite/fem/grid/coloring.hpp"

#include <set>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/coloring/device_coloring.hpp"
#include "grid/boxes.hpp"

namespace cementite {
namespace {

using detail::CellTable;
using detail::ColorLists;
using test::context;
using Indices = std::vector<Index>;

ColoringAlgorithm algorithm(const std::string& text) {
  return text.find("greedy") != std::string::npos ? ColoringAlgorithm::greedy
                                                  : ColoringAlgorithm::workstream;
}

void expect_valid(const ColorLists& colors, const CellTable& table) {
  Indices times_colored(table.n_cells());
  for (const auto& cells : colors) {
    EXPECT_FALSE(cells.empty());
    EXPECT_TRUE(std::is_sorted(cells.begin(), cells.end()));
    Indices owner(table.n_nodes, -1);
    for (const Index cell : cells) {
      ++times_colored.at(cell);
      for (const Index node : table[cell]) {
        ASSERT_TRUE(owner[node] < 0 || owner[node] == cell) << "node " << node;
        owner[node] = cell;
      }
    }
  }
  EXPECT_EQ(times_colored, Indices(table.n_cells(), 1));
}

ColorLists device_colors(const CellTable& table) {
  const auto& space = context().space();
  const auto coloring = detail::color_on_device(
      space, detail::to_device(space, "nodes", table.nodes), table.nodes_per_cell, table.n_nodes);
  const auto cells = detail::to_host(space, coloring.cells);
  ColorLists colors;
  for (std::size_t c = 1; c < coloring.offsets.size(); ++c) {
    colors.emplace_back(cells.begin() + coloring.offsets[c - 1],
                        cells.begin() + coloring.offsets[c]);
  }
  return colors;
}

/// The greedy method as a textbook has it.
Indices plain_greedy(const CellTable& table, const Indices& order) {
  std::vector<std::set<Index>> around(table.n_nodes);
  Indices colors(order.size());
  for (const Index cell : order) {
    const auto taken = [&](Index node) { return around[node].contains(colors[cell]); };
    while (std::any_of(table[cell].begin(), table[cell].end(), taken)) ++colors[cell];
    for (const Index node : table[cell]) around[node].insert(colors[cell]);
  }
  return colors;
}

void check_all_methods(const CellTable& table) {
  expect_valid(detail::greedy_coloring(table), table);
  expect_valid(detail::workstream_coloring(table), table);
  const auto colors = device_colors(table);
  expect_valid(colors, table);
  EXPECT_EQ(device_colors(table), colors);

  const auto& space = context().space();
  const auto order = detail::hashed_order(space, table.n_cells());
  const auto parallel =
      detail::greedy_colors_in_parallel(space, detail::to_device(space, "nodes", table.nodes),
                                        table.nodes_per_cell, table.n_nodes, order);
  EXPECT_EQ(detail::to_host(space, parallel), plain_greedy(table, detail::to_host(space, order)));
}

TEST(Coloring, GivesFerritesColors) {
  int checked = 0;
  for (const auto& row : test::read_table("ferrite/numbering.tsv")) {
    const auto grid = test::named_box(row[0], row[1]);
    if (!grid || !row[2].starts_with("colour")) continue;
    Indices cells;
    for (const auto& cell : test::split(row[4], ' ')) cells.push_back(std::stoi(cell));
    EXPECT_EQ(create_coloring(*grid, algorithm(row[2])).at(std::stoi(row[3])), cells)
        << row[0] << " " << row[2] << " " << row[3];
    ++checked;
  }
  EXPECT_GT(checked, 40);
}

TEST(Coloring, GivesFerritesCountsOnLargerGrids) {
  for (const std::string box : {"quad_20x20", "tri_20x20", "hex_20x20x20", "hex_7x5x3",
                                "tet_10x10x10", "wedge_6x6x6", "pyramid_6x6x6"}) {
    const auto parts = test::split(box, '_');
    for (const std::string method : {"workstream", "greedy"}) {
      std::multiset<double> sizes;
      for (const auto& cells :
           create_coloring(test::named_box(parts[0], parts[1]).value(), algorithm(method))) {
        sizes.insert(static_cast<double>(cells.size()));
      }
      const std::string name = "colours_" + box;
      test::expect_reference(name, method + "_count", static_cast<double>(sizes.size()));
      test::expect_reference(name, method + "_largest", *sizes.rbegin());
      test::expect_reference(name, method + "_smallest", *sizes.begin());
    }
  }
}

TEST(Coloring, IsValidOnShuffledGrids) {
  for (const Shape shape : test::all_shapes) {
    const GridBase grid = test::shuffled(test::uneven_box(shape), 5);
    check_all_methods({grid.to_host().cells, reference_shape(shape).n_vertices, grid.n_nodes()});
  }
}

TEST(Coloring, IsValidOnRandomTables) {
  // Few nodes give repeats and hundreds of colours; many give disconnected parts.
  std::mt19937 random(7);
  for (const Index n_nodes : {1, 5, 60, 5000}) {
    for (const int nodes_per_cell : {1, 3, 27}) {
      Indices nodes(200 * nodes_per_cell);
      for (Index& node : nodes) node = static_cast<Index>(random() % n_nodes);
      check_all_methods({nodes, nodes_per_cell, n_nodes});
    }
  }
}

TEST(Coloring, TakesNoCellsOneCellAndTwins) {
  check_all_methods({Indices{}, 2, 0});
  check_all_methods({Indices{0, 1}, 2, 2});
  EXPECT_EQ(device_colors({Indices{0, 1, 0, 1}, 2, 2}).size(), 2U);
}

}  // namespace
}  // namespace cementite
