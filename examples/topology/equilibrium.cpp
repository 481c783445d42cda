#include "equilibrium.hpp"

namespace topology {

using namespace cementite;

namespace {

struct Softened {
  CellDataView<const physics::Hooke> solid;
  CellDataView<const double> factors;

  KOKKOS_FUNCTION physics::Hooke operator()(Index cell) const {
    physics::Hooke hooke = solid[cell];
    hooke.lambda *= factors[cell];
    hooke.mu *= factors[cell];
    return hooke;
  }
};

/// The solver is kept, so it reuses all that depends only on the sparsity pattern.
template <int Dim>
class AssembledEquilibrium final : public Equilibrium {
 public:
  AssembledEquilibrium(command::Run& run, const elasticity::Problem<Dim>& solid,
                       const LoadCase& loads, const SolverOptions& options)
      : solid_(solid),
        loads_(loads),
        softened_(solid),
        K_(allocate_block_matrix(solid.dofs, loads.supports)),
        solver_(K_, options) {
    softened_.facet_loads.clear();
    run.note_system(K_);
  }

  SolveResult solve(const CellData<double>& factors, Vector<double>& u) override {
    softened_.materials =
        map_cells(factors.grid(), Softened{solid_.materials.view(), factors.view()});
    auto f = allocate_vector(solid_.dofs);
    assemble(softened_, K_, f);
    f = loads_.f;
    apply(loads_.supports, K_, f);
    return solver_.solve(f, u);
  }

 private:
  const elasticity::Problem<Dim>& solid_;
  const LoadCase& loads_;
  elasticity::Problem<Dim> softened_;
  CsrMatrix<double> K_;
  LinearSolver<double> solver_;
};

/// Trilinear hexahedra are faster without a matrix, unless the user has chosen another method or
/// constraints join dofs, which geometric multigrid's coarse levels do not.
bool goes_without_matrix(const command::Run& run, const Options& options,
                         const DofHandlerBase& dofs, const ConstraintHandler& supports) {
  if (options.matrix != Matrix::automatic) return options.matrix == Matrix::free;
  const SolverOptions& chosen = run.solver_options();
  return (chosen.solver == Solver::automatic || chosen.solver == Solver::cg) &&
         chosen.preconditioner == Preconditioning::automatic && run.order() == 1 &&
         has_only_bricks(dofs.grid()) && GeometricMultigrid::suits(dofs) &&
         supports.view().mpc_offsets == nullptr;
}

}  // namespace

template <int Dim>
std::unique_ptr<Equilibrium> make_equilibrium(command::Run& run, const Options& options,
                                              const elasticity::Problem<Dim>& solid,
                                              const LoadCase& loads) {
  // The design needs only the energy, to which the displacement of the void adds next to nothing.
  SolverOptions solving = run.solver_options();
  solving.residual_only = true;
  if constexpr (Dim == 3) {
    if (goes_without_matrix(run, options, solid.dofs, loads.supports)) {
      run.note_system(solid.dofs);
      return make_matrix_free_equilibrium(solid, loads, solving);
    }
  } else if (options.matrix == Matrix::free) {
    throw InputError("--matrix free is for bodies in 3D; leave it out");
  }
  return std::make_unique<AssembledEquilibrium<Dim>>(run, solid, loads, solving);
}

template std::unique_ptr<Equilibrium> make_equilibrium(command::Run&, const Options&,
                                                       const elasticity::Problem<2>&,
                                                       const LoadCase&);
template std::unique_ptr<Equilibrium> make_equilibrium(command::Run&, const Options&,
                                                       const elasticity::Problem<3>&,
                                                       const LoadCase&);

}  // namespace topology
