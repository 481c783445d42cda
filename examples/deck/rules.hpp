#pragma once

// The integration rules of the format's solid elements. This header needs no Kokkos.

#include <vector>

#include "cementite/fem/elements/quadrature.hpp"

namespace deck {

enum class Formulation {
  plain,
  reduced,       ///< C3D20R
  mean_strain,   ///< C3D8R: one material point, and hourglass control
  incompatible,  ///< C3D8I: nine modes that are condensed in each cell
};

inline constexpr int most_points = 27;

struct Rule {
  Rule(cementite::CellKind cell_kind, Formulation form);

  cementite::CellKind kind;
  Formulation formulation;
  cementite::CustomQuadrature in_cells;  ///< with its points in the format's order
  cementite::CustomQuadrature on_facets;
  int n_points = 0;  ///< that have a material, and results

  /// [point][point of in_cells]: gives the temperature that the material sees. It is of the degree
  /// of the strain, so that thermal strain causes no false stress.
  std::vector<double> smoothing;

  std::vector<double> extrapolation;  ///< [node][point]
};

}  // namespace deck
