#include "kernels.hpp"

namespace elasticity {

using namespace cementite;

namespace {

/// The strain, with its change of volume scaled so that ε : C : ε is 2 μ times its square. Within a
/// material, a thermal strain adds nothing to its error.
///
/// Where elements lock, the error lies in a smooth shear strain, which recovery cannot see. It
/// shows only as noise in the pressure, whose energy is smaller by the factor `locking` λ / μ.
struct EnergyStrain {
  physics::Coefficient<physics::Hooke> materials;
  command::Depths depths;
  double per_length;
  double per_modulus;
  double locking;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION Weighted<SymmetricTensor<3>> operator()(const Cell& cell, const Point& qp,
                                                          const Solution& u) const {
    const physics::Hooke hooke = materials[cell.id()];
    const physics::Depth depth = depths[cell.id()];
    const auto gradient = per_length * u.gradient();
    SymmetricTensor<3> strain{};
    for (int i = 0; i < Cell::dim; ++i) {
      for (int j = i; j < Cell::dim; ++j) strain(i, j) = (gradient[i][j] + gradient[j][i]) / 2;
    }
    if constexpr (Cell::dim == 2) {
      if (depth.axisymmetric) strain(2, 2) = per_length * u.value()[0] / qp.position()[0];
    }
    const int axes = hooke.plane == physics::Plane::stress && Cell::dim == 2 ? 2 : 3;
    const double mean = (strain(0, 0) + strain(1, 1) + strain(2, 2)) / axes;
    const double ratio = hooke.lambda / hooke.mu;
    const double stiffer =
        cementite::sqrt((1 + axes * ratio / 2) * (1 + locking * cementite::max(ratio, 0.0)));
    for (int i = 0; i < axes; ++i) strain(i, i) += (stiffer - 1) * mean;
    return {strain, 2 * (per_modulus * hooke.mu) * (Cell::dim == 2 ? depth.at(cell, qp) : 1)};
  }
};

/// σ : C⁻¹ : σ, in the units of EnergyStrain.
struct StressEnergy {
  physics::Stress stress;
  double per_length;
  double per_modulus;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp, const Solution& u) const {
    const physics::Hooke hooke = stress.material[cell.id()];
    SymmetricTensor<3> strain = per_length / (2 * hooke.mu) * stress(cell, qp, u);
    const int axes = hooke.plane == physics::Plane::stress && Cell::dim == 2 ? 2 : 3;
    const double mean = trace(strain) / axes;
    for (int i = 0; i < axes; ++i) strain(i, i) -= mean;
    const double volumetric = axes * mean * mean / (1 + axes * (hooke.lambda / hooke.mu) / 2);
    return (ddot(strain, strain) + volumetric) * 2 * (per_modulus * hooke.mu) *
           (Cell::dim == 2 ? stress.depth[cell.id()].at(cell, qp) : 1);
  }
};

}  // namespace

template <int Dim, class T>
void add_facet_loads(const Problem<Dim>& problem, Vector<T>& f) {
  for (const FacetLoad<Dim>& load : problem.facet_loads) {
    const FacetAssembler facets(problem.dofs, load.set, problem.strategy);
    std::visit([&](const auto& routine) { facets.add(routine, f); }, load.routine);
  }
}

template <int Dim, class T>
void assemble(const Problem<Dim>& problem, CsrMatrix<T>& K, Vector<T>& f) {
  bool done = false;
  if constexpr (Dim == 3 && std::is_same_v<T, double>) done = try_own_kernels(problem, K, f);
  if (!done) Assembler(problem.dofs, problem.strategy).assemble(problem.stiffness(), K, f);
  add_facet_loads(problem, f);
}

// The shape functions sum to 1, so a unit traction's nodal forces sum to the area.
template <int Dim>
double area_of(const Problem<Dim>& problem, const std::string& set) {
  auto f = allocate_vector(problem.dofs);
  FacetAssembler(problem.dofs, set, problem.strategy)
      .add(physics::Traction<Dim>{Vec<Dim>{1}, problem.depths}, f);
  return sum(f);
}

