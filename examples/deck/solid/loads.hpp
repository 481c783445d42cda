#pragma once

// The routines for pressures, body forces and mass. At finite strains the loads follow the body.

#include "deck/routines.hpp"

namespace deck {

/// An acceleration `constant + spin x`.
struct Acceleration {
  Vec<3> constant;
  Tensor<3> spin;
};

struct BodyForcesView {
  DeviceTable<int> by_cell;  ///< an index into `values`; empty if there are no body forces
  DeviceTable<Acceleration> values;

  KOKKOS_FUNCTION Acceleration operator[](Index cell) const {
    return by_cell.size() > 0 ? values[by_cell[cell]] : Acceleration{};
  }
};

/// fe is the body force. Ke is `mass` times the mass matrix, less the derivative of that force.
struct Inertia {
  static constexpr bool whole_matrix = true;

  ModelView model;
  BodyForcesView forces;
  VectorView<const double> u;             ///< null at small strains
  VectorView<const double> temperatures;  ///< or null
  double mass;

  /// Whether a brick's mass moves with its centre, as that of a C3D8R does. A trace of it stays
  /// with the hourglass patterns, so that the matrix is not singular.
  bool centred;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    const Table& densities = model.section(cell.id()).density;
    const Acceleration own = forces[cell.id()];
    const Tensor<3> inertia = mass * identity<3>() - own.spin;
    const double kept = centred ? 1e-4 : 1;
    for (const auto& qp : cell.quadrature_points()) {
      const bool varies = temperatures.data != nullptr && densities.rows > 1;
      const double dm =
          look_up(model, densities, varies ? qp.function_value(temperatures)[0] : coldest) *
          qp.dV();
      const Vec<3> x = qp.position() + (u.data != nullptr ? qp.function_value(u) : Vec<3>{});
      const Vec<3> force = dm * (own.constant + dot(own.spin, x));
      double values[20];
      int n = 0;
      for (auto i : cell.test_functions()) {
        if (i.component() == 0) values[n++] = kept * qp.shape_value(i)[0] + (1 - kept) / 8;
      }
      for (int i = 0; i < 3 * n; ++i) fe(i) += values[i / 3] * force[i % 3];
      for (int k = 0; k < 9; ++k)
        add_block(k / 3, k % 3, dm * inertia[k / 3][k % 3], values, n, Ke);
    }
  }

 private:
  template <class Matrix>
  KOKKOS_FUNCTION static void add_block(int row, int column, double weight, const double* values,
                                        int n, Matrix& Ke) {
    for (int a = 0; a < n && weight != 0; ++a) {
      for (int b = 0; b < n; ++b) Ke(3 * a + row, 3 * b + column) += weight * values[a] * values[b];
    }
  }
};

/// fe is the force of a pressure, and Ke the negative of its derivative.
struct FollowerPressure {
  FacetValuesView pressures;
  VectorView<const double> u;  ///< null at small strains
  double transposed = 0;       ///< the share of its transpose in Ke: 0.5 gives the symmetric part

  template <class Facet, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Matrix& Ke, Load& fe) const {
    const double pressure = *pressures.on(facet);
    for (const auto& qp : facet.quadrature_points()) {
      const Tensor<3> F =
          identity<3>() + (u.data != nullptr ? qp.function_gradient(u) : Tensor<3>{});
      const Tensor<3> inverse_F = inverse(F);
      const Vec<3> n = pressure * qp.dV() * dot(qp.normal(), adjugate(F));
      for (auto i : facet.test_functions()) {
        const Vec<3> v = qp.shape_value(i);
        fe(i) -= dot(n, v);
        const Tensor<3> h = dot(Tensor<3>(qp.shape_gradient(i)), inverse_F);
        const Vec<3> turned = transposed * (trace(h) * n - dot(n, h));
        const Tensor<3> pushed =
            (1 - transposed) * dot(dot(v, n) * identity<3>() - outer(n, v), transpose(inverse_F));
        for (auto j : facet.trial_functions()) {
          Ke(i, j) += dot(turned, qp.shape_value(j)) + ddot(pushed, qp.shape_gradient(j));
        }
      }
    }
  }
};

}  // namespace deck
