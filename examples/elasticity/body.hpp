#pragma once

// From options to an elastic problem and its constraints, for the commands elasticity and modes.

#include "command/run.hpp"
#include "kernels.hpp"
#include "options.hpp"

namespace elasticity {

void check_dimension(const Options& options, const cementite::GridBase& grid);

/// `field` names the displacement.
template <int Dim>
Problem<Dim> make_problem(command::Run& run, const Options& options, const std::string& field);

cementite::ConstraintHandler hold(const command::Run& run, const Options& options,
                                  const cementite::DofHandlerBase& dofs);

}  // namespace elasticity
