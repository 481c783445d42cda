#pragma once

// The periodic pairs of a grid, which `adapt` refines and coarsens alike. This header needs no
// Kokkos.

#include <string>
#include <vector>

#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite {

class GridBase;

namespace detail {

/// Two facet sets or node sets, and the affine map from the first to the second.
struct PeriodicSides {
  std::string mirror, image;
  Triple mirror_center = {}, image_center = {};
  std::array<Triple, 3> matrix = {};  ///< [row], for offsets from the centres
  double reach = 0;                   ///< the largest distance between matching points
};

/// Records a pair in the grid, and so in the grids adapted from it. The map is fitted to this
/// part's matching points, `from[k]` on the mirror and `to[k]` on the image. The call is
/// collective.
void remember_periodic_sides(const GridBase& grid, const std::string& mirror,
                             const std::string& image, const std::vector<Triple>& from,
                             const std::vector<Triple>& to, double reach);

}  // namespace detail
}  // namespace cementite
