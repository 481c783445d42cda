#pragma once

// The checks that a mesh and its sets pass before a grid takes them. Needs no Kokkos.

#include <span>
#include <string>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Throws unless sizes, node numbers and coordinates are sound. Sets are checked apart.
void check_mesh(const MeshData& mesh);

/// Throws unless all are finite.
void check_coordinates(std::span<const double> coordinates, int dim, const std::string& source);

/// Throws unless all exist among cells of these MeshData::kinds. `owner` starts the message.
void check_facets(const std::string& owner, std::span<const FacetIndex> facets,
                  const std::vector<CellKind>& kinds, Index n_cells);

/// Sorts a set of cells or nodes (`kind`), drops repeats, and throws unless all are below `count`.
void normalize_set(const std::string& kind, const std::string& name, std::vector<Index>& members,
                   Index count);

void normalize_set(const std::string& name, std::vector<FacetIndex>& facets,
                   const std::vector<CellKind>& kinds, Index n_cells);

/// "cell NUMBER", with its number in the file and the file where they are known.
std::string describe_cell(Index cell, const std::vector<GlobalIndex>& tags,
                          const std::string& source, GlobalIndex number);

}  // namespace cementite::detail
