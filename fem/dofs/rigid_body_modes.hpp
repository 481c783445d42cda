#pragma once

#include <string>
#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// A constant for each component of a field and, if it has a component per dimension, the
/// rotations about its centroid. They are 0 on other fields, and neither scaled nor orthogonal.
/// With no name, the field is the first.
template <class T = double>
std::vector<Vector<T>> rigid_body_modes(const DofHandlerBase& dofs, const std::string& field = {});

}  // namespace cementite
