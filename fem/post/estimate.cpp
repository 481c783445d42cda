// The steps from the samples of a flux to the error estimate. A part holds every cell that touches
// one of its own, so one halo exchange of the samples completes all the patches that it needs.

#include "cementite/fem/post/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/device/divisor.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/post/recovery/sampled_flux.hpp"

namespace cementite::detail {
namespace {

int recovery_degree(const DofHandlerBase& dofs) {
  int order = 1;
  for (const FieldInfo& field : dofs.fields()) order = std::max(order, field.order);
  int highest = 1;
  for (const CellKind kind : dofs.grid().kinds()) {
    highest = std::max(highest, Basis::max_order(kind.shape, Family::lagrange));
  }
  return std::min(order, highest);
}

/// The incidence of the vertices, with cells in place of the table's entries.
Incidence vertex_patches_of(const GridBase& grid) {
  const ExecutionSpace& space = grid.context().space();
  const Incidence incidence = vertex_incidence(space, grid.state().mesh);
  const Divisor width(grid.state().mesh.vertices_per_cell());
  Index* entries = incidence.entries.data();
  for_each(
      space, "Cementite::estimate_error::patches",
      static_cast<GlobalIndex>(incidence.entries.size()),
      KOKKOS_LAMBDA(Index k) { entries[k] = entries[k] / width; });
  return incidence;
}

/// The squared norm of the flux in a cell. It is infinite if a weight is negative.
CEMENTITE_INLINE double squared_flux(const SampledFlux& flux, Index cell) {
  double sum = 0;
  for (int s = 0; s < flux.rule(cell).n_samples; ++s) {
    const double* sample = flux.samples.at(cell, s);
    if (sample[0] < 0) return infinity;
    for (int c = 1; c <= flux.n_components(); ++c) sum += sample[0] * sample[c] * sample[c];
  }
  return sum;
}

/// Adds up the squares of ErrorEstimate's absolute, flux_norm and noise_gain.
struct SumEstimate {
  SampledFlux flux;
  double* squared;

  KOKKOS_FUNCTION void operator()(Index cell, double* sums) const {
    const double own = squared_flux(flux, cell);
    if (flux.is_alone(cell)) squared[cell] = own;
    sums[0] += squared[cell];
    sums[1] += own;
    // A line of length h has the variance h² / 12.
    const Spread& spread = flux.spreads[cell];
    const double variance = spread.covariance[0] + spread.covariance[1] + spread.covariance[2];
    if (variance > 0) sums[2] += spread.weight * flux.cell_dim / (12 * variance);
  }
};

// Always throws. nvcc cannot compile a lambda in a function that is declared noreturn.
void refuse_flux(const GridBase& grid, const SampledFlux& flux) {
  const IndexMap& cells = grid.cell_map();
  const GlobalIndex bad = first_where(
      cells, "Cementite::estimate_error::check",
      KOKKOS_LAMBDA(Index cell) { return !is_finite(squared_flux(flux, cell)); });
  agree_on_errors(cells.communicator(), [&] {
    if (!cells.owns(bad)) return;
    throw InputError(text("cannot estimate the error: in ",
                          grid.describe_cell(static_cast<Index>(bad - cells.first_owned())),
                          " the square of the flux is not finite, or its weight is negative"));
  });
  throw InputError(
      "cannot estimate the error: the flux overflows; choose units that bring it nearer to 1");
}

}  // namespace

FluxSamples::FluxSamples(const DofHandlerBase& dofs, int n_components)
    : degree(recovery_degree(dofs)) {
  CustomQuadrature rule;
  int n_points = 0;
  for (const CellKind kind : dofs.grid().kinds()) {
    rule[kind.shape] = sample_points(kind.shape, degree);
    n_points = std::max(n_points, static_cast<int>(rule[kind.shape].size()));
  }
  plans = make_plans(dofs, select_all_cells(dofs), rule_points(rule));
  const int width = 1 + n_components;
  const ExecutionSpace& space = dofs.context().space();
  values = allocate<double>(space, "Cementite::estimate_error::samples",
                            GlobalIndex{dofs.grid().n_cells()} * n_points * width);
  const auto is_confined = [](const FieldInfo& field) { return field.cell_set.has_value(); };
  if (std::ranges::all_of(dofs.fields(), is_confined)) fill(space, values, 0);
  table = {values.data(), n_points, width};
}

ErrorEstimate estimate_from(const GridBase& grid, const FluxSamples& samples,
                            const std::optional<DeviceArray<Index>>& groups) {
  const ExecutionSpace& space = grid.context().space();
  grid.cell_map().update_ghosts(samples.values,
                                samples.table.n_points * samples.table.n_components);
  const GridBase split = groups ? split_nodes(grid, *groups) : grid;
  const Incidence patches = vertex_patches_of(split);

  std::vector<RecoveryRule> host_rules;
  std::vector<double> host_numbers;
  for (const CellKind kind : grid.kinds()) {
    host_rules.push_back(make_recovery_rule(kind, samples.degree, host_numbers));
  }
  const auto rules = to_device(space, "Cementite::estimate_error::rules", host_rules);
  const auto numbers = to_device(space, "Cementite::estimate_error::rules", host_numbers);
  const auto spreads =
      allocate<Spread>(space, "Cementite::estimate_error::spreads", grid.n_cells());
  const SampledFlux flux{split.view(),           grid.cell_dimension(), rules.data(),
                         numbers.data(),         samples.table,         spreads.data(),
                         patches.offsets.data(), patches.entries.data()};

  ErrorEstimate estimate{CellData<double>(grid)};
  double* squared = estimate.squared.view().values;
  if (samples.degree == 1) {
    compare_with_linear_fits(split, flux, squared);
  } else {
    compare_with_polynomial_fits(split, flux, fit_degree(grid.kinds(), samples.degree), squared);
  }
  const auto [error, norm, gain] =
      sums_over<3>(grid.cell_map(), "Cementite::estimate_error::sum", SumEstimate{flux, squared});
  if (!is_finite(error + norm)) refuse_flux(grid, flux);
  estimate.squared.update_ghosts();
  estimate.absolute = std::sqrt(error);
  estimate.flux_norm = std::sqrt(norm);
  estimate.relative = error > 0 ? std::sqrt(error / (error + norm)) : 0;
  estimate.noise_gain = std::sqrt(gain);
  return estimate;
}

}  // namespace cementite::detail
