// The nearest-neighbour search sorts the points into a uniform grid of bins, and finds a bin by
// binary search.

#include "cementite/fem/grid/detail/points.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "cementite/core/error.hpp"

namespace cementite::detail {

std::string describe_point(const HostPoint& x, int dimension) {
  std::string result;
  for (int d = 0; d < dimension; ++d)
    result += text(d == 0 ? "(" : ", ", std::setprecision(9), x[d]);
  return result + ")";
}

double distance(const HostPoint& a, const HostPoint& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

BoundingBox::BoundingBox(const std::vector<HostPoint>& points) : lower(points.at(0)), upper(lower) {
  include(points);
}

void BoundingBox::include(const std::vector<HostPoint>& points) {
  for (const HostPoint& x : points) {
    for (int d = 0; d < 3; ++d) {
      lower[d] = std::min(lower[d], x[d]);
      upper[d] = std::max(upper[d], x[d]);
    }
  }
}

std::vector<Index> match_points(const std::vector<HostPoint>& queries,
                                const std::vector<HostPoint>& points, double radius) {
  std::vector<Index> matches(queries.size(), -1);
  if (points.empty()) return matches;
  const BoundingBox box(points);
  // Bins are at least twice as wide as the radius, so a query visits at most two along each axis.
  const double width = std::max({2 * radius, 1e-15 * box.diagonal(), 1e-300});
  using Bin = std::array<GlobalIndex, 3>;
  const auto bin_of = [&](const HostPoint& x, double shift) {
    Bin bin{};
    for (int d = 0; d < 3; ++d) {
      const double inside = std::clamp(x[d] + shift, box.lower[d], box.upper[d]);
      bin[d] = static_cast<GlobalIndex>((inside - box.lower[d]) / width);
    }
    return bin;
  };
  std::vector<std::pair<Bin, Index>> sorted;
  sorted.reserve(points.size());
  for (Index k = 0; k < std::ssize(points); ++k) sorted.emplace_back(bin_of(points[k], 0), k);
  std::sort(sorted.begin(), sorted.end());

  for (std::size_t q = 0; q < queries.size(); ++q) {
    const Bin low = bin_of(queries[q], -radius), high = bin_of(queries[q], radius);
    double nearest = radius;
    for (GlobalIndex i = low[0]; i <= high[0]; ++i) {
      for (GlobalIndex j = low[1]; j <= high[1]; ++j) {
        auto at = std::lower_bound(sorted.begin(), sorted.end(), std::pair(Bin{i, j, low[2]}, 0));
        for (; at != sorted.end() && at->first <= Bin{i, j, high[2]}; ++at) {
          const double gap = distance(queries[q], points[at->second]);
          if (gap > nearest) continue;
          nearest = gap;
          matches[q] = at->second;
        }
      }
    }
  }
  return matches;
}

}  // namespace cementite::detail
