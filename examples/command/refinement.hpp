#pragma once

// Decides from the estimates of successive meshes whether to refine again. This header needs no
// Kokkos.

#include <cstdint>
#include <optional>
#include <vector>

#include "command/command_line.hpp"

namespace command {

/// What --adapt and --tolerance ask for. The first that is met ends the refinement.
struct RefinementGoal {
  std::optional<std::int64_t> dofs;
  std::optional<double> tolerance;

  [[nodiscard]] bool given() const { return dofs || tolerance; }
};

void declare_refinement(CommandLine& line);
RefinementGoal read_refinement(const CommandLine& line);

struct MeshEstimate {
  std::int64_t dofs;
  double relative;
  double absolute;
  double dismissed;  ///< as in Accuracy
};

/// Whether the last mesh of the history meets the goal. Throws a SolverError if it does not, and
/// the estimate has stopped falling.
bool meets(const RefinementGoal& goal, const std::vector<MeshEstimate>& history);

}  // namespace command
