#pragma once

// The right-hand side of an L2 projection, from values at quadrature points.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/quadrature.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

/// Values at quadrature points as plain numbers: [cell][point][component].
struct SampleTable {
  double* values;
  int n_points;
  int n_components;

  [[nodiscard]] CEMENTITE_INLINE double* at(Index cell, int point) const {
    return values + (GlobalIndex{cell} * n_points + point) * n_components;
  }
};

/// Returns the sums of N_i times the samples, which have been multiplied by dV, over the points of
/// `rule`. `dofs` has one field, with the samples' components. Collective. Throws an InputError
/// that names the cell if a sample is not finite.
Vector<double> moments(const DofHandlerBase& dofs, const CustomQuadrature& rule,
                       const SampleTable& weighted);

}  // namespace cementite::detail
