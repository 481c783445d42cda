#pragma once

// The GPU kernel for medium-sized elements, in which each lane computes one node's rows of a Ke.

#include "cementite/core/device/team.hpp"
#include "cementite/fem/assembly/kernels/row_points.hpp"
#include "cementite/fem/assembly/plan/plan.hpp"
#include "cementite/fem/assembly/routine/slices.hpp"

namespace cementite::detail {

/// Assembles elements of one field that have few nodes, but whose Ke is too large for a lane. A
/// warp sums a few nodes' rows in scratch memory and writes them once. Each lane takes one
/// incidence entry, and computes the rows that this cell gives to this node. No entry of Ke is
/// computed twice or passes through global memory, but a cell's geometry is computed once for each
/// of its nodes.
template <class E, class Routine, Output O>
struct RowKernel {
  using T = typename E::Scalar;
  using Rows = Slice<E, 1, E::n_nodes>;
  static constexpr int n = E::n_nodes;
  static constexpr int c = E::template Field<0>::n_components;
  static constexpr int lanes = warp_size, packing = 1;
  static constexpr int blocks = c * E::n_dofs > 36 ? 8 : c > 1 ? 12 : 16;
  // With 72 sums in registers, there is room for only 9 of the 24 values of a trilinear cell's
  // geometry. Smaller elements keep their whole geometry in registers.
  using LaneGeometry = SplitGeometry<E, blocks == 8 && !E::Cell::simplex ? 9 : 32, lanes>;
  using Points = RowPoints<E, LaneGeometry>;

  Routine routine;
  ItemsView items;
  FailureView failure;
  Target<T> target;
  const T* functions;  ///< the table of RowPoints::tabulate
  const std::uint8_t* slots;
  const std::uint8_t* conflict_rounds;
  const Index* offsets;  ///< [node + 1], into the incidence entries
  const Index* incidence_entries;
  Index nodes_per_patch;
  Index nodes_per_team;
  Index n_nodes;
  Index largest;  ///< the most matrix entries in any patch

  /// Returns false, having done nothing, if the rows are too long for scratch memory or for
  /// one-byte slots.
  static bool launch(AssemblyPlan& plan, const Routine& routine, const Target<T>& target) {
    const TeamLimits limits = team_limits(plan.space());
    const auto bytes = [&](Index nodes) {
      return (std::size_t(plan.largest_patch(nodes)) + std::size_t(nodes) * c +
              LaneGeometry::scratch_size) *
             sizeof(T);
    };
    Index nodes = warp_size;
    while (nodes > 1 && bytes(nodes) + limits.scratch_reserve > limits.scratch / blocks) nodes /= 2;
    if (bytes(nodes) > limits.scratch / 2 || plan.slots().narrow == nullptr) return false;
    // A team takes up to five patches. Long teams amortise the latency of their first loads, but
    // many short teams balance the device better.
    const Index n_nodes = plan.table().n_nodes;
    const Index patches = std::clamp(n_nodes / nodes / (8 * blocks * limits.n_processors), 1, 5);
    const T* functions = plan.constant("rows " + std::to_string(sizeof(T)), Points::tabulate);
    launch_teams(plan.space(), "Cementite::Assembler::rows", ceil_div(n_nodes, patches * nodes),
                 bytes(nodes),
                 RowKernel{routine, plan.items(), plan.failure(), target, functions,
                           plan.slots().narrow, plan.conflict_rounds(nodes),
                           plan.incidence().offsets.data(), plan.incidence().entries.data(), nodes,
                           patches * nodes, n_nodes, plan.largest_patch(nodes)});
    return true;
  }

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index first_node = team.index * nodes_per_team;
    const Index end_node = first_node + min(nodes_per_team, n_nodes - first_node);
    Index k = offsets[first_node];
    const Index last = offsets[end_node] - 1;
    if (k > last && !target.overwrite) return;
    // Each iteration prefetches the data of the next, piece by piece as registers become free.
    Index at = 0;
    Index node = 0;
    CellContext<E> context;
    LoadedNodes<E> vertices;
    unsigned value_range[2] =
        {};  // the start and end of the node's values; the low bits are enough
    const auto load_rest = [&] {
      vertices = {items, context};
      value_range[0] = static_cast<unsigned>(target.rows.template start<c>(node));
      value_range[1] = static_cast<unsigned>(target.rows.template start<c>(node + 1));
    };
    if (k <= last) {
      at = incidence_entries[min(k + team.lane, last)];
      node = items.nodes[at];
      context = items.context<E>(at / n);
      load_rest();
    }
    Index next_end = offsets[min(first_node + nodes_per_patch, end_node)];
    T* spilled = reinterpret_cast<T*>(team.scratch);
    T* matrix = spilled + LaneGeometry::scratch_size;
    T* vector = matrix + largest;
    for (int m = team.lane; m < largest + nodes_per_patch * c; m += team.size) matrix[m] = 0;

