// Matches the fields of two dof handlers, and transfers them one by one.

#include "cementite/fem/post/transfer.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/post/transfer/fields.hpp"

namespace cementite {
namespace {

bool has_split_nodes(const GridBase& grid) { return !(grid == grid.unsplit()); }

const FieldInfo& matching_field(const DofHandlerBase& old_dofs, const FieldInfo& field) {
  using detail::text;
  const auto old = std::ranges::find(old_dofs.fields(), field.name, &FieldInfo::name);
  if (old == old_dofs.fields().end()) {
    throw InputError(text("cannot transfer the field '", field.name, "': the old dof handler has ",
                          "no field of that name"));
  }
  if (old->family != field.family || old->n_components != field.n_components) {
    throw InputError(text("cannot transfer the field '", field.name, "' from ", name(old->family),
                          " with ", old->n_components, " components to ", name(field.family),
                          " with ", field.n_components, "; only the order may differ"));
  }
  return *old;
}

Vector<double> transfer_solution(const DofHandlerBase& old_dofs, const Vector<double>& old_u,
                                 const DofHandlerBase& new_dofs) {
  detail::CellLinks links(old_dofs.grid(), new_dofs.grid(), "a solution");
  if (has_split_nodes(old_dofs.grid()) && !has_split_nodes(new_dofs.grid())) {
    throw InputError(
        "cannot transfer a field that jumps between materials to a dof handler in which it is "
        "continuous; give the new projector the same materials");
  }
  old_u.update_ghosts();
  Vector<double> u(new_dofs.map());
  for (const FieldInfo& field : new_dofs.fields()) {
    const detail::HandlerField from{old_dofs, matching_field(old_dofs, field)}, to{new_dofs, field};
    const auto old = detail::fetch_sources(links, from, old_u.values().data(), to);
    if (detail::is_piola(field)) {
      detail::take_moments(links, from, old, to, u.values().data());
    } else {
      detail::interpolate_nodes(links, from, old, to, u.values().data());
    }
  }
  detail::distribute_hanging(new_dofs, u.values());
  return u;
}

}  // namespace

template <class T>
Vector<T> transfer(const DofHandlerBase& old_dofs, const Vector<T>& old_u,
                   const DofHandlerBase& new_dofs) {
  detail::require_same_map(old_dofs.map(), old_u.map(), "the old dof handler and the old solution");
  if constexpr (std::is_same_v<T, double>) {
    return transfer_solution(old_dofs, old_u, new_dofs);
  } else {
    return precision_cast<T>(transfer_solution(old_dofs, precision_cast<double>(old_u), new_dofs));
  }
}

template Vector<float> transfer(const DofHandlerBase&, const Vector<float>&, const DofHandlerBase&);
template Vector<double> transfer(const DofHandlerBase&, const Vector<double>&,
                                 const DofHandlerBase&);

}  // namespace cementite
