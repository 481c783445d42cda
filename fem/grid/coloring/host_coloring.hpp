#pragma once

// Sequential colourings, in which cells that share a node differ. Needs no Kokkos.

#include <cstdint>
#include <span>
#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"

namespace cementite::detail {

/// Lists of cells, one for each colour.
using ColorLists = std::vector<std::vector<Index>>;

class GreedyColoring {
 public:
  explicit GreedyColoring(const CellTable& table) : table_(table), taken_(table.n_nodes) {}

  /// Gives each of `cells` in turn the lowest colour that no neighbour before it in the list has.
  std::vector<Index> colors_of(std::span<const Index> cells);

  ColorLists lists_of(std::span<const Index> cells);

 private:
  CellTable table_;
  std::vector<std::uint64_t> taken_;  ///< [node]: which of 64 colours it has; zero between calls
};

ColorLists greedy_coloring(const CellTable& table);

/// Turcksin, Kronbichler and Bangerth 2016, with the choices that Ferrite.jl makes.
ColorLists workstream_coloring(const CellTable& table);

}  // namespace cementite::detail
