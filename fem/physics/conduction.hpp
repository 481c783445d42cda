#pragma once

// Heat conduction, -div(k grad u) = s, or any other diffusion of a scalar field u.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/linalg/vector.hpp"
#include "cementite/fem/physics/coefficient.hpp"
#include "cementite/fem/physics/depth.hpp"

namespace cementite::physics {

/// The routine for cells: Ke = ∫ k ∇v·∇u dV, and fe = ∫ s v dV.
struct Conduction {
  static constexpr bool symmetric = true;
  Coefficient<> conductivity = 1;
  Coefficient<> source = 0;  ///< heat per volume; here it costs no second pass over the cells
  Coefficient<Depth> depth = {};

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    using T = typename Cell::Scalar;
    const Depth d = depth[cell.id()];
    // In 3D the depth goes into the coefficients, so that solids pay nothing at their points.
    const double scale = Cell::dim == 3 ? d.uniform() : 1;
    const auto k = static_cast<T>(scale * conductivity[cell.id()]);
    const auto s = static_cast<T>(scale * source[cell.id()]);
    for (const auto& qp : cell.quadrature_points()) {
      const T dV = Cell::dim == 3 ? qp.dV() : d.dV(cell, qp);
      const T weight = k * dV;
      for (auto i : cell.test_functions()) {
        fe(i) += s * dV * qp.shape_value(i);
        const auto flux = weight * qp.shape_gradient(i);
        for (auto j : cell.trial_functions()) Ke(i, j) += dot(flux, qp.shape_gradient(j));
      }
    }
  }
};

/// The routine for facets through which heat flows in at the rate q + h (u_ambient - u) per area:
/// Ke = ∫ h v u dA, and fe = ∫ (q + h u_ambient) v dA.
struct Convection {
  static constexpr bool symmetric = true;
  Coefficient<> transfer;  ///< h, the coefficient of heat transfer
  Coefficient<> ambient = 0;
  Coefficient<> inflow = 0;  ///< q
  Coefficient<Depth> depth = {};

  template <class Facet, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Matrix& Ke, Load& fe) const {
    using T = typename Facet::Scalar;
    const Index cell = facet.id();
    const Depth d = depth[cell];
    const auto h = static_cast<T>(transfer[cell]);
    const auto q = static_cast<T>(inflow[cell] + transfer[cell] * ambient[cell]);
    for (const auto& qp : facet.quadrature_points()) {
      const T dA = d.dV(facet, qp);
      for (auto i : facet.test_functions()) {
        const T v = qp.shape_value(i) * dA;
        fe(i) += q * v;
        for (auto j : facet.trial_functions()) Ke(i, j) += h * v * qp.shape_value(j);
      }
    }
  }
};

/// The routine for facets that radiate to distant surroundings, for Newton's method. With the
/// absolute temperature T = u - absolute_zero, fe = ∫ ε σ (T⁴ - T_ambient⁴) v dA is a residual, and
/// Ke is its derivative by u.
struct Radiation {
  static constexpr bool symmetric = true;
  static constexpr double si_constant = 5.670374419e-8;  ///< σ in W / (m² K⁴)

  VectorView<const double> u;
  Coefficient<> emissivity;
  Coefficient<> ambient;  ///< on the scale of u
  double absolute_zero;   ///< on the scale of u: 0 for kelvin, and -273.15 for Celsius
  double stefan_boltzmann = si_constant;
  Coefficient<Depth> depth = {};

  template <class Facet, class Matrix, class Residual>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Matrix& Ke, Residual& fe) const {
    using T = typename Facet::Scalar;
    const Depth d = depth[facet.id()];
    const double factor = emissivity[facet.id()] * stefan_boltzmann;
    const double outside = ambient[facet.id()] - absolute_zero;
    const double absorbed = factor * outside * outside * outside * outside;
    for (const auto& qp : facet.quadrature_points()) {
      const double absolute = qp.function_value(u) - absolute_zero;
      // T |T|³ keeps rising below zero, so an iterate that strays there finds no second root.
      const double cube = factor * absolute * absolute * (absolute < 0 ? -absolute : absolute);
      const auto outflow = static_cast<T>(cube * absolute - absorbed);
      const auto slope = static_cast<T>(4 * cube);
      const T dA = d.dV(facet, qp);
      for (auto i : facet.test_functions()) {
        const T v = qp.shape_value(i) * dA;
        fe(i) += outflow * v;
        for (auto j : facet.trial_functions()) Ke(i, j) += slope * v * qp.shape_value(j);
      }
    }
  }
};

/// The heat flux -k ∇u, for `integrand_of`. It has three components in any dimension.
struct HeatFlux {
  Coefficient<> conductivity = 1;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION Vec<3> operator()(const Cell& cell, const Point&, const Solution& u) const {
    const double k = conductivity[cell.id()];
    const auto gradient = u.gradient();
    Vec<3> flux{};
    for (int d = 0; d < Cell::dim; ++d) flux[d] = -k * gradient[d];
    return flux;
  }
};

}  // namespace cementite::physics
