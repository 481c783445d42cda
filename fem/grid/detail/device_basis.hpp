#pragma once

// Evaluates shape functions and a cell's geometric map at arbitrary reference points, in kernels
// that are compiled once for all elements.

#include <vector>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/elements/mapping/geometry.hpp"
#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

/// The value of a function at a point, with its gradient in reference coordinates.
struct Jet {
  double value = 0;
  Vec<3> gradient = {};
};

CEMENTITE_INLINE double integer_power(double x, int n) {
  double product = 1;  // n < 0 occurs only in a derivative that is multiplied by 0
  for (int k = 0; k < n; ++k) product *= x;
  return product;
}

/// Evaluates x^a y^b z^c / (1 - z)^d. Only pyramids have d > 0, and the point must then lie below
/// the apex.
CEMENTITE_INLINE Jet evaluate(const Monomial& m, const Vec<3>& at) {
  const double inverse = m.d > 0 ? 1 / (1 - at[2]) : 0;
  const double x = integer_power(at[0], m.a), y = integer_power(at[1], m.b);
  const double z = integer_power(at[2], m.c), w = integer_power(inverse, m.d);
  return {x * y * z * w,
          {m.a * integer_power(at[0], m.a - 1) * y * z * w,
           m.b * integer_power(at[1], m.b - 1) * x * z * w,
           (m.c * integer_power(at[2], m.c - 1) + m.d * z * inverse) * x * y * w}};
}

/// A view of a Basis in device memory.
struct BasisView {
  static constexpr int max_size = 64;

  Shape shape = Shape::line;
  int dim = 0;
  int n_vertices = 0;
  int size = 0;  ///< 0 stands for no basis
  int n_monomials = 0;
  const Monomial* monomials = nullptr;
  const double* coefficients = nullptr;  ///< [node][monomial]
  const double* points = nullptr;        ///< [node][3]
  const double* weights = nullptr;       ///< [node][vertex]: the linear functions at the node

  /// The coefficient of monomial m in the interpolant of the values `nodal`.
  template <class Value>
  [[nodiscard]] CEMENTITE_INLINE Value coefficient(int m, const Value* nodal) const {
    Value sum{};
    for (int n = 0; n < size; ++n) sum += coefficients[n * n_monomials + m] * nodal[n];
    return sum;
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<3> point(int node) const {
    const double* x = points + std::ptrdiff_t{3} * node;
    return {x[0], x[1], x[2]};
  }
};

/// Owns a basis on the device for each of a grid's kinds of cell.
class DeviceBases {
 public:
  /// The bases of the cells' geometric maps.
  explicit DeviceBases(const GridBase& grid);

  /// The bases of an interpolation. A shape that lacks the interpolation gets an empty view.
  DeviceBases(const GridBase& grid, Family family, int order);

  /// [kind number], in device memory.
  [[nodiscard]] const BasisView* views() const { return views_.data(); }

 private:
  void upload(const GridBase& grid, const std::vector<const Basis*>& bases);

  std::vector<DeviceArray<Monomial>> monomials_;
  std::vector<DeviceArray<double>> numbers_;
  DeviceArray<BasisView> views_;
};

/// A cell's node coordinates, padded to three dimensions. They are relative to the first node, so
/// that a small cell far from the origin loses no digits to cancellation.
struct CellNodes {
  static constexpr int max_size = 27;

  Vec<3> origin = {};
  Vec<3> offsets[max_size];

  CEMENTITE_INLINE CellNodes(const GridView& grid, Index cell, int size) {
    for (int n = 0; n < size; ++n) {
      const double* x = grid.coordinates + GlobalIndex{grid.nodes(cell)[n]} * grid.dimension;
      for (int d = 0; d < 3; ++d) {
        if (n == 0 && d < grid.dimension) origin[d] = x[d];
        offsets[n][d] = d < grid.dimension ? x[d] - origin[d] : 0;
      }
    }
  }
};

/// The map from reference coordinates to offsets from a cell's first node.
class CellMap {
 public:
  struct Point {
    Vec<3> offset = {};
    Vec<3> to_reference[3] = {};  ///< the rows of the (pseudo-)inverse Jacobian
  };

  CEMENTITE_INLINE CellMap(const BasisView& basis, const CellNodes& nodes) : basis_(&basis) {
    for (int m = 0; m < basis.n_monomials; ++m) terms_[m] = basis.coefficient(m, nodes.offsets);
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Point at(const Vec<3>& reference) const {
    Point point;
    Tensor<3> tangents{};
    for (int m = 0; m < basis_->n_monomials; ++m) {
      const Jet jet = evaluate(basis_->monomials[m], reference);
      point.offset += jet.value * terms_[m];
      for (int d = 0; d < 3; ++d) tangents[d] += jet.gradient[d] * terms_[m];
    }
    const Mapping<3, double> mapping = invert(tangents, basis_->dim);
    for (int d = 0; d < basis_->dim; ++d) point.to_reference[d] = mapping.to_reference[d];
    return point;
  }

 private:
  const BasisView* basis_;
  Vec<3> terms_[CellNodes::max_size];
};

}  // namespace cementite::detail
