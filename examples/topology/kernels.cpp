#include "kernels.hpp"

namespace topology {

using namespace cementite;

namespace {

/// ε : σ of the solid material.
struct SolidWork {
  CellDataView<const physics::Hooke> materials;
  command::Depths depths;
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    const physics::Hooke hooke = materials[cell.id()];
    const auto strain = qp.function_symmetric_gradient(u);
    double hoop = 0, depth = 1;
    if constexpr (Cell::dim == 2) {
      if (depths[cell.id()].axisymmetric) hoop = qp.function_value(u)[0] / qp.position()[0];
      depth = depths[cell.id()].at(cell, qp);
    }
    const double dilatation = trace(strain) + hoop;
    return depth * (hooke.lambda * dilatation * dilatation +
                    2 * hooke.mu * (ddot(strain, strain) + hoop * hoop));
  }
};

}  // namespace

template <int Dim>
CellEnergies cell_energies(const elasticity::Problem<Dim>& solid) {
  return [&solid](const Vector<double>& u) {
    return integrate_by_cell(solid.dofs, SolidWork{solid.materials.view(), solid.depths, u.view()});
  };
}

std::unique_ptr<CellFilter> make_pde_filter(const GridBase& grid, double radius) {
  using Plane = Grid<AnyCell<2>>;
  using Solid = Grid<AnyCell<3>>;
  if (grid.dimension() == 2) return std::make_unique<PdeFilter<Plane>>(Plane(grid), radius);
  return std::make_unique<PdeFilter<Solid>>(Solid(grid), radius);
}

template CellEnergies cell_energies(const elasticity::Problem<2>&);
template CellEnergies cell_energies(const elasticity::Problem<3>&);

}  // namespace topology
