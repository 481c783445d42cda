#include "stresses.hpp"

#include "command/regions.hpp"

namespace elasticity {

using namespace cementite;

namespace {

struct RegionProperties {
  CellDataView<const physics::Hooke> materials;
  command::Depths depths;
  physics::Coefficient<> expansion;

  KOKKOS_FUNCTION Vec<5> operator()(Index cell) const {
    const physics::Hooke hooke = materials[cell];
    const physics::Depth depth = depths[cell];
    const double kind =
        (hooke.plane == physics::Plane::stress ? 1 : 0) + (depth.axisymmetric ? 2 : 0);
    // Adding zero turns -0 into +0, so equal numbers have equal bits.
    return {hooke.lambda + 0.0, hooke.mu, kind, depth.thickness, expansion[cell] + 0.0};
  }
};

/// The most that a cell would grow if it were free. Where the supports prevent all of that, the
/// displacement is the rounding error of this length.
double thermal_growth(const GridBase& grid, const physics::ThermalStrain& thermal) {
  const physics::Coefficient<> diameter = cell_diameters(grid);
  return maximum(map_cells(
      grid, KOKKOS_LAMBDA(Index cell) {
        return cementite::abs(thermal.expansion[cell] * thermal.rise[cell]) * diameter[cell];
      }));
}

double largest_shear_modulus(const CellData<physics::Hooke>& materials) {
  const auto hooke = materials.view();
  return maximum(map_cells(
      materials.grid(), KOKKOS_LAMBDA(Index cell) { return hooke[cell].mu; }));
}

/// The largest λ / μ.
double largest_lame_ratio(const CellData<physics::Hooke>& materials) {
  const auto hooke = materials.view();
  return maximum(map_cells(
      materials.grid(), KOKKOS_LAMBDA(Index cell) { return hooke[cell].lambda / hooke[cell].mu; }));
}

}  // namespace

CellData<Index> find_regions(const CellData<physics::Hooke>& materials,
                             const command::Depths& depths,
                             const physics::Coefficient<>& expansion) {
  return command::regions_of(materials.grid(),
                             RegionProperties{materials.view(), depths, expansion});
}

template <int Dim>
command::Accuracy accuracy_of(const command::Run& run, const Options& options,
                              const Problem<Dim>& problem, const physics::ThermalStrain& thermal,
                              const CellData<Index>& regions, const Vector<double>& u) {
  bool loaded = false;
  Vec<Dim> gravity{};
  if (options.weight) {
    for (const Force& acceleration : options.weight->accelerations)
      gravity += to_vec<Dim>(acceleration);
  }
  for (int d = 0; d < Dim; ++d) loaded = loaded || problem.body_force[d] != 0 || gravity[d] != 0;
  const double scale =
      command::scale_of(u, options.heating ? thermal_growth(run.grid(), thermal) : 0);
  const double modulus = largest_shear_modulus(problem.materials);
  // The squared relative error of a smooth strain is about (h / L)^(2 p). The factor is fitted to
  // sheared and bent blocks of rubber.
  const double locking =
      2 * std::pow(static_cast<double>(run.grid().n_global_cells()), -2.0 * run.order() / Dim);
  ErrorEstimate estimate = estimate_strain(problem, u, scale, modulus, locking, regions);
  // Neither a free expansion nor the weight of locking may enlarge the norm, and so hide the error.
  if (options.heating || locking * largest_lame_ratio(problem.materials) > 0.1) {
    const double norm = stress_norm(problem, thermal, u, scale, modulus);
    const bool stress_free = norm < command::negligible(run.nodal_precision()) * estimate.flux_norm;
    if (!stress_free && norm > 0) {
      estimate.flux_norm = norm;
      estimate.relative = estimate.absolute / std::hypot(estimate.absolute, norm);
    }
  }
  return command::judge(std::move(estimate),
                        {scale, run.nodal_precision(), run.order(), [=] { return loaded; }});
}

template command::Accuracy accuracy_of(const command::Run&, const Options&, const Problem<2>&,
                                       const physics::ThermalStrain&, const CellData<Index>&,
                                       const Vector<double>&);
template command::Accuracy accuracy_of(const command::Run&, const Options&, const Problem<3>&,
                                       const physics::ThermalStrain&, const CellData<Index>&,
                                       const Vector<double>&);

void add_cell_stresses(const CellData<SymmetricTensor<3>>& stress, VtuFile& file) {
  const auto stresses = stress.view();
  file.add_cell_data("stress", stress);
  file.add_cell_data("von_mises", map_cells(
                                      stress.grid(), KOKKOS_LAMBDA(Index cell) {
                                        return von_mises(stresses[cell]);
                                      }));
}

}  // namespace elasticity
