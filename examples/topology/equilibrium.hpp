#pragma once

// The displacement of a body whose cells are softened, for one design after another.

#include <memory>

#include "beams.hpp"
#include "command/run.hpp"
#include "elasticity/kernels.hpp"
#include "options.hpp"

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
std::unique_ptr<Equilibrium> make_equilibrium(command::Run& run, const Options& options,
                                              const elasticity::Problem<Dim>& solid,
                                              const LoadCase& loads);

/// The same without a matrix, for a dof handler that suits GeometricMultigrid.
std::unique_ptr<Equilibrium> make_matrix_free_equilibrium(const elasticity::Problem<3>& solid,
                                                          const LoadCase& loads,
                                                          const cementite::SolverOptions& options);

inline bool has_only_bricks(const cementite::GridBase& grid) {
  return grid.kinds() == std::vector<cementite::CellKind>{cementite::Shape::hexahedron};
}

}  // namespace topology
