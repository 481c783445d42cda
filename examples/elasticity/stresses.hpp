#pragma once

// The stresses of a solution and their accuracy, for the report and for the output.

#include "body.hpp"

namespace elasticity {

/// Numbers the regions between which the stress jumps: where the material, its expansion or the
/// thickness does.
cementite::CellData<cementite::Index> find_regions(
    const cementite::CellData<cementite::physics::Hooke>& materials, const command::Depths& depths,
    const cementite::physics::Coefficient<>& expansion);

template <int Dim>
command::Accuracy accuracy_of(const command::Run& run, const Options& options,
                              const Problem<Dim>& problem,
                              const cementite::physics::ThermalStrain& thermal,
                              const cementite::CellData<cementite::Index>& regions,
                              const cementite::Vector<double>& u);

/// Adds the stress and its von Mises stress as cell data.
void add_cell_stresses(const cementite::CellData<cementite::SymmetricTensor<3>>& stress,
                       cementite::VtuFile& file);

}  // namespace elasticity
