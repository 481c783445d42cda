#pragma once

// The rigid-body modes of a field, for null spaces and algebraic multigrid.

#include <string>
#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// Returns a translation (a constant) for each component of a field. If the field has one component
/// for each of two or three dimensions, the rotations about the centroid of its nodes come next.
/// The modes are 0 on other fields, and are neither normalized nor orthogonalized.
///
/// An empty name selects the first field, and an unknown name throws an InputError. Collective.
template <class T = double>
std::vector<Vector<T>> rigid_body_modes(const DofHandlerBase& dofs, const std::string& field = {});

}  // namespace cementite
