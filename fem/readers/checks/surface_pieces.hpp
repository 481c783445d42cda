#pragma once

// Facets and embedded cells as flat pieces: points, segments or triangles.

#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite::detail {

/// Padded with zeros to three dimensions.
Triple position(const MeshData& mesh, Index node);

/// How far apart two points may lie and still be one, in a cell of this thickness at `x`. It allows
/// for files that hold six digits, or single precision.
double coincidence_tolerance(double thickness, const Triple& x);

double shortest_edge(const MeshData& mesh, Index cell, std::span<const Index> nodes);

struct SurfacePiece {
  Triple x[3] = {};
  Triple normal = {};  ///< of a facet, the outward one
  int n_vertices = 0;
  Index owner = 0;       ///< the caller's number for what it is a piece of
  double thickness = 0;  ///< of the cell behind it
  double tolerance = 0;
  double slack = 0;  ///< how far the true surface may lie from it, if that is curved or warped
  bool curved = false;
  Triple bulges = {};  ///< if so, how far it lies above the middle of each side

  [[nodiscard]] std::span<const Triple> vertices() const { return {x, x + n_vertices}; }
  [[nodiscard]] Triple centre() const;

  /// The signed distance from its plane, along the normal.
  [[nodiscard]] double height(const Triple& point) const {
    return dot_product(normal, difference(point, x[0]));
  }

  /// The same from the curved surface that it stands for.
  [[nodiscard]] double true_height(const Triple& point) const;

  /// How far the deepest of these points lies inside the side that keeps them out the most, once
  /// they are projected onto the piece. It is negative if a side separates them from it.
  [[nodiscard]] double depth(std::span<const Triple> points) const;

  /// Whether the point lies within `reach` of the piece.
  [[nodiscard]] bool is_near(const Triple& point, double reach) const;
};

/// Appends the pieces of a facet, or with a negative `at.facet` those of the cell itself.
void add_pieces(const MeshData& mesh, const CellTable& table, FacetIndex at, Index owner,
                std::vector<SurfacePiece>& pieces);

}  // namespace cementite::detail
