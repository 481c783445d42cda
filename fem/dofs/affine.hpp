#pragma once

// This header needs no Kokkos.

#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

struct AffineTerm {
  Index dof = 0;
  double weight = 0;
};

/// u[dof] = sum of weight * u[master] + constant: `AffineConstraint{7, {{3, 0.5}, {4, 0.5}}, 1.0}`.
/// A master may be prescribed, or follow other dofs in its turn.
struct AffineConstraint {
  Index dof = 0;
  std::vector<AffineTerm> masters = {};
  double constant = 0;
};

}  // namespace cementite
