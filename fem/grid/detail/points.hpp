#pragma once

// Points on the host, their bounding boxes, and a nearest-neighbour search. This header needs no
// Kokkos.

#include <array>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// A point in up to three dimensions. Unused coordinates are 0.
using HostPoint = std::array<double, 3>;

/// Formats a point for an error message, as in "(0.5, 1)".
std::string describe_point(const HostPoint& x, int dimension);

double distance(const HostPoint& a, const HostPoint& b);

/// The axis-aligned bounding box of a list of points, which must not be empty.
struct BoundingBox {
  explicit BoundingBox(const std::vector<HostPoint>& points);

  void include(const std::vector<HostPoint>& points);
  [[nodiscard]] double diagonal() const { return distance(lower, upper); }

  HostPoint lower, upper;
};

/// Returns, for each query, the index of the nearest of `points` within `radius`, or -1. Takes O(n
/// log n) time.
std::vector<Index> match_points(const std::vector<HostPoint>& queries,
                                const std::vector<HostPoint>& points, double radius);

}  // namespace cementite::detail
