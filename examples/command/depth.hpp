#pragma once

// How far a mesh of fewer dimensions than its body extends across itself.

#include <cementite.hpp>

namespace command {

/// The factor from a cell's or a facet's measure to the body's: a thickness, or 2 pi r.
struct Depth {
  double constant = 1;
  double per_radius = 0;
  bool plane_stress = false;

  [[nodiscard]] KOKKOS_FUNCTION bool axisymmetric() const { return per_radius != 0; }

  friend bool operator==(const Depth& a, const Depth& b) {
    return a.constant == b.constant && a.per_radius == b.per_radius &&
           a.plane_stress == b.plane_stress;
  }
};

/// For routines: each cell's depth, or else 1 for all.
struct Depths {
  cementite::CellDataView<const Depth> by_cell = {};

  [[nodiscard]] KOKKOS_FUNCTION Depth operator[](cementite::Index cell) const {
    return by_cell.values != nullptr ? by_cell[cell] : Depth{};
  }

  /// qp.dV() in the body.
  template <class Cell, class Point>
  [[nodiscard]] KOKKOS_FUNCTION typename Cell::Scalar dV(const Cell& cell, const Point& qp) const {
    return static_cast<typename Cell::Scalar>(at(cell, qp)) * qp.dV();
  }

  template <class Cell, class Point>
  [[nodiscard]] KOKKOS_FUNCTION double at(const Cell& cell, const Point& qp) const {
    const Depth depth = (*this)[cell.id()];
    if constexpr (Cell::dim < 3) {
      if (depth.axisymmetric()) return depth.per_radius * qp.position()[0];
    }
    return depth.constant;
  }
};

/// In place of Depths in the kernels of solids, which then pay nothing for it.
struct NoDepth {
  template <class Cell, class Point>
  [[nodiscard]] KOKKOS_FUNCTION auto dV(const Cell& /*cell*/, const Point& qp) const {
    return qp.dV();
  }
};

}  // namespace command
