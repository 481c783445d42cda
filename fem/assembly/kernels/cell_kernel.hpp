#pragma once

#include "cementite/core/device/team.hpp"
#include "cementite/fem/assembly/kernels/tabulated_items.hpp"
#include "cementite/fem/assembly/plan/schemes.hpp"
#include "cementite/fem/assembly/routine/tabulated_local.hpp"

// Most programs are compiled for the oldest x86-64, but run on one that is twice as fast.
#if defined(__x86_64__) && !defined(__AVX2__) && !defined(__CUDACC__)
#define CEMENTITE_TRY_AVX2
#endif

namespace cementite::detail {

/// Whether E is a compiled element of at most so many dofs.
template <class E, int Dofs>
concept has_at_most = !E::tabulated && E::n_dofs <= Dofs;

/// The whole-cell kernel: each worker runs the routine on whole items. A compiled element has Ke in
/// registers or on the stack, and can add it to the matrix. A tabulated one has it in a buffer, and
/// only stores records, which code that is compiled once adds up.
template <class E, class Routine, Output O, bool WithMatrix = O != Output::vector>
struct CellKernel {
  using T = typename E::Scalar;
  static constexpr bool plain = wants_whole_matrix<Routine>;
  static constexpr bool buffered = E::tabulated && (plain || WithMatrix);

  Routine routine;
  ItemsOf<E> items;
  FailureView failure;
  Job<T> job;
  Index n_workers;
  T* buffer;           ///< a Ke for each worker
  const bool* wanted;  ///< [record]: if set, which to store

  static void launch(AssemblyPlan& plan, const Routine& routine, const Job<T>& job,
                     const bool* wanted = nullptr) {
    // A GPU's workers stride, so that neighbouring lanes read neighbouring cells. A CPU's take
    // runs, so that each thread has cache lines of its own.
    const ExecutionSpace& space = plan.space();
    Index n_workers = job.patch_offsets != nullptr ? job.n_patches
                                                   : min(job.batch.count, 16 * space.concurrency());
    T* buffer = nullptr;
    if constexpr (buffered) {
      const Index size = plan.n_dofs() * plan.n_dofs();
      n_workers = min(n_workers, max(1, (1 << 25) / size));
      buffer = plan.buffer<T>(AssemblyPlan::spare, GlobalIndex{n_workers} * size);
    }
    using Schedule = Kokkos::Schedule<std::conditional_t<on_gpu, Kokkos::Static, Kokkos::Dynamic>>;
    using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>, Schedule,
                                       Kokkos::LaunchBounds<128, E::tabulated ? 3 : 1>>;
    CEMENTITE_GUARD_LAUNCH(space, n_workers);
    Kokkos::parallel_for(
        "Cementite::Assembler::cells", Policy(space, 0, n_workers, Kokkos::ChunkSize(1)),
        CellKernel{routine, items_of<E>(plan), plan.failure(), job, n_workers, buffer, wanted});
  }

  // Flattened, so that the routine is inlined whatever its size.
  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(Index worker) const {
#ifdef CEMENTITE_TRY_AVX2
    // Only small elements are worth compiling twice.
    if constexpr (has_at_most<E, 8> && !E::on_facet) {
      if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return work_with_avx2(worker);
      }
    }
#endif
    work(worker);
  }

 private:
#ifdef CEMENTITE_TRY_AVX2
  __attribute__((flatten, target("avx2,fma"))) void work_with_avx2(Index worker) const {
    work(worker);
  }
#endif

  KOKKOS_INLINE_FUNCTION void work(Index worker) const {
    GlobalIndex begin = worker;
    GlobalIndex end = job.batch.count;
    Index first_node = job.first_node;
    Index end_node = first_node + job.n_nodes;
    if (!on_gpu && job.patch_offsets != nullptr) {
      begin = job.patch_offsets[worker];
      end = job.patch_offsets[worker + 1];
      first_node = worker * job.nodes_per_patch;
      end_node = first_node + min(job.nodes_per_patch, job.n_nodes - first_node);
      if constexpr (!E::tabulated) {
        if (job.target.overwrite) zero_rows(first_node, end_node);
      }
    } else if (!on_gpu) {
      begin = end * worker / n_workers;
      end = end * (worker + 1) / n_workers;
    }
    for (GlobalIndex k = begin; k < end; k += on_gpu ? n_workers : 1) {
      const auto record = static_cast<Index>(k);
      if (E::tabulated && wanted != nullptr && !wanted[record]) continue;
      const Index item = job.batch[record];
      CellContext<E> place = items.template place<E>(item);
      place.primary = place.nodes[0] >= first_node && place.nodes[0] < end_node;
      const typename ItemsOf<E>::template Nodes<E, WithMatrix> nodes(items, place);
      const auto cell = items.template whole_cell<plain>(place, nodes);
      if constexpr (E::tabulated) {
        store_tabulated(worker, record, item, cell);
      } else {
        Locals locals;
        call_routine<O>(routine, cell, locals.matrix, locals.vector);
        if (job.mode == Job<T>::store) {
          store(record, item, locals);
        } else {
          add_rows<0>(item, place, locals, first_node, end_node);
        }
      }
      failure.check(cell);
    }
  }

