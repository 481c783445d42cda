#pragma once

// The element routines and the stress of isotropic, linear elasticity.

#include <cementite.hpp>

namespace elasticity {

/// Lame's constants. In plane stress, lambda is what remains once the thickness is free to change.
struct Material {
  double lambda = 0;
  double mu = 0;
};

template <int Dim>
struct Stiffness {
  cementite::CellDataView<const Material> materials;
  cementite::Vec<Dim> body_force;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    using T = typename Cell::Scalar;
    const auto lambda = static_cast<T>(materials[cell.id()].lambda);
    const auto mu = static_cast<T>(materials[cell.id()].mu);
    const auto force = cementite::convert<T>(body_force);
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += dot(force, qp.shape_value(i)) * qp.dV();
        const auto stress =
            lambda * qp.dV() * qp.shape_divergence(i) * cementite::identity<Dim, T>() +
            2 * mu * qp.dV() * qp.shape_symmetric_gradient(i);
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(stress, qp.shape_gradient(j));
      }
    }
  }
};

template <int Dim>
struct Traction {
  cementite::Vec<Dim> traction;
  double pressure;

  template <class Facet, class Vector>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Vector& fe) const {
    using T = typename Facet::Scalar;
    for (const auto& qp : facet.quadrature_points()) {
      const auto force = cementite::convert<T>(traction) - static_cast<T>(pressure) * qp.normal();
      for (auto i : facet.test_functions()) fe(i) += dot(force, qp.shape_value(i)) * qp.dV();
    }
  }
};

/// All of the stress, in 2D too: plane strain has a stress along z.
struct Stress {
  cementite::CellDataView<const Material> materials;
  cementite::VectorView<const double> u;
  bool plane_stress;

  template <class Cell, class Point>
  KOKKOS_FUNCTION cementite::SymmetricTensor<3> operator()(const Cell& cell,
                                                           const Point& qp) const {
    const Material material = materials[cell.id()];
    const auto strain = qp.function_symmetric_gradient(u);
    cementite::SymmetricTensor<3> stress{};
    for (int i = 0; i < Cell::dim; ++i) {
      for (int j = i; j < Cell::dim; ++j) stress(i, j) = 2 * material.mu * strain[i][j];
    }
    for (int i = 0; i < (plane_stress ? 2 : 3); ++i)
      stress(i, i) += material.lambda * trace(strain);
    return stress;
  }
};

}  // namespace elasticity
