#pragma once

// Thin, rubbery, flowing and indefinite problems, which benchmark_solve solves with default
// options.

#include <cementite/parallel/dense/gemm_context.hpp>
#include <functional>
#include <string>
#include <vector>

#include "table.hpp"

namespace benchmark {

struct HardCase {
  std::string name, variant;
  std::function<SolveRow(int repeats)> run;  ///< fills in the dofs and the runs
};

/// `scale` multiplies the cells per direction. The solids are left out if `parts`, the folder of
/// their meshes, is empty.
std::vector<HardCase> hard_cases(const cementite::Context& context, double scale,
                                 const std::string& parts);

}  // namespace benchmark
