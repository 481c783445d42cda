#pragma once

// The kernel that runs a routine on whole items. It does all assembly on a CPU, and is the fallback
// on a GPU.

#include "cementite/core/device/team.hpp"
#include "cementite/fem/assembly/kernels/tabulated_items.hpp"
#include "cementite/fem/assembly/plan/schemes.hpp"
#include "cementite/fem/assembly/routine/tabulated_local.hpp"

// Most programs are compiled for baseline x86-64, but run on a CPU with AVX2, which is twice as
// fast. The kernel is therefore compiled for both, and chooses at run time.
#if defined(__x86_64__) && !defined(__AVX2__) && !defined(__CUDACC__)
#define CEMENTITE_TRY_AVX2
#endif

namespace cementite::detail {

/// Whether E is a compiled element with at most `Dofs` dofs.
template <class E, int Dofs>
concept has_at_most = !E::tabulated && E::n_dofs <= Dofs;

/// Each worker runs the routine on whole items. A compiled element keeps Ke in registers or on the
/// stack, and can add it to the global matrix. A tabulated element keeps Ke in a buffer. A CPU can
/// add it from there, while a GPU only stores it, for the kernels of scatter/stored_matrices.hpp to
/// add. Without `WithMatrix`, a tabulated element stores only fe and the point data.
template <class E, class Routine, Output O, bool WithMatrix = O != Output::vector>
struct CellKernel {
  using T = typename E::Scalar;
  static constexpr bool whole_matrix = wants_whole_matrix<Routine>;
  static constexpr bool buffered = E::tabulated && (whole_matrix || WithMatrix);

  Routine routine;
  ItemsOf<E> items;
  FailureView failure;
  Job<T> job;
  Index n_workers;
  T* buffer;           ///< a Ke for each worker
  const bool* wanted;  ///< [stored matrix]: if set, which matrices to compute

  static void launch(AssemblyPlan& plan, const Routine& routine, const Job<T>& job,
                     const bool* wanted = nullptr) {
    // A GPU's workers take items with a stride, so that neighbouring lanes read neighbouring cells.
    // A CPU's workers take contiguous ranges, so that each thread has cache lines of its own.
    const ExecutionSpace& space = plan.space();
    Index n_workers = job.patch_offsets != nullptr ? job.n_patches
                                                   : min(job.batch.count, 16 * space.concurrency());
    T* buffer = nullptr;
    if constexpr (buffered) {
      const Index size = plan.n_dofs() * plan.n_dofs();
      if (job.patch_offsets == nullptr) n_workers = min(n_workers, max(1, (1 << 25) / size));
      buffer = plan.buffer<T>(AssemblyPlan::worker_matrices, GlobalIndex{n_workers} * size);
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
      if (job.target.overwrite) zero_rows(first_node, end_node);
    } else if (!on_gpu) {
      begin = end * worker / n_workers;
      end = end * (worker + 1) / n_workers;
    }
    for (GlobalIndex k = begin; k < end; k += on_gpu ? n_workers : 1) {
      const auto stored = static_cast<Index>(k);
      if (E::tabulated && wanted != nullptr && !wanted[stored]) continue;
      const Index item = job.batch[stored];
      CellContext<E> context = items.template context<E>(item);
      context.primary = context.nodes[0] >= first_node && context.nodes[0] < end_node;
      const typename ItemsOf<E>::template Nodes<E, WithMatrix> nodes(items, context);
      const auto cell = items.template whole_cell<whole_matrix>(context, nodes);
      if constexpr (E::tabulated) {
        run_tabulated(worker, stored, item, cell, first_node, end_node);
      } else {
        Locals locals;
        call_routine<O>(routine, cell, locals.matrix, locals.vector);
        if (job.mode == Job<T>::store) {
          store(stored, item, locals);
        } else {
          add_rows<0>(item, context, locals, first_node, end_node);
        }
      }
      failure.check(cell);
    }
  }

  template <class Cell>
  CEMENTITE_INLINE void run_tabulated(Index worker, Index stored, Index item, const Cell& cell,
                                      [[maybe_unused]] Index first_node,
                                      [[maybe_unused]] Index end_node) const {
    const int n = cell.ndofs();
    VectorStorage<E> storage;
    DynamicLocal<DynamicVector<T>, whole_matrix> fe{DynamicVector<T>{storage.entries, n}};
    fe.zero();
    if constexpr (buffered) {
      // On a GPU the workers' matrices interleave, so that their accesses coalesce.
      T* first = buffer + GlobalIndex{worker} * (on_gpu ? 1 : n * n);
      DynamicLocal<DynamicMatrix<T>, whole_matrix> Ke{DynamicMatrix<T>{first, n_workers, n}};
      for (int k = 0; k < n * n; ++k) Ke.at(k) = 0;
      call_routine<O>(routine, cell, Ke, fe);
      if constexpr (!on_gpu && WithMatrix) {
        if (job.mode != Job<T>::store) {
          return add_item_rows(job, item, context_of(cell).nodes, first, storage.entries,
                               first_node, end_node);
        }
      }
      for (int k = 0; k < n * n && WithMatrix; ++k) (&job.matrices(stored, 0))[k] = Ke.at(k);
    } else {
      WriteOnly<Discard<T>> Ke;
      call_routine<O>(routine, cell, Ke, fe);
    }
    for (int i = 0; i < n && O != Output::matrix; ++i) {
      job.vectors[GlobalIndex{item} * n + i] = fe.values[i];
    }
  }

  using Locals = WholeLocals<E, Routine, O>;

  // A loop that is unrolled only for small elements. Large elements do not fit in registers anyway,
  // and would take long to compile if unrolled.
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
      const Index* first_dofs = nullptr;
      if constexpr (E::tabulated) {
        first_dofs = items.items.first_dofs;
      } else {
        first_dofs = items.first_dofs;
      }
      for (Index k = first_dofs[first]; k < first_dofs[end]; ++k) to.vector[k] = 0;
    }
  }

  CEMENTITE_INLINE void store(Index stored, Index item, const Locals& locals) const {
    if constexpr (O != Output::vector) {
      constexpr int n = E::n_dofs;
      loop<n * n>([&](int k) { job.matrices(stored, k) = locals.matrix.at(k / n, k % n); });
    }
    if (job.vectors == nullptr) return;
    if constexpr (on_gpu && has_at_most<E, 32>) {
      // The lanes' rows lie far apart, so the time goes by the number of stores, not by their
      // width.
      Array<T, E::n_dofs> fe;
      repeat<E::n_dofs, true>([&](int i) { fe[i] = locals.vector.at(i); });
      store_row(fe, job.vectors, item);
    } else {
      T* to = job.vectors + GlobalIndex{item} * E::n_dofs;
      loop<E::n_dofs>([&](int i) { to[i] = locals.vector.at(i); });
    }
  }

  // Adds the rows of fields F and later to the target, for the nodes in [first_node, end_node).
  template <int F>
  CEMENTITE_INLINE void add_rows(Index item, const CellContext<E>& context, const Locals& locals,
                                 Index first_node, Index end_node) const {
    using Field = typename E::template Field<F>;
    constexpr int c = Field::n_components;
    const bool atomically = job.mode == Job<T>::add_atomically;
    loop<Field::n_nodes>([&](int n) {
      const Index node = context.nodes[Field::first_node + n];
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
    if constexpr (F + 1 < E::n_fields) add_rows<F + 1>(item, context, locals, first_node, end_node);
  }

  // Adds one node's rows, which start at local dof i, in the columns of fields F and later. `pairs`
  // is the index of that node's first slot.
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
