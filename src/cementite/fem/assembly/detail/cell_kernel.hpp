#pragma once

#include "cementite/fem/assembly/detail/local.hpp"
#include "cementite/fem/assembly/detail/schemes.hpp"

// Most programs are compiled for the oldest x86-64, but run on one that is twice as fast.
#if defined(__x86_64__) && !defined(__AVX2__) && !defined(__CUDACC__)
#define CEMENTITE_TRY_AVX2
#endif

namespace cementite::detail {

/// The grid-stride kernel: each worker runs the routine on whole cells, with Ke in registers.
template <class E, class Routine, Output O>
struct CellKernel {
  using T = typename E::Scalar;
  using Locals = WholeLocals<E, Routine, O>;

  Routine routine;
  ItemsView items;
  FailureView failure;
  Job<T> job;
  Index n_workers = 0;

  void launch(const ExecutionSpace& space) {
    // A GPU's workers stride, so that neighbouring lanes read neighbouring cells. A CPU's take
    // runs, so that each thread has cache lines of its own.
    const Index most = 16 * space.concurrency();
    n_workers = job.patch_offsets != nullptr ? job.n_patches : min(job.batch.count, most);
    using Schedule = Kokkos::Schedule<std::conditional_t<on_gpu, Kokkos::Static, Kokkos::Dynamic>>;
    using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>, Schedule,
                                       Kokkos::LaunchBounds<128>>;
    CEMENTITE_GUARD_LAUNCH(space, n_workers);
    Kokkos::parallel_for("Cementite::Assembler::cells",
                         Policy(space, 0, n_workers, Kokkos::ChunkSize(1)), *this);
  }

  // Flattened, so that the routine is inlined whatever its size.
  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(Index worker) const {
#ifdef CEMENTITE_TRY_AVX2
    // Only small elements are worth compiling twice.
    if constexpr (E::n_dofs <= 8 && !E::on_facet) {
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
      if (job.target.overwrite) zero_rows(first_node, end_node);
    } else if (!on_gpu) {
      begin = end * worker / n_workers;
      end = end * (worker + 1) / n_workers;
    }
    for (GlobalIndex k = begin; k < end; k += on_gpu ? n_workers : 1) {
      const Index item = job.batch[static_cast<Index>(k)];
      Place<E> place = items.place<E>(item);
      place.primary = place.nodes[0] >= first_node && place.nodes[0] < end_node;
      const auto cell = items.whole_cell<Locals::plain>(place);
      Locals locals;
      call_routine<O>(routine, cell, locals.matrix, locals.vector);
      failure.check(cell);
      if (job.mode == Job<T>::store) {
        store(static_cast<Index>(k), item, locals);
      } else {
        add_rows<0>(item, place, locals, first_node, end_node);
      }
    }
  }

  // Large elements do not fit in registers anyway, and unrolled they take long to compile.
  static constexpr bool small = E::n_dofs <= 12;

  template <int N, class Body>
  CEMENTITE_INLINE static void loop(const Body& body) {
    if constexpr (small) {
      CEMENTITE_UNROLL
      for (int k = 0; k < N; ++k) body(k);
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
      loop<n * n>([&](int k) {
        if (is_symmetric<Routine> && k % n < k / n) return;
        job.records(record, local_entry(k / n, k % n, n, is_symmetric<Routine>)) =
            entry(locals.matrix, k / n, k % n);
      });
    }
    if (job.vectors != nullptr) {
      T* to = job.vectors + GlobalIndex{item} * E::n_dofs;
      loop<E::n_dofs>([&](int i) { to[i] = entry(locals.vector, i); });
    }
  }

  template <int F>
  CEMENTITE_INLINE void add_rows(Index item, const Place<E>& place, const Locals& locals,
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
        loop<c>([&](int a) { add(to + a, entry(locals.vector, i + a), atomically); });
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
            entry(locals.matrix, i + k / c, Field::first_dof + n * c + k % c), atomically);
      }
    });
    if constexpr (F + 1 < E::n_fields) add_columns<Rows, F + 1>(row, pairs, i, locals, atomically);
  }
};

}  // namespace cementite::detail
