#pragma once

// The von Mises stress of a projected stress. It is taken node by node, since a projection of its
// own could turn negative.

#include "command/report.hpp"
#include "kernels.hpp"

namespace elasticity {

/// Adds the arrays "stress" and "von_mises".
void add_stresses(const StressField& stress, cementite::VtuFile& file);

/// The largest value at any node, with that node's place.
command::Figure largest_von_mises(const StressField& stress);

}  // namespace elasticity
