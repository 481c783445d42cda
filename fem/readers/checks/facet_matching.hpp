#pragma once

// Which cells of a mesh share facets, on the host and in linear time.

#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// A facet's vertices: descending, each once, then -1.
using FacetKey = std::array<Index, 4>;

FacetKey facet_key(std::span<const Index> nodes, const Entity& facet);

/// reference_shape, without the cost of building one.
const ReferenceShape& shape_of(CellKind kind);

struct KeyedFacet {
  FacetKey key;
  FacetIndex facet;
  bool sense = false;  ///< it differs between the cells on its two sides
};

struct UnmatchedFacets {
  std::vector<KeyedFacet> boundary;  ///< those of one cell, sorted by key; void if it is folded

  /// Two cells that lie on the same side of a facet. Embedded cells have no sides.
  std::optional<std::pair<Index, Index>> folded;
};

/// The cells that are not embedded must all have a positive Jacobian.
UnmatchedFacets find_unmatched_facets(const MeshData& mesh);

/// Each cell's body, as the lowest cell that shared facets connect it to.
std::vector<Index> find_bodies(const MeshData& mesh);

}  // namespace cementite::detail
