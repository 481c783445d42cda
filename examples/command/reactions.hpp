#pragma once

// The share of each Dirichlet condition in the reactions, which are forces or flows of heat.

#include <cementite.hpp>
#include <string>
#include <vector>

#include "command/report.hpp"

namespace command {

struct HeldSet {
  std::string set;
  std::vector<int> components = {};  ///< all, if none are listed
};

/// Adds the sum of `residual` over the dofs of each condition to its set's total. A dof that
/// several conditions hold counts once, for the last of them, whose value it has. `dofs` has one
/// field.
void add_reactions(const cementite::DofHandlerBase& dofs, const std::vector<HeldSet>& conditions,
                   const cementite::Vector<double>& residual, SetTotals& totals);

}  // namespace command
