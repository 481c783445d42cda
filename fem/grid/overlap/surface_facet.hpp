#pragma once

// A facet by itself, as a linear or quadratic piece of a curve or a surface. This header needs no
// Kokkos.
//
// Its nodes are the vertices, anticlockwise from outside, then the middles of its edges, and then
// the centre of a quadrilateral. Segments and quadrilaterals span [-1, 1], and triangles [0, 1].

#include <array>
#include <vector>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite::detail {

inline constexpr int most_facet_nodes = 9;

using FacetPlace = std::array<double, 2>;
using NodeWeights = std::array<double, most_facet_nodes>;

/// The Lagrange or serendipity functions of order 1 or 2 on a facet.
struct FacetBasis {
  int n_vertices = 0;
  int n_nodes = 0;

  [[nodiscard]] int n_edges() const { return n_vertices == 2 ? 1 : n_vertices; }
  [[nodiscard]] bool quadratic() const { return n_nodes > n_vertices; }

  /// The highest total degree of the functions.
  [[nodiscard]] int degree() const;

  [[nodiscard]] FacetPlace centre() const {
    return n_vertices == 3 ? FacetPlace{1.0 / 3, 1.0 / 3} : FacetPlace{};
  }

  [[nodiscard]] NodeWeights values(const FacetPlace& at) const;

  /// The derivatives along one reference axis.
  [[nodiscard]] NodeWeights derivatives(const FacetPlace& at, int axis) const;
};

/// The numbers of the nodes that a cell's basis of order 1 or 2 has on a facet, in the order above.
std::vector<int> nodes_on_facet(const Basis& basis, const ShapeEntity& facet);

struct SurfaceFacet {
  FacetBasis basis;
  std::array<Triple, most_facet_nodes> x = {};

  /// Two facets meet where they are no farther apart than the sum of their reaches.
  double reach = 0;

  [[nodiscard]] Triple position(const FacetPlace& at) const;

  /// The outward normal, times the ratio of the area in space to that in the reference shape.
  [[nodiscard]] Triple area_normal(const FacetPlace& at) const;

  [[nodiscard]] Triple centre() const { return position(basis.centre()); }
  [[nodiscard]] Triple normal() const { return unit(area_normal(basis.centre())); }

  /// The area, or the length of a segment. It is an estimate if the facet is curved.
  [[nodiscard]] double area() const;

  [[nodiscard]] double diameter() const;

  /// How far the middle nodes lie from those of the linear facet.
  [[nodiscard]] double bulge() const;
};

}  // namespace cementite::detail
