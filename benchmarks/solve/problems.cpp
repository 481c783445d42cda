#include "problems.hpp"

#include <cementite.hpp>
#include <cmath>

#include "curl_curl.hpp"

namespace benchmark {
namespace {

using namespace cementite;
using Cube = Grid<Hexahedron>;

System constrained(const ConstraintHandler& constraints, CsrMatrix<double>&& K, Vector<double>& f) {
  apply(constraints, K, f);
  return {nullptr, std::make_shared<CsrMatrix<double>>(std::move(K)), std::move(f)};
}

// The tutorial's problem: a unit source, and u = 1 on four sides.
template <int Order = 1>
System poisson(const Cube& grid, const std::vector<double>& conductivity = {},
               const std::vector<std::string>& held = {"left", "right", "top", "bottom"}) {
  const DofHandler dofs(grid, Field{"u", Lagrange<Order>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", held, 1.0});
  auto K = allocate_matrix(dofs, constraints);
  auto f = allocate_vector(dofs);
  physics::Conduction routine{.source = 1};
  if (!conductivity.empty()) routine.conductivity = CellData<double>(grid, conductivity);
  Assembler(dofs).assemble(routine, K, f);
  return constrained(constraints, std::move(K), f);
}

// 4 x 4 x 4 boxes that alternate between conductivities of 1 and a million.
System checkerboard(const Cube& grid, int n) {
  std::vector<double> k(grid.n_cells());
  for (int cell = 0; cell < grid.n_cells(); ++cell) {
    const int box = cell % n * 4 / n + cell / n % n * 4 / n + cell / n / n * 4 / n;
    k[cell] = box % 2 == 0 ? 1 : 1e6;
  }
  return poisson(grid, k);
}

System clamped_cube(const Cube& grid) {
  const DofHandler dofs(grid, Field{"u", Lagrange<1, 3>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", {"left"}, Vec<3>{}});
  auto K = allocate_block_matrix(dofs, constraints);
  auto f = allocate_vector(dofs);
  Assembler(dofs).assemble(physics::Elasticity<3>{{1.2, 0.8}, {0, 0, 1}}, K, f);
  return constrained(constraints, std::move(K), f);
}

// As in the manual of the heat command.
template <int Order>
System heat_sink(const Context& context, const std::string& file, int refinements) {
  const Grid<Tetrahedron> grid(refine(read_grid<3>(context, file), refinements));
  const DofHandler dofs(grid, Field{"u", Lagrange<Order>{}});
  auto K = allocate_matrix(dofs);
  auto f = allocate_vector(dofs);
  CellData<double> k(grid, 200.0);
  k.set("copper", 390.0);
  Assembler(dofs).assemble(physics::Conduction{k}, K, f);
  FacetAssembler(dofs, "chip").add(physics::Inflow{2e5}, f);
  FacetAssembler(dofs, "air").add(physics::Convection{.transfer = 50, .ambient = 25}, K, f);
  return {nullptr, std::make_shared<CsrMatrix<double>>(std::move(K)), std::move(f)};
}

struct Diffusion {
  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, double, const Vec<3>& grad_u) const {
    return Flux{Absent{}, grad_u};
  }
};

System matrix_free(const Cube& grid) {
  const DofHandler dofs(grid, Field{"u", Lagrange<3>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, 0.0});
  MatrixFree action(dofs, Diffusion{});
  const auto A = std::make_shared<decltype(action)>(std::move(action));
  auto f = allocate_vector(dofs);
  f.fill(1);
  const auto K = std::make_shared<ConstrainedOperator<double>>(constrain(constraints, *A, f));
  return {A, K, std::move(f)};
}

}  // namespace

std::vector<SolveCase> solve_cases(const Context& context, double scale, const std::string& sink) {
  const auto cells = [=](int n) { return std::max(4, static_cast<int>(std::lround(n * scale))); };
  const auto box = [=](int n, Vec<3> upper = {2, 2, 2}) {
    return generate_grid<Hexahedron>(context, {cells(n), cells(n), cells(n)}, Vec<3>{}, upper);
  };
  const auto times = [=](int n) {
    return std::max(0, n + static_cast<int>(std::lround(std::log2(scale))));
  };
  std::vector<SolveCase> cases;
  for (int n = 32; n <= 256; n *= 2) {
    cases.push_back({"poisson" + std::to_string(n), [=] { return poisson(box(n)); }});
  }
  const std::vector<std::string> left{"left"};
  cases.insert(cases.end(), {{"sink1", [=] { return heat_sink<1>(context, sink, times(5)); }},
                             {"sink2", [=] { return heat_sink<2>(context, sink, times(4)); }},
                             {"jumps", [=] { return checkerboard(box(192), cells(192)); }},
                             {"flat",
                              [=] {
                                return poisson(box(192, {2, 2, 0.02}), {}, left);
                              }},
                             {"long",
                              [=] {
                                return poisson(box(192, {200, 2, 2}));
                              }},
                             {"elasticity", [=] { return clamped_cube(box(128)); }},
                             {"order2", [=] { return poisson<2>(box(96)); }},
                             {"action3", [=] { return matrix_free(box(72)); }, false}});
  for (const auto& [name, shape, n, order] : {std::tuple("curl-tet1", Shape::tetrahedron, 112, 1),
                                              {"curl-hex1", Shape::hexahedron, 149, 1},
                                              {"curl-tet2", Shape::tetrahedron, 64, 2},
                                              {"curl-hex2", Shape::hexahedron, 74, 2}}) {
    cases.push_back({name,
                     [=, shape = shape, n = n, order = order] {
                       return curl_curl(edge_dofs(context, shape, cells(n), order));
                     },
                     false});
  }
  return cases;
}

}  // namespace benchmark
