#include "cementite/fem/io/detail/vtk_cells.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "cementite/fem/elements/detail/lagrange_nodes.hpp"

namespace cementite::detail {
namespace {

// The shape function of `node`, of `order`, at the node `point` of an element of `point_order`.
// The arithmetic is in whole numbers, so that zeros and ones are exact.
double shape_value(const ReferenceShape& shape, const LagrangeNode& node, int order,
                   const LagrangeNode& point, int point_order) {
  int numerator = 1;
  int denominator = 1;
  const auto add_factors = [&](int own, int at, int end) {
    for (int root = 0; root < end; ++root) {
      if (root == own) continue;
      numerator *= at * order - root * point_order;
      denominator *= (own - root) * point_order;
    }
  };
  if (shape.simplex) {
    int own = order;
    int at = point_order;
    for (int d = 0; d < shape.dim; own -= node.lattice[d], at -= point.lattice[d], ++d) {
      add_factors(node.lattice[d], point.lattice[d], node.lattice[d]);
    }
    add_factors(own, at, own);
  } else {
    for (int d = 0; d < shape.dim; ++d) add_factors(node.lattice[d], point.lattice[d], order + 1);
  }
  return static_cast<double>(numerator) / denominator;
}

}  // namespace

std::uint8_t vtk_cell_type(Shape shape, int order) {
  // Line, triangle, quadrilateral, tetrahedron, hexahedron.
  constexpr std::uint8_t types[3][5] = {
      {3, 5, 9, 10, 12}, {21, 22, 28, 24, 29}, {68, 69, 70, 71, 72}};
  return types[order - 1][static_cast<int>(shape)];
}

// Vertices and edges are numbered as ours, faces are not. On tensor-product shapes, the nodes
// inside an entity ascend in x, then y, then z, whichever way the entity points.
std::vector<int> vtk_node_order(Shape shape, int order) {
  constexpr int tetrahedron_faces[] = {3, 0, 1, 2};
  constexpr int hexahedron_faces[] = {4, 2, 1, 3, 0, 5};
  const LagrangeNodes element = lagrange_nodes(shape, order);
  const bool simplex = reference_shape(shape).simplex;
  const auto key = [&](int number) {
    const LagrangeNode& node = element.nodes[number];
    int entity = node.entity;
    if (node.entity_dim == 2 && shape == Shape::tetrahedron) entity = tetrahedron_faces[entity];
    if (node.entity_dim == 2 && shape == Shape::hexahedron) entity = hexahedron_faces[entity];
    const int place = node.lattice[0] + 4 * node.lattice[1] + 16 * node.lattice[2];
    return std::array{node.entity_dim, entity, simplex ? number : place};
  };
  std::vector<int> nodes(element.size);
  std::iota(nodes.begin(), nodes.end(), 0);
  std::sort(nodes.begin(), nodes.end(), [&](int a, int b) { return key(a) < key(b); });
  return nodes;
}

std::vector<std::vector<WeightedNode>> vtk_interpolation(Shape shape, int order, int cell_order) {
  const ReferenceShape reference = reference_shape(shape);
  const LagrangeNodes element = lagrange_nodes(shape, order);
  const LagrangeNodes points = lagrange_nodes(shape, cell_order);
  std::vector<std::vector<WeightedNode>> rows;
  for (const int point : vtk_node_order(shape, cell_order)) {
    auto& row = rows.emplace_back();
    for (int node = 0; node < element.size; ++node) {
      const double weight =
          shape_value(reference, element.nodes[node], order, points.nodes[point], cell_order);
      if (weight != 0) row.push_back({node, weight});
    }
  }
  return rows;
}

}  // namespace cementite::detail
