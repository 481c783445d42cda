#pragma once

// Explains why a PETSc solve diverged.

#include <string>

#include "cementite/fem/solvers/petsc/library.hpp"

namespace cementite::detail::petsc {

/// A message for a KSP that has diverged: the cause, the likely remedy and PETSc's reason code.
std::string cause_of_divergence(KSP ksp);

}  // namespace cementite::detail::petsc
