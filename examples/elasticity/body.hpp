#pragma once

// From options to an elastic problem and its constraints, for the commands elasticity and modes.

#include "command/run.hpp"
#include "kernels.hpp"
#include "options.hpp"

namespace elasticity {

void check_dimension(const Options& options, const cementite::GridBase& grid);

/// Throws unless the mesh has the sets of all supports and loads, and spells them as it does.
void find_sets(command::Run& run, Options& options);

/// Throws if the supports leave a body free to move, unless --null-space allows that.
void check_supports(const command::Run& run, const Options& options);

template <int Dim>
cementite::Vec<Dim> to_vec(const Force& force) {
  if (force.components.size() != Dim) {
    force.use.reject(command::text("the mesh is ", Dim, "D, so give ", Dim, " components"));
  }
  cementite::Vec<Dim> result{};
  for (int d = 0; d < Dim; ++d) result[d] = force.components[d];
  return result;
}

/// `field` names the displacement.
template <int Dim>
Problem<Dim> make_problem(const command::Run& run, const Options& options,
                          const std::string& field);

/// One value that a support prescribes, along these axes or, if there are none, along all.
struct Condition {
  std::string set;
  double value;
  std::vector<int> axes;
};

/// In the order in which `hold` adds them.
std::vector<Condition> conditions_of(const std::vector<Support>& supports);

cementite::ConstraintHandler hold(const command::Run& run, const Options& options,
                                  const cementite::DofHandlerBase& dofs);

}  // namespace elasticity
