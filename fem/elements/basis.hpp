#pragma once

// The scalar shape functions of every interpolation, evaluated on the host. This header needs no
// Kokkos.

#include <array>
#include <vector>

#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/elements/shape.hpp"

namespace cementite {

/// Coordinates in a reference shape. Those beyond the shape's dimension are 0.
using ReferencePoint = std::array<double, 3>;

/// The node of one shape function: the point at which the function is 1.
struct BasisNode {
  /// The sum of `weights`. It is a multiple of every denominator, so the weights are exact.
  static constexpr int total_weight = 10800;

  int entity_dim = 0;  ///< 0 at a vertex, 1 inside an edge, 2 inside a face, 3 inside a volume
  int entity = 0;      ///< the local number of that vertex, edge or face
  ReferencePoint point = {};

  /// [vertex]: the linear shape functions at the node, times `total_weight`. Together with the
  /// vertices' global numbers, they identify a shared node in the same way from each of its cells.
  std::array<int, 8> weights = {};

  /// Whether the node lies on a facet, an edge or a vertex of the shape, or on that entity's
  /// boundary.
  [[nodiscard]] bool lies_on(const ShapeEntity& entity_of_shape) const;
};

namespace detail {

/// The term x^a y^b z^c / (1 - z)^d. Only pyramids have d > 0.
struct Monomial {
  int a = 0, b = 0, c = 0, d = 0;
};

}  // namespace detail

/// A nodal basis on a reference shape, in Ferrite's order. For an edge or face element it has only
/// the nodes, each at the centre of the edge, face or cell that its dof belongs to, and asking for
/// its functions is an InputError.
class Basis {
 public:
  /// The basis of an interpolation, which is built on first use and lasts until the program ends.
  /// Throws an InputError if the shape has no such interpolation.
  static const Basis& of(Shape shape, Family family, int order);

  /// The basis of the geometric map of a kind of cell.
  static const Basis& of(CellKind kind);

  /// The highest order of a family on a shape, or -1 if the shape lacks the family.
  static int max_order(Shape shape, Family family);

  struct Values {
    std::vector<double> values;             ///< [function]
    std::vector<ReferencePoint> gradients;  ///< [function], in reference coordinates
  };

  /// All shape functions at a point. At a pyramid's apex, the rational terms count as 0.
  [[nodiscard]] Values evaluate(const ReferencePoint& point) const;

  /// The number of shape functions, and of nodes.
  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] const std::vector<BasisNode>& nodes() const { return nodes_; }

  /// The polynomial degree by which a quadrature rule is chosen. On tensor-product shapes, it is
  /// the degree in each direction.
  [[nodiscard]] int degree() const { return degree_; }

  /// For the library's own use: function n is the sum over m of
  /// coefficients()[n * monomials().size() + m] monomials()[m].
  [[nodiscard]] const std::vector<detail::Monomial>& monomials() const;
  [[nodiscard]] const std::vector<double>& coefficients() const { return coefficients_; }

 private:
  Basis(Shape shape, Family family, int order);

  void make_functions(Shape shape, Family family, int order);

  Family family_;
  int degree_;
  std::vector<BasisNode> nodes_;
  std::vector<detail::Monomial> monomials_;
  std::vector<double> coefficients_;
};

}  // namespace cementite