    for (Index first = first_node; first < end_node; first += nodes_per_patch) {
      const int count = min(nodes_per_patch, end_node - first);
      const Index end = next_end;
      next_end = offsets[min(first + 2 * nodes_per_patch, end_node)];
      const GlobalIndex base = target.rows.template start<c>(first);
      const auto size = static_cast<int>(target.rows.template start<c>(first + count) - base);
      team.barrier();
      while (k < end) {
        const bool active = k + team.lane < end;
        const int own = at % n;
        T* loads = vector + (active ? node - first : 0) * c;
        const auto slot = load_row<n>(slots, at);
        const auto conflict_round = load_row<n>(conflict_rounds, min(k + team.lane, last));
        k = min(k + team.size, end);
        at = incidence_entries[min(k + team.lane, last)];

        context.primary = active && own == 0;
        Rows rows;
        const CellView<E, Points, SliceLoops<E, Rows>> cell(
            context,
            {{vertices.geometry(context), spilled + team.lane}, functions + own * Points::width},
            {&rows, {own, 0}});
        call_routine<O>(routine, cell, rows.matrix, rows.vector);
        failure.check(cell);

        node = items.nodes[at];
        context = items.context<E>(at / n);
        const NodeRow row = target.rows.template row<c>(
            static_cast<int>(value_range[0] - static_cast<unsigned>(base)),
            static_cast<int>(value_range[1] - static_cast<unsigned>(base)));
        CEMENTITE_UNROLL
        for (int j = 0; j < n; ++j) {
          if (j == n - 2) load_rest();
          // The conflict rounds of the diagonal block also separate the lanes that add to the same
          // entry of f.
          team.run_in_rounds(active ? conflict_round[j] : -1, [&] {
            add_block(rows, j, row, matrix + row.start + row.at(0, slot[j], 0),
                      O == Output::both && j == own, loads);
          });
        }
      }
      move_out(team, matrix, size, target.matrix + base);
      if (O == Output::both) move_out(team, vector, count * c, target.vector + first * c);
    }
  }

 private:
  // Adds the block of local node j. All loads come before all stores, since otherwise the compiler
  // must assume aliasing and serialise them.
  CEMENTITE_INLINE static void add_block(const Rows& rows, int j, const NodeRow& row, T* block,
                                         bool with_loads, T* loads) {
    T sums[c * c];
    T load_sums[c];
    CEMENTITE_UNROLL
    for (int m = 0; m < c * c; ++m) {
      sums[m] = block[row.at(m / c, 0, m % c)] + rows.matrix.at(m / c, j * c + m % c);
      if (m < c) load_sums[m] = (with_loads ? loads[m] : T(0)) + rows.vector.at(m);
    }
    CEMENTITE_UNROLL
    for (int m = 0; m < c * c; ++m) {
      block[row.at(m / c, 0, m % c)] = sums[m];
      if (m < c && with_loads) loads[m] = load_sums[m];
    }
  }

  // Writes or adds the sums to `to`, and zeroes them for the next patch.
  CEMENTITE_INLINE void move_out(const Team<lanes>& team, T* sums, int size, T* to) const {
    constexpr int ahead = 16;  // loads in flight together
    for (int first = team.lane; first < size; first += ahead * team.size) {
      T values[ahead];
      CEMENTITE_UNROLL
      for (int m = 0; m < ahead; ++m) {
        const int k = first + m * team.size;
        values[m] = k < size ? sums[k] : T(0);
      }
      if (!target.overwrite) {
        CEMENTITE_UNROLL
        for (int m = 0; m < ahead; ++m) {
          const int k = first + m * team.size;
          if (k < size) values[m] += to[k];
        }
      }
      CEMENTITE_UNROLL
      for (int m = 0; m < ahead; ++m) {
        const int k = first + m * team.size;
        if (k >= size) continue;
        to[k] = values[m];
        sums[k] = 0;
      }
    }
  }
};

}  // namespace cementite::detail
