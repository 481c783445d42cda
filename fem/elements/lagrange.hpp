#pragma once

// The Lagrange shape functions of lines, simplices, quadrilaterals and hexahedra, as formulas that
// are inlined into a kernel. Each function is a product of one-dimensional polynomials.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/elements/tables/lagrange_nodes.hpp"

namespace cementite {

namespace detail {

template <class T>
struct ValueAndSlope {
  T value;
  T slope;
};

/// The product of (Order t - m) / (k - m) over m < count, m != k, and its derivative. With count =
/// Order + 1, that is the one-dimensional Lagrange polynomial of node k. With count = k, it is
/// Silvester's polynomial, from which the functions of a simplex are built.
template <int Order, class T>
CEMENTITE_INLINE ValueAndSlope<T> lagrange_factor(int k, int count, T t) {
  ValueAndSlope<T> result{1, 0};
  bool first = true;  // avoids terms with a factor of 0, which a compiler may not drop
  CEMENTITE_UNROLL
  for (int m = 0; m <= Order; ++m) {
    if (m == k || m >= count) continue;
    const T slope = T(Order) / T(k - m);
    const T value = m == 0 ? slope * t : slope * t - T(m) / T(k - m);
    result.slope = first ? slope : result.slope * value + result.value * slope;
    result.value *= value;
    first = false;
  }
  return result;
}

/// [node][coordinate]: the k of the node's lagrange_factor in that coordinate. On simplices the
/// coordinates are barycentric, and the last one is 1 minus the sum of the others.
template <class Cell, int Order>
inline constexpr auto lagrange_factors = [] {
  constexpr LagrangeNodes nodes = lagrange_nodes(Cell::shape, Order);
  Array<Array<signed char, 4>, nodes.size> factors{};
  for (int n = 0; n < nodes.size; ++n) {
    int rest = Order;
    for (int d = 0; d < Cell::dim; ++d) {
      factors.entries[n].entries[d] = static_cast<signed char>(nodes.nodes[n].lattice[d]);
      rest -= nodes.nodes[n].lattice[d];
    }
    factors.entries[n].entries[Cell::dim] = static_cast<signed char>(rest);
  }
  return factors;
}();

template <class Cell, int Order>
inline constexpr int n_lagrange_nodes = lagrange_nodes(Cell::shape, Order).size;

/// Writes the value and the spatial gradient of each scalar shape function at the unit coordinates
/// t. Row d of `to_unit`, the inverse Jacobian, is the spatial gradient of t[d].
template <class Cell, int Order, class T, int Dim>
CEMENTITE_INLINE void evaluate_lagrange(const Vec<Dim, T>& t, const Tensor<Dim, Dim, T>& to_unit,
                                        T* values, Vec<Dim, T>* gradients) {
  static constexpr auto factors = lagrange_factors<Cell, Order>;
  constexpr int n_coordinates = Cell::simplex ? Dim + 1 : Dim;

  T coordinates[Dim + 1];
  Vec<Dim, T> directions[Dim + 1];
  coordinates[Dim] = 1;
  directions[Dim] = -to_unit[0];
  CEMENTITE_UNROLL
  for (int d = 0; d < Dim; ++d) {
    coordinates[d] = t[d];
    directions[d] = to_unit[d];
    coordinates[Dim] -= t[d];
    if (d > 0) directions[Dim] -= to_unit[d];
  }

  ValueAndSlope<T> line[n_coordinates][Order + 1];
  CEMENTITE_UNROLL
  for (int d = 0; d < n_coordinates; ++d) {
    CEMENTITE_UNROLL
    for (int k = 0; k <= Order; ++k) {
      line[d][k] = lagrange_factor<Order>(k, Cell::simplex ? k : Order + 1, coordinates[d]);
    }
  }

  CEMENTITE_UNROLL
  for (int n = 0; n < n_lagrange_nodes<Cell, Order>; ++n) {
    values[n] = 1;
    bool first = true;
    CEMENTITE_UNROLL
    for (int d = 0; d < n_coordinates; ++d) {
      if (Cell::simplex && factors[n][d] == 0) continue;  // the constant factor
      // The product rule, one factor at a time, so that nodes have common subexpressions.
      const ValueAndSlope<T> factor = line[d][factors[n][d]];
      const Vec<Dim, T> term = factor.slope * (values[n] * directions[d]);
      gradients[n] = first ? term : factor.value * gradients[n] + term;
      values[n] *= factor.value;
      first = false;
    }
  }
}

}  // namespace detail

}  // namespace cementite
