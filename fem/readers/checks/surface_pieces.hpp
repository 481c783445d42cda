#pragma once

// Tessellates facets and embedded cells into flat pieces (points, segments or triangles) for the
// contact search.

#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite::detail {

/// A node's coordinates, padded with zeros to three dimensions.
Triple position(const MeshData& mesh, Index node);

/// The distance within which two points count as one, in a cell of thickness h at `x`: min(1e-2 h,
/// 1e-4 h + 1e-5 |x|). The last term allows for files that hold six digits, or single precision.
double coincidence_tolerance(double thickness, const Triple& x);

double shortest_edge(const MeshData& mesh, Index cell, std::span<const Index> nodes);

struct SurfacePiece {
  Triple x[3] = {};
  Triple normal = {};  ///< of unit length; outward on a facet
  int n_vertices = 0;
  Index owner = 0;           ///< the caller's number for the facet or cell
  double thickness = 0;      ///< of the cell behind the piece
  double tolerance = 0;      ///< from coincidence_tolerance
  double chordal_error = 0;  ///< how far a curved or warped surface may lie from the piece
  bool curved = false;
  Triple bulges = {};  ///< [side]: the curved surface's height above the side's midpoint

  [[nodiscard]] std::span<const Triple> vertices() const { return {x, x + n_vertices}; }
  [[nodiscard]] Triple centre() const;

  /// The signed distance of a point from the piece's plane, along the normal.
  [[nodiscard]] double height(const Triple& point) const {
    return dot_product(normal, difference(point, x[0]));
  }

  /// The same, from the quadratic surface that the piece approximates.
  [[nodiscard]] double curved_height(const Triple& point) const;

  /// The penetration depth of the points' projections onto the piece: the minimum over its sides of
  /// the largest inward distance of any point. It is negative if a side separates all the points
  /// from the piece.
  [[nodiscard]] double depth(std::span<const Triple> points) const;

  /// Whether the point lies within `reach` of the piece.
  [[nodiscard]] bool is_near(const Triple& point, double reach) const;
};

/// Appends the pieces of a facet, or with a negative `at.facet` those of the cell itself.
void add_pieces(const MeshData& mesh, const CellTable& table, FacetIndex at, Index owner,
                std::vector<SurfacePiece>& pieces);

}  // namespace cementite::detail
