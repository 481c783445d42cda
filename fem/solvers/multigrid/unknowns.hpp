#pragma once

// What multigrid knows about a system apart from its matrix: the nodes, the near null space and the
// field.

#include <optional>
#include <vector>

#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"
#include "cementite/fem/solvers/multigrid/subsystem.hpp"

namespace cementite::detail {

/// The auxiliary spaces in which the cycle of an edge or a face field corrects.
enum class Corrections {
  all,
  without_potentials,  ///< for a matrix that maps all their derivatives to zero
  none,                ///< for a mass matrix
};

/// A subsystem, with its near null space and, if known, the field that it discretises.
struct Unknowns {
  Subsystem subsystem;
  NodeModes modes;
  /// Set, together with `field`, if the subsystem's nodes are those of a field of this handler.
  std::optional<DofHandlerBase> dofs = std::nullopt;
  FieldInfo field = {};
  Corrections corrections = Corrections::all;
};

/// The unknowns of one field. Without `modes`, a vector field with one component per space
/// dimension gets its rigid-body modes, and any other field a constant for each component.
template <class T>
Unknowns field_unknowns(const DofHandlerBase& dofs, const FieldInfo& field,
                        const std::vector<Vector<T>>& modes = {});

/// The unknowns of a subsystem with no known field. Without `modes`, the near null space is a
/// constant for each component.
template <class T>
Unknowns plain_unknowns(const Subsystem& subsystem, const std::vector<Vector<T>>& modes = {});

/// [local node][dimension]: the coordinates of the nodes, for unknowns whose field is known.
DeviceArray<double> node_coordinates(const Unknowns& unknowns);

}  // namespace cementite::detail
