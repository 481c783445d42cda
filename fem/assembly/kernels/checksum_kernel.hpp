#pragma once

#include <cstring>

#include "cementite/fem/assembly/kernels/cell_kernel.hpp"

namespace cementite::detail {

/// Tests the records of a speculative TileKernel. A lane runs the routine on a whole item, but has
/// no room for Ke, so it keeps just a weighted sum of the entries, and compares that with the
/// record's. Each pair of fields has its own sum, since their units differ.
///
/// This is the run that stores fe and the point data.
template <class E, class Routine, Output O>
struct ChecksumKernel {
  using T = typename E::Scalar;

  Routine routine;
  TabulatedItems<E> items;
  Job<T> job;
  bool* wrong;  ///< [record]

  /// Returns which of the job's records are wrong.
  static const bool* launch(AssemblyPlan& plan, const Routine& routine, const Job<T>& job) {
    bool* wrong = plan.buffer<bool>(AssemblyPlan::verdicts, job.batch.count);
    launch_cells(plan.space(), "Cementite::Assembler::checksums", job.batch.count,
                 ChecksumKernel{routine, TabulatedItems<E>(plan), job, wrong});
    return wrong;
  }

  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(Index record) const {
    const Index item = job.batch[record];
    CellContext<E> place = items.place(item);
    place.primary = job.owns(place.nodes[0]);
    const int n = place.n_dofs();
    const typename TabulatedItems<E>::template Nodes<E, true> nodes(items, place);
    WriteOnly<Checksums> Ke{{n}};
    VectorRoom<E> room;
    WriteOnly<StoredVector<T>> fe{{room.entries, n}};
    fe.zero();
    call_routine<O>(routine, items.template whole_cell<false>(place, nodes), Ke, fe);
    for (int i = 0; i < n && O == Output::both; ++i)
      job.vectors[GlobalIndex{item} * n + i] = fe.values[i];

    const T* entries = &job.records(record, 0);
    const auto& first = place.layout.first_dof;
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
    wrong[record] = !agrees;
  }

 private:
  // A hash of the entry's number, between 1 and 2, so that no pattern of errors cancels.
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
