#pragma once

// A field's dofs by where they lie: to find them, to fill them and to add them up. Dofs have
// their global numbers here, as affine constraints and Vector::at take them.

#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints/points.hpp"
#include "cementite/fem/dofs/constraints/prescribed_value.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// Gives a field's dofs the value at their nodes, on all its cells or on a cell set, and leaves the
/// rest of u. The value is as in a Dirichlet condition; a function of (x, t) gets t = 0.
template <class T>
void interpolate(const DofHandlerBase& dofs, const std::string& field,
                 const detail::PrescribedValue& value, Vector<T>& u,
                 const std::optional<std::string>& cell_set = std::nullopt);

/// For each component of a field, the sum of `forces` over its dofs on facet sets or node sets.
template <class T>
std::vector<double> resultant(const DofHandlerBase& dofs, const std::string& field,
                              const detail::SetNames& sets, const Vector<T>& forces);

/// The dofs of one component on facet sets or node sets, ascending.
std::vector<Index> set_dofs(const DofHandlerBase& dofs, const std::string& field,
                            const detail::SetNames& sets, int component = 0);

/// For each of the grid's nodes the dof of one component there, or -1. Of a discontinuous field's
/// several, the lowest in this part.
std::vector<Index> node_dofs(const DofHandlerBase& dofs, const std::string& field,
                             int component = 0);

namespace detail {
Index dof_at(const DofHandlerBase& dofs, const std::string& field, const HostPoint& x,
             int component);
}

/// The dof whose node lies at x, within a millionth of the field's extent; if none does, that is an
/// error. Each call passes over the whole field, so take node_dofs for many.
template <int N>
Index dof_at(const DofHandlerBase& dofs, const std::string& field, const Vec<N>& x,
             int component = 0) {
  static_assert(N <= 3, "space has 1 to 3 dimensions");
  detail::HostPoint point{};
  for (int d = 0; d < N; ++d) point[d] = x[d];
  return detail::dof_at(dofs, field, point, component);
}

}  // namespace cementite
