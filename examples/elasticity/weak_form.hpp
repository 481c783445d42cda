#pragma once

// The element routines and the stress of isotropic, linear elasticity.

#include <cementite.hpp>

#include "command/depth.hpp"

namespace elasticity {

/// Lame's constants. In plane stress, lambda is what remains once the thickness is free to change.
struct Material {
  double lambda = 0;
  double mu = 0;
};

/// In a body of revolution, a radial displacement u stretches the hoop by u / r.
template <class Cell, class Point>
KOKKOS_FUNCTION typename Cell::Scalar hoop_per_displacement(const command::Depths& depths,
                                                            const Cell& cell, const Point& qp) {
  return depths[cell.id()].axisymmetric() ? 1 / qp.position()[0] : 0;
}

template <int Dim>
struct Stiffness {
  cementite::CellDataView<const Material> materials;
  cementite::Vec<Dim> body_force;
  command::Depths depths = {};

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    using T = typename Cell::Scalar;
    const auto lambda = static_cast<T>(materials[cell.id()].lambda);
    const auto mu = static_cast<T>(materials[cell.id()].mu);
    const auto force = cementite::precision_cast<T>(body_force);
    for (const auto& qp : cell.quadrature_points()) {
      const T dV = Dim == 3 ? qp.dV() : depths.dV(cell, qp);
      [[maybe_unused]] const T per_radius = Dim == 3 ? 0 : hoop_per_displacement(depths, cell, qp);
      for (auto i : cell.test_functions()) {
        fe(i) += dot(force, qp.shape_value(i)) * dV;
        T dilation = qp.shape_divergence(i);
        if constexpr (Dim == 2) dilation += per_radius * qp.shape_value(i)[0];
        const auto stress = lambda * dV * dilation * cementite::identity<Dim, T>() +
                            2 * mu * dV * qp.shape_symmetric_gradient(i);
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += ddot(stress, qp.shape_gradient(j));
          if constexpr (Dim == 2) {
            const T hoop_stress = lambda * dilation + 2 * mu * per_radius * qp.shape_value(i)[0];
            Ke(i, j) += hoop_stress * dV * per_radius * qp.shape_value(j)[0];
          }
        }
      }
    }
  }
};

template <int Dim>
struct Traction {
  cementite::Vec<Dim> traction;
  double pressure;
  command::Depths depths = {};

  template <class Facet, class Vector>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Vector& fe) const {
    using T = typename Facet::Scalar;
    for (const auto& qp : facet.quadrature_points()) {
      const auto force =
          cementite::precision_cast<T>(traction) - static_cast<T>(pressure) * qp.normal();
      const T dA = depths.dV(facet, qp);
      for (auto i : facet.test_functions()) fe(i) += dot(force, qp.shape_value(i)) * dA;
    }
  }
};

/// All of the stress, in 2D too: plane strain has a stress along z, and a body of revolution
/// has its hoop stress there.
struct Stress {
  cementite::CellDataView<const Material> materials;
  cementite::VectorView<const double> u;
  command::Depths depths = {};

  template <class Cell, class Point>
  KOKKOS_FUNCTION cementite::SymmetricTensor<3> operator()(const Cell& cell,
                                                           const Point& qp) const {
    const Material material = materials[cell.id()];
    const auto strain = qp.function_symmetric_gradient(u);
    cementite::SymmetricTensor<3> stress{};
    for (int i = 0; i < Cell::dim; ++i) {
      for (int j = i; j < Cell::dim; ++j) stress(i, j) = 2 * material.mu * strain[i][j];
    }
    double hoop = 0;
    if constexpr (Cell::dim == 2) {
      hoop = hoop_per_displacement(depths, cell, qp) * qp.function_value(u)[0];
      stress(2, 2) = 2 * material.mu * hoop;
    }
    for (int i = 0; i < (depths[cell.id()].plane_stress ? 2 : 3); ++i) {
      stress(i, i) += material.lambda * (trace(strain) + hoop);
    }
    return stress;
  }
};

}  // namespace elasticity
