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
                       const LoadCase& loads)
      : solid_(solid),
        loads_(loads),
        softened_(solid),
        K_(allocate_block_matrix(solid.dofs, loads.supports)),
        solver_(K_, run.solver_options()) {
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

}  // namespace

template <int Dim>
std::unique_ptr<Equilibrium> make_equilibrium(command::Run& run,
                                              const elasticity::Problem<Dim>& solid,
                                              const LoadCase& loads) {
  return std::make_unique<AssembledEquilibrium<Dim>>(run, solid, loads);
}

template std::unique_ptr<Equilibrium> make_equilibrium(command::Run&, const elasticity::Problem<2>&,
                                                       const LoadCase&);
template std::unique_ptr<Equilibrium> make_equilibrium(command::Run&, const elasticity::Problem<3>&,
                                                       const LoadCase&);

}  // namespace topology
