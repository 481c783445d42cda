#pragma once

// How far a body extends across a mesh that has fewer dimensions than it does. The depth d turns
// the measure of a cell or a facet into the body's:
//
//   dV = d dV_mesh, where d is a thickness, the area of a cross-section, or 2 pi r.

#include <limits>
#include <numbers>

#include "cementite/core/kokkos.hpp"

namespace cementite::physics {

/// The depth of one cell. The default suits a solid, and gives a plane mesh a thickness of 1.
struct Depth {
  double thickness = 1;  ///< for line cells, the area of the cross-section

  /// Whether the body is revolved about the axis x = 0, in which case `thickness` is not used. A
  /// mesh in 3D cannot be revolved, nor can cells at x < 0, and they get a depth of NaN.
  bool axisymmetric = false;

  /// The depth of a cell for which it is the same at all points, as it always is in 3D.
  [[nodiscard]] CEMENTITE_INLINE double uniform() const { return axisymmetric ? none : thickness; }

  /// The depth at a quadrature point.
  template <class Cell, class Point>
  [[nodiscard]] CEMENTITE_INLINE double at(const Cell& /*cell*/, const Point& qp) const {
    if constexpr (Cell::dim < 3) {
      if (axisymmetric) {
        // A facet on the axis may cross it by rounding, so only cells are checked.
        const double radius = qp.position()[0];
        return radius < 0 && !Cell::Element::on_facet ? none : full_turn * radius;
      }
    }
    return uniform();
  }

  /// `qp.dV()` in the body.
  template <class Cell, class Point>
  [[nodiscard]] CEMENTITE_INLINE typename Cell::Scalar dV(const Cell& cell, const Point& qp) const {
    return static_cast<typename Cell::Scalar>(at(cell, qp)) * qp.dV();
  }

 private:
  static constexpr double full_turn = 2 * std::numbers::pi;
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace cementite::physics
