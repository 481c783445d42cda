// Each part publishes a coarse picture of where its cells lie, and the others offer it their cells
// near those places. A box alone would do for a brick, but not for a crooked part.

#include "cementite/fem/optimization/detail/nearby_cells.hpp"

#include <algorithm>

#include "cementite/fem/optimization/detail/bins.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

struct Footprint {
  static constexpr Index most_bins = 1 << 15;

  PointBox box;
  Bins bins;
  std::uint32_t occupied[most_bins / 32];  // a bit for each bin

  // The bins are at least as wide as the radius, so this looks at 27 or fewer.
  [[nodiscard]] CEMENTITE_INLINE bool is_near(const Vec<3>& point, double radius) const {
    if (!box.is_near({point, point}, radius)) return false;
    const Vec<3> at = bins.scaled(point);
    const double reach = radius / bins.width;
    for (Index k = bins.along(2, at[2] - reach); k <= bins.along(2, at[2] + reach); ++k) {
      for (Index j = bins.along(1, at[1] - reach); j <= bins.along(1, at[1] + reach); ++j) {
        for (Index i = bins.along(0, at[0] - reach); i <= bins.along(0, at[0] + reach); ++i) {
          const Index bin = bins.number(i, j, k);
          if ((occupied[bin / 32] >> bin % 32 & 1U) != 0) return true;
        }
      }
    }
    return false;
  }
};

constexpr const char* nearby_label = "Cementite::RadiusFilter::nearby_cells";

Footprint footprint_of(const ExecutionSpace& space, const Vec<3>* points, Index count,
                       double radius) {
  const PointBox box = bounding_box(space, points, count);
  const Bins bins = make_bins(box, radius, Footprint::most_bins);
  const auto marks = allocate_filled<Index>(space, nearby_label, bins.size());
  for_each(
      space, nearby_label, count,
      KOKKOS_LAMBDA(Index k) { Kokkos::atomic_fetch_max(&marks(bins.containing(points[k])), 1); });
  Footprint footprint{box, bins, {}};
  const std::vector<Index> occupied = to_host(space, marks);
  for (Index bin = 0; bin < bins.size(); ++bin) {
    if (occupied[bin] != 0) footprint.occupied[bin / 32] |= 1U << bin % 32;
  }
  return footprint;
}

std::vector<Index> points_near(const ExecutionSpace& space, const Vec<3>* points, Index count,
                               const Footprint& footprint, double radius) {
  const auto other = to_device(space, nearby_label, std::vector{footprint});
  const auto marks = allocate_filled<Index>(space, nearby_label, GlobalIndex{count} + 1);
  for_each(
      space, nearby_label, count,
      KOKKOS_LAMBDA(Index k) { marks(k) = other(0).is_near(points[k], radius) ? 1 : 0; });
  return to_host(space, list_marked(space, marks));
}

}  // namespace

IndexMap map_nearby_cells(const CellData<Vec<3>>& centroids, double radius) {
  const Context& context = centroids.grid().context();
  const Communicator& ranks = context.communicator();
  const Index n_owned = centroids.grid().n_owned_cells();
  if (ranks.size() == 1) return {context, n_owned};

  const Vec<3>* points = centroids.view().values;
  const GlobalIndex first = ranks.sum_below(n_owned);
  const auto footprints =
      ranks.concatenate(std::vector{footprint_of(context.space(), points, n_owned, radius)});
  std::vector<std::vector<GlobalIndex>> offers(ranks.size());
  for (int part = 0; part < ranks.size(); ++part) {
    const Footprint& other = footprints[part];
    if (part == ranks.rank() || !other.box.is_near(footprints[ranks.rank()].box, radius)) continue;
    for (const Index cell : points_near(context.space(), points, n_owned, other, radius))
      offers[part].push_back(first + cell);
  }
  return {context, n_owned, joined(exchange_lists(ranks, offers))};
}

}  // namespace cementite::detail
