#pragma once

// The GPU kernel for large elements, which divides each Ke into tiles and stores it for a later
// gather or scatter.

#include "cementite/fem/assembly/kernels/staged_points.hpp"
#include "cementite/fem/assembly/kernels/tiling.hpp"
#include "cementite/fem/assembly/plan/schemes.hpp"
#include "cementite/fem/assembly/routine/slices.hpp"

namespace cementite::detail {

/// The number of values that a routine precomputes at each point in its `stage(cell, qp, numbers)`,
/// so that the tiles need not repeat that work. The routine's `operator()` reads them from
/// `extra()` of the point's source.
template <class Routine, class E>
inline constexpr int staged_numbers = [] {
  if constexpr (requires { Routine::template n_staged<E>; }) return Routine::template n_staged<E>;
  return 0;
}();

/// A team first stages the quadrature points of a few items in scratch memory. Each lane then runs
/// the routine on one *tile*, a slice of Ke that fits in its registers, and writes the tile into
/// the item's stored element matrix.
///
/// A `Speculative` kernel serves routines whose tiles may not add up. It stores only the element
/// matrices, which ChecksumKernel then verifies.
template <class E, class Routine, Output O, bool Speculative>
struct TileKernel {
  using T = typename E::Scalar;
  using Points = StagedPoints<E, staged_numbers<Routine, E>>;

  // Exploiting symmetry needs square tiles. Without symmetry, the tiles of a three-component field
  // are one node high, since a routine for a solid computes a stress for each test function.
  // Groups of three vector functions start in different banks of scratch memory, unlike four.
  static constexpr bool flat = E::n_fields == 1 && E::n_components == 3 && !is_symmetric<Routine>;
  static constexpr int row_nodes =
      flat ? 1 : std::clamp(6 / E::n_components, 1, E::has_piola ? 3 : 5);
  static constexpr int column_nodes = flat ? 5 : row_nodes;
  using Tile = Slice<E, row_nodes, column_nodes>;

  // These team sizes leave a lane 168 registers, or all 255 if the routine stages derivatives.
  static constexpr bool stages = staged_numbers<Routine, E> != 0;
  // The small tiles of a single edge or face field need only 128.
  static constexpr bool light = E::has_piola && E::n_fields == 1;
  static constexpr int lanes = stages ? 256 : light ? 512 : 384, blocks = 1, packing = 1;

  // In the tiles of a scalar field, fe would take a fifth of the time, although few tiles store it.
  // A separate pass computes fe there.
  static constexpr bool with_vector = O == Output::both && !Speculative;
  static constexpr bool separate_vector = E::n_components == 1 && !stages;
  static constexpr TilingRequest request{
      {row_nodes, column_nodes}, Points::gradients_at, E::node_numbers, !stages, sizeof(T), lanes};

  /// Whether only the lower triangle may be computed. The diagonal tiles must span several nodes,
  /// so that they hold mirrored pairs for the symmetry check.
  static constexpr bool can_mirror =
      is_symmetric<Routine> && !Speculative && E::n_fields == 1 && row_nodes > 1;

  Routine routine;
  TabulatedItems<E> items;
  FailureView failure;
  Job<T> job;
  Tiling tiling;

  static void launch(AssemblyPlan& plan, const Routine& routine, const Job<T>& job) {
    const Tiling tiling = *make_tiling(plan, request, job.matrices.format);
    launch_teams(plan.space(), "Cementite::Assembler::tiles",
                 ceil_div(job.batch.count, tiling.items_per_team), tiling.bytes,
                 TileKernel{routine, TabulatedItems<E>(plan), plan.failure(), job, tiling},
                 tiling.lanes);
  }

  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index first = team.index * tiling.items_per_team;
    const int count = min(tiling.items_per_team, job.batch.count - first);
    T* scratch = reinterpret_cast<T*>(team.scratch);
    stage_nodes(team, first, count);
    stage_points(team, first, count);
    if constexpr (with_vector && separate_vector) integrate_vectors(team, first, count);

