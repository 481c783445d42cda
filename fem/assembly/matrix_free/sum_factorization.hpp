#pragma once

// A physics on a quadrilateral or a hexahedron, one axis at a time (Orszag, 1980).
//
// A cell's numbers lie in *boxes*, lattices with an entry for each node or point. Each component
// has a box for its value and one for its derivative along each axis but the last. A *pass* works
// on all the lines of the boxes along one axis, in place, and lines do not depend on each other.
// The passes take nodes to points axis by axis, meet the physics on the last, and return.

#include "cementite/fem/assembly/matrix_free/pointwise.hpp"

namespace cementite::detail {

/// A Gauss rule on [0, 1], and the Lagrange polynomials at its points.
template <class T, int Nodes, int Points>
struct LineTable {
  T points[Points] = {};
  T weights[Points] = {};
  T shapes[2][Points][Nodes] = {};  ///< values, then slopes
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
      double slope = 0;
      for (int m = 0; m < Nodes; ++m) {
        if (m == n) continue;
        const double factor = (t * (Nodes - 1) - m) / (n - m);
        slope = slope * factor + value * (Nodes - 1) / (n - m);
        value *= factor;
      }
      table.shapes[0][q][n] = static_cast<T>(value);
      table.shapes[1][q][n] = static_cast<T>(slope);
    }
  }
  return table;
}

template <class T, int Nodes, int Points>
inline constexpr auto line_table = make_line_table<T, Nodes, Points>();

/// For each local node, its entry in a box with these strides.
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
  static constexpr int row = side | 1;  // odd, to spread the lines of a pass over the banks
  static constexpr int plane = row * side;

 public:
  static constexpr int last_axis = dim - 1;
  static constexpr int box_size = dim == 2 ? plane : plane * side;
  static constexpr int size = dim * n_components * Cells * box_size;  ///< of all cells' boxes

  /// In a pass, the axes before its own are at the points, and those after it at the nodes.
  template <int Axis>
  static constexpr int n_lines = (Axis > 0 ? line_points : line_nodes) * (dim == 2   ? 1
                                                                          : Axis > 1 ? line_points
                                                                                     : line_nodes);

  CEMENTITE_INLINE SumFactorization(T* boxes, int cell) : boxes_(boxes + cell * box_size) {}

  /// Where x goes before the passes, and where the product stands after them.
  [[nodiscard]] CEMENTITE_INLINE T& dof(int local) const {
    static constexpr auto entries = box_entries<typename E::Cell, E::max_order, row, plane>;
    return box(0, local % n_components)[entries[local / n_components]];
  }

  template <int Axis>
  CEMENTITE_INLINE void to_points(int number) const {
    const Line<Axis> line(number);
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      CEMENTITE_UNROLL
      for (int b = 0; b <= Axis; ++b) {
        const AtNodes in = line.template read<line_nodes>(box(b, c));
        line.write(interpolate<values>(in), box(b, c));
        if (b == 0) line.write(interpolate<slopes>(in), box(Axis + 1, c));
      }
    }
  }

  /// The last axis, there and back, with the line's points in registers.
  CEMENTITE_INLINE void apply_physics(int number, const Physics& physics, const Index* id,
                                      const Geometry<typename E::Cell, T>& geometry) const {
    const Line<last_axis> line(number);
    AtPoints parts[n_components][dim + 1];  // the value, then the derivatives
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      CEMENTITE_UNROLL
      for (int b = 0; b < dim; ++b) {
        const AtNodes in = line.template read<line_nodes>(box(b, c));
        parts[c][b] = interpolate<values>(in);
        if (b == 0) parts[c][dim] = interpolate<slopes>(in);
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
      AtNodes sum = nothing();
      if constexpr (Result::has_value) add_tested<values>(parts[c][0], sum);
      if constexpr (Result::has_gradient) {
        add_tested<slopes>(parts[c][dim], sum);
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
          add_tested<slopes>(line.template read<line_points>(box(Axis + 1, c)), sum);
        }
        line.write(sum, box(b, c));
      }
    }
  }

 private:
  using AtNodes = Array<T, line_nodes>;
  using AtPoints = Array<T, line_points>;
  enum Kind { values, slopes };

  template <int Axis>
  struct Line {
    static constexpr int width = Axis > 0 ? line_points : line_nodes;
    static constexpr int step = Axis == 0 ? 1 : Axis == 1 ? row : plane;

    int across[2];  ///< its place along the other axes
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

  // Sums start from -0, which compilers may drop, unlike +0.
  CEMENTITE_INLINE static AtNodes nothing() {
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
      out[q] = -T(0);
      CEMENTITE_UNROLL
      for (int n = 0; n < line_nodes; ++n) {
        if (const T shape = table().shapes[K][q][n]; shape != 0) out[q] += shape * in[n];
      }
    }
    return out;
  }

  template <Kind K>
  CEMENTITE_INLINE static void add_tested(const AtPoints& in, AtNodes& sum) {
    CEMENTITE_UNROLL
    for (int n = 0; n < line_nodes; ++n) {
      CEMENTITE_UNROLL
      for (int q = 0; q < line_points; ++q) {
        if (const T shape = table().shapes[K][q][n]; shape != 0) sum[n] += shape * in[q];
      }
    }
  }

  CEMENTITE_INLINE static AtNodes tested(const AtPoints& in) {
    AtNodes sum = nothing();
    add_tested<values>(in, sum);
    return sum;
  }

  // Replaces the field at point k of a line by the weighted flux, both in unit coordinates.
  CEMENTITE_INLINE static void at_point(const Physics& physics, const PhysicsCell<E>& cell,
                                        const PhysicsPoint<E>& qp, const Mapping<dim, T>& mapping,
                                        T weight, AtPoints (&parts)[n_components][dim + 1], int k) {
    typename Field::Value u{};
    typename Field::Gradient unit{};
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      u[c] = parts[c][0][k];
      CEMENTITE_UNROLL
      for (int d = 0; d < dim; ++d) unit[c][d] = parts[c][1 + d][k];
    }
    const Result flux = Field::flux(physics, cell, qp, u, dot(unit, mapping.to_reference));
    const T measure = mapping.det * weight;
    CEMENTITE_UNROLL
    for (int c = 0; c < n_components; ++c) {
      if constexpr (Result::has_value) parts[c][0][k] = measure * flux.value[c];
      if constexpr (Result::has_gradient) {
        CEMENTITE_UNROLL
        for (int d = 0; d < dim; ++d) {
          parts[c][1 + d][k] = measure * dot(mapping.to_reference[d], flux.gradient[c]);
        }
      }
    }
  }

  T* boxes_;  // [box][component][cell][entry]
};

}  // namespace cementite::detail
