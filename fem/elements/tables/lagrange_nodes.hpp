#pragma once

// The nodes of the Lagrange elements, in Ferrite's order: vertices, edges, faces and then the
// interior. This header needs no Kokkos.

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// The most nodes that any interpolation has in a cell.
inline constexpr int max_nodes_per_field = 64;

struct LagrangeNode {
  int entity_dim = 0;  ///< 0 at a vertex, 1 inside an edge, 2 inside a face, 3 inside a volume
  int entity = 0;      ///< the local number of that vertex, edge or face

  /// The node's integer coordinates on a lattice with `order` steps per edge. For the reference
  /// coordinate x, they are (x + 1) order / 2 on tensor-product shapes, and x order on the others.
  int lattice[3] = {};
};

struct LagrangeNodes {
  int size = 0;
  LagrangeNode nodes[max_nodes_per_field] = {};
};

constexpr LagrangeNodes lagrange_nodes(Shape kind, int order) {
  const ReferenceShape shape = reference_shape(kind);
  LagrangeNodes result;
  // Adds the node that lies i steps from vertex a towards b, j towards c and k towards e.
  const auto add = [&](int entity_dim, int entity, int a, int b = 0, int i = 0, int c = 0,
                       int j = 0, int e = 0, int k = 0) {
    LagrangeNode node{entity_dim, entity};
    for (int d = 0; d < shape.dim; ++d) {
      const auto at = [&](int v) { return shape.vertices[v][d] > 0 ? 1 : 0; };
      node.lattice[d] =
          order * at(a) + i * (at(b) - at(a)) + j * (at(c) - at(a)) + k * (at(e) - at(a));
    }
    result.nodes[result.size++] = node;
  };
  const int inner = order - 1;
  for (int v = 0; v < shape.n_vertices; ++v) add(0, v, v);
  for (int e = 0; e < shape.n_edges; ++e) {
    const int* v = shape.edges[e].vertices;
    for (int i = 1; i <= inner; ++i) add(1, e, v[0], v[1], i);
  }
  for (int f = 0; f < shape.n_faces; ++f) {
    const int* v = shape.faces[f].vertices;
    for (int n = 0; n < inner * inner; ++n) {
      const int i = n % inner + 1;
      const int j = n / inner + 1;
      if (shape.faces[f].size == 4) add(2, f, v[0], v[1], i, v[3], j);
      if (shape.faces[f].size == 3 && i + j < order) add(2, f, v[2], v[0], i, v[1], j);
    }
  }
  for (int n = 0; n < inner * inner * inner; ++n) {
    const int i = n % inner + 1;
    const int j = n / inner % inner + 1;
    const int k = n / inner / inner + 1;
    if (kind == Shape::hexahedron) add(3, 0, 0, 1, i, 3, j, 4, k);
    if (kind == Shape::tetrahedron && i + j + k < order) add(3, 0, 0, 1, i, 2, j, 3, k);
  }
  return result;
}

}  // namespace cementite::detail
