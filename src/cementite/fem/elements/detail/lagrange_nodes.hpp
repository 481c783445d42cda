#pragma once

// Where the nodes of a Lagrange element lie, in Ferrite's order. This header needs no Kokkos.

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

inline constexpr int max_lagrange_order = 3;

struct LagrangeNode {
  int entity_dim = 0;  ///< 0 at a vertex, 1 inside an edge, 2 inside a face, 3 inside a volume
  int entity = 0;      ///< the local number of that vertex, edge or face

  /// The node's place on the lattice of `order` steps per edge. On tensor-product shapes it is
  /// (x + 1) order / 2, and on simplices x order.
  int lattice[3] = {};

  /// The linear shape functions at the node, as whole numbers that add up to `total_weight`.
  /// With the vertices' global numbers, they name the node alike from every cell that has it.
  int weights[8] = {};
};

struct LagrangeNodes {
  int size = 0;
  int total_weight = 0;
  LagrangeNode nodes[64] = {};
};

/// The weight of each vertex at a lattice point.
constexpr void set_weights(const ReferenceShape& shape, int order, LagrangeNode& node) {
  for (int v = 0; v < shape.n_vertices; ++v) {
    int product = 1;
    int along = 0;
    int rest = order;
    bool origin = true;
    for (int d = 0; d < shape.dim; ++d) {
      const bool high = shape.vertices[v][d] > 0;
      product *= high ? node.lattice[d] : order - node.lattice[d];
      along += high ? node.lattice[d] : 0;
      rest -= node.lattice[d];
      origin = origin && !high;
    }
    node.weights[v] = !shape.simplex ? product : origin ? rest : along;
  }
}

constexpr LagrangeNodes lagrange_nodes(Shape kind, int order) {
  const ReferenceShape shape = reference_shape(kind);
  LagrangeNodes result;
  // The node i steps from vertex a towards b, j towards c and k towards e.
  const auto add = [&](int entity_dim, int entity, int a, int b = 0, int i = 0, int c = 0,
                       int j = 0, int e = 0, int k = 0) {
    LagrangeNode node{entity_dim, entity};
    for (int d = 0; d < shape.dim; ++d) {
      const auto at = [&](int v) { return shape.vertices[v][d] > 0 ? 1 : 0; };
      node.lattice[d] =
          order * at(a) + i * (at(b) - at(a)) + j * (at(c) - at(a)) + k * (at(e) - at(a));
    }
    set_weights(shape, order, node);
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
      if (!shape.simplex) add(2, f, v[0], v[1], i, v[3], j);
      if (shape.simplex && i + j < order) add(2, f, v[2], v[0], i, v[1], j);
    }
  }
  for (int n = 0; kind == Shape::hexahedron && n < inner * inner * inner; ++n) {
    add(3, 0, 0, 1, n % inner + 1, 3, n / inner % inner + 1, 4, n / inner / inner + 1);
  }
  result.total_weight = result.nodes[0].weights[0];
  return result;
}

/// Whether a node lies on a facet, its rim included.
constexpr bool on_facet(const LagrangeNode& node, int total_weight, const Entity& facet) {
  int weight = 0;
  for (int v = 0; v < facet.size; ++v) weight += node.weights[facet.vertices[v]];
  return weight == total_weight;
}

}  // namespace cementite::detail
