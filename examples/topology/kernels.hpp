#pragma once

// The calls that compile kernels for the elements, apart from the solve.

#include <functional>
#include <memory>

#include "elasticity/kernels.hpp"

namespace topology {

/// Given a displacement u, each cell's derivative of u·K u by its factor of stiffness.
using CellEnergies = std::function<cementite::CellData<double>(const cementite::Vector<double>&)>;

/// The result refers to `solid`.
template <int Dim>
CellEnergies cell_energies(const elasticity::Problem<Dim>& solid);

std::unique_ptr<cementite::CellFilter> make_pde_filter(const cementite::GridBase& grid,
                                                       double radius);

}  // namespace topology
