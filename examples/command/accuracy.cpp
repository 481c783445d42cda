#include "command/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace command {

using namespace cementite;

double scale_of(const Vector<double>& u, double least) {
  return std::max({maximum(u), -minimum(u), least, std::numeric_limits<double>::min()});
}

double negligible(double precision) { return std::max(1e-7, 100 * precision); }

Accuracy judge(ErrorEstimate estimate, const Circumstances& known) {
  const GridBase& grid = estimate.squared.grid();
  const double absolute = estimate.absolute * known.scale;
  const auto evenly = [&](double relative, double dismissed = 0) {
    const double share = relative / static_cast<double>(grid.n_global_cells());
    return Accuracy{relative, absolute, CellData<double>(grid, 1), share, dismissed};
  };
  // A uniform temperature or a rigid motion has a flux of mere noise. Neither that nor a uniform
  // flux can balance a load on the volume, so the mesh then has no dofs with which to answer it.
  const double noise = known.precision * estimate.noise_gain;
  if (estimate.flux_norm <= noise) return evenly(known.has_volume_load() ? 1 : 0);
  if (grid.n_global_cells() == 1) return evenly(1);
  // A slender body moves far more than it is strained, so its true error may lie below the noise.
  if (estimate.absolute <= noise && estimate.relative <= negligible(known.precision)) {
    return known.order == 1 && known.has_volume_load() ? evenly(1) : evenly(0, estimate.relative);
  }
  const double whole = std::pow(std::hypot(estimate.absolute, estimate.flux_norm), 2);
  return {estimate.relative, absolute, std::move(estimate.squared), 1 / whole};
}

void add_indicator(const Accuracy& accuracy, VtuFile& file) {
  const auto squared = accuracy.squared.view();
  const double factor = accuracy.to_relative;
  file.add_cell_data("error_indicator", map_cells(
                                            accuracy.squared.grid(), KOKKOS_LAMBDA(Index cell) {
                                              return cementite::sqrt(factor * squared[cell]);
                                            }));
}

}  // namespace command
