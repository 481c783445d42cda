#pragma once

#include "cementite/core/detail/team.hpp"
#include "cementite/fem/assembly/detail/local.hpp"
#include "cementite/fem/assembly/detail/plan.hpp"
#include "cementite/fem/assembly/detail/row_points.hpp"

namespace cementite::detail {

/// For elements of one field that are too large for a lane, but have few nodes. A warp sums a few
/// nodes' rows in scratch and writes them once. Each lane computes the rows that one cell gives to
/// one node, so no entry of Ke is computed twice or passes through memory; the geometry is.
template <class E, class Routine, Output O>
struct RowKernel {
  using T = typename E::Scalar;
  using Rows = Slice<E, E::template Field<0>::n_components, E::n_dofs>;
  static constexpr int n = E::n_nodes;
  static constexpr int c = E::template Field<0>::n_components;
  static constexpr int lanes = warp_size, packing = 1;
  static constexpr int blocks = c * E::n_dofs > 36 ? 8 : c > 1 ? 12 : 16;
  using Holder = SplitGeometry<E, blocks == 8 && !E::Cell::simplex ? 9 : 32, lanes>;
  using Points = RowPoints<E, Holder>;

  Routine routine;
  ItemsView items;
  FailureView failure;
  Target<T> target;
  const T* functions;
  const std::uint8_t* slots;
  const std::uint8_t* turns;
  const Index* offsets;
  const Index* places;
  Index nodes_per_patch;
  Index nodes_per_team;
  Index n_nodes;
  Index largest;

  static bool launch(Plan& plan, const Routine& routine, const Target<T>& target) {
    const TeamLimits limits = team_limits(plan.space());
    const auto bytes = [&](Index nodes) {
      return (std::size_t(plan.largest_patch(nodes)) + std::size_t(nodes) * c +
              Holder::scratch_size) *
             sizeof(T);
    };
    Index nodes = warp_size;
    while (nodes > 1 && bytes(nodes) + limits.scratch_reserve > limits.scratch / blocks) nodes /= 2;
    if (bytes(nodes) > limits.scratch / 2 || plan.slots().narrow == nullptr) return false;
    // Only a team's first loads are not hidden, so few teams come one after the other.
    const Index n_nodes = plan.table().n_nodes;
    const Index patches = ceil_div(ceil_div(n_nodes, nodes), 6 * blocks * limits.n_processors);
    const T* functions = plan.constant("rows " + std::to_string(sizeof(T)), Points::tabulate);
    launch_teams(plan.space(), "Cementite::Assembler::rows", ceil_div(n_nodes, patches * nodes),
                 bytes(nodes),
                 RowKernel{routine, plan.items(), plan.failure(), target, functions,
                           plan.slots().narrow, plan.turns(nodes), plan.incidence().offsets.data(),
                           plan.incidence().places.data(), nodes, patches * nodes, n_nodes,
                           plan.largest_patch(nodes)});
    return true;
  }

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index first_node = team.index * nodes_per_team;
    const Index end_node = first_node + min(nodes_per_team, n_nodes - first_node);
    Index k = offsets[first_node];
    const Index last = offsets[end_node] - 1;
    if (k > last && !target.overwrite) return;
    // Each round loads what the next needs, a step at a time, as registers come free.
    Index at = 0;
    Index node = 0;
    Place<E> place;
    LoadedVertices<E> vertices;
    if (k <= last) {
      at = places[min(k + team.lane, last)];
      node = items.nodes[at];
      place = items.place<E>(at / n);
      vertices = {items.coordinates, place};
    }
    T* held = reinterpret_cast<T*>(team.scratch);
    T* matrix = held + Holder::scratch_size;
    T* vector = matrix + largest;
    for (int m = team.lane; m < largest + nodes_per_patch * c; m += team.size) matrix[m] = 0;

    for (Index first = first_node; first < end_node; first += nodes_per_patch) {
      const int count = min(nodes_per_patch, end_node - first);
      const Index end = offsets[first + count];
      const GlobalIndex base = target.rows.template start<c>(first);
      const auto start = [&](Index of) {
        return static_cast<int>(target.rows.template start<c>(of) - base);
      };
      team.barrier();
      while (k < end) {
        const bool active = k + team.lane < end;
        const int own = at % n;
        const int row_start = start(node);
        const int row_end = start(node + 1);
        T* loads = vector + (active ? node - first : 0) * c;
        const auto slot = load_row<n>(slots, at);
        const auto turn = load_row<n>(turns, min(k + team.lane, last));
        k = min(k + team.size, end);
        at = places[min(k + team.lane, last)];

        place.primary = active && own == 0;
        const CellView<E, Points, n, 1, false, Rows> cell(
            place, {{vertices.geometry(place), held + team.lane}, functions + own * Points::width},
            own);
        call_routine<O>(routine, cell, slice_of(cell).matrix, slice_of(cell).vector);
        failure.check(cell);

        node = items.nodes[at];
        place = items.place<E>(at / n);
        const NodeRow row = target.rows.template row<c>(row_start, row_end);
        CEMENTITE_UNROLL
        for (int j = 0; j < n; ++j) {
          if (j == n / 2) vertices = {items.coordinates, place};
          // The turns at the diagonal also keep apart the lanes that add to one entry of f.
          team.take_turns(active ? turn[j] : -1, [&] {
            add_block(slice_of(cell), j, row, matrix + row.start + row.at(0, slot[j], 0),
                      O == Output::both && j == own, loads);
          });
        }
      }
      move_out(team, matrix, start(first + count), target.matrix + base);
      if (O == Output::both) move_out(team, vector, count * c, target.vector + first * c);
    }
  }

 private:
  // All loads come before all stores, or the compiler would wait for each in case two overlap.
  CEMENTITE_INLINE static void add_block(const Rows& rows, int j, const NodeRow& row, T* block,
                                         bool with_loads, T* loads) {
    T sums[c * c];
    T load_sums[c];
    CEMENTITE_UNROLL
    for (int m = 0; m < c * c; ++m) {
      sums[m] = block[row.at(m / c, 0, m % c)] + entry(rows.matrix, m / c, j * c + m % c);
      if (m < c) load_sums[m] = (with_loads ? loads[m] : T(0)) + entry(rows.vector, m);
    }
    CEMENTITE_UNROLL
    for (int m = 0; m < c * c; ++m) {
      block[row.at(m / c, 0, m % c)] = sums[m];
      if (m < c && with_loads) loads[m] = load_sums[m];
    }
  }

  // Leaves zeros for the next patch.
  CEMENTITE_INLINE void move_out(const Team<lanes>& team, T* sums, int size, T* to) const {
    write_out(team, sums, size, to, target.overwrite);
    for (int m = team.lane; m < size; m += team.size) sums[m] = 0;
  }
};

}  // namespace cementite::detail
