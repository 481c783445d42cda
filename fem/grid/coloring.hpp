#pragma once

// Colouring of a grid's cells, so that a kernel of your own can assemble without atomics.

#include <vector>

#include "cementite/fem/grid/coloring/host_coloring.hpp"
#include "cementite/fem/grid/grid.hpp"

namespace cementite {

enum class ColoringAlgorithm {
  workstream,  ///< colours of similar size (Turcksin, Kronbichler and Bangerth 2016)
  greedy,      ///< usually fewer colours, of uneven size
};

/// Returns a sorted list of cells for each colour, such that no two cells of a colour share a node.
/// It runs on the host, with Ferrite.jl's algorithms. An Assembler does not need it, since it
/// colours its cells itself.
inline std::vector<std::vector<Index>> create_coloring(
    const GridBase& grid, ColoringAlgorithm algorithm = ColoringAlgorithm::workstream) {
  const MeshData mesh = grid.to_host();
  const detail::CellTable table = detail::cell_table(mesh);
  return algorithm == ColoringAlgorithm::greedy ? detail::greedy_coloring(table)
                                                : detail::workstream_coloring(table);
}

}  // namespace cementite
