#pragma once

// The calls that run element routines and integrands. They are compiled apart from main, in two
// halves.

#include <string>
#include <variant>
#include <vector>

#include "command/dispatch.hpp"
#include "command/sections.hpp"

namespace elasticity {

template <int Dim>
struct FacetLoad {
  std::string set;
  std::variant<cementite::physics::Traction<Dim>, cementite::physics::Pressure> routine;
};

template <int Dim>
struct Problem {
  command::AnyDofs<Dim, Dim> dofs;  ///< of one field, the displacement
  cementite::Strategy strategy;
  cementite::CellData<cementite::physics::Hooke> materials;
  command::Depths depths;
  cementite::Vec<Dim> body_force;
  std::vector<FacetLoad<Dim>> facet_loads;

  [[nodiscard]] cementite::physics::Elasticity<Dim> stiffness() const {
    cementite::physics::Elasticity<Dim> routine{materials, body_force};
    if constexpr (Dim == 2) routine.depth = depths;
    return routine;
  }
};

/// Overwrites K and f with the stiffness and the body force of all cells, and the facet loads.
template <int Dim, class T>
void assemble(const Problem<Dim>& problem, cementite::CsrMatrix<T>& K, cementite::Vector<T>& f);

template <int Dim, class T>
void add_facet_loads(const Problem<Dim>& problem, cementite::Vector<T>& f);

/// The cells' part of `assemble`, for the compiled elements. Returns false for others.
bool try_own_kernels(const Problem<3>& problem, cementite::CsrMatrix<double>& K,
                     cementite::Vector<double>& f);

/// The area of a set's facets in the body.
template <int Dim>
double area_of(const Problem<Dim>& problem, const std::string& set);

template <int Dim>
void add_body_force(const Problem<Dim>& problem,
                    const cementite::CellData<cementite::Vec<Dim>>& force,
                    cementite::Vector<double>& f);

template <int Dim>
cementite::Vector<double> thermal_load(const Problem<Dim>& problem,
                                       const cementite::physics::ThermalStrain& thermal);

/// The error of u / `scale` in the energy norm, with stiffnesses in units of `modulus`. `locking`
/// is the share of a divergence-free strain's energy that the elements mistake for compression.
template <int Dim>
cementite::ErrorEstimate estimate_strain(const Problem<Dim>& problem,
                                         const cementite::Vector<double>& u, double scale,
                                         double modulus, double locking,
                                         const cementite::CellData<cementite::Index>& regions);

/// The energy norm of the stress, in the same units.
template <int Dim>
double stress_norm(const Problem<Dim>& problem, const cementite::physics::ThermalStrain& thermal,
                   const cementite::Vector<double>& u, double scale, double modulus);

using StressField = cementite::Projected<cementite::SymmetricTensor<3>>;

template <int Dim>
StressField project_stress(const Problem<Dim>& problem,
                           const cementite::physics::ThermalStrain& thermal,
                           const cementite::Vector<double>& u,
                           const cementite::L2Projector& projector);

template <int Dim>
cementite::CellData<cementite::SymmetricTensor<3>> mean_stress(
    const Problem<Dim>& problem, const cementite::physics::ThermalStrain& thermal,
    const cementite::Vector<double>& u);

}  // namespace elasticity
