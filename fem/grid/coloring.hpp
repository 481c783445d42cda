#pragma once

#include <vector>

#include "cementite/fem/grid/coloring/host_coloring.hpp"
#include "cementite/fem/grid/grid.hpp"

namespace cementite {

enum class ColoringAlgorithm {
  workstream,  ///< colours of like size
  greedy,      ///< as a rule the fewest colours
};

/// Splits the cells into sorted lists within which no two share a node, as Ferrite.jl does. It runs
/// on the host and is for kernels of your own: an Assembler colours its cells itself.
inline std::vector<std::vector<Index>> create_coloring(
    const GridBase& grid, ColoringAlgorithm algorithm = ColoringAlgorithm::workstream) {
  const MeshData mesh = grid.to_host();
  const detail::CellTable table = detail::cell_table(mesh);
  return algorithm == ColoringAlgorithm::greedy ? detail::greedy_coloring(table)
                                                : detail::workstream_coloring(table);
}

}  // namespace cementite
