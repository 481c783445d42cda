#pragma once

// Collective reductions over the owned entries of all parts. The order in which Kokkos adds depends
// only on the size and the device, so the results are bitwise reproducible.

#include <array>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/parallel/index_map.hpp"

namespace cementite::detail {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

CEMENTITE_INLINE bool is_finite(double value) { return abs(value) < infinity; }

/// Adapts `body(i, sums)` to a Kokkos array reduction.
template <class Body>
struct SumKernel {
  using value_type = double[];  // Kokkos requires these two names
  int value_count;
  Body body;

  KOKKOS_FUNCTION void operator()(GlobalIndex i, value_type sums) const {
    body(static_cast<Index>(i), sums);
  }
};

/// On a CPU a thread sums a run of entries at a time, so that the partial sums stay in registers.
template <int N, class Body>
struct RunOfEntries {
  static constexpr Index length = 256;
  Body body;
  Index size;

  KOKKOS_FUNCTION void operator()(Index run, double* sums) const {
    const Index first = run * length;
    const Index end = first + min(Index{length}, size - first);
    double own[N] = {};
    for (Index i = first; i < end; ++i) body(i, own);
    for (int k = 0; k < N; ++k) sums[k] += own[k];
  }
};

/// Computes N sums in one pass. `body(i, sums)` adds the terms of owned entry i to `sums[0..N)`.
template <int N, class Body>
std::array<double, N> sums_over(const IndexMap& map, const char* label, const Body& body) {
  std::array<double, N> sums{};
  const ExecutionSpace& space = map.context().space();
  if (map.n_owned() > 0) {
    CEMENTITE_GUARD_LAUNCH(space, map.n_owned());
    const HostSpan<double> result(sums.data(), N);
    if constexpr (on_gpu) {
      Kokkos::parallel_reduce(label, Range(space, 0, map.n_owned()), SumKernel<Body>{N, body},
                              result);
    } else {
      using Run = RunOfEntries<N, Body>;
      Kokkos::parallel_reduce(label,
                              Range(space, 0, ceil_div<GlobalIndex>(map.n_owned(), Run::length)),
                              SumKernel<Run>{N, Run{body, map.n_owned()}}, result);
    }
    space.fence();  // a reduction into a view need not wait
  }
  map.communicator().sum(sums);
  return sums;
}

template <class Value>
struct MaxKernel {
  Value value;

  KOKKOS_FUNCTION void operator()(GlobalIndex i, double& most) const {
    const double v = value(static_cast<Index>(i));
    if (!(v <= most)) most = v > most ? v : double{infinity};
  }
};

/// Returns the maximum of `value(i)` over the owned entries of all parts, counting NaN as infinity.
/// Returns the lowest double if there are no entries.
template <class Value>
double max_over(const IndexMap& map, const char* label, const Value& value) {
  double most = 0;
  {  // release the launch guard before the collective call, which waits for other parts
    CEMENTITE_GUARD_LAUNCH(map.context().space(), map.n_owned());
    Kokkos::parallel_reduce(label, Range(map.context().space(), 0, map.n_owned()),
                            MaxKernel<Value>{value}, Kokkos::Max<double>(most));
  }
  return map.communicator().max(most);
}

/// Turns the search for the lowest global number that passes a test into a maximum.
template <class Test>
struct NegatedPosition {
  Test test;
  GlobalIndex first;

  KOKKOS_FUNCTION double operator()(Index i) const {
    return test(i) ? -static_cast<double>(first + i) : -infinity;
  }
};

/// Returns the lowest global number of an entry whose local index passes `test`, or -1 if none
/// does.
template <class Test>
GlobalIndex first_where(const IndexMap& map, const char* label, const Test& test) {
  const double first = -max_over(map, label, NegatedPosition<Test>{test, map.first_owned()});
  return first < static_cast<double>(map.n_global()) ? static_cast<GlobalIndex>(first) : -1;
}

}  // namespace cementite::detail
