#pragma once

// This header needs no Kokkos.

#include <vector>

#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {

/// A rule that is exact for the mass matrix of an interpolation on these kinds of cell, however
/// distorted or curved. `extra_degree` makes it that of functions of a degree so much higher.
CustomQuadrature mass_rule(const std::vector<CellKind>& kinds, Family family, int order,
                           int extra_degree = 0);

/// Whether a rule integrates each polynomial of the interpolation exactly.
bool integrates_functions(const std::vector<QuadraturePoint>& rule, Shape shape, Family family,
                          int order);

}  // namespace cementite::detail
