// Finds the box of some points, and chooses the width of its bins.

#include "cementite/fem/optimization/detail/bins.hpp"

#include <algorithm>

namespace cementite::detail {

PointBox bounding_box(const ExecutionSpace& space, const Vec<3>* points, Index count) {
  const Index n_boxes = std::min(ceil_div(count, 256), 1 << 14);
  const char* label = "Cementite::bounding_box";
  const auto boxes = allocate_filled<PointBox>(space, label, n_boxes);
  for_each(
      space, label, n_boxes, KOKKOS_LAMBDA(Index first) {
        PointBox box = boxes(first);
        for (GlobalIndex k = first; k < count; k += n_boxes)
          box = box.joined({points[k], points[k]});
        boxes(first) = box;
      });
  PointBox all;
  for (const PointBox& box : to_host(space, boxes)) all = all.joined(box);
  return all;
}

Bins make_bins(const PointBox& box, double least_width, Index most) {
  if (box.empty()) return {{}, 1, {1, 1, 1}};
  const double limit = std::max(most, 1);
  const Vec<3> extent = box.upper - box.lower;
  double width = std::max({least_width, extent[0] / limit, extent[1] / limit, extent[2] / limit,
                           std::numeric_limits<double>::min()});
  const auto count = [&](int axis) { return std::floor(extent[axis] / width) + 1; };
  while (count(0) * count(1) * count(2) > limit) width *= 1.002;
  Bins bins{box.lower, width, {}};
  for (int d = 0; d < 3; ++d) bins.counts[d] = static_cast<Index>(count(d));
  return bins;
}

}  // namespace cementite::detail
