#pragma once

// Builds tables of shape functions at quadrature points. With such tables, one kernel serves every
// kind of cell, interpolation and rule. This header needs no Kokkos.

#include <span>
#include <vector>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {

/// The numbers stored for one function at one point: its reference gradient, then its value.
inline constexpr int table_width = 4;

/// The number of zero functions at the end of a table. Kernels read past the last function when a
/// tile is larger than a field, and when they load functions in batches.
inline constexpr int table_padding = 6;

/// The domain of a rule within a reference shape: a facet or a piece of one, parametrised in the
/// order of its corners, or the shape itself if there are no corners.
struct Side {
  Side() = default;
  Side(const ShapeEntity& facet) : size(facet.size) {
    for (int k = 0; k < size; ++k) corners[k] = 1U << facet.vertices[k];
  }

  int size = 0;
  std::array<unsigned, 4> corners = {};  ///< each is the mean of the shape's vertices in this mask
};

/// One of the pieces into which refinement splits a facet: that at its vertex `piece`, or for the
/// piece 3 of a triangle the one in the middle.
Side piece_of_facet(const ShapeEntity& facet, int piece);

/// The shape of a facet with this many vertices. The end point of a line gives Shape::line too.
constexpr Shape shape_of_facet(int n_vertices) {
  return n_vertices == 4 ? Shape::quadrilateral : n_vertices == 3 ? Shape::triangle : Shape::line;
}

/// Maps the points of a rule from the side's own reference shape into `shape`.
std::vector<ReferencePoint> points_on_side(Shape shape, const Side& side,
                                           std::span<const QuadraturePoint> rule);

/// The normal of a side in the reference shape. Its length is the surface Jacobian of the map in
/// points_on_side. It points outward, whatever the order of the side's corners.
ReferencePoint side_normal(Shape shape, const Side& side);

/// Writes the basis at the points into the table `to`, of shape [function][2][n_rows][2]. The
/// `table_width` numbers of an entry are split into two pairs, so that lanes which map consecutive
/// points make coalesced loads of two numbers each.
void tabulate(const Basis& basis, std::span<const ReferencePoint> points, std::size_t n_rows,
              double* to);

}  // namespace cementite::detail
