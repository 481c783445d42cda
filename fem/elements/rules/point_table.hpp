#pragma once

// Quadrature rules as constant tables, for compiled elements. This header needs no Kokkos.
//
// The tables are in *unit coordinates*. These are the reference coordinates x on simplices, and (x
// + 1) / 2 on the other shapes. Every vertex then has coordinates of 0 and 1, which spares the
// kernels' formulas their factors of two.

#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {

/// A rule of `Size` points on each of `Sides` sides. The sides are the facets, or the cell alone.
template <class T, int Dim, int Size, int Sides>
struct PointTable {
  T points[Sides * Size][Dim] = {};  ///< [side * Size + point][axis]
  T weights[Size] = {};
  T normals[Sides][Dim] = {};  ///< outward, scaled by the surface Jacobian of the FacetFrame
};

constexpr Shape facet_shape(Shape shape) {
  return shape == Shape::hexahedron    ? Shape::quadrilateral
         : shape == Shape::tetrahedron ? Shape::triangle
                                       : Shape::line;
}

/// Calls `visit` with each point, in unit coordinates, of the rule on a shape or on its facets.
template <class Visit>
constexpr void for_each_unit_point(Shape cell, bool on_facet, int order, QuadratureFamily family,
                                   const Visit& visit) {
  if (on_facet && cell == Shape::line) return visit(QuadraturePoint{{}, 1});
  const Shape kind = on_facet ? facet_shape(cell) : cell;
  const ReferenceShape shape = reference_shape(kind);
  for_each_quadrature_point(kind, order, family, [&](QuadraturePoint point) {
    for (int d = 0; d < shape.dim && !shape.simplex; ++d) {
      point.coordinates[d] = (point.coordinates[d] + 1) / 2;
      point.weight /= 2;
    }
    visit(point);
  });
}

constexpr int count_points(Shape cell, bool on_facet, int order, QuadratureFamily family) {
  int count = 0;
  for_each_unit_point(cell, on_facet, order, family, [&](const QuadraturePoint&) { ++count; });
  return count;
}

/// The affine map from a facet's unit coordinates to its cell's.
struct FacetFrame {
  int origin[3] = {};
  int axes[2][3] = {};
  int normal[3] = {};
};

constexpr FacetFrame facet_frame(const ReferenceShape& shape, int facet) {
  const ShapeEntity& entity = shape.facets[facet];
  FacetFrame frame;
  for (int d = 0; d < shape.dim; ++d) {
    const auto at = [&](int v) { return shape.vertices[entity.vertices[v]][d] > 0 ? 1 : 0; };
    frame.origin[d] = at(0);
    if (shape.dim > 1) frame.axes[0][d] = at(1) - at(0);
    if (shape.dim > 2) frame.axes[1][d] = at(entity.size - 1) - at(0);
  }
  const int* a = frame.axes[0];
  const int* b = frame.axes[1];
  for (int d = 0; d < shape.dim; ++d) {
    frame.normal[d] = shape.dim == 1 ? 2 * facet - 1
                      : shape.dim == 2
                          ? (d == 0 ? a[1] : -a[0])
                          : a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
  }
  return frame;
}

/// The PointTable of a rule in a cell or, with `OnFacet`, on each of the cell's facets.
template <class T, class Cell, bool OnFacet, int Order, QuadratureFamily Family>
constexpr auto make_point_table() {
  constexpr int size = count_points(Cell::shape, OnFacet, Order, Family);
  constexpr int sides = OnFacet ? Cell::n_facets : 1;
  PointTable<T, Cell::dim, size, sides> table;
  for (int side = 0; side < sides; ++side) {
    const FacetFrame frame = facet_frame(reference_shape(Cell::shape), side);
    int q = 0;
    for_each_unit_point(Cell::shape, OnFacet, Order, Family, [&](const QuadraturePoint& point) {
      const double* x = point.coordinates;
      for (int d = 0; d < Cell::dim; ++d) {
        const double mapped = frame.origin[d] + x[0] * frame.axes[0][d] + x[1] * frame.axes[1][d];
        table.points[side * size + q][d] = static_cast<T>(OnFacet ? mapped : x[d]);
        table.normals[side][d] = static_cast<T>(frame.normal[d]);
      }
      table.weights[q++] = static_cast<T>(point.weight);
    });
  }
  return table;
}

}  // namespace cementite::detail
