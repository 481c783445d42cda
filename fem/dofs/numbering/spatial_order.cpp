// Recursive coordinate bisection on the device, with one radix sort for each level of the tree.

#include "cementite/fem/dofs/numbering/spatial_order.hpp"

#include <bit>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"

namespace cementite::detail {
namespace {

// The axis along which a run of points is sorted before it is split, and the run's extent there.
struct Bisection {
  int axis;
  double low;
  double scale;  // 1 / extent, or 0 if the run has no extent
};

// Estimates the bounding box of each run from a sample of its points. That is accurate enough to
// find the longest side, and needs no reduction.
void choose_bisections(const ExecutionSpace& space, const DeviceArray<double>& points, int dim,
                       const DeviceArray<Index>& order, GlobalIndex run,
                       const DeviceArray<Bisection>& bisections) {
  const auto size = static_cast<GlobalIndex>(order.size());
  for_each(
      space, "Cementite::spatial_order::bisections", ceil_div(size, run),
      KOKKOS_LAMBDA(GlobalIndex r) {
        const GlobalIndex count = min(run, size - r * run);
        const int samples = static_cast<int>(min<GlobalIndex>(count, 61));
        double low[3] = {};
        double high[3] = {};
        for (int s = 0; s < samples; ++s) {
          // Multiples of the golden ratio modulo 1 avoid aliasing with a structured grid.
          const double multiple = s * 0.6180339887498949;
          const double at = (multiple - static_cast<int>(multiple)) * static_cast<double>(count);
          const GlobalIndex point = order(r * run + (samples == count ? s : GlobalIndex(at)));
          for (int d = 0; d < 3; ++d) {
            const double x = d < dim ? points(point * dim + d) : 0;
            low[d] = s == 0 ? x : min(low[d], x);
            high[d] = s == 0 ? x : max(high[d], x);
          }
        }
        int axis = 0;
        for (int d = 1; d < 3; ++d) axis = high[d] - low[d] > high[axis] - low[axis] ? d : axis;
        const double extent = high[axis] - low[axis];
        bisections(r) = {axis, low[axis], extent > 0 ? 1 / extent : 0};
      });
}

}  // namespace

DeviceArray<Index> spatial_order(const ExecutionSpace& space, const DeviceArray<double>& points,
                                 int dim) {
  const auto size = static_cast<Index>(points.size() / dim);
  PairSorter sorter(space, size);
  copy_array(space, sorter.values(), iota(space, "Cementite::spatial_order", size));
  const auto bisections = allocate<Bisection>(space, "Cementite::spatial_order::bisections",
                                              ceil_div(size, spatial_leaf));
  GlobalIndex run = spatial_leaf;
  while (run < size) run *= 2;

  // One sort splits all runs of a level. A key has the run in its high bits, and the quantized
  // coordinate along the run's axis in its low bits.
  for (; run > spatial_leaf; run /= 2) {
    const auto order = sorter.values();
    const auto keys = sorter.keys();
    choose_bisections(space, points, dim, order, run, bisections);
    const GlobalIndex n_runs = ceil_div<GlobalIndex>(size, run);
    const int bits =
        min(16, 32 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n_runs))));
    const int level = std::countr_zero(static_cast<std::uint64_t>(run / spatial_leaf));
    const double top = (1 << bits) - 1;
    for_each(
        space, "Cementite::spatial_order::keys", size, KOKKOS_LAMBDA(GlobalIndex k) {
          const std::uint32_t r = static_cast<std::uint32_t>(k) / spatial_leaf >> level;
          const Bisection bisection = bisections(r);
          const double x = points(GlobalIndex{order(k)} * dim + bisection.axis) - bisection.low;
          // Leave a margin on both sides, for points outside the sampled extent.
          const double along = 0.25 + 0.5 * x * bisection.scale;
          keys(k) = r << bits |
                    static_cast<std::uint32_t>(static_cast<int>(top * min(max(along, 0.0), 1.0)));
        });
    sorter.sort_runs(run, bits);
  }
  return sorter.values();
}

}  // namespace cementite::detail