  template <class Cell>
  CEMENTITE_INLINE void store_tabulated(Index worker, Index record, Index item,
                                        const Cell& cell) const {
    const int n = cell.ndofs();
    VectorRoom<E> room;
    StoredLocal<StoredVector<T>, plain> fe{StoredVector<T>{room.entries, n}};
    fe.zero();
    if constexpr (buffered) {
      // Neighbouring lanes of a GPU add to neighbouring numbers.
      T* first = buffer + GlobalIndex{worker} * (on_gpu ? 1 : n * n);
      StoredLocal<StoredMatrix<T>, plain> Ke{StoredMatrix<T>{first, n_workers, n}};
      for (int k = 0; k < n * n; ++k) Ke.at(k) = 0;
      call_routine<O>(routine, cell, Ke, fe);
      for (int k = 0; k < n * n && WithMatrix; ++k) (&job.records(record, 0))[k] = Ke.at(k);
    } else {
      WriteOnly<Discard<T>> Ke;
      call_routine<O>(routine, cell, Ke, fe);
    }
    for (int i = 0; i < n && O != Output::matrix; ++i) {
      job.vectors[GlobalIndex{item} * n + i] = fe.values[i];
    }
  }

  using Locals = WholeLocals<E, Routine, O>;

  // Large elements do not fit in registers anyway, and unrolled they take long to compile.
  template <int N, class Body>
  CEMENTITE_INLINE static void loop(const Body& body) {
    if constexpr (has_at_most<E, 12>) {
      repeat<N, true>(body);
    } else {
      for (int k = 0; k < N; ++k) body(k);
    }
  }

  CEMENTITE_INLINE void zero_rows(Index first, Index end) const {
    const Target<T>& to = job.target;
    if (to.matrix != nullptr) {
      const GlobalIndex last = to.rows.start(end);
      for (GlobalIndex k = to.rows.start(first); k < last; ++k) to.matrix[k] = 0;
    }
    if (to.vector != nullptr) {
      for (Index k = items.first_dofs[first]; k < items.first_dofs[end]; ++k) to.vector[k] = 0;
    }
  }

  CEMENTITE_INLINE void store(Index record, Index item, const Locals& locals) const {
    if constexpr (O != Output::vector) {
      constexpr int n = E::n_dofs;
      loop<n * n>([&](int k) { job.records(record, k) = locals.matrix.at(k / n, k % n); });
    }
    if (job.vectors != nullptr) {
      T* to = job.vectors + GlobalIndex{item} * E::n_dofs;
      loop<E::n_dofs>([&](int i) { to[i] = locals.vector.at(i); });
    }
  }

  template <int F>
  CEMENTITE_INLINE void add_rows(Index item, const CellContext<E>& place, const Locals& locals,
                                 Index first_node, Index end_node) const {
    using Field = typename E::template Field<F>;
    constexpr int c = Field::n_components;
    const bool atomically = job.mode == Job<T>::add_atomically;
    loop<Field::n_nodes>([&](int n) {
      const Index node = place.nodes[Field::first_node + n];
      if (node < first_node || node >= end_node) return;
      const int i = Field::first_dof + n * c;
      if (O != Output::matrix) {
        T* to = job.target.vector + E::first_dof(items.first_dofs, node);
        loop<c>([&](int a) { add(to + a, locals.vector.at(i + a), atomically); });
      }
      if constexpr (O != Output::vector) {
        const GlobalIndex pairs =
            (GlobalIndex{item} * E::n_nodes + Field::first_node + n) * E::n_nodes;
        NodeRow row{job.target.rows.template start<1>(node), 0, 1};
        if constexpr (E::n_dofs > E::n_nodes) row = job.target.rows.row(node);
        add_columns<c, 0>(row, pairs, i, locals, atomically);
      }
    });
    if constexpr (F + 1 < E::n_fields) add_rows<F + 1>(item, place, locals, first_node, end_node);
  }

  template <int Rows, int F>
  CEMENTITE_INLINE void add_columns(const NodeRow& row, GlobalIndex pairs, int i,
                                    const Locals& locals, bool atomically) const {
    using Field = typename E::template Field<F>;
    constexpr int c = Field::n_components;
    loop<Field::n_nodes>([&](int n) {
      const int slot = job.slots[pairs + Field::first_node + n];
      CEMENTITE_UNROLL
      for (int k = 0; k < Rows * c; ++k) {
        add(job.target.matrix + row.start + row.at(k / c, slot, k % c),
            locals.matrix.at(i + k / c, Field::first_dof + n * c + k % c), atomically);
      }
    });
    if constexpr (F + 1 < E::n_fields) add_columns<Rows, F + 1>(row, pairs, i, locals, atomically);
  }
};

}  // namespace cementite::detail
