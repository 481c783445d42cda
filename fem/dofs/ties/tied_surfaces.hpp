#pragma once

// The two surfaces of a tie, and the rows that they give beside the other constraints. Only part 0
// holds the surfaces, in an order that does not depend on the parts. This header needs no Kokkos.

#include <vector>

#include "cementite/fem/dofs/multi_point/elimination.hpp"
#include "cementite/fem/dofs/multi_point/owner_lookup.hpp"
#include "cementite/fem/dofs/tie.hpp"
#include "cementite/fem/dofs/ties/mortar.hpp"

namespace cementite::detail {

struct TiedSurfaces {
  Tie tie;  ///< with its components listed
  TieSurface secondary = {}, primary = {};
  std::vector<Index> first_dofs = {};  ///< [node], in global numbers
  std::vector<Triple> positions = {};  ///< [node]
  std::vector<Index> set_nodes = {};   ///< the nodes of a secondary node set

  // These are filled by `integrate`.
  std::vector<MortarIntegrals> integrals = {};
  std::vector<TieRow> interpolated = {};  ///< for the `set_nodes` that are on no covered facet

  /// Finds the overlaps, and exchanges the surfaces if the secondary one is too coarse to hold the
  /// other. Returns false if nothing is tied.
  bool integrate();
};

/// Returns the rows of the ties for the dofs that this part owns, ascending. Dofs that are
/// `prescribed`, as [owned dof], or that have one of the ascending `affine` rows keep their
/// constraints, and the new rows close no cycle. Collective.
MpcList tie_rows(const OwnedRanges& dofs, const std::vector<TiedSurfaces>& ties,
                 const MpcList& affine, const std::vector<bool>& prescribed);

}  // namespace cementite::detail
