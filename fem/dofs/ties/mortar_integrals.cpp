// Integrates products of shape functions over the overlaps of two surfaces' facets.

#include <algorithm>

#include "cementite/core/host/chunks.hpp"
#include "cementite/fem/dofs/ties/mortar.hpp"
#include "cementite/fem/elements/quadrature.hpp"
#include "cementite/fem/grid/overlap/facet_overlap.hpp"
#include "cementite/fem/grid/overlap/facet_tree.hpp"

namespace cementite::detail {
namespace {

NodeWeights whole_integrals(const SurfaceFacet& facet, const FacetBasis& basis, bool axisymmetric) {
  static const std::array rules = {quadrature_points(Shape::line, 3),
                                   quadrature_points(Shape::triangle, 2),
                                   quadrature_points(Shape::quadrilateral, 2)};
  NodeWeights sums{};
  for (const QuadraturePoint& point : rules[basis.n_vertices - 2]) {
    const FacetPlace at = {point.coordinates[0], point.coordinates[1]};
    const double weight =
        point.weight * length(facet.area_normal(at)) * (axisymmetric ? facet.position(at)[0] : 1);
    const NodeWeights values = basis.values(at);
    for (int k = 0; k < basis.n_nodes; ++k) sums[k] += weight * values[k];
  }
  return sums;
}

void add_overlap(const SurfaceFacet& facet, const FacetBasis& basis, const FacetTrace& partner,
                 const FacetOverlap& overlap, bool axisymmetric, MortarIntegrals& sums) {
  const int n = basis.n_nodes, m = partner.basis.n_nodes;
  std::array<std::ptrdiff_t, most_facet_nodes> columns{};
  for (int k = 0; k < m; ++k) {
    columns[k] = std::find(sums.columns.begin() + n, sums.columns.end(), partner.nodes[k]) -
                 sums.columns.begin();
    if (columns[k] == std::ssize(sums.columns)) sums.columns.push_back(partner.nodes[k]);
  }
  sums.products.resize(sums.columns.size() * n);
  for (const OverlapPoint& point : overlap.points) {
    const double weight = point.weight * (axisymmetric ? facet.position(point.own)[0] : 1);
    const NodeWeights own = basis.values(point.own), other = partner.basis.values(point.other);
    const auto add = [&](std::ptrdiff_t column, double factor) {
      for (int j = 0; j < n; ++j) sums.products[column * n + j] += factor * own[j];
    };
    for (int k = 0; k < n; ++k) add(k, weight * own[k]);
    for (int k = 0; k < m; ++k) add(columns[k], weight * other[k]);
  }
}

}  // namespace

TieSurface TieSurface::subset(const std::vector<Index>& list) const {
  TieSurface part;
  for (const Index k : list) {
    part.facets.push_back(facets[k]);
    part.traces.push_back(traces[k]);
  }
  return part;
}

std::vector<MortarIntegrals> mortar_integrals(const TieSurface& secondary,
                                              const TieSurface& primary, bool axisymmetric) {
  const FacetTree tree(primary.facets);
  std::vector<MortarIntegrals> all(secondary.facets.size());
  const auto integrate = [&](Index k) {
    const SurfaceFacet& facet = secondary.facets[k];
    const FacetTrace& trace = secondary.traces[k];
    const std::vector<Index> candidates = tree.near(facet);
    int degree = trace.basis.degree();
    for (const Index other : candidates) {
      degree = std::max(degree, primary.traces[other].basis.degree());
    }
    MortarIntegrals& sums = all[k];
    sums.whole = whole_integrals(facet, trace.basis, axisymmetric);
    sums.columns.assign(trace.nodes.begin(), trace.nodes.begin() + trace.basis.n_nodes);
    const double rounding = 1e-11 * facet.diameter() + 1e-15 * length(facet.x[0]);
    for (const FacetOverlap& overlap : find_overlaps(facet, primary.facets, candidates, degree)) {
      const SurfaceFacet& other = primary.facets[overlap.other];
      add_overlap(facet, trace.basis, primary.traces[overlap.other], overlap, axisymmetric, sums);
      sums.partners.push_back(overlap.other);
      sums.own_share += overlap.area / facet.area();
      sums.partner_share += overlap.area / other.area();
      sums.gap = sums.gap || std::max({overlap.most_gap, facet.bulge(), other.bulge()}) > rounding;
    }
  };
  map_chunks(static_cast<Index>(all.size()), [&](Index begin, Index end) {
    for (Index k = begin; k < end; ++k) integrate(k);
    return 0;
  });
  return all;
}

}  // namespace cementite::detail
