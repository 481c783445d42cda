#pragma once

#include <string>

#include "cementite/fem/solvers/petsc/library.hpp"

namespace cementite::detail::petsc {

/// Why a KSP that has diverged did so, and the likely cure.
std::string cause_of_divergence(KSP ksp);

}  // namespace cementite::detail::petsc
