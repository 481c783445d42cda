#include "estimate/diffusion.hpp"

#include "support/any.hpp"

namespace cementite::test {
namespace {

template <class Action>
auto with_dimension(const DofHandlerBase& dofs, const Action& action) {
  return dofs.grid().dimension() == 2 ? action(AnyDofs<2, 1>(dofs)) : action(AnyDofs<3, 1>(dofs));
}

struct WeightedGradient {
  VectorView<const double> u;
  physics::Coefficient<> k;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Weighted<Vec<Cell::dim>> operator()(const Cell& cell, const Point& qp) const {
    return {qp.function_gradient(u), k[cell.id()]};
  }
};

struct SquaredMiss {
  VectorView<const double> u;
  Harmonic exact;
  int n_axes;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    Vec<3> x{};
    for (int d = 0; d < Cell::dim; ++d) x[d] = qp.position()[d];
    const Vec<3> right = exact.gradient(x);
    const auto found = qp.function_gradient(u);
    double sum = 0;
    for (int d = 0; d < Cell::dim && d < n_axes; ++d)
      sum += (found[d] - right[d]) * (found[d] - right[d]);
    return sum;
  }
};

}  // namespace

Diffusion diffuse(const GridBase& grid, int order, const Function& outside, double source,
                  const physics::Coefficient<>& k) {
  const DofHandlerBase dofs = scalar_dofs(grid, order);
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "outside", outside});
  auto K = allocate_matrix(dofs, constraints);
  auto f = allocate_vector(dofs);
  with_dimension(dofs, [&](const auto& typed) {
    Assembler(typed).assemble(physics::Conduction{k, source}, K, f);
  });
  const Vector<double> load = f;
  apply(constraints, K, f);
  const Vector<double> u = solve(K, f);
  return {dofs, u, dofs.ndofs() - constraints.n_constrained(), dot(load, u)};
}

Diffusion interpolant(const GridBase& grid, int order, const Function& function) {
  const DofHandlerBase dofs = scalar_dofs(grid, order);
  auto u = allocate_vector(dofs);
  interpolate(dofs, "u", function, u);
  return {dofs, u};
}

ErrorEstimate estimate_of(const Diffusion& solution, const physics::Coefficient<>& k,
                          const CellData<double>* materials) {
  const WeightedGradient flux{solution.u.view(), k};
  return with_dimension(solution.dofs, [&](const auto& dofs) {
    return materials != nullptr ? estimate_error(dofs, flux, *materials)
                                : estimate_error(dofs, flux);
  });
}

double true_error(const Diffusion& solution, Harmonic exact, int n_axes) {
  CustomQuadrature rule;
  for (const CellKind kind : solution.dofs.grid().kinds())
    rule[kind.shape] = collapsed_gauss_points(kind.shape, solution.dofs.fields()[0].order + 3);
  return std::sqrt(with_dimension(solution.dofs, [&](const auto& dofs) {
    return integrate(dofs, SquaredMiss{solution.u.view(), exact, n_axes}, rule);
  }));
}

GridBase with_outside(GridBase grid) {
  grid.add_facet_set("outside", Topology(grid).boundary_facets());
  return grid;
}

}  // namespace cementite::test
