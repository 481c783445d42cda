#pragma once

// Transfers one field of a solution. Each new dof is computed by its owner, in the first cell that
// has it, so the result does not depend on the order of the threads.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/post/transfer/cell_links.hpp"

namespace cementite::detail {

/// A field of a dof handler.
struct HandlerField {
  const DofHandlerBase& dofs;
  const FieldInfo& info;
};

/// Sets the owned dofs of the field `to` in `new_u`, which must be 0. `old_u` must have its ghosts.
/// Throws an InputError if a source lacks the field. Collective.
void transfer_field(CellLinks& links, const HandlerField& from, const double* old_u,
                    const HandlerField& to, double* new_u);

}  // namespace cementite::detail
