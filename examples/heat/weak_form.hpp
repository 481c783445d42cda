#pragma once

// The element routines and integrands of heat conduction.

#include <cementite.hpp>

#include "command/depth.hpp"

namespace heat {

template <class Depths = command::NoDepth>
struct Conduction {
  static constexpr bool symmetric = true;
  cementite::CellDataView<const double> conductivity;
  cementite::CellDataView<const double> source;
  Depths depths = {};

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    const auto k = static_cast<typename Cell::Scalar>(conductivity[cell.id()]);
    const auto s = static_cast<typename Cell::Scalar>(source[cell.id()]);
    for (const auto& qp : cell.quadrature_points()) {
      const auto dV = depths.dV(cell, qp);
      const auto weight = k * dV;
      for (auto i : cell.test_functions()) {
        fe(i) += s * dV * qp.shape_value(i);
        const auto flux = weight * qp.shape_gradient(i);
        for (auto j : cell.trial_functions()) Ke(i, j) += dot(flux, qp.shape_gradient(j));
      }
    }
  }
};

/// The mass matrix, weighted by the heat capacity.
struct Storage {
  static constexpr bool symmetric = true;
  cementite::CellDataView<const double> capacity;
  command::Depths depths = {};

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Me) const {
    const auto c = static_cast<typename Cell::Scalar>(capacity[cell.id()]);
    for (const auto& qp : cell.quadrature_points()) {
      const auto dV = depths.dV(cell, qp);
      for (auto i : cell.test_functions()) {
        const auto v = c * qp.shape_value(i) * dV;
        for (auto j : cell.trial_functions()) Me(i, j) += v * qp.shape_value(j);
      }
    }
  }
};

/// Heat flows in at the rate `inflow - transfer u`, which covers both flux and convection.
struct Boundary {
  static constexpr bool symmetric = true;
  double inflow;
  double transfer;
  command::Depths depths = {};

  template <class Facet, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Matrix& Ke, Vector& fe) const {
    const auto q = static_cast<typename Facet::Scalar>(inflow);
    const auto h = static_cast<typename Facet::Scalar>(transfer);
    for (const auto& qp : facet.quadrature_points()) {
      const auto dV = depths.dV(facet, qp);
      for (auto i : facet.test_functions()) {
        const auto v = qp.shape_value(i) * dV;
        fe(i) += q * v;
        for (auto j : facet.trial_functions()) Ke(i, j) += h * v * qp.shape_value(j);
      }
    }
  }
};

struct Temperature {
  cementite::VectorView<const double> u;
  command::Depths depths = {};

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    return depths.at(cell, qp) * qp.function_value(u);
  }
};

struct HeatFlux {
  cementite::CellDataView<const double> conductivity;
  cementite::VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION cementite::Vec<3> operator()(const Cell& cell, const Point& qp) const {
    const auto gradient = qp.function_gradient(u);
    cementite::Vec<3> flux{};
    for (int d = 0; d < Cell::dim; ++d) flux[d] = -conductivity[cell.id()] * gradient[d];
    return flux;
  }
};

}  // namespace heat
