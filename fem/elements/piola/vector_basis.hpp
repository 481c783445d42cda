#pragma once

// The shape functions and dofs of the edge and face elements on a reference shape, on the host.
// This header needs no Kokkos.

#include <cmath>
#include <span>
#include <vector>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/elements/piola/orientation.hpp"

namespace cementite::detail {

/// The numbers stored for one vector function at one point: its value, then its derivative.
inline constexpr int vector_table_width = 6;

/// The most nodes that an edge or a face element has in a cell.
inline constexpr int max_nodes_per_vector_field = 144;

/// Removes the rounding error from a computed coefficient that is a whole number, above all 0.
inline double snapped(double x) { return std::abs(x - std::round(x)) < 1e-11 ? std::round(x) : x; }

/// Each dof is a moment of the field over an edge, a face or the cell, against an orthonormal
/// polynomial in that entity's frame, and the shape functions are dual to the dofs. The k-th node
/// of an entity is thus the same dof in all cells around it, but its function depends on the
/// entity's orientation in the cell. Functions that agree up to their sign are stored once.
class VectorBasis {
 public:
  /// The shape has to have this interpolation; see max_order.
  static const VectorBasis& of(Shape shape, Family family, int order);

  /// As Basis::max_order.
  static int max_order(Shape shape, Family family);

  /// An edge, a face or the inside of the cell, if it has dofs.
  struct Entity {
    int dim = 0;
    int number = 0;
    ShapeEntity vertices = {};  ///< none for the inside of the cell
    int first_node = 0;
    int n_nodes = 0;
    ReferencePoint centre = {};
    std::vector<ReferencePoint> points = {};  ///< of the quadrature rule of the moments

    /// [orientation][node of the entity][point]: the dof of a field v is the sum of weight . v.
    std::vector<std::vector<std::vector<ReferencePoint>>> weights = {};

    /// [orientation][k * n_nodes + m]: dof k in that orientation, as a combination of the dofs m
    /// in orientation 0.
    std::vector<std::vector<double>> transformations = {};
  };

  /// A function at a point. The derivative is the curl of an edge element in 3D. Otherwise it is a
  /// number, the curl in 2D or the divergence, which stands in the first component.
  struct Jet {
    ReferencePoint value = {};
    ReferencePoint derivative = {};
  };

  [[nodiscard]] const std::vector<Entity>& entities() const { return entities_; }
  [[nodiscard]] const std::vector<OrientedNode>& nodes() const { return nodes_; }

  /// The number of stored functions, of which the first is zero.
  [[nodiscard]] int n_functions() const {
    return static_cast<int>(coefficients_.size() / monomials_.size());
  }

  /// [stored function]
  [[nodiscard]] std::vector<Jet> evaluate(const ReferencePoint& point) const;

  /// Function f is the sum over m of coefficients()[f * monomials().size() + m] monomials()[m].
  [[nodiscard]] const std::vector<Monomial>& monomials() const { return monomials_; }
  [[nodiscard]] const std::vector<ReferencePoint>& coefficients() const { return coefficients_; }

  /// Writes the functions at the points into the table `to`, of shape [function][3][n_rows][2], as
  /// `tabulate` does for a Basis.
  void tabulate(std::span<const ReferencePoint> points, std::size_t n_rows, double* to) const;

 private:
  VectorBasis(Shape shape, Family family, int order);

  std::int16_t store(const std::vector<long double>& function);

  int dim_;
  Piola piola_;
  std::vector<Entity> entities_;
  std::vector<OrientedNode> nodes_;
  std::vector<Monomial> monomials_;
  std::vector<ReferencePoint> coefficients_;
};

}  // namespace cementite::detail
