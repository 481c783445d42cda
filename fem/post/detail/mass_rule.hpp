#pragma once

// Quadrature rules that integrate mass matrices exactly. This header needs no Kokkos.

#include <vector>

#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {

/// A rule that is exact for the mass matrix of an interpolation on these kinds of cell, however
/// distorted or curved the cells are. `extra_degree` is added to the degree of the shape functions.
CustomQuadrature mass_rule(const std::vector<CellKind>& kinds, Family family, int order,
                           int extra_degree = 0);

/// Whether a rule integrates each monomial of the interpolation exactly on the reference shape. A
/// pyramid's rational functions are not tested.
bool integrates_functions(const std::vector<QuadraturePoint>& rule, Shape shape, Family family,
                          int order);

}  // namespace cementite::detail
