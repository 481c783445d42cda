#pragma once

// Finds which cells of a mesh share facets, on the host and in linear time.

#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Identifies a facet from either side: its distinct vertices in descending order, padded with -1.
using FacetKey = std::array<Index, 4>;

/// The key of `facet` in a cell with these nodes. A collapsed facet may repeat vertices.
FacetKey facet_key(std::span<const Index> nodes, const ShapeEntity& facet);

/// `reference_shape(kind.shape)`, looked up in a table.
const ReferenceShape& shape_of(CellKind kind);

struct KeyedFacet {
  FacetKey key;
  FacetIndex facet;
  bool orientation = false;  ///< opposite for the cells on the facet's two sides
};

struct UnmatchedFacets {
  /// The facets that belong to one cell only, sorted by key. Meaningless if `folded` is set.
  std::vector<KeyedFacet> boundary;

  /// Two cells that lie on the same side of a facet that they share. Never set for embedded cells.
  std::optional<std::pair<Index, Index>> folded;
};

/// Finds the boundary and any fold. Unless the cells are embedded, all must have a positive
/// Jacobian.
UnmatchedFacets find_unmatched_facets(const MeshData& mesh);

/// Labels each cell with its body, the connected component of cells that share facets. The label is
/// the body's lowest cell.
std::vector<Index> find_bodies(const MeshData& mesh);

}  // namespace cementite::detail
