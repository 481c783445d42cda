#pragma once

// Applies a physics on a quadrilateral or a hexahedron by sum factorization (Orszag, 1980). The
// shape functions are tensor products, so they can be applied one axis at a time, which lowers the
// cost at order p in d dimensions from O(p^(2d)) to O(p^(d+1)).
//
// A cell's data lie in *boxes*, which are d-dimensional arrays with an entry for each node or
// quadrature point. Each component has one box for its value, and one for its derivative along each
// axis but the last. A *pass* applies a 1D matrix, in place, to all the *lines* of the boxes along
// one axis. The lines of a pass are independent. The passes interpolate from the nodes to the
// points axis by axis, evaluate the physics on the last axis, and then apply the transposes in
// reverse order.

#include "cementite/fem/assembly/matrix_free/pointwise.hpp"
#include "cementite/fem/assembly/matrix_free/voxels.hpp"

namespace cementite::detail {

/// A Gauss rule on [0, 1], and the Lagrange polynomials of equally spaced nodes at the rule's
/// points.
template <class T, int Nodes, int Points>
struct LineTable {
  T points[Points] = {};
  T weights[Points] = {};
  T shapes[2][Points][Nodes] = {};  ///< the values, then the derivatives
};

template <class T, int Nodes, int Points>
constexpr LineTable<T, Nodes, Points> make_line_table() {
  LineTable<T, Nodes, Points> table;
  for (int q = 0; q < Points; ++q) {
    const GaussPoint point = gauss_point(Points, q);
    const double t = (point.x + 1) / 2;
    table.points[q] = static_cast<T>(t);
    table.weights[q] = static_cast<T>(point.weight / 2);
    for (int n = 0; n < Nodes; ++n) {
      double value = 1;
      double derivative = 0;
      for (int m = 0; m < Nodes; ++m) {
        if (m == n) continue;
        const double factor = (t * (Nodes - 1) - m) / (n - m);
        derivative = derivative * factor + value * (Nodes - 1) / (n - m);
        value *= factor;
      }
      table.shapes[0][q][n] = static_cast<T>(value);
      table.shapes[1][q][n] = static_cast<T>(derivative);
    }
  }
  return table;
}

template <class T, int Nodes, int Points>
inline constexpr auto line_table = make_line_table<T, Nodes, Points>();

/// [local node]: the node's offset in a box with the strides `Row` and `Plane`.
template <class Cell, int Order, int Row, int Plane>
inline constexpr auto box_entries = [] {
  constexpr LagrangeNodes nodes = lagrange_nodes(Cell::shape, Order);
  Array<short, nodes.size> result{};
  for (int n = 0; n < nodes.size; ++n) {
    const int* at = nodes.nodes[n].lattice;
    result.entries[n] = static_cast<short>(at[0] + at[1] * Row + at[2] * Plane);
  }
  return result;
}();

/// The passes over one cell's boxes, which are interleaved with those of `Cells` - 1 others.
template <class E, class Physics, int Cells>
class SumFactorization {
  using T = typename E::Scalar;
  using Field = PointField<E>;
  using Result = decltype(Field::flux(std::declval<Physics>(), std::declval<PhysicsCell<E>>(),
                                      std::declval<PhysicsPoint<E>>(), {}, {}));
  static constexpr int dim = E::dim;
  static constexpr int n_components = Field::n_components;
  static constexpr int line_nodes = E::max_order + 1;
  static constexpr int line_points = E::Resolved::order;
  static constexpr int side = std::max(line_nodes, line_points);
  static constexpr int row = side | 1;  // odd, to avoid bank conflicts between lines
  static constexpr int plane = row * side;

 public:
  static constexpr int last_axis = dim - 1;
  static constexpr int box_size = dim == 2 ? plane : plane * side;
  static constexpr int size = dim * n_components * Cells * box_size;  ///< of all cells' boxes

  /// The number of lines in a pass. The axes before `Axis` are already at the points, and the axes
  /// after it are still at the nodes.
  template <int Axis>
  static constexpr int n_lines = (Axis > 0 ? line_points : line_nodes) * (dim == 2   ? 1
                                                                          : Axis > 1 ? line_points
                                                                                     : line_nodes);

