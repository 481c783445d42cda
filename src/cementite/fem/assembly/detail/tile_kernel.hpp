#pragma once

#include <vector>

#include "cementite/core/detail/team.hpp"
#include "cementite/fem/assembly/detail/local.hpp"
#include "cementite/fem/assembly/detail/schemes.hpp"

namespace cementite::detail {

/// A cell's quadrature points, mapped once into a team's scratch for all its lanes to read.
template <class E>
struct StagedPoints {
  using T = typename E::Scalar;
  using Vector = Vec<E::dim, T>;

  // A point is its gradients, position, normal and measure. An odd length keeps the lanes that
  // write neighbouring points in different banks.
  static constexpr int position_at = E::n_nodes * E::dim;
  static constexpr int normal_at = position_at + E::dim;
  static constexpr int measure_at = normal_at + (E::on_facet ? E::dim : 0);
  static constexpr int stride = (measure_at + 1) | 1;
  static constexpr std::size_t bytes = sizeof(T) * stride * E::n_points;

  const T* staged;  ///< [point][stride]
  const T* values;  ///< [side][point][node]: the same for all cells, so not staged

  static std::vector<T> tabulate_values() {
    // One more row, for slices that run past the last node.
    std::vector<T> table((E::n_sides * E::n_points + 1) * E::n_nodes);
    const Vec<E::dim> anywhere[E::Cell::n_vertices] = {};
    const Geometry<typename E::Cell, T> geometry(anywhere);
    for (int k = 0; k < E::n_sides * E::n_points; ++k) {
      const MappedPoint<E> point(geometry, E::unit_point(k / E::n_points, k % E::n_points));
      for (int n = 0; n < E::n_nodes; ++n) table[k * E::n_nodes + n] = point.values[n];
    }
    return table;
  }

  CEMENTITE_INLINE static void stage(const MappedPoint<E>& point, T* to) {
    CEMENTITE_UNROLL
    for (int k = 0; k < position_at; ++k) to[k] = point.gradients[k / E::dim][k % E::dim];
    CEMENTITE_UNROLL
    for (int d = 0; d < E::dim; ++d) {
      to[position_at + d] = point.position[d];
      if (E::on_facet) to[normal_at + d] = point.normal[d];
    }
    to[measure_at] = point.measure;
  }

  class Source {
   public:
    CEMENTITE_INLINE Source(const StagedPoints& points, int side, int q, Watch&)
        : staged_(points.staged + q * stride),
          values_(points.values + (side * E::n_points + q) * E::n_nodes) {}

    [[nodiscard]] CEMENTITE_INLINE T measure() const { return staged_[measure_at]; }
    [[nodiscard]] CEMENTITE_INLINE Vector position() const { return vector_at(position_at); }
    [[nodiscard]] CEMENTITE_INLINE Vector normal() const { return vector_at(normal_at); }

    template <Role>
    [[nodiscard]] CEMENTITE_INLINE T value(int node) const {
      return values_[node];
    }
    template <Role>
    [[nodiscard]] CEMENTITE_INLINE Vector gradient(int node) const {
      return vector_at(node * E::dim);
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
};

/// The tiling with the least work, counting the loads of a tile's gradients and its padding.
template <class E>
constexpr RecordFormat best_tiling(bool symmetric) {
  // Scalar tiles stay small so that a cell has enough lanes to fill the scratch that it takes.
  const int widest = std::max(E::n_dofs == E::n_nodes ? 4 : 6, E::slice_dofs(E::n_nodes));
  const auto cost = [](const RecordFormat& f) { return f.n_tiles() * f.side * (5 * f.side + 12); };
  RecordFormat best{E::n_nodes, E::slice_dofs(E::n_nodes), symmetric};
  for (int groups = E::n_nodes - 1; groups > 1; --groups) {
    const RecordFormat format{groups, E::slice_dofs(groups), symmetric};
    if (format.side <= widest && cost(format) <= cost(best)) best = format;
  }
  return best;
}

/// For large elements. A team maps its cells' points into scratch, a lane for each; then each lane
/// runs the routine on one tile of Ke, which fits its registers, and stores it in a record.
template <class E, class Routine, Output O>
struct TileKernel {
  using T = typename E::Scalar;
  using Points = StagedPoints<E>;
  static constexpr int groups = best_tiling<E>(is_symmetric<Routine>).groups;
  static constexpr int side = E::slice_dofs(groups);
  static constexpr int n_tiles = best_tiling<E>(is_symmetric<Routine>).n_tiles();
  static constexpr int cells = std::max(1, warp_size / n_tiles);  // for each team
  static constexpr int lanes = std::min(256, ceil_div(cells* n_tiles, warp_size) * warp_size);
  // The last slices may read past the last node.
  static constexpr std::size_t bytes = cells * Points::bytes + sizeof(T) * groups * E::dim;
  // Else mapping a point would take all registers, and leave too few warps for the tiles.
  static constexpr int warps = side > 4 ? 8 : 12;
  static constexpr int packing = 1;
  static constexpr int blocks = std::clamp<int>((220 << 10) / bytes, 1, warps* warp_size / lanes);

