// Generates VTK's points in the reference cell, and matches them to our nodes by position.

#include "cementite/fem/io/vtu/vtk_cells.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace cementite::detail {
namespace {

using Points = std::vector<ReferencePoint>;

// VTK's cell type codes and numbering for a shape. The strings have a digit for each vertex.
struct VtkShape {
  std::uint8_t linear, serendipity, quadratic, lagrange;
  std::string_view vertices;  // our vertices in VTK's order; edges and faces use VTK's numbers
  std::vector<std::string_view> edges;
  std::vector<std::string_view> faces;  // in a quadrilateral, rows run from vertex 0 to vertex 1
};

// The normal of a wedge's first triangle points towards the second, as in VTK 9.6 and later.
VtkShape vtk_shape(Shape shape) {
  // clang-format off
  switch (shape) {
    case Shape::line:
      return {3, 21, 21, 68, "01", {"01"}, {}};
    case Shape::triangle:
      return {5, 22, 22, 69, "012", {"01", "12", "20"}, {"012"}};
    case Shape::quadrilateral:
      return {9, 23, 28, 70, "0123", {"01", "12", "32", "03"}, {"0123"}};
    case Shape::tetrahedron:
      return {10, 24, 24, 71, "0123", {"01", "12", "20", "03", "13", "23"},
              {"013", "231", "032", "021"}};
    case Shape::wedge:
      return {13, 26, 32, 0, "012345", {"01", "12", "20", "34", "45", "53", "03", "14", "25"},
              {"0143", "1254", "2035"}};
    case Shape::pyramid:
      return {14, 25, 25, 0, "01324", {"01", "12", "23", "30", "04", "14", "24", "34"}, {}};
    case Shape::hexahedron:
      break;
  }
  return {12, 25, 29, 72, "01234567",
          {"01", "12", "32", "03", "45", "56", "76", "47", "04", "15", "26", "37"},
          {"0374", "1265", "0154", "3267", "0123", "4567"}};
  // clang-format on
}

// The point that lies steps[k] / order of the way from `origin` to each of `ends`.
ReferencePoint lattice_point(const ReferencePoint& origin, const Points& ends,
                             const std::array<int, 3>& steps, int order) {
  ReferencePoint point = origin;
  for (std::size_t k = 0; k < ends.size(); ++k) {
    for (int d = 0; d < 3; ++d) point[d] += (ends[k][d] - origin[d]) * steps[k] / order;
  }
  return point;
}

// Appends the interior points of a line, parallelogram or box, first direction fastest.
void add_box_interior(Points& points, const ReferencePoint& origin, const Points& ends, int order) {
  const int n = order - 1;
  const int count = n * (ends.size() > 1 ? n : 1) * (ends.size() > 2 ? n : 1);
  for (int k = 0; k < count; ++k) {
    points.push_back(lattice_point(origin, ends, {k % n + 1, k / n % n + 1, k / n / n + 1}, order));
  }
}

// VTK numbers a triangle's interior recursively, as a smaller triangle: vertices, edges, interior.
void add_triangle_interior(Points& points, Points corners, int order) {
  for (; order >= 3; order -= 3) {
    Points inner;
    for (int v = 0; v < 3; ++v) {
      inner.push_back(
          lattice_point(corners[v], {corners[(v + 1) % 3], corners[(v + 2) % 3]}, {1, 1}, order));
    }
    points.insert(points.end(), inner.begin(), order == 3 ? inner.begin() + 1 : inner.end());
    for (int v = 0; v < 3 && order > 3; ++v) {
      add_box_interior(points, inner[v], {inner[(v + 1) % 3]}, order - 3);
    }
    corners = inner;
  }
}

// The coordinates of VTK's points in our reference shape, in VTK's order.
Points vtk_reference_points(Shape shape, const VtkShape& vtk, int order, bool complete) {
  const ReferenceShape reference = reference_shape(shape);
  Points points;
  for (const char digit : vtk.vertices) {
    const int* x = reference.vertices[digit - '0'];
    points.push_back({1.0 * x[0], 1.0 * x[1], 1.0 * x[2]});
  }
  const auto at = [corners = points](char digit) { return corners[digit - '0']; };
  for (const auto edge : vtk.edges) add_box_interior(points, at(edge[0]), {at(edge[1])}, order);
  if (!complete) return points;
  for (const auto face : vtk.faces) {
    if (face.size() == 3) {
      add_triangle_interior(points, {at(face[0]), at(face[1]), at(face[2])}, order);
    } else {
      add_box_interior(points, at(face[0]), {at(face[1]), at(face[3])}, order);
    }
  }
  if (shape == Shape::hexahedron) {
    add_box_interior(points, at('0'), {at('1'), at('3'), at('4')}, order);
  } else if (shape == Shape::tetrahedron && order == 4) {
    points.push_back({0.25, 0.25, 0.25});
  }
  return points;
}

}  // namespace