  CEMENTITE_INLINE SumFactorization(T* boxes, int cell) : boxes_(boxes + cell * box_size) {}

  /// The entry of a local dof, which holds x before the passes and Ke x after them.
  [[nodiscard]] CEMENTITE_INLINE T& dof(int local) const {
    static constexpr auto entries = box_entries<typename E::Cell, E::max_order, row, plane>;
    return box(0, local % n_components)[entries[local / n_components]];
  }

  /// Interpolates one line from the nodes to the points, and adds the derivative along `Axis` as a
  /// new box.
  template <int Axis>
  CEMENTITE_INLINE void to_points(int number) const {
    const Line<Axis> line(number);
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      CEMENTITE_UNROLL
      for (int b = 0; b <= Axis; ++b) {
        const AtNodes in = line.template read<line_nodes>(box(b, c));
        line.write(interpolate<values>(in), box(b, c));
        if (b == 0) line.write(interpolate<derivatives>(in), box(Axis + 1, c));
      }
    }
  }

  /// Does the last axis for one line: interpolates to the points, evaluates the physics, and
  /// applies the transpose. The values at the line's points stay in registers.
  template <class CellMap>
  CEMENTITE_INLINE void apply_physics(int number, const Physics& physics, const Index* id,
                                      const CellMap& geometry) const {
    const Line<last_axis> line(number);
    AtPoints parts[n_components][dim + 1];  // the value, then the derivatives
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      CEMENTITE_UNROLL
      for (int b = 0; b < dim; ++b) {
        const AtNodes in = line.template read<line_nodes>(box(b, c));
        parts[c][b] = interpolate<values>(in);
        if (b == 0) parts[c][dim] = interpolate<derivatives>(in);
      }
    }

