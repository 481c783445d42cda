#pragma once

// The checks that a mesh and its sets must pass before a grid takes them. Each check throws an
// InputError. This header needs no Kokkos.

#include <span>
#include <string>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Checks the sizes of the arrays, the cells' node numbers and the coordinates, but not the sets.
void check_mesh(const MeshData& mesh);

/// Checks that all coordinates, as [node][dim], are finite. `source` names the file, if there is
/// one.
void check_coordinates(std::span<const double> coordinates, int dim, const std::string& source);

/// Checks that the facets exist in a mesh with these MeshData::kinds. `owner` starts the message.
void check_facets(const std::string& owner, std::span<const FacetIndex> facets,
                  const std::vector<CellKind>& kinds, Index n_cells);

/// Sorts a set, drops repeats, and checks that each member is from 0 to `count` - 1. `kind` is
/// "cell" or "node", for the message.
void normalize_set(const std::string& kind, const std::string& name, std::vector<Index>& members,
                   Index count);

/// Sorts a facet set, drops repeats, and checks that each facet exists.
void normalize_set(const std::string& name, std::vector<FacetIndex>& facets,
                   const std::vector<CellKind>& kinds, Index n_cells);

/// Returns "cell " and the global `number`, followed by the cell's tag and file where they are
/// known.
std::string describe_cell(Index cell, const std::vector<GlobalIndex>& tags,
                          const std::string& source, GlobalIndex number);

}  // namespace cementite::detail
