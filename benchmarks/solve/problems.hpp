#pragma once

// The systems that benchmark_solve solves.

#include <cementite/fem/linalg/csr_matrix.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace benchmark {

struct System {
  std::shared_ptr<const cementite::LinearOperator<double>> unconstrained;  ///< if K refers to it
  std::shared_ptr<const cementite::LinearOperator<double>> K;
  cementite::Vector<double> f;
};

struct SolveCase {
  std::string name;
  std::function<System()> make;
  bool suits_peers = true;  ///< whether PETSc's multigrid methods can take K
};

/// `scale` multiplies the cells per direction. `sink` is the heat sink's mesh file.
std::vector<SolveCase> solve_cases(const cementite::Context& context, double scale,
                                   const std::string& sink);

}  // namespace benchmark
