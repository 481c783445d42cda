#pragma once

// The loads that take more than a routine on a set: total forces, weight and thermal strain.

#include "body.hpp"

namespace elasticity {

/// The nodal forces of the total forces and the weight, if there are any. A total force that is
/// spread over facets joins the problem's facet loads instead.
template <int Dim>
std::optional<cementite::Vector<double>> add_forces(command::Run& run, const Options& options,
                                                    Problem<Dim>& problem);

/// Its views keep their values alive.
template <int Dim>
cementite::physics::ThermalStrain thermal_strain(const command::Run& run, const Options& options);

}  // namespace elasticity
