#pragma once

#include "cementite/core/detail/team.hpp"
#include "cementite/fem/assembly/detail/local.hpp"
#include "cementite/fem/assembly/detail/plan.hpp"

namespace cementite::detail {

/// For elements of one field that are too large for a lane, but have few nodes. A warp sums a few
/// nodes' rows in scratch and writes them once. Each lane computes the rows that one cell gives to
/// one node, so no entry of Ke is computed twice or passes through memory; the geometry is.
template <class E, class Routine, Output O>
struct RowKernel {
  using T = typename E::Scalar;
  static constexpr int n = E::n_nodes;
  static constexpr int c = E::template Field<0>::n_components;
#ifndef TUNE_ROW
#define TUNE_ROW blocks = c * E::n_dofs > 36 ? 8 : c > 1 ? 12 : 16
#endif
  static constexpr int lanes = warp_size, packing = 1, TUNE_ROW;

  Routine routine;
  ItemsView items;
  FailureView failure;
  Target<T> target;
  SlotsView slots;
  const Index* offsets;
  const Index* places;
  Index nodes_per_patch;
  Index n_nodes;
  Index largest;

  static bool launch(Plan& plan, const Routine& routine, const Target<T>& target) {
    const TeamLimits limits = team_limits(plan.space());
    const auto bytes = [&](Index nodes) {
      return (std::size_t(plan.largest_patch(nodes)) + std::size_t(nodes) * c) * sizeof(T);
    };
    Index nodes = warp_size;
    while (nodes > 1 && bytes(nodes) + limits.scratch_reserve > limits.scratch / blocks) nodes /= 2;
    if (bytes(nodes) > limits.scratch / 2 || plan.slots().narrow == nullptr) return false;
    const Index n_nodes = plan.table().n_nodes;
    launch_teams(plan.space(), "Cementite::Assembler::rows", ceil_div(n_nodes, nodes), bytes(nodes),
                 RowKernel{routine, plan.items(), plan.failure(), target, plan.slots(),
                           plan.incidence().offsets.data(), plan.incidence().places.data(), nodes,
                           n_nodes, plan.largest_patch(nodes)});
    return true;
  }

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index first = team.index * nodes_per_patch;
    const int count = min(nodes_per_patch, n_nodes - first);
    const Index end = offsets[first + count];
    if (offsets[first] == end && !target.overwrite) return;
    const GlobalIndex base = target.rows.start(first);
    const auto size = static_cast<int>(target.rows.start(first + count) - base);
    T* matrix = reinterpret_cast<T*>(team.scratch);
    T* vector = matrix + largest;
    for (int k = team.lane; k < largest + count * c; k += team.size) matrix[k] = 0;
    team.barrier();

    for (Index k = offsets[first]; k < end; k += team.size) {
      const bool active = k + team.lane < end;
      const Index at = places[active ? k + team.lane : k];
      const Index node = items.nodes[at];
      Place<E> place = items.place<E>(at / n);
      place.primary = active && at % n == 0;
      const NodeRow row =
          target.rows.template row<c>(static_cast<int>(target.rows.start(node) - base),
                                      static_cast<int>(target.rows.start(node + 1) - base));
      const auto slot = load_row<n>(slots.narrow, at);

      const CellView<E, MappedPoints<E, true>, n, 1, false> cell(place, {items.geometry(place)},
                                                                 at % n);
      SliceMatrix<T, c, E::n_dofs> Ke;
      SliceVector<T, c> fe;
      call_routine<O>(routine, cell, Ke, fe);
      failure.check(cell);

      CEMENTITE_UNROLL
      for (int j = 0; j < n; ++j) {
        const int block = static_cast<int>(row.start) + row.at(0, slot[j], 0);
        team.take_turns(active ? block : -1, [&] {
          T sums[c * c];
          CEMENTITE_UNROLL
          for (int m = 0; m < c * c; ++m) {
            sums[m] = matrix[block + row.at(m / c, 0, m % c)] + entry(Ke, m / c, j * c + m % c);
          }
          CEMENTITE_UNROLL
          for (int m = 0; m < c * c; ++m) matrix[block + row.at(m / c, 0, m % c)] = sums[m];
        });
      }
      if (O == Output::both) {
        team.take_turns(active ? node - first : -1, [&] {
          CEMENTITE_UNROLL
          for (int a = 0; a < c; ++a) vector[(node - first) * c + a] += entry(fe, a);
        });
      }
    }

    write_out(team, matrix, size, target.matrix + base, target.overwrite);
    if (O == Output::both) {
      write_out(team, vector, count * c, target.vector + first * c, target.overwrite);
    }
  }
};

}  // namespace cementite::detail
