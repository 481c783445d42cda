#pragma once

// The displacement of a body whose cells are softened, for one design after another.

#include <memory>

#include "beams.hpp"
#include "command/run.hpp"
#include "elasticity/kernels.hpp"

namespace topology {

class Equilibrium {
 public:
  virtual ~Equilibrium() = default;

  /// Solves with each cell's stiffness times its factor. u is the first guess.
  virtual cementite::SolveResult solve(const cementite::CellData<double>& factors,
                                       cementite::Vector<double>& u) = 0;
};

/// Takes the solver's options from `run`, and tells it the size of the system. The result refers to
/// `solid` and `loads`. It ignores the loads of `solid`, and the supports prescribe only zeros.
template <int Dim>
std::unique_ptr<Equilibrium> make_equilibrium(command::Run& run,
                                              const elasticity::Problem<Dim>& solid,
                                              const LoadCase& loads);

}  // namespace topology
