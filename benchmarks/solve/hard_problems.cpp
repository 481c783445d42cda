#include "hard_problems.hpp"

#include <cementite.hpp>
#include <cementite/fem/solvers/diagnostics/checks.hpp>
#include <cementite/fem/solvers/direct/factors.hpp>
#include <cementite/fem/solvers/krylov/monitor.hpp>
#include <cmath>
#include <iomanip>

#include "../../examples/navier_stokes/channel.hpp"
#include "../../examples/navier_stokes/navier_stokes.hpp"
#include "../../examples/porous_media/biot.hpp"

namespace benchmark {
namespace {

using namespace cementite;

// Stops repeating once that has taken some seconds.
SolveRow repeat(GlobalIndex dofs, int repeats, const std::function<SolveResult()>& once) {
  SolveRow row{.dofs = dofs};
  for (double spent = 0; std::ssize(row.runs) < repeats && spent < 5;) {
    row.runs.push_back(once());
    spent += row.runs.back().setup_seconds + row.runs.back().solve_seconds;
  }
  return row;
}

SolveRow solve_by_default(const CsrMatrix<double>& K, const Vector<double>& f, int repeats) {
  return repeat(K.map()->n_global(), repeats, [&] {
    Vector<double> u(K.map());
    return solve(K, f, u, {.throw_on_failure = false});
  });
}

physics::Hooke hooke(double young, double poisson) {
  const auto [lambda, mu] = lame_parameters(young, poisson);
  return {lambda, mu};
}

// The parts of benchmarks/commands, in mm and MPa, with quadratic elements.
SolveRow solid(const Context& context, const std::string& folder, const std::string& name,
               int repeats) {
  const Grid<Tetrahedron> grid(read_grid<3>(context, folder + "/" + name + ".msh"));
  const DofHandler dofs(grid, Field{"u", Lagrange<2, 3>{}});
  ConstraintHandler constraints(dofs);
  CellData<physics::Hooke> material(grid,
                                    name == "plate" ? hooke(70000, 0.33) : hooke(210000, 0.3));
  auto f = allocate_vector(dofs);
  if (name == "bracket") {
    constraints.add(Dirichlet{"u", "bolts", 0.0});
    constraints.add(Dirichlet{"u", "wall", 0.0, {0}});
    FacetAssembler(dofs, "tip").add(physics::Traction<3>{Vec<3>{0, 0, -2}}, f);
  } else {
    if (name == "mount") material.set("rubber", hooke(5, 0.499));
    constraints.add(Dirichlet{"u", name == "mount" ? "base" : "root", 0.0});
    FacetAssembler(dofs, "top").add(physics::Pressure{name == "mount" ? 0.5 : 1e-4}, f);
  }
  auto K = allocate_block_matrix(dofs, constraints);
  auto unloaded = allocate_vector(dofs);
  Assembler(dofs).assemble(physics::Elasticity<3>{material}, K, unloaded);
  apply(constraints, K, f);
  return solve_by_default(K, f, repeats);
}

// Newton's method from rest. The set-up is the time of all assemblies, with the matrix's pattern,
// and the iterations are the most of any Newton step.
template <class Dofs>
SolveResult solve_flow(const Dofs& dofs, const ConstraintHandler& constraints, double viscosity,
                       const SolverOptions& linear, Vector<double>& last_residual) {
  const detail::Stopwatch whole;
  auto K = allocate_matrix(dofs, constraints);
  auto flow = allocate_vector(dofs);
  const Assembler cells(dofs);
  double assembling = whole.seconds();
  const auto assemble = [&](CsrMatrix<double>& tangent, Vector<double>& residual, double) {
    const detail::Stopwatch watch;
    cells.assemble(from_residual(NavierStokes{1, viscosity}, flow), tangent, residual);
    last_residual = residual;
    dofs.context().fence();
    assembling += watch.seconds();
  };
  const NewtonResult newton =
      Newton(constraints, K, flow, assemble, {.throw_on_failure = false, .linear = linear}).solve();
  return {.iterations = newton.most_linear_iterations,
          .residual = newton.residuals.back() / newton.residuals.front(),
          .converged = newton.converged,
          .method = detail::text(newton.iterations, " Newton steps, ", newton.linear_iterations,
                                 " iterations"),
          .message = newton.message,
          .setup_seconds = assembling,
          .solve_seconds = whole.seconds() - assembling};
}

SolveRow cylinder(const Context& context, int n, int repeats) {
  const DofHandler dofs(channel::make_grid(context, n), Field{"velocity", Lagrange<2, 2>{}},
                        Field{"pressure", Lagrange<1>{}});
  const ConstraintHandler constraints = channel::make_constraints(dofs);
  auto residual = allocate_vector(dofs);
  return repeat(dofs.ndofs(), repeats, [&] {
    SolveResult result = solve_flow(dofs, constraints, channel::viscosity, {}, residual);
    result.method += detail::text(", drag ", std::setprecision(7),
                                  channel::force_coefficients(dofs, residual)[0]);
    return result;
  });
}

// The lid-driven cavity at a Reynolds number of 100.
template <class Cell>
SolveRow cavity(const Context& context, int n, int repeats) {
  const DofHandler dofs(generate_grid<Cell>(context, {n, n, n}, {0, 0, 0}, {1, 1, 1}),
                        Field{"velocity", Lagrange<2, 3>{}}, Field{"pressure", Lagrange<1>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"velocity", "top", Vec<3>{1, 0, 0}});
  constraints.add(Dirichlet{"velocity", {"left", "right", "front", "back", "bottom"}, 0.0});
  const SolverOptions enclosed{
      .null_space = NullSpace::constants, .null_space_field = "pressure", .project_load = true};
  auto residual = allocate_vector(dofs);
  return repeat(dofs.ndofs(), repeats,
                [&] { return solve_flow(dofs, constraints, 0.01, enclosed, residual); });
}

// The first step, of this many seconds, in a block of clay that drains at its loaded top.
SolveRow consolidation(const Context& context, int n, double step, int repeats) {
  const DofHandler dofs(generate_grid<Tetrahedron>(context, {n, n, n}, {0, 0, 0}, {10, 10, 10}),
                        Field{"u", Lagrange<2, 3>{}}, Field{"p", Lagrange<1>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "bottom", 0.0});
  constraints.add(Dirichlet{"p", "top", 0.0});
  auto K = allocate_matrix(dofs, constraints);
  auto f = allocate_vector(dofs);
  Assembler(dofs).assemble(Biot(Soil{}, step), K);
  FacetAssembler(dofs, "top").add(Surcharge{1e5}, f);
  apply(constraints, K, f);
  return solve_by_default(K, f, repeats);
}

// MUMPS with the same ordering, but with no copy of K, no scaling and no checks.
SolveResult solve_by_mumps(const CsrMatrix<double>& K, const Vector<double>& f) {
  const HostRows<double> rows = to_rows(K);
  detail::Triplets A{
      .ranks = Communicator(), .n = f.size(), .values = rows.values, .symmetric = true};
  A.columns.assign(rows.columns.begin(), rows.columns.end());
  for (Index row = 0; row < A.n; ++row) A.rows.resize(rows.offsets[row + 1], row);
  std::vector<double> x = f.to_host();
  const detail::Stopwatch watch;
  const auto factors = detail::make_mumps_factors(1);
  factors->factorise(A, std::numeric_limits<double>::infinity());
  const double factorising = watch.seconds();
  factors->solve(x, 1);
  const double seconds = watch.seconds();
  Vector<double> r(K.map());
  return {.residual = detail::find_residual(K, f, Vector<double>(K.map(), x), r),
          .method = factors->description(),
          .setup_seconds = factorising,
          .solve_seconds = seconds - factorising};
}

// Helmholtz's equation on a square, with 20 cells in a wavelength.
SolveRow helmholtz(const Context& context, int n, bool by_mumps, int repeats) {
  const DofHandler dofs(generate_grid<Quadrilateral>(context, {n, n}, {0, 0}, {1, 1}),
                        Field{"u", Lagrange<1>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "left", 0.0});
  auto K = allocate_matrix(dofs, constraints);
  auto f = allocate_vector(dofs);
  const Assembler cells(dofs);
  cells.assemble(physics::Conduction{.source = 1}, K, f);
  cells.add(physics::Mass{-std::pow(2 * std::numbers::pi * n / 20, 2)}, K);
  apply(constraints, K, f);
  if (!by_mumps) return solve_by_default(K, f, repeats);
  return repeat(dofs.ndofs(), repeats, [&] { return solve_by_mumps(K, f); });
}

}  // namespace

std::vector<HardCase> hard_cases(const Context& context, double scale, const std::string& parts) {
  const auto cells = [=](int n) { return std::max(4, static_cast<int>(std::lround(n * scale))); };
  std::vector<HardCase> cases;
  for (const char* name : {"bracket", "plate", "mount"}) {
    if (parts.empty()) break;
    cases.push_back(
        {name, "auto", [=](int repeats) { return solid(context, parts, name, repeats); }});
  }
  for (const int n : {28, 56, 112, 178}) {
    cases.push_back({"cylinder" + std::to_string(n), "auto",
                     [=](int repeats) { return cylinder(context, cells(n), repeats); }});
  }
  cases.push_back({"cavity", "tetrahedra",
                   [=](int repeats) { return cavity<Tetrahedron>(context, cells(58), repeats); }});
  cases.push_back({"cavity", "hexahedra",
                   [=](int repeats) { return cavity<Hexahedron>(context, cells(58), repeats); }});
  for (const auto& [span, seconds] :
       {std::pair("a second", 1.0), {"a day", 86400.0}, {"a year", 3.15e7}}) {
    cases.push_back({"clay", span, [=, step = seconds](int repeats) {
                       return consolidation(context, cells(34), step, repeats);
                     }});
  }
  if (context.communicator().size() > 1 || !detail::objection_to_mumps().empty()) return cases;
  for (const bool by_mumps : {false, true}) {
    cases.push_back({"helmholtz", by_mumps ? "MUMPS alone" : "auto", [=](int repeats) {
                       return helmholtz(context, cells(1000), by_mumps, repeats);
                     }});
  }
  return cases;
}

}  // namespace benchmark
