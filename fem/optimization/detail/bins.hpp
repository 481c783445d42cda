#pragma once

// A box of points, and its division into equal cubes.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {

/// The default is the box of no points.
struct PointBox {
  Vec<3> lower = {infinity, infinity, infinity};
  Vec<3> upper = {-infinity, -infinity, -infinity};

  [[nodiscard]] CEMENTITE_INLINE bool empty() const { return !(lower[0] <= upper[0]); }

  [[nodiscard]] CEMENTITE_INLINE PointBox joined(const PointBox& other) const {
    PointBox both = *this;
    for (int d = 0; d < 3; ++d) {
      both.lower[d] = min(lower[d], other.lower[d]);
      both.upper[d] = max(upper[d], other.upper[d]);
    }
    return both;
  }

  /// Whether the gap between the boxes is at most `distance` along each axis.
  [[nodiscard]] CEMENTITE_INLINE bool is_near(const PointBox& other, double distance) const {
    for (int d = 0; d < 3; ++d) {
      if (lower[d] - other.upper[d] > distance || other.lower[d] - upper[d] > distance)
        return false;
    }
    return true;
  }
};

/// The box of `count` points on the device.
PointBox bounding_box(const ExecutionSpace& space, const Vec<3>* points, Index count);

/// The bins are numbered along x first. Those at the sides also take all points beyond them.
struct Bins {
  Vec<3> origin;
  double width;
  Index counts[3];

  [[nodiscard]] CEMENTITE_INLINE Index size() const { return counts[0] * counts[1] * counts[2]; }

  /// A point's offset from the origin, in widths of a bin.
  [[nodiscard]] CEMENTITE_INLINE Vec<3> scaled(const Vec<3>& point) const {
    return (point - origin) / width;
  }

  /// The bin of a scaled coordinate along one axis.
  [[nodiscard]] CEMENTITE_INLINE Index along(int axis, double at) const {
    return static_cast<Index>(min(max(at, 0.0), counts[axis] - 1.0));
  }

  [[nodiscard]] CEMENTITE_INLINE Index number(Index i, Index j, Index k) const {
    return (k * counts[1] + j) * counts[0] + i;
  }

  [[nodiscard]] CEMENTITE_INLINE Index containing(const Vec<3>& point) const {
    const Vec<3> at = scaled(point);
    return number(along(0, at[0]), along(1, at[1]), along(2, at[2]));
  }
};

/// Covers the box with at most `most` bins, or with one, as narrow as `least_width` allows.
Bins make_bins(const PointBox& box, double least_width, Index most);

}  // namespace cementite::detail
