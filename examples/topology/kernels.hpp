#pragma once

// The calls that compile kernels for the elements, apart from the solve.

#include <functional>
#include <memory>

#include "elasticity/kernels.hpp"

namespace topology {

/// The fraction of the solid's stiffness that a cell of this density has.
template <class Number>
KOKKOS_FUNCTION Number stiffness_factor(const Number& density) {
  constexpr double of_void = 1e-9;
  return of_void + (1 - of_void) * density * density * density;
}

/// Given the densities and a displacement u, the derivative of u · K u by the densities, with u
/// held fixed.
using StiffnessGradient = std::function<cementite::CellData<double>(
    const cementite::CellData<double>&, const cementite::Vector<double>&)>;

template <int Dim>
StiffnessGradient stiffness_gradient(const elasticity::Problem<Dim>& solid);

std::unique_ptr<cementite::CellFilter> make_pde_filter(const cementite::GridBase& grid,
                                                       double radius);

}  // namespace topology
