#pragma once

// Chooses and instantiates the kernels for a routine on an element.

#include "cementite/fem/assembly/kernels/checksum_kernel.hpp"
#include "cementite/fem/assembly/kernels/patch_kernel.hpp"
#include "cementite/fem/assembly/kernels/row_kernel.hpp"
#include "cementite/fem/assembly/kernels/tile_kernel.hpp"
#include "cementite/fem/assembly/routine/dependence.hpp"

namespace cementite::detail {

/// Runs every job with CellKernel.
template <class E, Output O, class Routine>
Kernels<typename E::Scalar> whole_cell_kernels(AssemblyPlan& plan, const Routine& routine) {
  using T = typename E::Scalar;
  return {{plan.n_dofs(), 0, on_gpu && !E::tabulated},
          [&](const Job<T>& job) { CellKernel<E, Routine, O>::launch(plan, routine, job); },
          !E::tabulated};
}

/// Runs jobs with TileKernel, or with CellKernel if an item's points do not fit in scratch memory.
/// If Ke may depend on a carried value, the tiles are speculative: ChecksumKernel verifies them,
/// and CellKernel recomputes the items that differ. If only fe or the point data may, CellKernel
/// recomputes those for all items.
template <class E, Output O, class Routine>
Kernels<typename E::Scalar> tile_kernels(AssemblyPlan& plan, const Routine& routine, bool mirror) {
  using T = typename E::Scalar;
  using Tiles = TileKernel<E, Routine, O, false>;
  Kernels<T> kernels = whole_cell_kernels<E, O>(plan, routine);
  if (!make_tiling(plan, Tiles::request, kernels.format)) {
    return kernels;
  }
  const Dependence dependence = dependence_of<E, Routine, O>(plan);
  if (mirror && Tiles::can_mirror && dependence != Dependence::matrix) {
    kernels.format.block = E::n_components;
  }
  kernels.run = [&plan, &routine, dependence](const Job<T>& job) {
    if (dependence != Dependence::matrix) Tiles::launch(plan, routine, job);
    if constexpr (!is_pointwise<Routine>) {
      if (dependence == Dependence::matrix) {
        TileKernel<E, Routine, O, true>::launch(plan, routine, job);
        const bool* mismatched = ChecksumKernel<E, Routine, O>::launch(plan, routine, job);
        CellKernel<E, Routine, O>::launch(plan, routine, job, mismatched);
      } else if (dependence == Dependence::vector) {
        CellKernel<E, Routine, O, false>::launch(plan, routine, job);
      }
    }
  };
  return kernels;
}

/// Chooses the kernels for a plan. E is the plan's element, and `Staged` is the tabulated element
/// that replaces E in TileKernel. The result refers to `plan` and `routine`.
///
/// `Lanes` divides the work as on a GPU. Tests also set it on the host, where each team is one
/// lane. With `Mirror`, the kernels may trust a routine's `symmetric`, because the caller can
/// repeat the assembly with `mirror` false if a check fails. With `once`, no kernel runs a cell in
/// slices.
template <class E, class Staged, Output O, bool Lanes, bool Mirror, class Routine>
Kernels<typename E::Scalar> make_kernels(AssemblyPlan& plan, const Routine& routine,
                                         [[maybe_unused]] bool mirror, [[maybe_unused]] bool once) {
  using T = typename E::Scalar;
  if constexpr (!Lanes || O == Output::vector) {
    Kernels<T> kernels = whole_cell_kernels<E, O>(plan, routine);
    kernels.adds = kernels.adds || (!on_gpu && O != Output::vector);
    return kernels;
  } else {
    constexpr bool small = has_at_most<E, 8>;
    constexpr bool sliced = !small && !wants_whole_matrix<Routine>;
    if (once) return whole_cell_kernels<std::conditional_t<sliced, Staged, E>, O>(plan, routine);
    Kernels<T> kernels;
    if constexpr (sliced) {
      kernels = tile_kernels<Staged, O>(plan, routine, Mirror && mirror);
    } else {
      kernels = whole_cell_kernels<E, O>(plan, routine);
    }

    const auto sum_patches = [&]<class Kernel>(std::type_identity<Kernel>) {
      kernels.sum_patches = [&](const Target<T>& to) { return Kernel::launch(plan, routine, to); };
    };
    const auto sum_whole_cells = [&]<class Small>(std::type_identity<Small>) {
      constexpr bool symmetric = Mirror && is_symmetric<Routine>;
      if (symmetric && !mirror) return;
      sum_patches(std::type_identity<PatchKernel<Small, Routine, O, symmetric>>{});
      kernels.patches_mirror = symmetric;
    };
    if constexpr (E::n_fields > 1 || E::on_facet) {
      return kernels;
    } else if constexpr (small) {
      sum_whole_cells(std::type_identity<E>{});
    } else if constexpr (E::tabulated) {
      // An isoparametric scalar element of 6 nodes is small enough for PatchKernel too.
      // So are the six edges of a straight tetrahedron.
      if constexpr (E::has_piola) {
        if constexpr (E::dim == 3 && E::template Field<0>::piola == Piola::covariant) {
          if (plan.n_dofs() == 6 && plan.geometry() == CellKind(Shape::tetrahedron)) {
            sum_whole_cells(std::type_identity<WhitneyElement<T>>{});
          }
        }
      } else if constexpr (E::n_components == 1 && E::dim > 1) {
        if (plan.n_dofs() == 6 && plan.is_isoparametric()) {
          sum_whole_cells(std::type_identity<IsoparametricElement<E::dim, T, 6>>{});
        }
      }
    } else if constexpr (sliced && E::n_nodes <= 10 && E::n_dofs * E::n_components <= 72) {
      // Within these limits, the rows of one node fit in a lane's registers.
      if (dependence_of<Staged, Routine, O>(plan) == Dependence::none) {
        sum_patches(std::type_identity<RowKernel<E, Routine, O>>{});
      }
    }
    return kernels;
  }
}

}  // namespace cementite::detail
