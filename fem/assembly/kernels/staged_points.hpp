#pragma once

// *Staged* quadrature points: the points of a few cells, mapped once into a team's scratch memory
// for all its lanes to read. Nothing here depends on the routine.

#include "cementite/core/device/team.hpp"
#include "cementite/fem/assembly/kernels/tabulated_items.hpp"

namespace cementite::detail {

/// The staged points of one item. Each holds its measure dV, its position, on a facet its normal,
/// `Extra` values that the routine precomputes, and `E::node_numbers` for each of the item's shape
/// functions: its gradient, or a vector function's value and derivative. On an interface, each
/// point is staged for both cells.
template <class E, int Extra = 0>
struct StagedPoints {
  using T = typename E::Scalar;
  using Vector = Vec<E::dim, T>;

  static constexpr int position_at = 1;
  static constexpr int normal_at = position_at + E::dim;
  static constexpr int extra_at = normal_at + (E::on_facet ? E::dim : 0);
  static constexpr int gradients_at = extra_at + Extra;

  const T* staged;  ///< [cell 0 or 1][point][stride]
  int stride;
  int n_points;
  const T* values[E::n_cells];  ///< [point][function]; the same in all cells, so not staged
  int n_functions;

  CEMENTITE_INLINE StagedPoints(const TabulatedItems<E>& items, const CellContext<E>& context,
                                const T* numbers, int point_stride)
      : staged(numbers),
        stride(point_stride),
        n_points(items.n_points),
        n_functions(items.nodes_per_item() + table_padding) {
    CEMENTITE_UNROLL
    for (int cell = 0; cell < E::n_cells; ++cell) {
      values[cell] = items.tables[cell].values + items.table_row(context, 0, cell) * n_functions;
    }
  }

  [[nodiscard]] CEMENTITE_INLINE int size() const { return n_points; }

  /// Maps point q of cell 0 or 1, and the functions of the nodes [first_node, end_node), into `to`.
  /// Returns false if the cell is inverted or degenerate at that point.
  CEMENTITE_INLINE static bool stage(const TabulatedItems<E>& items, const CellContext<E>& context,
                                     const Vec<E::dim>* nodes, int q, int cell, int first_node,
                                     int end_node, T* to) {
    const PointGeometry<E::dim, T> point = items.map(context, nodes, q, cell);
    if (first_node == 0) {
      to[0] = point.measure;
      CEMENTITE_UNROLL
      for (int d = 0; d < E::dim; ++d) {
        to[position_at + d] = point.position[d];
        if (E::on_facet) to[normal_at + d] = point.normal[d];
      }
    }
    if constexpr (E::has_piola) {
      stage_fields<0>(items, context, q, cell, point.to_reference, first_node, end_node, to);
    } else {
      stage_gradients(items.functions(context, q, cell), point.to_reference, first_node, end_node,
                      to);
    }
    return point.valid;
  }

  class Source {
   public:
    CEMENTITE_INLINE Source(const StagedPoints& points, int, int q, RoutineStatus&, int cell = 0)
        : staged_(points.staged + (cell * points.n_points + q) * points.stride),
          values_(points.values[cell] + q * points.n_functions) {}

    [[nodiscard]] CEMENTITE_INLINE T measure() const { return staged_[0]; }
    [[nodiscard]] CEMENTITE_INLINE Vector position() const { return vector_at(position_at); }
    [[nodiscard]] CEMENTITE_INLINE Vector normal() const { return vector_at(normal_at); }
    [[nodiscard]] CEMENTITE_INLINE const T* extra() const requires(Extra > 0) {
      return staged_ + extra_at;
    }

    template <Role>
    [[nodiscard]] CEMENTITE_INLINE T value(int node) const {
      return values_[node];
    }
    template <Role>
    [[nodiscard]] CEMENTITE_INLINE Vector gradient(int node) const {
      return vector_at(gradients_at + node * E::node_numbers);
    }
    template <Piola P>
    [[nodiscard]] CEMENTITE_INLINE VectorJet<E::dim, T> vector(int node) const {
      const int at = gradients_at + node * E::node_numbers;
      VectorJet<E::dim, T> jet{vector_at(at), {}};
      CEMENTITE_UNROLL
      for (int d = 0; d < derivative_size<P, E::dim>; ++d) {
        jet.derivative[d] = staged_[at + E::dim + d];
      }
      return jet;
    }

   private:
    [[nodiscard]] CEMENTITE_INLINE Vector vector_at(int at) const {
      Vector result{};
      CEMENTITE_UNROLL
      for (int d = 0; d < E::dim; ++d) result[d] = staged_[at + d];
      return result;
    }

    const T* staged_;
    const T* values_;
  };

 private:
  using Inverse = Tensor<E::dim, E::dim, T>;

  CEMENTITE_INLINE static void stage_gradients(const TableRow<E::dim, T>& row,
                                               const Inverse& to_reference, int first_node,
                                               int end_node, T* to) {
    for (int first = first_node; first < end_node; first += table_batch) {
      const auto node = [&](int m) { return min(first + m, end_node - 1); };  // needs no branch
      Vector gradients[table_batch];
      repeat<table_batch, true>(
          [&](int m) { gradients[m] = dot(row[node(m)].gradient, to_reference); });
      repeat<table_batch * E::dim, true>([&](int k) {
        to[gradients_at + node(k / E::dim) * E::node_numbers + k % E::dim] =
            gradients[k / E::dim][k % E::dim];
      });
    }
  }

  template <Piola P>
  CEMENTITE_INLINE static void stage_vectors(const VectorRow<E::dim, T>& row,
                                             const Inverse& to_reference, int first_node,
                                             int end_node, T* to) {
    constexpr int batch = on_gpu ? 4 : 1, size = E::dim + derivative_size<P, E::dim>;
    for (int first = first_node; first < end_node; first += batch) {
      const auto node = [&](int m) { return min(first + m, end_node - 1); };
      VectorJet<E::dim, T> jets[batch];
      repeat<batch, true>([&](int m) { jets[m] = piola_map<P>(row[node(m)], to_reference); });
      repeat<batch * size, true>([&](int k) {
        const int m = k / size, d = k % size;
        to[gradients_at + node(m) * E::node_numbers + d] =
            (d < E::dim ? jets[m].value : jets[m].derivative)[d % E::dim];
      });
    }
  }

  // Stages those of the nodes that belong to field F or a later one. The last takes the padding.
  template <int F>
  CEMENTITE_INLINE static void stage_fields(const TabulatedItems<E>& items,
                                            const CellContext<E>& context, int q, int cell,
                                            const Inverse& to_reference, int first_node,
                                            int end_node, T* to) {
    constexpr Piola piola = E::template Field<F>::piola;
    const int first = max(first_node, items.layout.first_node[F]);
    const int end = F + 1 < E::n_fields ? min(end_node, items.layout.first_node[F + 1]) : end_node;
    if constexpr (piola == Piola::none) {
      stage_gradients(items.functions(context, q, cell), to_reference, first, end, to);
    } else {
      stage_vectors<piola>(items.vectors(context, q, cell), to_reference, first, end, to);
    }
    if constexpr (F + 1 < E::n_fields) {
      stage_fields<F + 1>(items, context, q, cell, to_reference, first_node, end_node, to);
    }
  }
};

}  // namespace cementite::detail