  Routine routine;
  ItemsView items;
  FailureView failure;
  Job<T> job;
  const T* values;

  static void launch(Plan& plan, const Routine& routine, const Job<T>& job) {
    const T* values = plan.constant("values " + std::to_string(sizeof(T)), Points::tabulate_values);
    launch_teams(plan.space(), "Cementite::Assembler::tiles", ceil_div(job.batch.count, cells),
                 bytes, TileKernel{routine, plan.items(), plan.failure(), job, values});
  }

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index first = team.index * cells;
    const int count = min(+cells, job.batch.count - first);
    T* staged = reinterpret_cast<T*>(team.scratch);
    for (int k = team.lane; k < count * E::n_points; k += team.size) {
      const Place<E> place = items.place<E>(job.batch[first + k / E::n_points]);
      const MappedPoint<E> point(items.geometry(place), E::unit_point(place.side, k % E::n_points));
      Points::stage(point, staged + k * Points::stride);
      if (!point.valid) failure.record(FailureView::inverted, *place.id);
    }
    team.barrier();
    for (int k = team.lane; k < count * n_tiles; k += team.size) {
      run_tile(first + k / n_tiles, tile_of(k % n_tiles),
               staged + k / n_tiles * E::n_points * Points::stride);
    }
  }

 private:
  CEMENTITE_INLINE static constexpr RecordFormat format() {
    return {groups, side, is_symmetric<Routine>};
  }

  // Scratch serves doubles twice as fast if lanes ask for them in pairs. So every four lanes take a
  // square of tiles: two rows by two columns.
  CEMENTITE_INLINE static int tile_of(int lane) {
    constexpr int length = format().row_length();
    constexpr int size = groups * length;
    if (length % 4 != 0 || lane >= size || (lane & 2) == 0) return lane;
    return (lane + size - 2 * length) % size;
  }

  CEMENTITE_INLINE void run_tile(Index record, int tile, const T* staged) const {
    const int row = format().tile(tile)[0];
    const int column = format().tile(tile)[1];

    const Index item = job.batch[record];
    Place<E> place = items.place<E>(item);
    place.primary = tile == 0 && job.owns(place.nodes[0]);
    const CellView<E, Points, groups, groups, false, Slice<E, side, side>> cell(
        place, {staged, values}, row, column);
    auto& Ke = slice_of(cell).matrix;
    auto& fe = slice_of(cell).vector;
    call_routine<O>(routine, cell, Ke, fe);
    failure.check(cell);

    T* to = &job.records(record, tile);
    CEMENTITE_UNROLL
    for (int k = 0; k < side * side; ++k) to[k * n_tiles] = entry(Ke, k / side, k % side);
    if (O == Output::both && row == column) {
      store_vector<0>(fe, row, job.vectors + GlobalIndex{item} * E::n_dofs);
    }
  }

  template <int F>
  static constexpr int first_local = E::slice_dofs(groups, F);

  template <int F>
  CEMENTITE_INLINE static void store_vector(const SliceVector<T, side>& fe, int group, T* to) {
    using Field = typename E::template Field<F>;
    constexpr int c = Field::n_components;
    CEMENTITE_UNROLL
    for (int k = 0; k < first_local<F + 1> - first_local<F>; ++k) {
      const int node = group + k / c * groups;
      if (node < Field::n_nodes)
        to[Field::first_dof + node * c + k % c] = entry(fe, first_local<F> + k);
    }
    if constexpr (F + 1 < E::n_fields) store_vector<F + 1>(fe, group, to);
  }
};

}  // namespace cementite::detail
