// Sorts the centroids into bins, and computes each weight where it is needed.

#include "cementite/fem/optimization/radius_filter.hpp"

#include "cementite/core/device/sort.hpp"
#include "cementite/fem/grid/cell_volumes.hpp"
#include "cementite/fem/optimization/detail/bins.hpp"
#include "cementite/fem/optimization/detail/nearby_cells.hpp"

namespace cementite {
namespace detail {

// The cells in the order of their bins. Lengths are in widths of a bin.
struct BinnedCells {
  Bins bins;
  DeviceArray<Index> cells;     // [position]
  DeviceArray<Index> offsets;   // [bin + 1]
  DeviceArray<double> x, y, z;  // [position]
};

namespace {

// A part's own cells, followed by the nearby cells of other parts, in two arrays.
template <class T>
struct OwnedAndNearby {
  const T* owned;
  const T* nearby;
  Index n_owned;

  CEMENTITE_INLINE const T& operator[](Index k) const {
    return k < n_owned ? owned[k] : nearby[k - n_owned];
  }
};

// Sums the values around each owned cell, with weights that fall linearly to 0 at the radius. A
// row of bins along x is one run of positions, of which only the sphere's chord is searched.
// Neighbouring threads read neighbouring positions.
struct SumInCones {
  BinnedCells sorted;
  double radius;
  Index n_owned;
  const double* values;  // [position]
  double* sums;          // [cell]

  // The distance from a coordinate to a bin along one axis.
  CEMENTITE_INLINE static double gap(double at, Index bin) {
    return max(0.0, max(bin - at, at - (bin + 1)));
  }

  KOKKOS_FUNCTION void operator()(Index own) const {
    const Index cell = sorted.cells(own);
    if (cell >= n_owned) return;
    const Bins& bins = sorted.bins;
    const double x = sorted.x(own), y = sorted.y(own), z = sorted.z(own);
    const double square = radius * radius, slope = 1 / radius;
    const Index first_j = bins.along(1, y - radius), last_j = bins.along(1, y + radius);
    const Index last_k = bins.along(2, z + radius);
    double sum = 0;
    for (Index k = bins.along(2, z - radius); k <= last_k; ++k) {
      for (Index j = first_j; j <= last_j; ++j) {
        const double left = square - gap(z, k) * gap(z, k) - gap(y, j) * gap(y, j);
        if (left <= 0) continue;
        const double chord = sqrt(left);
        const Index row = bins.number(0, j, k);
        const Index end = sorted.offsets(row + bins.along(0, x + chord) + 1);
        for (Index p = sorted.offsets(row + bins.along(0, x - chord)); p < end; ++p) {
          const double dx = sorted.x(p) - x, dy = sorted.y(p) - y, dz = sorted.z(p) - z;
          const double distance = dx * dx + dy * dy + dz * dz;
          if (distance < square) sum += (1 - slope * sqrt(distance)) * values[p];
        }
      }
    }
    sums[cell] = sum;
  }
};

template <class T>
DeviceArray<T> fetch_nearby(const IndexMap& map, const T* owned) {
  auto nearby =
      allocate<T>(map.context().space(), "Cementite::RadiusFilter::nearby", map.n_ghosts());
  map.begin_update(owned, sizeof(T));
  map.end_update(owned, nearby.data(), sizeof(T));
  return nearby;
}

BinnedCells sort_into_bins(const IndexMap& map, const Vec<3>* centroids, double radius) {
  const ExecutionSpace& space = map.context().space();
  const char* label = "Cementite::RadiusFilter::bins";
  const Index n = map.n_local();
  const auto nearby = fetch_nearby(map, centroids);
  const OwnedAndNearby<Vec<3>> points{centroids, nearby.data(), map.n_owned()};
  const PointBox box = bounding_box(space, centroids, map.n_owned())
                           .joined(bounding_box(space, nearby.data(), map.n_ghosts()));
  // Finer bins would save few distances, and cost more rows.
  const Bins bins = make_bins(box, radius / 4, n);
  BinnedCells sorted{bins, {}, {}, {}, {}, {}};
  {
    PairSorter sorter(space, n);
    const auto keys = sorter.keys();
    const auto cells = sorter.values();
    for_each(
        space, label, n, KOKKOS_LAMBDA(Index k) {
          keys(k) = bins.containing(points[k]);
          cells(k) = k;
        });
    sorter.sort(bins.size());
    sorted.cells = sorter.values();
    sorted.offsets = sorter.key_offsets(bins.size());
  }
  for (auto* axis : {&sorted.x, &sorted.y, &sorted.z}) *axis = allocate<double>(space, label, n);
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index p) {
        const Vec<3> at = bins.scaled(points[sorted.cells(p)]);
        sorted.x(p) = at[0];
        sorted.y(p) = at[1];
        sorted.z(p) = at[2];
      });
  space.fence();  // the kernel reads `nearby`
  return sorted;
}

// Replaces the owned values by their sums with the weights H. `work` has shape [position].
void sum_in_cones(const IndexMap& map, const BinnedCells& sorted, double radius,
                  const DeviceArray<double>& work, double* values) {
  const ExecutionSpace& space = map.context().space();
  const auto nearby = fetch_nearby<double>(map, values);
  const OwnedAndNearby<double> all{values, nearby.data(), map.n_owned()};
  const auto cells = sorted.cells;
  for_each(
      space, "Cementite::RadiusFilter::gather", map.n_local(),
      KOKKOS_LAMBDA(Index p) { work(p) = all[cells(p)]; });
  // Beyond these limits all weights are 1, or only a cell's own counts, and squares could overflow.
  const double reach = std::clamp(radius / sorted.bins.width, 1e-100, 1e100);
  for_each(space, "Cementite::RadiusFilter::sum", map.n_local(),
           SumInCones{sorted, reach, map.n_owned(), work.data(), values});
}

void divide_owned(const IndexMap& map, double* values, const double* divisors) {
  for_each(
      map.context().space(), "Cementite::RadiusFilter::divide", map.n_owned(),
      KOKKOS_LAMBDA(Index cell) { values[cell] /= divisors[cell]; });
}

}  // namespace
}  // namespace detail

struct RadiusFilter::State {
  IndexMap map;  // of the owned cells, with the nearby cells as its ghosts
  double radius;
  CellData<double> row_sums;
  detail::BinnedCells sorted;
  DeviceArray<double> work;
};

RadiusFilter::RadiusFilter(const GridBase& grid, double radius) : CellFilter(grid, radius) {
  const CellData<Vec<3>> centroids = cell_centroids(grid);
  const IndexMap map = detail::map_nearby_cells(centroids, radius);
  const auto sorted = detail::sort_into_bins(map, centroids.view().values, radius);
  const auto work = detail::allocate<double>(grid.context().space(),
                                             "Cementite::RadiusFilter::work", map.n_local());
  CellData<double> row_sums = volumes();
  detail::sum_in_cones(map, sorted, radius, work, row_sums.view().values);
  state_ = std::make_shared<const State>(State{map, radius, std::move(row_sums), sorted, work});
}

void RadiusFilter::filter(CellData<double>& values, bool transposed) const {
  const auto& [map, radius, row_sums, sorted, work] = *state_;
  double* data = values.view().values;
  if (transposed) detail::divide_owned(map, data, row_sums.view().values);
  if (!transposed) scale_by_volumes(values, false);
  detail::sum_in_cones(map, sorted, radius, work, data);
  if (transposed) scale_by_volumes(values, false);
  if (!transposed) detail::divide_owned(map, data, row_sums.view().values);
}

}  // namespace cementite
