#include "cementite/fem/grid/overlap/surface_facet.hpp"

#include <algorithm>

namespace cementite::detail {
namespace {

// The centre's function, taken from the other eight, turns the 9 functions into serendipity ones.
NodeWeights tensor_product(const Triple& along, const Triple& across, int n_nodes) {
  NodeWeights n = {along[0] * across[0], along[1] * across[0], along[1] * across[1],
                   along[0] * across[1], along[2] * across[0], along[1] * across[2],
                   along[2] * across[1], along[0] * across[2], along[2] * across[2]};
  for (int k = 0; k < 8 && n_nodes == 8; ++k) n[k] += (k < 4 ? -0.25 : 0.5) * n[8];
  return n;
}

// The functions on [-1, 1] whose nodes are -1, 1 and 0, and their derivatives.
Triple segment_values(double s, bool quadratic) {
  if (!quadratic) return {(1 - s) / 2, (1 + s) / 2, 0};
  return {s * (s - 1) / 2, s * (s + 1) / 2, 1 - s * s};
}

Triple segment_derivatives(double s, bool quadratic) {
  return quadratic ? Triple{s - 0.5, s + 0.5, -2 * s} : Triple{-0.5, 0.5, 0};
}

Triple combination(const SurfaceFacet& facet, const NodeWeights& weights) {
  Triple sum{};
  for (int k = 1; k < facet.basis.n_nodes; ++k) {
    sum = plus_times(sum, weights[k], difference(facet.x[k], facet.x[0]));
  }
  return sum;
}

}  // namespace

int FacetBasis::degree() const {
  if (n_vertices < 4) return quadratic() ? 2 : 1;
  return n_nodes == 4 ? 2 : n_nodes - 5;
}

NodeWeights FacetBasis::values(const FacetPlace& at) const {
  if (n_vertices == 3) {
    const double a = 1 - at[0] - at[1], b = at[0], c = at[1];
    if (!quadratic()) return {a, b, c};
    return {a * (2 * a - 1), b * (2 * b - 1), c * (2 * c - 1), 4 * a * b, 4 * b * c, 4 * c * a};
  }
  const Triple along = segment_values(at[0], quadratic());
  if (n_vertices == 2) return {along[0], along[1], along[2]};
  return tensor_product(along, segment_values(at[1], quadratic()), n_nodes);
}

NodeWeights FacetBasis::derivatives(const FacetPlace& at, int axis) const {
  if (n_vertices == 3) {
    const double a = 1 - at[0] - at[1], b = at[0], c = at[1], db = 1 - axis, dc = axis;
    if (!quadratic()) return {-1, db, dc};
    return {1 - 4 * a,        (4 * b - 1) * db,      (4 * c - 1) * dc,
            4 * (a * db - b), 4 * (b * dc + c * db), 4 * (a * dc - c)};
  }
  const Triple slopes = segment_derivatives(at[axis], quadratic());
  if (n_vertices == 2) return {slopes[0], slopes[1], slopes[2]};
  const Triple other = segment_values(at[1 - axis], quadratic());
  return axis == 0 ? tensor_product(slopes, other, n_nodes)
                   : tensor_product(other, slopes, n_nodes);
}

std::vector<int> nodes_on_facet(const Basis& basis, const ShapeEntity& facet) {
  std::vector<int> list;
  const auto add_middle_of = [&](int first, int count) {
    const auto found = std::ranges::find_if(basis.nodes(), [&](const BasisNode& node) {
      for (int k = first; k < first + count; ++k) {
        if (node.weights[facet.vertices[k % facet.size]] * count != BasisNode::total_weight)
          return false;
      }
      return true;
    });
    if (found == basis.nodes().end()) return;
    list.push_back(static_cast<int>(found - basis.nodes().begin()));
  };
  for (int v = 0; v < facet.size; ++v) add_middle_of(v, 1);
  for (int v = 0; v < (facet.size == 2 ? 1 : facet.size); ++v) add_middle_of(v, 2);
  if (facet.size == 4) add_middle_of(0, 4);
  return list;
}

Triple SurfaceFacet::position(const FacetPlace& at) const {
  return plus_times(x[0], 1, combination(*this, basis.values(at)));
}

Triple SurfaceFacet::area_normal(const FacetPlace& at) const {
  return cross_product(
      combination(*this, basis.derivatives(at, 0)),
      basis.n_vertices == 2 ? Triple{0, 0, 1} : combination(*this, basis.derivatives(at, 1)));
}

double SurfaceFacet::area() const {
  return length(area_normal(basis.centre())) * (basis.n_vertices == 3 ? 0.5 : basis.n_vertices);
}

double SurfaceFacet::diameter() const {
  double most = 0;
  for (int a = 0; a < basis.n_vertices; ++a) {
    for (int b = 0; b < a; ++b) most = std::max(most, length(difference(x[a], x[b])));
  }
  return most;
}

double SurfaceFacet::bulge() const {
  const int n = basis.n_vertices;
  double most = 0;
  for (int k = n; k < basis.n_nodes; ++k) {
    const int count = k == 8 ? 4 : 2;
    Triple offset{};
    for (int v = k - n; v < k - n + count; ++v) {
      offset = plus_times(offset, 1.0 / count, difference(x[k], x[v % n]));
    }
    most = std::max(most, length(offset));
  }
  return most;
}

}  // namespace cementite::detail
