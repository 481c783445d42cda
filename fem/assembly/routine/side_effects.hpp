#pragma once

// Detects routines with side effects. A routine may run several times on one cell: in slices, on
// patch boundaries, and for checks. A routine that writes to memory itself, for example to count
// cells, must run exactly once.

#include "cementite/fem/assembly/routine/dependence.hpp"
#include "cementite/fem/linalg/routine_checks/host_pointers.hpp"

namespace cementite::detail {

#ifdef KOKKOS_ENABLE_CUDA

/// Never launched; see dependence.hpp. The routine's members are tainted and its Ke and fe are
/// discarded, so the taint survives only if the routine has a side effect.
template <class E, class Routine, Output O>
__global__ void side_effect_kernel(const Routine* __restrict__ routines,
                                   const __grid_constant__ ItemsOf<E> items, unsigned* control) {
  using T = typename E::Scalar;
  constexpr bool whole_matrix = wants_whole_matrix<Routine>;
  if (!in_dependence_kernel()) return;
  *control = load_taint<control_bytes>();
  CellContext<E> context = items.template context<E>(0);
  context.primary = false;
  const typename ItemsOf<E>::template Nodes<E> nodes(items, context);
  const auto run = [&](auto&& Ke, auto&& fe) {
    call_routine<O>(routines[load_taint<other_bytes>()],
                    items.template whole_cell<whole_matrix>(context, nodes), Ke, fe);
  };
  if constexpr (whole_matrix) {
    run(WholeElementMatrix<T, E::n_dofs>(), WholeElementVector<T, E::n_dofs>());
  } else {
    run(WriteOnly<Discard<T>>(), WriteOnly<Discard<T>>());
  }
}

#endif

/// A routine of the library's own that holds pointers only to read through them.
template <class Routine>
concept OnlyReads = Routine::only_reads;

template <class E, Output O, OnlyReads Routine>
bool may_write(const AssemblyPlan&, const Routine&) {
  return false;
}

/// Whether a routine holds a writable view or a pointer, and the compiler has not proved that
/// nothing is written through it.
template <class E, Output O, class Routine>
bool may_write([[maybe_unused]] const AssemblyPlan& plan, const Routine& routine) {
  const bool writable = copies_writable_view([&] { static_cast<void>(Routine(routine)); });
  if (!writable && !holds_other_pointers(any_routine<true>(routine))) return false;
#ifdef KOKKOS_ENABLE_CUDA
  // No proof is compiled for a `whole_matrix` routine on a tabulated element. Its cells run once
  // anyway, except on the boundaries of chunks.
  if constexpr (!E::tabulated || !wants_whole_matrix<Routine>) {
    static const std::size_t bytes = remaining_taint_bytes(plan, side_effect_kernel<E, Routine, O>);
    return bytes != control_bytes;
  }
#endif
  return true;
}

}  // namespace cementite::detail
