#pragma once

// The operator of magnetostatics, eddy currents and Maxwell's eigenproblem.

#include "cementite/fem/physics/coefficient.hpp"

namespace cementite::physics {

/// The routine for an edge element: Ke = ∫ (ν curl v · curl u + σ v · u) dV.
struct CurlCurl {
  static constexpr bool symmetric = true;
  Coefficient<> reluctivity = 1;  ///< ν, the inverse of the permeability
  Coefficient<> mass = 0;         ///< σ, such as the conductivity over the time step

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    using T = typename Cell::Scalar;
    const auto nu = static_cast<T>(reluctivity[cell.id()]);
    const auto sigma = static_cast<T>(mass[cell.id()]);
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const auto curl = nu * qp.dV() * qp.shape_curl(i);
        const auto value = sigma * qp.dV() * qp.shape_value(i);
        for (auto j : cell.trial_functions()) {
          if constexpr (Cell::dim == 2) {
            Ke(i, j) += curl * qp.shape_curl(j);
          } else {
            Ke(i, j) += dot(curl, qp.shape_curl(j));
          }
          Ke(i, j) += dot(value, qp.shape_value(j));
        }
      }
    }
  }
};

}  // namespace cementite::physics
