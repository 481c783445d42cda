#include "kernels.hpp"

namespace topology {

using namespace cementite;

namespace {

struct PenalisedEnergy {
  CellParameter<double>::View density;
  CellDataView<const physics::Hooke> materials;
  command::Depths depths;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point& qp, const Solution& u) const {
    const physics::Hooke hooke = materials[cell.id()];
    const auto strain = symmetric(u.gradient());
    auto dilatation = trace(strain), square = ddot(strain, strain);
    double depth = 1;
    if constexpr (Cell::dim == 2) {
      depth = depths[cell.id()].at(cell, qp);
      if (depths[cell.id()].axisymmetric) {
        const auto hoop = u.value()[0] / qp.position()[0];
        dilatation += hoop;
        square += hoop * hoop;
      }
    }
    return depth * stiffness_factor(density(qp)) *
           (hooke.lambda / 2 * dilatation * dilatation + hooke.mu * square);
  }
};

template <int Dim, class Dofs>
StiffnessGradient gradient_on(const Dofs& dofs, const elasticity::Problem<Dim>& solid) {
  const CellParameter<double> parameter(dofs.grid(), 0.0);
  const PenalisedEnergy energy{parameter.view(), solid.materials.view(), solid.depths};
  return [cells = Assembler(dofs), parameter, energy](const CellData<double>& density,
                                                      const Vector<double>& u) {
    parameter.values() = density;
    return parameter_gradient(cells, from_energy(energy, u), u, parameter);
  };
}

}  // namespace

template <int Dim>
StiffnessGradient stiffness_gradient(const elasticity::Problem<Dim>& solid) {
  StiffnessGradient result;
  if constexpr (Dim == 3) {
    command::try_as<AnyGrid<3>, 1, 3>(
        solid.dofs, [&](const auto& typed) { result = gradient_on(typed, solid); });
  }
  return result ? result : gradient_on(solid.dofs, solid);
}

std::unique_ptr<CellFilter> make_pde_filter(const GridBase& grid, double radius) {
  using Plane = Grid<AnyCell<2>>;
  using Solid = Grid<AnyCell<3>>;
  if (grid.dimension() == 2) return std::make_unique<PdeFilter<Plane>>(Plane(grid), radius);
  return std::make_unique<PdeFilter<Solid>>(Solid(grid), radius);
}

template StiffnessGradient stiffness_gradient(const elasticity::Problem<2>&);
template StiffnessGradient stiffness_gradient(const elasticity::Problem<3>&);

}  // namespace topology
