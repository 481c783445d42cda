#pragma once

#include "cementite/fem/assembly/detail/cell_kernel.hpp"
#include "cementite/fem/assembly/detail/patch_kernel.hpp"
#include "cementite/fem/assembly/detail/row_kernel.hpp"
#include "cementite/fem/assembly/detail/tabulated_kernels.hpp"
#include "cementite/fem/assembly/detail/tile_kernel.hpp"

namespace cementite::detail {

template <class E, Output O, bool Lanes, class Routine>
Kernels<typename E::Scalar> compiled_kernels(Plan& plan, const Routine& routine) {
  using T = typename E::Scalar;
  constexpr bool with_matrix = Lanes && O != Output::vector;
  constexpr bool small = E::n_dofs <= 8;
  constexpr bool sliced = with_matrix && !small && !wants_whole_matrix<Routine>;
  constexpr bool one_field = E::n_fields == 1 && !E::on_facet;
  // The limits are what a lane's registers and an H100's scratch hold.
  constexpr bool short_rows = E::n_nodes <= 10 && E::n_dofs * E::n_dofs / E::n_nodes <= 72;

  Kernels<T> kernels;
  if constexpr (sliced && StagedPoints<E>::bytes <= 220 << 10) {
    kernels.format = best_tiling<E>(is_symmetric<Routine>);
    kernels.run = [&](const Job<T>& job) { TileKernel<E, Routine, O>::launch(plan, routine, job); };
  } else {
    kernels.format = {1, E::n_dofs, is_symmetric<Routine>};
    kernels.adds = true;
    kernels.run = [&](const Job<T>& job) {
      CellKernel<E, Routine, O>{routine, plan.items(), plan.failure(), job}.launch(plan.space());
    };
  }
  if constexpr (with_matrix && one_field && (small || (sliced && short_rows))) {
    using Kernel = std::conditional_t<small, PatchKernel<E, Routine, O>, RowKernel<E, Routine, O>>;
    kernels.sum_patches = [&](const Target<T>& target) {
      return Kernel::launch(plan, routine, target);
    };
  }
  return kernels;
}

/// Picks and compiles the kernels for a routine on an element. `Lanes` spreads the work as on a
/// GPU; tests set it on the host too, where each team is one lane.
template <class E, Output O, bool Lanes, class Routine>
Kernels<typename E::Scalar> make_kernels(Plan& plan, const Routine& routine) {
  if constexpr (!E::tabulated) {
    return compiled_kernels<E, O, Lanes>(plan, routine);
  } else if constexpr (Lanes && O != Output::vector && !wants_whole_matrix<Routine>) {
    return TabulatedTileKernel<E, Routine, O>::kernels(plan, routine);
  } else {
    return TabulatedCellKernel<E, Routine, O>::kernels(plan, routine);
  }
}

}  // namespace cementite::detail
