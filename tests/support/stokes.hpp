#pragma once

#include "cementite/fem/assembly/assembler.hpp"

namespace cementite::test {

/// For a velocity and a pressure, in that order.
struct Stokes {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions(field<0>)) {
        for (auto j : cell.trial_functions(field<0>)) {
          Ke(i, j) += ddot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
        }
        for (auto j : cell.trial_functions(field<1>)) {
          Ke(i, j) -= qp.dV() * qp.shape_divergence(i) * qp.shape_value(j);
        }
      }
      for (auto i : cell.test_functions(field<1>)) {
        for (auto j : cell.trial_functions(field<0>)) {
          Ke(i, j) -= qp.dV() * qp.shape_divergence(j) * qp.shape_value(i);
        }
      }
    }
  }
};

}  // namespace cementite::test
