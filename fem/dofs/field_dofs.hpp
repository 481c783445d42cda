#pragma once

// Finds, sets and sums the dofs of a field by their location. The dof numbers here are global, as
// affine constraints and Vector::at take them.
//
// The functions throw an InputError for an unknown field, set or component. Call them on all parts
// together.

#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints/prescribed_value.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/grid/detail/points.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// Nodal interpolation: sets the field's dofs in u to `value` at their nodes, on all cells or on
/// `cell_set`, and leaves the rest of u unchanged. `value` is as in a Dirichlet condition; a
/// function of (x, t) is evaluated at t = 0. An edge or a face field gets the moments of a vector.
/// Hanging nodes get their values from their masters, so the field is continuous.
/// Throws an InputError if the value has the wrong size or is not finite, or if the field is absent
/// from the whole cell set.
template <class T>
void interpolate(const DofHandlerBase& dofs, const std::string& field,
                 const detail::PrescribedValue& value, Vector<T>& u,
                 const std::optional<std::string>& cell_set = std::nullopt);

/// Returns, for each component of a field, the sum of `forces` over its dofs on facet sets or node
/// sets. Hanging dofs first pass their forces on to their masters.
template <class T>
std::vector<double> resultant(const DofHandlerBase& dofs, const std::string& field,
                              const detail::SetNames& sets, const Vector<T>& forces);

/// Returns the dofs of one component on facet sets or node sets, ascending and from all parts.
/// A hanging node is replaced by its masters.
std::vector<Index> set_dofs(const DofHandlerBase& dofs, const std::string& field,
                            const detail::SetNames& sets, int component = 0);

/// Returns the dof of one component at each of this part's grid nodes, or -1 where the field has
/// none. Where a discontinuous field has several, returns the one with the lowest local number.
std::vector<Index> node_dofs(const DofHandlerBase& dofs, const std::string& field,
                             int component = 0);

namespace detail {
Index dof_at(const DofHandlerBase& dofs, const std::string& field, const HostPoint& x,
             int component);
}

/// Returns the dof whose node lies at x, to within 1e-6 of the diagonal of the field's bounding
/// box. Throws an InputError that names the nearest node if there is none. Each call searches the
/// whole field, so use node_dofs to find many dofs.
template <int N>
Index dof_at(const DofHandlerBase& dofs, const std::string& field, const Vec<N>& x,
             int component = 0) {
  static_assert(N <= 3, "space has 1 to 3 dimensions");
  detail::HostPoint point{};
  for (int d = 0; d < N; ++d) point[d] = x[d];
  return detail::dof_at(dofs, field, point, component);
}

}  // namespace cementite
