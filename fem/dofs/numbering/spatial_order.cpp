#include "cementite/fem/dofs/numbering/spatial_order.hpp"

#include <bit>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"

namespace cementite::detail {
namespace {

// The direction along which a run of points is sorted before it is halved.
struct Bisection {
  int axis;
  double low;
  double length;
};

// A sample of each run shows its longest side well enough, and needs no reduction.
void choose_cuts(const ExecutionSpace& space, const DeviceArray<double>& points, int dim,
                 const DeviceArray<Index>& order, GlobalIndex run,
                 const DeviceArray<Bisection>& cuts) {
  const auto size = static_cast<GlobalIndex>(order.size());
  for_each(
      space, "Cementite::spatial_order::cuts", ceil_div(size, run), KOKKOS_LAMBDA(GlobalIndex r) {
        const GlobalIndex count = min(run, size - r * run);
        const int samples = static_cast<int>(min<GlobalIndex>(count, 61));
        double low[3] = {};
        double high[3] = {};
        for (int s = 0; s < samples; ++s) {
          // Steps of the golden ratio do not fall into step with a lattice.
          const double turn = s * 0.6180339887498949;
          const double at = (turn - static_cast<int>(turn)) * static_cast<double>(count);
          const GlobalIndex point = order(r * run + (samples == count ? s : GlobalIndex(at)));
          for (int d = 0; d < 3; ++d) {
            const double x = d < dim ? points(point * dim + d) : 0;
            low[d] = s == 0 ? x : min(low[d], x);
            high[d] = s == 0 ? x : max(high[d], x);
          }
        }
        Bisection cut{0, 0, 0};
        for (int d = 0; d < 3; ++d) {
          if (high[d] - low[d] > cut.length) cut = {d, low[d], high[d] - low[d]};
        }
        cuts(r) = cut;
      });
}

}  // namespace

DeviceArray<Index> spatial_order(const ExecutionSpace& space, const DeviceArray<double>& points,
                                 int dim) {
  const auto size = static_cast<Index>(points.size() / dim);
  PairSorter sorter(space, size);
  Kokkos::deep_copy(space, sorter.values(), iota(space, "Cementite::spatial_order", size));
  const auto cuts =
      allocate<Bisection>(space, "Cementite::spatial_order::cuts", ceil_div(size, spatial_leaf));
  GlobalIndex run = spatial_leaf;
  while (run < size) run *= 2;

  // One sort halves all the runs of a level: its keys are the run, then the place along the cut.
  for (; run > spatial_leaf; run /= 2) {
    const auto order = sorter.values();
    const auto keys = sorter.keys();
    choose_cuts(space, points, dim, order, run, cuts);
    const GlobalIndex n_runs = ceil_div<GlobalIndex>(size, run);
    const int bits =
        min(16, 32 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n_runs))));
    const double top = (1 << bits) - 1;
    for_each(
        space, "Cementite::spatial_order::keys", size, KOKKOS_LAMBDA(GlobalIndex k) {
          const Bisection cut = cuts(k / run);
          const double x = points(GlobalIndex{order(k)} * dim + cut.axis) - cut.low;
          const double along = cut.length > 0 ? 0.25 + 0.5 * x / cut.length : 0;
          keys(k) = static_cast<std::uint32_t>(k / run) << bits |
                    static_cast<std::uint32_t>(top * min(max(along, 0.0), 1.0));
        });
    sorter.sort(n_runs << bits);
  }
  return sorter.values();
}

}  // namespace cementite::detail
