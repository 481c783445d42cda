#pragma once

// A mesh as plain host arrays, which readers produce and grids are made from. This header needs no
// Kokkos.

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/elements/shape.hpp"
#include "cementite/fem/grid/model_data.hpp"

namespace cementite {

/// A facet, as a cell and the facet's local number in it.
struct FacetIndex {
  Index cell = 0;
  int facet = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparison with 0
  friend auto operator<=>(const FacetIndex&, const FacetIndex&) = default;

  // Written out, because nvcc may declare the implicit operator== and never define it.
  friend constexpr bool operator==(const FacetIndex& a, const FacetIndex& b) {
    return a.cell == b.cell && a.facet == b.facet;
  }
};

/// The nodes, cells and sets of a mesh. The constructor of a grid checks them.
struct MeshData {
  std::vector<CellKind> kinds = {};  ///< one for all cells, or one for each; all of one dimension
  std::vector<double> coordinates = {};  ///< [node][dimension()]
  std::vector<Index> cells = {};         ///< each cell's nodes, cell after cell
  std::map<std::string, std::vector<Index>> cell_sets = {};
  std::map<std::string, std::vector<FacetIndex>> facet_sets = {};
  std::map<std::string, std::vector<Index>> node_sets = {};

  /// For messages: the name of the mesh file, and each cell's number in that file. Both may be
  /// empty.
  std::string source = {};
  std::vector<GlobalIndex> cell_tags = {};

  /// The dimension of space if it exceeds that of the cells, as for a surface in 3D; otherwise 0.
  int embedding_dimension = 0;

  /// The materials and sections from the mesh file. `cell_sections` holds each cell's index into
  /// `model.sections`, and is empty if there are no sections.
  ModelData model = {};
  std::vector<Index> cell_sections = {};

  [[nodiscard]] CellKind kind(Index cell) const { return kinds[kinds.size() == 1 ? 0 : cell]; }
  [[nodiscard]] int cell_dimension() const { return reference_shape(kinds.at(0).shape).dim; }
  [[nodiscard]] int dimension() const {
    return embedding_dimension > 0 ? embedding_dimension : cell_dimension();
  }
  [[nodiscard]] Index n_cells() const {
    return static_cast<Index>(kinds.size() == 1 ? cells.size() / cementite::n_nodes(kinds[0])
                                                : kinds.size());
  }
  [[nodiscard]] Index n_nodes() const {
    return static_cast<Index>(coordinates.size() / dimension());
  }
};

}  // namespace cementite