void VtkLayout::make_room_for(CellKind kind) {
  complete |= kind.shape == Shape::wedge;  // meshio reads no wedge of 15 nodes
  if (kind.geometry == CellGeometry::linear) return;
  order = std::max(order, 2);
  complete |= n_nodes(kind) > n_nodes({kind.shape, CellGeometry::serendipity});
}

void VtkLayout::make_room_for(Family family, int field_order) {
  const bool rotated = family == Family::rannacher_turek;  // has squares, so it needs order 2
  order = std::max(order, family == Family::bubble_enriched_lagrange ? 3
                          : rotated                                  ? 2
                                                                     : field_order);
  complete |= field_order > 1 && family != Family::serendipity;
  shared &= piola_of(family) == Piola::none && family != Family::discontinuous_lagrange &&
            family != Family::crouzeix_raviart && !rotated;
}

VtkCell vtk_cell(Shape shape, const VtkLayout& layout) {
  VtkShape vtk = vtk_shape(shape);
  const int order = std::min(layout.order, Basis::max_order(shape, Family::lagrange));
  // In XML files of version 1.0, the last two edges of a Lagrange hexahedron are swapped.
  if (shape == Shape::hexahedron && order > 2 && layout.xml)
    std::swap(vtk.edges[10], vtk.edges[11]);
  const bool complete = layout.family() == Family::lagrange;
  VtkCell cell{order == 1  ? vtk.linear
               : order > 2 ? vtk.lagrange
               : complete  ? vtk.quadratic
                           : vtk.serendipity,
               &Basis::of(shape, layout.family(), order),
               {}};
  const std::vector<BasisNode>& nodes = cell.basis->nodes();
  for (const ReferencePoint& x : vtk_reference_points(shape, vtk, order, complete)) {
    const auto found = std::find_if(nodes.begin(), nodes.end(), [&](const BasisNode& node) {
      return std::hypot(node.point[0] - x[0], node.point[1] - x[1], node.point[2] - x[2]) < 1e-9;
    });
    cell.nodes.push_back(static_cast<int>(found - nodes.begin()));
  }
  if (shape == Shape::pyramid && order == 2) {  // as a collapsed hexahedron, which meshio reads
    cell.nodes.insert(cell.nodes.begin() + 9, 4, +cell.nodes[4]);
    cell.nodes.insert(cell.nodes.begin() + 5, 3, +cell.nodes[4]);
  }
  return cell;
}

std::vector<std::vector<WeightedNode>> vtk_interpolation(const VtkCell& cell, const Basis& basis) {
  std::vector<std::vector<WeightedNode>> rows;
  for (const int point : cell.nodes) {
    auto& row = rows.emplace_back();
    const std::vector<double> weights = basis.evaluate(cell.basis->nodes()[point].point).values;
    for (int node = 0; node < basis.size(); ++node) {
      if (std::abs(weights[node]) > 1e-10) row.push_back({node, weights[node]});
    }
    if (row.size() == 1) row[0].weight = 1;  // so that a nodal value is copied exactly
  }
  return rows;
}

}  // namespace cementite::detail
