// Recovery at order 1. A linear fit needs only the means and first moments of the patch's cells,
// and only its value at the vertex is kept.

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/post/recovery/sampled_flux.hpp"

namespace cementite::detail {
namespace {

/// The mean of a batch of the flux over a cell, and its covariance with the position.
struct FluxMoments {
  FluxBatch mean;
  FluxBatch along[3];
};

/// `moments`, [cell][batch], is null on a grid of simplices, in which the flux is constant.
struct TakeMoments {
  SampledFlux flux;
  FluxMoments* moments;

  KOKKOS_FUNCTION void operator()(Index cell) const {
    const CellPlaces places(flux, cell);
    Vec<3> offsets[12];  // a pyramid has the most samples
    const Spread spread =
        spread_of(flux, cell, places, [&](int sample, const Vec<3>& x) { offsets[sample] = x; });
    flux.spreads[cell] = spread;
    if (moments == nullptr) return;
    const Vec<3> centre = spread.centre - places.origin();
    const double scale = spread.weight > 0 ? 1 / spread.weight : 0;
    for (int batch = 0; batch < flux.n_batches(); ++batch) {
      // Relative to one sample, a uniform flux has no moments however the centre was rounded.
      const FluxBatch first = flux.value(cell, 0, batch);
      FluxMoments sum{first, {}};
      for (int s = 1; s < flux.rule(cell).n_samples; ++s) {
        const FluxBatch part = scale * flux.weight(cell, s) * (flux.value(cell, s, batch) - first);
        sum.mean += part;
        CEMENTITE_UNROLL
        for (int d = 0; d < 3; ++d) sum.along[d] += (offsets[s][d] - centre[d]) * part;
      }
      moments[GlobalIndex{cell} * flux.n_batches() + batch] = sum;
    }
  }
};

struct FitAtVertex {
  SampledFlux flux;
  const FluxMoments* moments;
  FluxBatch* values;  ///< [node][batch]

  KOKKOS_FUNCTION void operator()(Index vertex) const {
    const Spread patch = flux.patch(vertex);
    if (!(patch.weight > 0)) return;
    const Tensor<3> axes = patch_axes(patch.covariance, flux.cell_dim, flux.grid.dimension);
    // The fit's value at the vertex is the mean of the flux times 1 + slope · (x - centre).
    const Vec<3> slope = -dot(dot(axes, patch.centre), axes);
    const Vec<3> origin = flux.position(vertex);
    for (int batch = 0; batch < flux.n_batches(); ++batch) {
      FluxBatch sum{};
      for (Index k = flux.offsets[vertex]; k < flux.offsets[vertex + 1]; ++k) {
        const Index cell = flux.around[k];
        const Spread& own = flux.spreads[cell];
        const double factor = 1 + dot(slope, own.centre - origin - patch.centre);
        if (moments == nullptr) {
          sum += own.weight * factor * flux.value(cell, 0, batch);
        } else {
          const FluxMoments& m = moments[GlobalIndex{cell} * flux.n_batches() + batch];
          sum += own.weight * (factor * m.mean + slope[0] * m.along[0] + slope[1] * m.along[1] +
                               slope[2] * m.along[2]);
        }
      }
      values[GlobalIndex{vertex} * flux.n_batches() + batch] = sum / patch.weight;
    }
  }
};

struct CompareWithVertices {
  SampledFlux flux;
  const FluxBatch* values;
  double* squared;

  KOKKOS_FUNCTION void operator()(Index cell) const {
    const double weight = flux.spreads[cell].weight;
    if (!(weight > 0)) return;
    const RecoveryRule& rule = flux.rule(cell);
    const int n = rule.n_vertices;
    double sum = 0;
    for (int batch = 0; batch < flux.n_batches(); ++batch) {
      const auto recovered = [&](int v) {
        return values[GlobalIndex{flux.grid.nodes(cell)[v]} * flux.n_batches() + batch];
      };
      if (rule.simplex) {  // its mass matrix is a multiple of the identity plus a matrix of ones
        const FluxBatch own = flux.value(cell, 0, batch);
        FluxBatch total{};
        double squares = 0;
        for (int v = 0; v < n; ++v) {
          const FluxBatch difference = recovered(v) - own;
          total += difference;
          squares += dot(difference, difference);
        }
        sum += weight * (squares + dot(total, total)) / (n * (n + 1));
      } else {
        FluxBatch nodal[8];
        for (int v = 0; v < n; ++v) nodal[v] = recovered(v);
        sum += squared_difference(flux, cell, batch, nodal);
      }
    }
    squared[cell] = sum;
  }
};

}  // namespace

void compare_with_linear_fits(const GridBase& grid, const SampledFlux& flux, double* squared) {
  const ExecutionSpace& space = grid.context().space();
  const bool simplices = std::ranges::all_of(
      grid.kinds(), [](CellKind kind) { return reference_shape(kind.shape).simplex; });
  const char* label = "Cementite::estimate_error::moments";
  const GlobalIndex n_batches = flux.n_batches();
  const auto storage =
      allocate<FluxMoments>(space, label, simplices ? 0 : grid.n_cells() * n_batches);
  FluxMoments* moments = simplices ? nullptr : storage.data();
  for_each(space, label, grid.n_cells(), TakeMoments{flux, moments});

  label = "Cementite::estimate_error::fit";
  const auto values = allocate<FluxBatch>(space, label, grid.n_nodes() * n_batches);
  for_each(space, label, grid.n_nodes(), FitAtVertex{flux, moments, values.data()});
  for_each(space, "Cementite::estimate_error::compare", grid.n_owned_cells(),
           CompareWithVertices{flux, values.data(), squared});
  space.fence();  // the kernels read these arrays
}

}  // namespace cementite::detail
