#pragma once

// The scalar shape functions of every interpolation, on the host. This header needs no Kokkos.

#include <array>
#include <vector>

#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/elements/shape.hpp"

namespace cementite {

/// Coordinates in a reference shape; those that it lacks are 0.
using ReferencePoint = std::array<double, 3>;

struct BasisNode {
  /// What the `weights` add up to: a multiple of every denominator that occurs.
  static constexpr int total_weight = 10800;

  int entity_dim = 0;  ///< 0 at a vertex, 1 inside an edge, 2 inside a face, 3 inside a volume
  int entity = 0;      ///< the local number of that vertex, edge or face
  ReferencePoint point = {};

  /// The linear shape functions at the node, as whole numbers. With the vertices' global numbers,
  /// they name a node on a cell's boundary alike from every cell that has it.
  std::array<int, 8> weights = {};

  /// Whether it lies in a facet, an edge or a vertex, the rim included.
  [[nodiscard]] bool lies_on(const Entity& entity_of_shape) const;
};

/// x^a y^b z^c / (1 - z)^d, of which only pyramids need the last.
struct Monomial {
  int a = 0, b = 0, c = 0, d = 0;
};

/// A nodal basis on a reference shape, in Ferrite's order.
class Basis {
 public:
  /// An interpolation that the shape lacks is an InputError. The result lives for ever.
  static const Basis& of(Shape shape, Family family, int order);

  /// The basis that maps a kind of cell.
  static const Basis& of(CellKind kind);

  struct Values {
    std::vector<double> values;
    std::vector<ReferencePoint> gradients;
  };

  /// At a pyramid's apex, the rational terms count as 0.
  [[nodiscard]] Values evaluate(const ReferencePoint& point) const;

  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] const std::vector<BasisNode>& nodes() const { return nodes_; }

  /// The highest power that counts for quadrature: in each direction on tensor-product shapes.
  [[nodiscard]] int degree() const { return degree_; }

  /// Function n is the sum over m of coefficients()[n * monomials().size() + m] monomials()[m].
  [[nodiscard]] const std::vector<Monomial>& monomials() const { return monomials_; }
  [[nodiscard]] const std::vector<double>& coefficients() const { return coefficients_; }

 private:
  Basis(Shape shape, Family family, int order);

  int degree_;
  std::vector<BasisNode> nodes_;
  std::vector<Monomial> monomials_;
  std::vector<double> coefficients_;
};

/// The highest order of a family on a shape, or -1 if the shape lacks the family.
int max_order(Shape shape, Family family);

}  // namespace cementite
