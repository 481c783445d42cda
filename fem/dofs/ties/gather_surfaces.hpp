#pragma once

// Checks a tie, and collects its surfaces from all parts.

#include <optional>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/dofs/ties/tied_surfaces.hpp"

namespace cementite::detail {

/// Returns the surfaces, integrated. `hanging` lists the owned dofs that hang, ascending and in
/// global numbers. Throws an InputError if the tie is invalid or ties nothing. Collective.
TiedSurfaces gather_surfaces(const DofHandlerBase& dofs, const Tie& tie,
                             const std::vector<Index>& hanging);

/// The grid's own ties, for each field that is continuous and lives on both sides. Throws an
/// InputError if the grid has ties and they would join no field. Collective.
std::vector<Tie> ties_of_fields(const DofHandlerBase& dofs);

/// Throws an InputError, which ends with `cure`, if the map is that of a handler whose grid has
/// ties. It guards the solvers against a system to which no constraints were applied.
void refuse_untied_dofs(const std::shared_ptr<const IndexMap>& map, const char* cure);

}  // namespace cementite::detail
