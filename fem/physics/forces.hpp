#pragma once

// The internal forces of solids, as vectors alone, which is all that explicit dynamics needs.

#include <limits>

#include "cementite/core/spectral.hpp"
#include "cementite/fem/assembly/point_data.hpp"
#include "cementite/fem/physics/depth.hpp"
#include "cementite/fem/physics/materials.hpp"

namespace cementite::physics {

/// The routine for K u of linear elasticity, in 3D or in a plane of thickness 1.
struct ElasticForces {
  Coefficient<Hooke> material;
  VectorView<const double> u;

  template <class Cell, class Forces>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Forces& fe) const {
    const Hooke hooke = material[cell.id()];
    const double lambda = Cell::dim == 3 && hooke.plane == Plane::stress ? undefined : hooke.lambda;
    for (const auto& qp : cell.quadrature_points()) {
      const auto strain = qp.function_symmetric_gradient(u) * qp.dV();
      const auto stress = lambda * trace(strain) * identity<Cell::dim>() + 2 * hooke.mu * strain;
      for (auto i : cell.test_functions()) fe(i) += ddot(stress, qp.shape_gradient(i));
    }
  }

 private:
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
};

/// Von Mises plasticity at finite strains, with linear isotropic hardening. The deformation is
/// split into an elastic and a plastic factor, and the stress is returned radially (Simo 1992).
struct FiniteStrainPlasticity {
  struct State {
    /// The inverse of the plastic right Cauchy-Green tensor, minus the identity.
    SymmetricTensor<3> plastic;
    double kappa;  ///< the accumulated plastic strain
  };

  double bulk_modulus;
  double mu;
  double yield_stress;
  double hardening;

  /// The Cauchy pressure, positive in tension, at a ratio of volumes J.
  [[nodiscard]] CEMENTITE_INLINE double mean_stress(double J) const {
    return bulk_modulus * log(J) / J;
  }

  /// Advances `state` to the deformation gradient F, and returns the deviator of the Kirchhoff
  /// stress. It is NaN if F turns the material inside out.
  [[nodiscard]] CEMENTITE_INLINE SymmetricTensor<3> update(const Tensor<3>& F, State& state) const {
    const auto I = symmetric_identity<3>();
    const double J = det(F);
    const double scale = J > 0 ? 1 / cbrt(J) : undefined;
    const SymmetricTensor<3> trial = scale * scale * congruence(F, I + state.plastic);
    const SymmetricTensor<3> stress = mu * deviator(trial);
    const double size = sqrt(1.5 * ddot(stress, stress));
    const double excess = size - yield_stress - hardening * state.kappa;
    if (!(excess > 0)) return stress;

    const double stiffness = mu * trace(trial);
    const double step = excess / (stiffness + hardening);
    const double kept = 1 - stiffness * step / size;
    // One Newton step on the trace keeps the elastic factor isochoric over any number of steps.
    SymmetricTensor<3> elastic = kept * deviator(trial) + trace(trial) / 3 * I;
    const double minors = (trace(elastic) * trace(elastic) - ddot(elastic, elastic)) / 2;
    elastic -= (det(elastic) - 1) / minors * I;
    state = {scale * scale * scale * scale * congruence(adjugate(F), elastic) - I,
             state.kappa + step};
    return kept * stress;
  }

 private:
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

  /// A S A^T.
  CEMENTITE_INLINE static SymmetricTensor<3> congruence(const Tensor<3>& A,
                                                        const SymmetricTensor<3>& S) {
    return detail::rotated(A, S);
  }
};

/// The routine for the forces of a FiniteStrainPlasticity, in 3D, in plane strain or in a body of
/// revolution. The pressure follows from each cell's mean dilatation, so that quadrilaterals and
/// hexahedra of order 1 do not lock.
struct PlasticForces {
  Coefficient<FiniteStrainPlasticity> material;
  VectorView<const double> u;
  PointDataView<FiniteStrainPlasticity::State> states;
  Coefficient<Depth> depth = {};

  template <class Cell, class Forces>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Forces& fe) const {
    constexpr int dim = Cell::dim;
    const FiniteStrainPlasticity solid = material[cell.id()];
    const Depth d = depth[cell.id()];
    double volume = 0, deformed = 0;
    for (const auto& qp : cell.quadrature_points()) {
      volume += d.dV(cell, qp);
      deformed += det(deformation<dim>(qp, d)) * d.dV(cell, qp);
    }
    const double pressure = solid.mean_stress(deformed / volume);
    for (const auto& qp : cell.quadrature_points()) {
      const Tensor<3> F = deformation<dim>(qp, d);
      auto state = states.committed(qp);
      const auto cauchy = solid.update(F, state) / det(F) + pressure * symmetric_identity<3>();
      states.store(qp, state);
      const Tensor<3> piola = dot(cauchy, transpose(adjugate(F))) * d.dV(cell, qp);
      Tensor<dim> in_plane{};
      CEMENTITE_UNROLL
      for (int k = 0; k < dim * dim; ++k) in_plane[k / dim][k % dim] = piola[k / dim][k % dim];
      const double hoop = dim == 2 && d.axisymmetric ? piola[2][2] / qp.position()[0] : 0;
      for (auto i : cell.test_functions()) {
        fe(i) += ddot(in_plane, qp.shape_gradient(i));
        if constexpr (dim == 2) fe(i) += hoop * qp.shape_value(i)[0];
      }
    }
  }

 private:
  template <int Dim, class Point>
  [[nodiscard]] CEMENTITE_INLINE Tensor<3> deformation(const Point& qp, const Depth& d) const {
    const auto gradient = qp.function_gradient(u);
    Tensor<3> F = identity<3>();
    CEMENTITE_UNROLL
    for (int k = 0; k < Dim * Dim; ++k) F[k / Dim][k % Dim] += gradient[k / Dim][k % Dim];
    if constexpr (Dim == 2) {
      if (d.axisymmetric) F[2][2] += qp.function_value(u)[0] / qp.position()[0];
    }
    return F;
  }
};

}  // namespace cementite::physics
