#pragma once

// A routine may run several times on a cell: in slices, on the rims of patches, and to check it.
// One that writes for itself, such as a count, has to run just once.

#include "cementite/fem/assembly/routine/dependence.hpp"
#include "cementite/fem/linalg/routine_checks/host_pointers.hpp"

namespace cementite::detail {

#ifdef KOKKOS_ENABLE_CUDA

/// Never launched; see dependence.hpp. The routine's members are tainted, and its results dropped.
template <class E, class Routine, Output O>
__global__ void side_effect_kernel(const Routine* __restrict__ routines,
                                   const __grid_constant__ ItemsOf<E> items, unsigned* control) {
  using T = typename E::Scalar;
  constexpr bool plain = wants_whole_matrix<Routine>;
  if (!in_dependence_kernel()) return;
  *control = load_taint<control_bytes>();
  CellContext<E> place = items.template place<E>(0);
  place.primary = false;
  const typename ItemsOf<E>::template Nodes<E> nodes(items, place);
  const auto run = [&](auto&& Ke, auto&& fe) {
    call_routine<O>(routines[load_taint<other_bytes>()],
                    items.template whole_cell<plain>(place, nodes), Ke, fe);
  };
  if constexpr (plain) {
    run(PlainMatrix<T, E::n_dofs>(), PlainVector<T, E::n_dofs>());
  } else {
    run(WriteOnly<Discard<T>>(), WriteOnly<Discard<T>>());
  }
}

#endif

/// Whether a routine holds something that it could write to, and no compiler has proved that it
/// does not.
template <class E, Output O, class Routine>
bool may_write([[maybe_unused]] const AssemblyPlan& plan, const Routine& routine) {
  const bool writable = copies_writable_view([&] { static_cast<void>(Routine(routine)); });
  if (!writable && !holds_other_pointers(any_routine<true>(routine))) return false;
#ifdef KOKKOS_ENABLE_CUDA
  // A whole matrix of tabulated size is computed once for each cell anyway, but for chunks.
  if constexpr (!E::tabulated || !wants_whole_matrix<Routine>) {
    static const std::size_t bytes = taints_of(plan, side_effect_kernel<E, Routine, O>);
    return bytes != control_bytes;
  }
#endif
  return true;
}

}  // namespace cementite::detail
