#pragma once

// Affine (multi-point) constraints between dofs. This header needs no Kokkos.

#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

/// One term, weight * u[dof], of a linear combination of dofs.
struct AffineTerm {
  Index dof = 0;
  double weight = 0;
};

/// Makes `dof` depend on its masters: u[dof] = sum of weight * u[master] + constant. For example,
/// `AffineConstraint{7, {{3, 0.5}, {4, 0.5}}, 1.0}`. Dofs have their global numbers. A master may
/// itself be prescribed or dependent, as long as the dependencies form no cycle.
struct AffineConstraint {
  Index dof = 0;
  std::vector<AffineTerm> masters = {};
  double constant = 0;
};

}  // namespace cementite