    Vec<dim, T> t{};
    T weight = 1;
    CEMENTITE_UNROLL
    for (int d = 0; d < last_axis; ++d) {
      t[d] = table().points[line.across[d]];
      weight *= table().weights[line.across[d]];
    }
    CEMENTITE_UNROLL
    for (int k = 0; k < line_points; ++k) {
      t[last_axis] = table().points[k];
      const PhysicsPoint<E> qp(id, number + k * n_lines<last_axis>, geometry.position(t));
      at_point(physics, PhysicsCell<E>(id), qp, geometry.mapping(t), weight * table().weights[k],
               parts, k);
    }

    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      AtNodes sum = negative_zeros();
      if constexpr (Result::has_value) add_tested<values>(parts[c][0], sum);
      if constexpr (Result::has_gradient) {
        add_tested<derivatives>(parts[c][dim], sum);
        CEMENTITE_UNROLL
        for (int b = 1; b < dim; ++b) line.write(tested(parts[c][b]), box(b, c));
      }
      line.write(sum, box(0, c));
    }
  }

  /// The transpose of to_points.
  template <int Axis>
  CEMENTITE_INLINE void to_nodes(int number) const {
    const Line<Axis> line(number);
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      CEMENTITE_UNROLL
      for (int b = 0; b <= (Result::has_gradient ? Axis : 0); ++b) {
        AtNodes sum = tested(line.template read<line_points>(box(b, c)));
        if (b == 0 && Result::has_gradient) {
          add_tested<derivatives>(line.template read<line_points>(box(Axis + 1, c)), sum);
        }
        line.write(sum, box(b, c));
      }
    }
  }

 private:
  using AtNodes = Array<T, line_nodes>;
  using AtPoints = Array<T, line_points>;
  enum Kind { values, derivatives };

  template <int Axis>
  struct Line {
    static constexpr int width = Axis > 0 ? line_points : line_nodes;
    static constexpr int step = Axis == 0 ? 1 : Axis == 1 ? row : plane;

    int across[2];  ///< the line's indices along the other axes
    int start;

    CEMENTITE_INLINE explicit Line(int number)
        : across{number % width, number / width},
          start(across[0] * (Axis == 0 ? row : 1) + across[1] * (Axis == 2 ? row : plane)) {}

    template <int N>
    [[nodiscard]] CEMENTITE_INLINE Array<T, N> read(const T* box) const {
      Array<T, N> result;
      CEMENTITE_UNROLL
      for (int k = 0; k < N; ++k) result[k] = box[start + k * step];
      return result;
    }

    template <int N>
    CEMENTITE_INLINE void write(const Array<T, N>& numbers, T* box) const {
      CEMENTITE_UNROLL
      for (int k = 0; k < N; ++k) box[start + k * step] = numbers[k];
    }
  };

  CEMENTITE_INLINE static const LineTable<T, line_nodes, line_points>& table() {
    static constexpr auto result = line_table<T, line_nodes, line_points>;
    return result;
  }

  [[nodiscard]] CEMENTITE_INLINE T* box(int b, int component) const {
    return boxes_ + (b * n_components + component) * Cells * box_size;
  }

  // Sums start from -0, because compilers may drop an addition of -0 but not of +0.
  CEMENTITE_INLINE static AtNodes negative_zeros() {
    AtNodes result;
    CEMENTITE_UNROLL
    for (int n = 0; n < line_nodes; ++n) result[n] = -T(0);
    return result;
  }

  template <Kind K>
  CEMENTITE_INLINE static AtPoints interpolate(const AtNodes& in) {
    AtPoints out;
    CEMENTITE_UNROLL
    for (int q = 0; q < line_points; ++q) {
      if constexpr (line_nodes == 2) {  // all points share the difference
        out[q] = K == values ? in[0] + table().points[q] * (in[1] - in[0]) : in[1] - in[0];
      } else {
        out[q] = -T(0);
        CEMENTITE_UNROLL
        for (int n = 0; n < line_nodes; ++n) {
          if (const T shape = table().shapes[K][q][n]; shape != 0) out[q] += shape * in[n];
        }
      }
    }
    return out;
  }

  // Adds the transpose of `interpolate`, which tests values at the points with each 1D polynomial.
  template <Kind K>
  CEMENTITE_INLINE static void add_tested(const AtPoints& in, AtNodes& sum) {
    if constexpr (line_nodes == 2 && K == derivatives) {  // both nodes share the total
      T total = -T(0);
      CEMENTITE_UNROLL
      for (int q = 0; q < line_points; ++q) total += in[q];
      sum[0] -= total;
      sum[1] += total;
    } else {
      CEMENTITE_UNROLL
      for (int n = 0; n < line_nodes; ++n) {
        CEMENTITE_UNROLL
        for (int q = 0; q < line_points; ++q) {
          if (const T shape = table().shapes[K][q][n]; shape != 0) sum[n] += shape * in[q];
        }
      }
    }
  }

  CEMENTITE_INLINE static AtNodes tested(const AtPoints& in) {
    AtNodes sum = negative_zeros();
    add_tested<values>(in, sum);
    return sum;
  }

  // Replaces the field's value and gradient at point k of a line by the flux times dV. Both
  // gradients are in unit coordinates.
  template <class PointMapping>
  CEMENTITE_INLINE static void at_point(const Physics& physics, const PhysicsCell<E>& cell,
                                        const PhysicsPoint<E>& qp, const PointMapping& mapping,
                                        T weight, AtPoints (&parts)[n_components][dim + 1], int k) {
    typename Field::Value u{};
    typename Field::Gradient grad_u{};
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      u[c] = parts[c][0][k];
      CEMENTITE_UNROLL
      for (int d = 0; d < dim; ++d) grad_u[c][d] = parts[c][1 + d][k];
      grad_u[c] = to_space(mapping, grad_u[c]);
    }
    const Result flux = Field::flux(physics, cell, qp, u, grad_u);
    const T measure = mapping.det * weight;
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      if constexpr (Result::has_value) parts[c][0][k] = measure * flux.value[c];
      if constexpr (Result::has_gradient) {
        const Vec<dim, T> unit = to_unit(mapping, measure, flux.gradient[c]);
        CEMENTITE_UNROLL
        for (int d = 0; d < dim; ++d) parts[c][1 + d][k] = unit[d];
      }
    }
  }

  T* boxes_;  // [box][component][cell][entry]
};

}  // namespace cementite::detail