    const int size = job.matrices.format.size();
    T* matrices = &job.matrices(first, 0);
    const int n_tiles = count * tiling.n_tiles;
    for (int done = 0; done < n_tiles; done += team.n_lanes()) {
      const bool active = done + team.lane < n_tiles;
      const int k = min(done + team.lane, n_tiles - 1);  // all lanes must reach the barrier
      const int team_item = k / tiling.n_tiles;
      const Array<int, 2> at = tiling.tiles[k % tiling.n_tiles];
      const Index item = job.batch[first + team_item];
      CellContext<E> context = items.context(item);
      context.primary = !Speculative && at[0] + at[1] == 0 && job.owns(context.nodes[0]);
      Tile tile;
      const CellView<E, Points, SliceLoops<E, Tile, Speculative>> cell(
          context, points(context, scratch, team_item), {&tile, {at[0], at[1]}});
      if (active) call_routine<O>(routine, cell, tile.matrix, tile.vector);

      if (tiling.coalesces) {
        team.barrier();
        if (active) store(tile, context, at, scratch + team_item * size);
      } else if (active) {
        store(tile, context, at, matrices + GlobalIndex{team_item} * size);
      }
      if (with_vector && !separate_vector && active && at[1] == (flat ? 0 : at[0])) {
        store_vector(tile, context, at[0], item);
      }
    }
    if (!tiling.coalesces) return;
    team.barrier();
    for (int k = team.lane; k < count * size; k += team.n_lanes()) matrices[k] = scratch[k];
  }

 private:
  [[nodiscard]] CEMENTITE_INLINE Points points(const CellContext<E>& context, const T* scratch,
                                               int team_item) const {
    return {items, context, scratch + team_item * tiling.item_stride, tiling.point_stride};
  }

  // Loads the geometry nodes of the team's items into scratch memory.
  CEMENTITE_INLINE void stage_nodes(const Team<lanes>& team, Index first, int count) const {
    auto* nodes = reinterpret_cast<Vec<E::dim>*>(team.scratch + tiling.nodes_at);
    const int total = count * E::n_cells * tiling.node_stride;
    constexpr int ahead = on_gpu ? 4 : 1;  // chains of loads in flight together
    for (int done = team.lane; done < total; done += ahead * team.n_lanes()) {
      Vec<E::dim> loaded[ahead];
      CEMENTITE_UNROLL
      for (int m = 0; m < ahead; ++m) {
        const int k = min(done + m * team.n_lanes(), total - 1);
        const int cell = k / tiling.node_stride;
        const int which = cell % E::n_cells;
        loaded[m] =
            items.node(items.context(job.batch[first + cell / E::n_cells]), which,
                       min(k % tiling.node_stride, items.tables[which].n_geometry_nodes - 1));
      }
      CEMENTITE_UNROLL
      for (int m = 0; m < ahead; ++m) {
        if (done + m * team.n_lanes() < total) nodes[done + m * team.n_lanes()] = loaded[m];
      }
    }
    team.barrier();
  }

  // Maps the quadrature points. Each lane takes one point, or some of the gradients at one point.
  CEMENTITE_INLINE void stage_points(const Team<lanes>& team, Index first, int count) const {
    T* scratch = reinterpret_cast<T*>(team.scratch);
    const auto* nodes = reinterpret_cast<Vec<E::dim>*>(team.scratch + tiling.nodes_at);
    const int total = count * E::n_cells * items.n_points;
    int node = 0;
    for (int k = team.lane;; k += team.n_lanes()) {
      for (; k >= total && node < tiling.n_nodes; k -= total) node += tiling.nodes_per_lane;
      if (node >= tiling.n_nodes) break;
      const int cell = k / tiling.n_points;
      const int q = k % tiling.n_points;
      const int team_item = cell / E::n_cells;
      const int which = cell % E::n_cells;
      CellContext<E> context = items.context(job.batch[first + team_item]);
      T* to = scratch + team_item * tiling.item_stride +
              (which * items.n_points + q) * tiling.point_stride;
      const bool valid = Points::stage(items, context, nodes + cell * tiling.node_stride, q, which,
                                       node, min(node + tiling.nodes_per_lane, tiling.n_nodes), to);
      if (!valid && which == 0) failure.record(FailureView::inverted, *context.id);
      if constexpr (stages) {
        using Cell = CellView<E, Points, WholeLoops<false>>;
        context.primary = job.owns(context.nodes[0]);
        const Cell whole(context, points(context, scratch, team_item));
        routine.stage(whole, *typename Cell::PointRange{&whole, q}, to + Points::extra_at);
      }
    }
    team.barrier();
  }

  // Computes fe, with one lane for each group of rows. The work starts from the team's last lane,
  // since the last lanes may have no tile.
  CEMENTITE_INLINE void integrate_vectors(const Team<lanes>& team, Index first, int count) const {
    for (int k = team.n_lanes() - 1 - team.lane; k < count * tiling.n_groups; k += team.n_lanes()) {
      const int team_item = k / tiling.n_groups;
      const int group = k % tiling.n_groups;
      const Index item = job.batch[first + team_item];
      CellContext<E> context = items.context(item);
      context.primary = false;
      Tile tile;  // the compiler drops the unused Ke
      const CellView<E, Points, SliceLoops<E, Tile>> cell(
          context, points(context, reinterpret_cast<T*>(team.scratch), team_item),
          {&tile, {group, group}});
      call_routine<O>(routine, cell, tile.matrix, tile.vector);
      store_vector(tile, context, group, item);
    }
  }

