#pragma once

// What few routines need of a cell's map: its nodes, its Jacobian and second derivatives. The
// kernels know nothing of these. A call computes them from tables and from the grid, so they cost
// nothing in a routine that does not ask.

#include <limits>

#include "cementite/core/symmetric_tensor.hpp"
#include "cementite/fem/elements/mapping/geometry.hpp"

namespace cementite::detail {

/// The first and second derivatives of one function in reference coordinates.
struct ReferenceDerivatives {
  Vec<3> first;
  SymmetricTensor<3> second;
};

/// The head of a plan's tables of reference derivatives, in device memory.
struct DerivativeTables {
  const double* coordinates;  ///< of the grid: [node][dimension]
  const Index* cells;         ///< of the grid: [cell][nodes_per_cell]
  int nodes_per_cell;
  int cell_dim;
  int n_points;
  int n_nodes;  ///< of the item's fields

  /// For cell 0, and for cell 1 of an interface.
  int n_geometry_nodes[2];

  /// [side][point][entry]. Entry 0 has the point's reference coordinates in `first`. The functions
  /// of the geometry follow, and then those of the item's local nodes.
  const ReferenceDerivatives* rows[2];

  template <int Dim>
  [[nodiscard]] CEMENTITE_INLINE Vec<Dim> node(Index cell, int n) const {
    const double* x =
        coordinates + GlobalIndex{cells[GlobalIndex{cell} * nodes_per_cell + n]} * Dim;
    Vec<Dim> result{};
    CEMENTITE_UNROLL
    for (int d = 0; d < Dim; ++d) result[d] = x[d];
    return result;
  }
};

/// Cells that were made outside an assembler have no tables.
CEMENTITE_INLINE const DerivativeTables& required(const DerivativeTables* tables) {
  if (tables == nullptr) Kokkos::abort("this call needs the cell of an assembler or an integral");
  return *tables;
}

/// The map of one cell at one quadrature point, up to its second derivatives.
template <int Dim>
class SecondOrderMap {
 public:
  /// `which` is 1 for the cell *there* of an interface, and otherwise 0.
  CEMENTITE_INLINE SecondOrderMap(const DerivativeTables& tables, int which, Index cell, int side,
                                  int q)
      : tables_(&tables), n_geometry_(tables.n_geometry_nodes[which]), cell_(cell) {
    row_ = tables.rows[which] +
           GlobalIndex{side * tables.n_points + q} * (1 + n_geometry_ + tables.n_nodes);
  }

  [[nodiscard]] CEMENTITE_INLINE Index cell() const { return cell_; }
  [[nodiscard]] CEMENTITE_INLINE Vec<3> reference_point() const { return row_[0].first; }

  /// The derivatives of a local node's function. A tile may ask for nodes past the last.
  [[nodiscard]] CEMENTITE_INLINE const ReferenceDerivatives& function(int node) const {
    return row_[1 + n_geometry_ + min(node, tables_->n_nodes - 1)];
  }

  /// Row a is the derivative of x by reference coordinate a.
  [[nodiscard]] CEMENTITE_INLINE Tensor<Dim> tangents() const {
    Tensor<Dim> sum{};
    for (int n = 1; n < n_geometry_; ++n) sum += outer(truncated(row_[1 + n].first), offset(n));
    return sum;
  }

  /// Row a is the gradient of reference coordinate a. Further rows of an embedded cell are normals.
  [[nodiscard]] CEMENTITE_INLINE Tensor<Dim> to_reference() const {
    return invert(tangents(), tables_->cell_dim).to_reference;
  }

  /// The unit normal of a cell that has one dimension less than the space, and otherwise NaN.
  [[nodiscard]] CEMENTITE_INLINE Vec<Dim> normal() const {
    return to_reference()[Dim - 1] * (tables_->cell_dim == Dim - 1 ? 1 : not_a_number);
  }

  /// The Hessian in space of a function f. The map's own second derivatives enter through the
  /// Christoffel symbols, so on an embedded cell this is the covariant Hessian.
  [[nodiscard]] CEMENTITE_INLINE Tensor<Dim> hessian(const ReferenceDerivatives& f) const {
    const Tensor<Dim> inverse = to_reference();
    return in_space(f.second - bending_along(dot(truncated(f.first), inverse)), inverse);
  }

  /// The gradient of normal() along the cell.
  [[nodiscard]] CEMENTITE_INLINE Tensor<Dim> curvature() const {
    return in_space(-bending_along(normal()), to_reference());
  }

  [[nodiscard]] CEMENTITE_INLINE static Vec<Dim> truncated(const Vec<3>& x) {
    Vec<Dim> result{};
    CEMENTITE_UNROLL
    for (int d = 0; d < Dim; ++d) result[d] = x[d];
    return result;
  }

 private:
  static constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

  // Relative to the first node, so that a small cell far from the origin keeps its digits.
  [[nodiscard]] CEMENTITE_INLINE Vec<Dim> offset(int n) const {
    return tables_->node<Dim>(cell_, n) - tables_->node<Dim>(cell_, 0);
  }

  // The second reference derivatives of x, in one direction of space.
  [[nodiscard]] CEMENTITE_INLINE SymmetricTensor<3> bending_along(const Vec<Dim>& direction) const {
    SymmetricTensor<3> sum{};
    for (int n = 1; n < n_geometry_; ++n) sum += dot(direction, offset(n)) * row_[1 + n].second;
    return sum;
  }

  [[nodiscard]] CEMENTITE_INLINE static Tensor<Dim> in_space(const SymmetricTensor<3>& second,
                                                             const Tensor<Dim>& inverse) {
    Tensor<Dim> full{};
    CEMENTITE_UNROLL
    for (int k = 0; k < Dim * Dim; ++k) full[k / Dim][k % Dim] = second(k / Dim, k % Dim);
    return dot(transpose(inverse), dot(full, inverse));
  }

  const DerivativeTables* tables_;
  const ReferenceDerivatives* row_ = nullptr;
  int n_geometry_;
  Index cell_;
};

}  // namespace cementite::detail