template <int Dim>
void add_body_force(const Problem<Dim>& problem, const CellData<Vec<Dim>>& force,
                    Vector<double>& f) {
  Assembler(problem.dofs, problem.strategy).add(physics::BodyForce<Dim>{force, problem.depths}, f);
}

template <int Dim>
Vector<double> thermal_load(const Problem<Dim>& problem, const physics::ThermalStrain& thermal) {
  auto f = allocate_vector(problem.dofs);
  Assembler(problem.dofs, problem.strategy)
      .add(physics::ThermalLoad{problem.materials, thermal, problem.depths}, f);
  return f;
}

template <int Dim>
ErrorEstimate estimate_strain(const Problem<Dim>& problem, const Vector<double>& u, double scale,
                              double modulus, double locking, const CellData<Index>& regions) {
  const EnergyStrain strain{problem.materials, problem.depths, 1 / scale, 1 / modulus, locking};
  return estimate_error(problem.dofs, integrand_of(strain, u), regions);
}

template <int Dim>
double stress_norm(const Problem<Dim>& problem, const physics::ThermalStrain& thermal,
                   const Vector<double>& u, double scale, double modulus) {
  const StressEnergy energy{{problem.materials, problem.depths, thermal}, 1 / scale, 1 / modulus};
  return std::sqrt(integrate(problem.dofs, integrand_of(energy, u)));
}

template <int Dim>
StressField project_stress(const Problem<Dim>& problem, const physics::ThermalStrain& thermal,
                           const Vector<double>& u, const L2Projector& projector) {
  return projector.project(
      problem.dofs, integrand_of(physics::Stress{problem.materials, problem.depths, thermal}, u));
}

template <int Dim>
CellData<SymmetricTensor<3>> mean_stress(const Problem<Dim>& problem,
                                         const physics::ThermalStrain& thermal,
                                         const Vector<double>& u) {
  return average_by_cell(
      problem.dofs, integrand_of(physics::Stress{problem.materials, problem.depths, thermal}, u));
}

template CellData<SymmetricTensor<3>> mean_stress(const Problem<2>&, const physics::ThermalStrain&,
                                                  const Vector<double>&);
template CellData<SymmetricTensor<3>> mean_stress(const Problem<3>&, const physics::ThermalStrain&,
                                                  const Vector<double>&);
template double stress_norm(const Problem<2>&, const physics::ThermalStrain&, const Vector<double>&,
                            double, double);
template ErrorEstimate estimate_strain(const Problem<2>&, const Vector<double>&, double, double,
                                       double, const CellData<Index>&);
template double stress_norm(const Problem<3>&, const physics::ThermalStrain&, const Vector<double>&,
                            double, double);
template ErrorEstimate estimate_strain(const Problem<3>&, const Vector<double>&, double, double,
                                       double, const CellData<Index>&);
template void assemble(const Problem<2>&, CsrMatrix<float>&, Vector<float>&);
template void assemble(const Problem<2>&, CsrMatrix<double>&, Vector<double>&);
template void assemble(const Problem<3>&, CsrMatrix<float>&, Vector<float>&);
template void assemble(const Problem<3>&, CsrMatrix<double>&, Vector<double>&);
template void add_facet_loads(const Problem<2>&, Vector<double>&);
template void add_facet_loads(const Problem<3>&, Vector<double>&);
template double area_of(const Problem<2>&, const std::string&);
template void add_body_force(const Problem<2>&, const CellData<Vec<2>>&, Vector<double>&);
template Vector<double> thermal_load(const Problem<2>&, const physics::ThermalStrain&);
template StressField project_stress(const Problem<2>&, const physics::ThermalStrain&,
                                    const Vector<double>&, const L2Projector&);
template double area_of(const Problem<3>&, const std::string&);
template void add_body_force(const Problem<3>&, const CellData<Vec<3>>&, Vector<double>&);
template Vector<double> thermal_load(const Problem<3>&, const physics::ThermalStrain&);
template StressField project_stress(const Problem<3>&, const physics::ThermalStrain&,
                                    const Vector<double>&, const L2Projector&);

}  // namespace elasticity
