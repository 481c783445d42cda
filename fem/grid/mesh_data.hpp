#pragma once

// A mesh as plain host arrays: what readers produce and grids are made from. Needs no Kokkos.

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

  // nvcc may declare the implicit one and never define it.
  friend constexpr bool operator==(const FacetIndex& a, const FacetIndex& b) {
    return a.cell == b.cell && a.facet == b.facet;
  }
};

struct MeshData {
  std::vector<CellKind> kinds = {};  ///< one for all cells, or one for each; all of one dimension
  std::vector<double> coordinates = {};  ///< [node][dimension()]
  std::vector<Index> cells = {};         ///< each cell's nodes, cell after cell
  std::map<std::string, std::vector<Index>> cell_sets = {};
  std::map<std::string, std::vector<FacetIndex>> facet_sets = {};
  std::map<std::string, std::vector<Index>> node_sets = {};

  /// For messages: the file, and each cell's number in it. Both may be empty.
  std::string source = {};
  std::vector<GlobalIndex> cell_tags = {};

  /// For surfaces and lines in a space of more dimensions, that number; else 0.
  int embedding_dimension = 0;

  /// From a file. `cell_sections` gives each cell's place in `model.sections`, if there are any.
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
