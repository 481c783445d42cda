#pragma once

// Biot's consolidation of a saturated soil, with the displacement and the pore pressure as its
// fields. A backward Euler step of length dt solves K x = f + S x_old.

#include <cementite.hpp>

/// In SI units. The defaults are those of a soft clay.
struct Soil {
  double young = 1e7, poisson = 0.3;
  double mobility = 1e-13;  ///< the permeability over the water's viscosity
  double storage = 2e-10;   ///< the porosity over the water's bulk modulus
};

/// Gives K if `step` is dt, and S if it is 0. The balance of water has the sign that makes K
/// symmetric.
struct Biot {
  double lambda, mu, storage, conductance;
  bool has_equilibrium;

  Biot(const Soil& soil, double step)
      : lambda(cementite::lame_parameters(soil.young, soil.poisson).lambda),
        mu(cementite::lame_parameters(soil.young, soil.poisson).mu),
        storage(soil.storage),
        conductance(soil.mobility * step),
        has_equilibrium(step > 0) {}

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    using cementite::field;
    for (const auto& qp : cell.quadrature_points()) {
      const double dV = qp.dV(), solid = has_equilibrium ? dV : 0;
      for (auto v : cell.test_functions(field<0>)) {
        const auto stress = lambda * qp.shape_divergence(v) * cementite::identity<Cell::dim>() +
                            2 * mu * qp.shape_symmetric_gradient(v);
        for (auto u : cell.trial_functions(field<0>))
          Ke(v, u) += ddot(stress, qp.shape_gradient(u)) * solid;
        for (auto p : cell.trial_functions(field<1>))
          Ke(v, p) -= qp.shape_divergence(v) * qp.shape_value(p) * solid;
      }
      for (auto q : cell.test_functions(field<1>)) {
        for (auto u : cell.trial_functions(field<0>))
          Ke(q, u) -= qp.shape_value(q) * qp.shape_divergence(u) * dV;
        for (auto p : cell.trial_functions(field<1>)) {
          Ke(q, p) -= (storage * qp.shape_value(q) * qp.shape_value(p) +
                       conductance * dot(qp.shape_gradient(q), qp.shape_gradient(p))) *
                      dV;
        }
      }
    }
  }
};

/// The routine for facets that presses on the soil's surface.
struct Surcharge {
  double pressure;

  template <class Facet, class Load>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Load& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      for (auto v : facet.test_functions(cementite::field<0>)) {
        fe(v) -= pressure * dot(qp.normal(), qp.shape_value(v)) * qp.dV();
      }
    }
  }
};
