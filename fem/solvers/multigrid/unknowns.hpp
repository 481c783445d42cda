#pragma once

#include <optional>
#include <vector>

#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"
#include "cementite/fem/solvers/multigrid/subsystem.hpp"

namespace cementite::detail {

/// A subsystem, and what is known of its unknowns.
struct Unknowns {
  Subsystem part;
  NodeModes modes;
  std::optional<DofHandlerBase> dofs = std::nullopt;  ///< if the subsystem is one of its fields
  FieldInfo field = {};
};

/// Without `modes`, it takes the field's rigid-body modes.
template <class T>
Unknowns field_unknowns(const DofHandlerBase& dofs, const FieldInfo& field,
                        const std::vector<Vector<T>>& modes = {});

/// Without `modes`, it takes a constant for each component.
template <class T>
Unknowns plain_unknowns(const Subsystem& part, const std::vector<Vector<T>>& modes = {});

}  // namespace cementite::detail
