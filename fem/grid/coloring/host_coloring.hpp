#pragma once

// Sequential colourings, in which cells that share a node get different colours. This header needs
// no Kokkos.

#include <cstdint>
#include <span>
#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"

namespace cementite::detail {

/// Lists of cells, one for each colour.
using ColorLists = std::vector<std::vector<Index>>;

/// First-fit colouring of lists of cells. It reuses its work array from one list to the next.
class GreedyColoring {
 public:
  explicit GreedyColoring(const CellTable& table) : table_(table), taken_(table.n_nodes) {}

  /// Gives each of `cells` the lowest colour that no neighbour earlier in the list has, and returns
  /// the colours in the order of the list.
  std::vector<Index> colors_of(std::span<const Index> cells);

  /// The result of colors_of, grouped by colour.
  ColorLists lists_of(std::span<const Index> cells);

 private:
  CellTable table_;
  std::vector<std::uint64_t> taken_;  ///< [node]: a bit for each colour around it; 0 between calls
};

/// Colours all cells by first fit, in the order of their numbers.
ColorLists greedy_coloring(const CellTable& table);

/// The WorkStream colouring (Turcksin, Kronbichler and Bangerth 2016), with Ferrite.jl's choices.
/// It colours zones of cells separately, and merges the results into colours of similar size.
ColorLists workstream_coloring(const CellTable& table);

}  // namespace cementite::detail
