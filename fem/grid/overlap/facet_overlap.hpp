#pragma once

// Finds where the facets of two surfaces lie on each other, and makes quadrature rules there. This
// header needs no Kokkos.

#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/grid/overlap/surface_facet.hpp"

namespace cementite::detail {

/// A quadrature point, in the reference coordinates of both facets.
struct OverlapPoint {
  FacetPlace own, other;
  double weight = 0;
};

/// The region that a facet has in common with another, seen along its own normal.
struct FacetOverlap {
  Index other = 0;
  double area = 0;
  double least_gap = 0, most_gap = 0;  ///< the distances between the facets, over the points
  double penetration = 0;              ///< how far the other facet reaches behind this one
  std::vector<OverlapPoint> points = {};
};

/// Returns the overlaps of `facet` with those `candidates` among `others` that face it, are within
/// reach, and are not hidden behind nearer ones. The rules integrate products of two functions of
/// total degree `degree`: exactly on affine facets, and else to high accuracy.
std::vector<FacetOverlap> find_overlaps(const SurfaceFacet& facet,
                                        const std::vector<SurfaceFacet>& others,
                                        const std::vector<Index>& candidates, int degree);

/// The point of a facet onto which x projects, or a point of its outline if x lies beside it.
FacetPlace project_onto(const SurfaceFacet& facet, const Triple& x);

}  // namespace cementite::detail
