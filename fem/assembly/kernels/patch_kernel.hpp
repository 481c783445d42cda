#pragma once

// The GPU kernel for small elements, which sums each patch of matrix rows in scratch memory.

#include "cementite/core/device/team.hpp"
#include "cementite/fem/assembly/kernels/tabulated_items.hpp"
#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// Assembles elements of one field with up to 8 dofs. A team sums a patch's rows in scratch memory,
/// with one lane for each cell, and writes the rows once. A cell on a patch boundary is computed by
/// every patch that it touches. With `Symmetric`, the kernel computes one triangle of Ke, and
/// checks a few mirrored entries in each cell.
template <class E, class Routine, Output O, bool Symmetric>
struct PatchKernel {
  using T = typename E::Scalar;
  using Locals = WholeLocals<E, Routine, O, Symmetric>;
  static constexpr int n = E::n_nodes;
  static constexpr int c = E::template Field<0>::n_components;

  // An 8 by 8 Ke takes all the registers that a lane can have. Smaller elements leave room for more
  // lanes, which they need to hide the latency of their loads.
  static constexpr bool heavy = E::n_dofs > 4;
  static constexpr int lanes = heavy ? 128 : 256, blocks = heavy ? 2 : 3, packing = 1;
  static constexpr bool spare_registers = E::n_dofs <= 6 || Symmetric;
  static constexpr bool early_vertices = heavy && spare_registers;

  Routine routine;
  ItemsOf<E> items;
  FailureView failure;
  Target<T> target;
  const Index* batch_offsets;
  const std::uint8_t* slots;
  Index nodes_per_patch;
  Index n_nodes;
  Index largest;  ///< the most matrix entries in any patch

  /// Returns false, having done nothing, if the mesh has no schedule.
  static bool launch(AssemblyPlan& plan, const Routine& routine, const Target<T>& target) {
    const ScheduleRequest request{lanes, blocks, sizeof(T), c};
    const Schedule* s = plan.schedule(request);
    if (s == nullptr) return false;
    ItemsOf<E> items = items_of<E>(plan);
    items.nodes = s->items.nodes.data();
    items.ids = s->items.ids.data();
    if constexpr (requires { items.orientations; }) items.orientations = s->orientations.data();
    launch_teams(
        plan.space(), "Cementite::Assembler::patches", s->n_patches,
        request.bytes(s->largest, s->nodes_per_patch),
        PatchKernel{routine, items, plan.failure(), target, s->batch_offsets.data(),
                    s->slots.narrow.data(), s->nodes_per_patch, plan.table().n_nodes, s->largest});
    return true;
  }

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index* batches = batch_offsets + GlobalIndex{team.index} * Schedule::max_batches;
    const Index end = batches[Schedule::max_batches];
    Index begin = batches[0];
    Index batch_end = batches[1];
    if (begin == end && !target.overwrite) return;
    // Each iteration prefetches the node numbers of the next batch. With `early_vertices`, for
    // kernels with too few lanes to hide latency, it also prefetches their coordinates once the
    // routine has freed its registers.
    CellContext<E> next;
    LoadedNodes<E> vertices;
    if (begin < end) next = items.template context<E>(min(begin + team.lane, end - 1));

    const Index first = team.index * nodes_per_patch;
    const int count = min(nodes_per_patch, n_nodes - first);
    const GlobalIndex base = target.rows.template start<c>(first);
    T* matrix = reinterpret_cast<T*>(team.scratch);
    T* vector = matrix + largest;
    auto* starts = reinterpret_cast<std::uint16_t*>(vector + nodes_per_patch * c);
    constexpr int ahead = 4;  // loads in flight together
    for (int k = team.lane; k <= count; k += ahead * team.size) {
      GlobalIndex loaded[ahead];
      CEMENTITE_UNROLL
      for (int m = 0; m < ahead; ++m) {
        loaded[m] = target.rows.template start<c>(first + min(k + m * team.size, count));
      }
      CEMENTITE_UNROLL
      for (int m = 0; m < ahead; ++m) {
        if (k + m * team.size > count) break;
        starts[k + m * team.size] = static_cast<std::uint16_t>(loaded[m] - base);
      }
    }
    if (early_vertices && begin < end) vertices = {items, next};
    for (int k = team.lane; k < largest + count * c; k += team.size) matrix[k] = 0;
    team.barrier();

    for (int batch = 1; begin < end;) {
      const Index item = begin + team.lane;
      const bool active = item < batch_end;
      CellContext<E> context = next;
      begin = min(begin + team.size, batch_end);
      if (begin == batch_end && begin < end) batch_end = batches[++batch];
      const Index next_item = min(begin + team.lane, end - 1);
      if (spare_registers) next = items.template context<E>(next_item);

      Locals locals;
      Array<std::uint8_t, n * n> slot{};
      if (active) {
        context.primary = static_cast<unsigned>(context.nodes[0] - first) < unsigned(count);
        if (spare_registers) slot = load_row<n * n>(slots, item);
        if (!early_vertices) vertices = {items, context};
        const auto cell = items.template whole_cell<Locals::whole_matrix>(context, vertices);
        call_routine<O>(routine, cell, locals.matrix, locals.vector);
        if (!spare_registers) slot = load_row<n * n>(slots, item);
        failure.check(cell);
        if constexpr (Symmetric) {
          if (locals.matrix.is_asymmetric()) failure.record(FailureView::asymmetric, cell.id());
        }
      }
      if (!spare_registers) next = items.template context<E>(next_item);
      if (early_vertices) vertices = {items, next};
      CEMENTITE_UNROLL
      for (int i = 0; i < n; ++i) {
        const Index node = context.nodes[i] - first;
        if (active && static_cast<unsigned>(node) < unsigned(count)) {
          const NodeRow row = target.rows.template row<c>(starts[node], starts[node + 1]);
          add_node(i, locals, slot, row, matrix + row.start, vector + node * c);
        }
        team.barrier();
      }
    }

    write_out(team, matrix, starts[count], target.matrix + base, target.overwrite);
    if (O == Output::both) {
      write_out(team, vector, count * c, target.vector + first * c, target.overwrite);
    }
  }

 private:
  // Adds the rows of local node i. All loads come before all stores, since otherwise the compiler
  // must assume aliasing and serialise them.
  CEMENTITE_INLINE static void add_node(int i, const Locals& locals,
                                        const Array<std::uint8_t, n * n>& slot, const NodeRow& row,
                                        T* matrix, T* vector) {
    CEMENTITE_UNROLL
    for (int a = 0; a < c; ++a) {
      T sums[n * c];
      const T load = O == Output::both ? vector[a] + locals.vector.at(i * c + a) : T(0);
      CEMENTITE_UNROLL
      for (int j = 0; j < n * c; ++j) {
        sums[j] = matrix[row.at(a, slot[i * n + j / c], j % c)] + locals.matrix.at(i * c + a, j);
      }
      CEMENTITE_UNROLL
      for (int j = 0; j < n * c; ++j) matrix[row.at(a, slot[i * n + j / c], j % c)] = sums[j];
      if (O == Output::both) vector[a] = load;
    }
  }
};

}  // namespace cementite::detail
