#pragma once

// Verifies element matrices that were computed in slices without a proof that the slices add up.

#include <cstring>

#include "cementite/fem/assembly/kernels/cell_kernel.hpp"

namespace cementite::detail {

/// Checks the element matrices that a speculative TileKernel has stored. Each lane runs the routine
/// on a whole item. It has no room for Ke, so it keeps only the checksum sum_k w_k Ke_k, with
/// pseudo-random weights w_k, and compares that with the checksum of the stored matrix. Each pair
/// of fields has its own checksum, since the fields' units differ.
///
/// This run of the routine also stores fe and the point data.
template <class E, class Routine, Output O>
struct ChecksumKernel {
  using T = typename E::Scalar;

  Routine routine;
  TabulatedItems<E> items;
  Job<T> job;
  bool* mismatched;  ///< [stored matrix]

  /// Returns a device array that says, for each of the job's stored matrices, whether it is wrong.
  static const bool* launch(AssemblyPlan& plan, const Routine& routine, const Job<T>& job) {
    bool* mismatched = plan.buffer<bool>(AssemblyPlan::mismatches, job.batch.count);
    launch_cells(plan.space(), "Cementite::Assembler::checksums", job.batch.count,
                 ChecksumKernel{routine, TabulatedItems<E>(plan), job, mismatched});
    return mismatched;
  }

  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(Index stored) const {
    const Index item = job.batch[stored];
    CellContext<E> context = items.context(item);
    context.primary = job.owns(context.nodes[0]);
    const int n = context.n_dofs();
    const typename TabulatedItems<E>::template Nodes<E, true> nodes(items, context);
    WriteOnly<Checksums> Ke{{n}};
    VectorStorage<E> storage;
    WriteOnly<DynamicVector<T>> fe{{storage.entries, n}};
    fe.zero();
    call_routine<O>(routine, items.template whole_cell<false>(context, nodes), Ke, fe);
    for (int i = 0; i < n && O == Output::both; ++i)
      job.vectors[GlobalIndex{item} * n + i] = fe.values[i];

    const T* entries = &job.matrices(stored, 0);
    const auto& first = context.layout.first_dof;
    bool agrees = true;
    CEMENTITE_UNROLL
    for (int pair = 0; pair < E::n_fields * E::n_fields; ++pair) {
      const int f = pair / E::n_fields;
      const int g = pair % E::n_fields;
      double difference = Ke.sums[f][g];
      double scale = 0;
      for (int i = first[f]; i < first[f + 1]; ++i) {
        for (int k = i * n + first[g]; k < i * n + first[g + 1]; ++k) {
          difference -= weight(k) * entries[k];
          scale += std::fabs(entries[k]);
        }
      }
      agrees = agrees && abs(difference) <= rounding<T> * scale && scale <= 1e300;
    }
    mismatched[stored] = !agrees;
  }

 private:
  // A weight in [1, 2) that is hashed from the entry's index, so that regular patterns of errors do
  // not cancel.
  CEMENTITE_INLINE static double weight(int entry) {
    const unsigned hash = static_cast<unsigned>(entry) * 0x9e3779b1U;
    const std::uint64_t bits = std::uint64_t{0x3ff00000U | ((hash ^ hash >> 12) & 0xfffffU)} << 32;
    double result = 0;
    memcpy(&result, &bits, sizeof result);
    return result;
  }

  struct Term {
    double* sum;
    double weight;

    template <class X>
    CEMENTITE_INLINE void add(const X& x) const {
      *sum = multiply_add<double>(weight, added(T(-0.0), x), *sum);
    }
  };

  struct Checksums {
    using Scalar = T;

    int n;
    double sums[E::n_fields][E::n_fields] = {};

    template <int F, int G>
    CEMENTITE_INLINE Term operator()(const Function<test, F, false>& i,
                                     const Function<trial, G, false>& j) {
      return {&sums[F][G], weight(i.detail.local * n + j.detail.local)};
    }
  };
};

}  // namespace cementite::detail
