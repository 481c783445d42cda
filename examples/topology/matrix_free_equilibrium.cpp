// The equilibrium of a solid without its matrix, by CG with geometric multigrid.

#include "equilibrium.hpp"

namespace topology {

using namespace cementite;

namespace {

struct SoftenedLame {
  CellDataView<const physics::Hooke> solid;
  CellDataView<const double> factors;

  KOKKOS_FUNCTION LameParameters operator()(Index cell) const {
    return {solid[cell].lambda * factors[cell], solid[cell].mu * factors[cell]};
  }
};

struct IsotropicStress {
  static constexpr bool symmetric = true;
  CellDataView<const LameParameters> lame;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point&, const Value&,
                                  const Gradient& grad_u) const {
    using T = typename Cell::Scalar;
    const LameParameters own = lame[cell.id()];
    const T pressure = static_cast<T>(own.lambda) * trace(grad_u);
    Gradient stress = static_cast<T>(own.mu) * (grad_u + transpose(grad_u));
    for (int d = 0; d < 3; ++d) stress[d][d] += pressure;
    return Flux{Absent{}, stress};
  }
};

class MatrixFreeEquilibrium final : public Equilibrium {
 public:
  template <class Dofs>
  MatrixFreeEquilibrium(const Dofs& dofs, const CellData<physics::Hooke>& solid,
                        const LoadCase& loads, const SolverOptions& options)
      : solid_(solid),
        lame_(softened(solid, CellData<double>(dofs.grid(), 1.0))),
        A_(dofs, IsotropicStress{lame_.view()}),
        f_(loads.f),
        K_(constrain(loads.supports, A_, f_)),
        solver_(K_, options) {
    solver_.set_preconditioner(
        std::make_shared<GeometricMultigrid>(K_, dofs, IsotropicStress{lame_.view()}));
  }

  SolveResult solve(const CellData<double>& factors, Vector<double>& u) override {
    lame_ = softened(solid_, factors);
    return solver_.solve(f_, u);
  }

 private:
  static CellData<LameParameters> softened(const CellData<physics::Hooke>& solid,
                                           const CellData<double>& factors) {
    return map_cells(factors.grid(), SoftenedLame{solid.view(), factors.view()});
  }

  const CellData<physics::Hooke>& solid_;
  CellData<LameParameters> lame_;
  MatrixFree<double> A_;
  Vector<double> f_;
  ConstrainedOperator<double> K_;
  LinearSolver<double> solver_;
};

}  // namespace

std::unique_ptr<Equilibrium> make_matrix_free_equilibrium(const elasticity::Problem<3>& solid,
                                                          const LoadCase& loads,
                                                          const SolverOptions& options) {
  std::unique_ptr<Equilibrium> result;
  const auto make = [&](const auto& dofs) {
    result = std::make_unique<MatrixFreeEquilibrium>(dofs, solid.materials, loads, options);
  };
  if (!has_only_bricks(solid.dofs.grid()) ||
      !command::try_as<Grid<Hexahedron>, 1, 3>(solid.dofs, make))
    make(solid.dofs);
  return result;
}

}  // namespace topology
