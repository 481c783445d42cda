#include "command/refinement.hpp"

#include <cmath>
#include <iomanip>

namespace command {
namespace {

// At a point of infinite energy, each refinement adds a few cells and as much error as it removes.
// The relative estimate still creeps down, since the energy grows. A thin boundary layer looks the
// same until the cells are as thin, so the window is long.
bool stalls_at_a_point(const std::vector<MeshEstimate>& history) {
  constexpr std::size_t window = 25;
  if (history.size() <= window) return false;
  const MeshEstimate& before = history[history.size() - 1 - window];
  return history.back().absolute > 0.85 * before.absolute && history.back().dofs < 10 * before.dofs;
}

// Along a line of infinite energy the mesh keeps growing, and would fill the memory. Even linear
// solids should gain a factor of 6 from this many more dofs.
bool grows_in_vain(const std::vector<MeshEstimate>& history) {
  constexpr std::int64_t growth = 256;
  constexpr std::int64_t affordable = 200000;
  const MeshEstimate& last = history.back();
  for (auto before = history.rbegin(); before != history.rend(); ++before) {
    if (growth * before->dofs > last.dofs) continue;
    return last.dofs > affordable && last.relative > before->relative / 2;
  }
  return false;
}

}  // namespace

void declare_refinement(CommandLine& line) {
  line.declare("Mesh", "--adapt", "N", "Refine where the error is, until there are N dofs or more");
  line.declare("Mesh", "--tolerance", "E",
               "Likewise, until the estimated relative error is below E");
}

RefinementGoal read_refinement(const CommandLine& line) {
  RefinementGoal goal;
  if (const auto use = line.last("--adapt")) {
    const auto dofs = use->number<double>(use->value);  // so that 1e6 is a count too
    if (dofs < 1 || dofs > 1e15 || dofs != std::floor(dofs)) {
      use->reject("expected a whole number of dofs, from 1 to 1e15");
    }
    goal.dofs = static_cast<std::int64_t>(dofs);
  }
  if (const auto use = line.last("--tolerance")) {
    goal.tolerance = use->number<double>(use->value);
    if (*goal.tolerance <= 0 || *goal.tolerance >= 1) use->reject("it must lie between 0 and 1");
  }
  if (goal.given() && line.has("--project-load")) {
    throw cementite::InputError(
        "--project-load takes the same from each dof, so --adapt and --tolerance would change the "
        "load with the mesh; balance the load yourself, or take --refine");
  }
  return goal;
}

bool meets(const RefinementGoal& goal, const std::vector<MeshEstimate>& history) {
  const MeshEstimate& last = history.back();
  // An estimate that sinks into the noise is reported as 0, but has not met a tolerance below it.
  if (goal.tolerance && history.size() > 1 && last.dismissed >= *goal.tolerance) {
    throw cementite::SolverError(
        text("the estimated error does not fall below ", std::setprecision(2), last.dismissed,
             ", which is the accuracy of the solve; give a larger --tolerance"));
  }
  if (!goal.given() || (goal.dofs && last.dofs >= *goal.dofs) ||
      (goal.tolerance && last.relative < *goal.tolerance)) {
    return true;
  }
  const bool at_a_point = stalls_at_a_point(history);
  if (!at_a_point && (goal.dofs || !grows_in_vain(history))) return false;
  throw cementite::SolverError(
      text("the estimated error does not fall: it is ", std::setprecision(2), last.relative,
           " after ", history.size() - 1, " refinements, with ", last.dofs,
           " dofs. The energy is infinite where a point, or a line in a solid, is held, and where "
           "prescribed values jump; spread such a condition over a surface",
           at_a_point ? ""
                      : ". If the elements lock instead, take --order 2. To go on regardless, "
                        "bound the dofs with --adapt N"));
}

}  // namespace command
