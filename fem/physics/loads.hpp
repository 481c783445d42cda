#pragma once

// Routines for loads that do not depend on the solution. On a facet, a coefficient is that of the
// facet's cell.

#include <type_traits>

#include "cementite/core/tensor.hpp"
#include "cementite/fem/physics/coefficient.hpp"
#include "cementite/fem/physics/depth.hpp"

namespace cementite::physics {

/// A number or a Vec g, per volume in cells and per area on facets: fe = ∫ g·v dV.
template <class Value>
struct DistributedLoad {
  Coefficient<Value> intensity;
  Coefficient<Depth> depth = {};

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    using T = typename Cell::Scalar;
    const Value g = intensity[cell.id()];
    const Depth d = depth[cell.id()];
    for (const auto& qp : cell.quadrature_points()) {
      const T dV = d.dV(cell, qp);
      for (auto i : cell.test_functions()) {
        if constexpr (std::is_arithmetic_v<Value>) {
          fe(i) += static_cast<T>(g) * qp.shape_value(i) * dV;
        } else {
          fe(i) += dot(precision_cast<T>(g), qp.shape_value(i)) * dV;
        }
      }
    }
  }
};

/// Heat per volume, for an Assembler.
using Source = DistributedLoad<double>;

/// The heat per area that flows in, for a FacetAssembler.
using Inflow = DistributedLoad<double>;

/// A force per volume, for an Assembler.
template <int Dim>
using BodyForce = DistributedLoad<Vec<Dim>>;

/// A force per area, for a FacetAssembler.
template <int Dim>
using Traction = DistributedLoad<Vec<Dim>>;

/// A force per area that pushes against the outward normal n of facets: fe = -∫ p n·v dA.
struct Pressure {
  Coefficient<> pressure;
  Coefficient<Depth> depth = {};

  template <class Facet, class Load>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Load& fe) const {
    using T = typename Facet::Scalar;
    const auto p = static_cast<T>(pressure[facet.id()]);
    const Depth d = depth[facet.id()];
    for (const auto& qp : facet.quadrature_points()) {
      const auto force = -p * qp.normal();
      const T dA = d.dV(facet, qp);
      for (auto i : facet.test_functions()) fe(i) += dot(force, qp.shape_value(i)) * dA;
    }
  }
};

}  // namespace cementite::physics
