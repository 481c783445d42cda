#pragma once

#include <cementite/core/tensor.hpp>

namespace benchmark {

using namespace cementite;

/// Linear elasticity under a unit body force.
struct Elasticity {
  double lambda = 1.2, mu = 0.8;
  Vec<3> force{0, 0, 1};

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += dot(force, qp.shape_value(i)) * qp.dV();
        const auto stress = lambda * qp.dV() * qp.shape_divergence(i) * identity<3>() +
                            2 * mu * qp.dV() * qp.shape_symmetric_gradient(i);
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(stress, qp.shape_gradient(j));
      }
    }
  }
};

struct SymmetricElasticity : Elasticity {
  static constexpr bool symmetric = true;
};

}  // namespace benchmark