  CEMENTITE_INLINE void store_vector(const Tile& tile, const CellContext<E>& context, int group,
                                     Index item) const {
    const auto rows = dofs_of<row_nodes>(context, group);
    T* to = job.vectors + GlobalIndex{item} * context.n_dofs();
    CEMENTITE_UNROLL
    for (int i = 0; i < Tile::rows; ++i) {
      if (rows.own[i]) to[rows.numbers[i]] = tile.vector.values[i];
    }
  }

  // The local dofs of a group of nodes. `own` is false for padding, and for the overlap with the
  // previous group.
  template <int Nodes>
  struct GroupDofs {
    int numbers[Nodes * E::n_components];
    bool own[Nodes * E::n_components];
  };

  template <int Nodes, int F = 0>
  CEMENTITE_INLINE static GroupDofs<Nodes> dofs_of(const CellContext<E>& context, int group) {
    GroupDofs<Nodes> dofs{};
    if constexpr (F + 1 < E::n_fields) dofs = dofs_of<Nodes, F + 1>(context, group);
    using Field = typename E::template Field<F>;
    constexpr int c = Field::n_components;
    const FieldSpan field = context.template field<F>();
    const int first = first_of_group(group, Nodes, field.n_nodes);
    CEMENTITE_UNROLL
    for (int k = 0; k < Nodes * c; ++k) {
      const int local = Nodes * Field::components_before + k;
      dofs.numbers[local] = field.first_dof + first * c + k;
      dofs.own[local] = first + k / c >= group * Nodes && first + k / c < field.n_nodes;
    }
    return dofs;
  }

  CEMENTITE_INLINE void store(const Tile& tile, const CellContext<E>& context,
                              const Array<int, 2>& at, T* to) const {
    if constexpr (can_mirror) {
      if (job.matrices.format.symmetric()) return store_triangle(tile, context, at, to);
    }
    const auto rows = dofs_of<row_nodes>(context, at[0]);
    const auto columns = dofs_of<column_nodes>(context, at[1]);
    CEMENTITE_UNROLL
    for (int i = 0; i < Tile::rows; ++i) {
      if (!rows.own[i]) continue;
      T* row = to + rows.numbers[i] * context.n_dofs() + columns.numbers[0];
      CEMENTITE_UNROLL
      for (int j = 0; j < Tile::columns; ++j) {
        if (columns.own[j]) row[columns.numbers[j] - columns.numbers[0]] = tile.matrix.values[i][j];
      }
    }
  }

  // Stores a tile in the symmetric format, and checks the symmetry of a diagonal tile.
  CEMENTITE_INLINE void store_triangle(const Tile& tile, const CellContext<E>& context,
                                       const Array<int, 2>& at, T* to) const {
    if (at[0] < at[1]) return;
    constexpr int c = E::n_components;
    const auto& Ke = tile.matrix.values;
    const auto rows = dofs_of<row_nodes>(context, at[0]);
    const auto columns = dofs_of<row_nodes>(context, at[1]);
    const int n_nodes = context.template field<0>().n_nodes;
    const int first_row = first_of_group(at[0], row_nodes, n_nodes);
    const int first_column = first_of_group(at[1], row_nodes, n_nodes);
    const bool diagonal = at[0] == at[1];
    CEMENTITE_UNROLL
    for (int i = 0; i < row_nodes; ++i) {
      if (!rows.own[i * c]) continue;
      T* blocks = to + StoredFormat::pair_number(first_row + i, first_column) * c * c;
      CEMENTITE_UNROLL
      for (int k = 0; k < row_nodes * c * c; ++k) {
        const int j = k / (c * c);
        if (columns.own[j * c] && (j <= i || !diagonal)) {
          blocks[k] = Ke[i * c + k / c % c][j * c + k % c];
        }
      }
    }
    if (!diagonal) return;
    SymmetryCheck<T> check;
    CEMENTITE_UNROLL
    for (int k = 0; k < Tile::rows * Tile::rows; ++k) {
      const int i = k / Tile::rows;
      const int j = k % Tile::rows;
      if (i >= j) check.compare(Ke[i][j], Ke[j][i]);
    }
    if (check.fails()) failure.record(FailureView::asymmetric, *context.id);
  }
};

}  // namespace cementite::detail
