#pragma once

// The result of an L2 projection.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/vector.hpp"
#include "cementite/fem/post/value_kind.hpp"

namespace cementite {

/// A finite-element field whose values are of type T, as L2Projector returns it. VtuFile and Probes
/// accept it.
template <class T>
struct Projected {
  DofHandlerBase dofs;  ///< has one field, with a component for each number in a T
  Vector<double> values;
};

}  // namespace cementite
