#pragma once

// Shape functions at quadrature points, as tables. With them one kernel serves every kind of cell,
// interpolation and rule. This header needs no Kokkos.

#include <span>
#include <vector>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {

/// The numbers for one function at one point: its reference gradient, then its value.
inline constexpr int table_width = 4;

/// Functions that are 0 at the end of a table, for tiles that are larger than a field, and for
/// loads that run ahead.
inline constexpr int table_padding = 6;

/// Where a rule lies in a reference shape: on the facet with these vertices, taken in this order,
/// or with none in the shape itself.
using Side = Entity;

/// The shape whose rule serves a facet of this many vertices; for an end of a line, any.
constexpr Shape shape_of_facet(int n_vertices) {
  return n_vertices == 4 ? Shape::quadrilateral : n_vertices == 3 ? Shape::triangle : Shape::line;
}

std::vector<ReferencePoint> points_on_side(Shape shape, const Side& side,
                                           std::span<const QuadraturePoint> rule);

/// As long as the facet is stretched, and outward if its vertices come in the shape's own order.
ReferencePoint side_normal(Shape shape, const Side& side);

/// Writes [function][pair][point][2] from `to` on, with room for `n_rows` points. Lanes that map
/// neighbouring points so read neighbouring numbers, two with each load.
void tabulate(const Basis& basis, std::span<const ReferencePoint> points, std::size_t n_rows,
              double* to);

}  // namespace cementite::detail
