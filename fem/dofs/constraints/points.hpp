#pragma once

// Positions of nodes on the host. This header needs no Kokkos.

#include <array>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Coordinates that space lacks are 0.
using HostPoint = std::array<double, 3>;

/// For messages: "(0.5, 1)".
std::string describe_point(const HostPoint& x, int dimension);

double distance(const HostPoint& a, const HostPoint& b);

/// The box round some points, of which there must be one.
struct BoundingBox {
  explicit BoundingBox(const std::vector<HostPoint>& points);

  void include(const std::vector<HostPoint>& points);
  [[nodiscard]] double diagonal() const { return distance(lower, upper); }

  HostPoint lower, upper;
};

/// For each query the nearest of `points` within `reach`, or -1. Takes n log n steps.
std::vector<Index> match_points(const std::vector<HostPoint>& queries,
                                const std::vector<HostPoint>& points, double reach);

}  // namespace cementite::detail
