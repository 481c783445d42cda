// The heat command: steady conduction on a generated box or on a mesh from a file.

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iostream>

#include "discretization.hpp"
#include "options.hpp"
#include "report.hpp"

namespace heat {
namespace {

using namespace cementite;

class Stopwatch {
 public:
  Stopwatch(Context context, Report& report) : context_(std::move(context)), report_(report) {}

  void end_phase(const char* phase) {
    context_.fence();
    const auto now = std::chrono::steady_clock::now();
    report_.seconds.emplace_back(phase, std::chrono::duration<double>(now - start_).count());
    start_ = now;
  }

 private:
  Context context_;
  Report& report_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

CellData<double> cell_data(const GridBase& grid, const std::vector<CellValue>& values) {
  CellData<double> data(grid);
  for (const auto& [set, value] : values) {
    if (set) {
      data.set(*set, value);
    } else {
      data.fill(value);
    }
  }
  return data;
}

// Looks up the facet sets before any costly work, and refuses a problem whose solution is
// known only up to a constant.
void check_boundary(const Options& options, const GridBase& grid) {
  bool anchored = !options.fixed.empty();
  for (const Exchange& exchange : options.exchanges) {
    if (!grid.facet_set(exchange.set).empty() && exchange.transfer > 0) anchored = true;
  }
  if (anchored) return;
  throw InputError(
      "no boundary condition fixes the temperature, so the problem is singular; add --dirichlet "
      "SET=V, or --convection SET=H,T with H > 0 (" +
      grid.describe_sets() + ")");
}

std::unique_ptr<Discretization> discretize_any(const GridBase& grid, int order) {
  switch (grid.shape()) {
    case Shape::line:
      return discretize<Line>(grid, order);
    case Shape::triangle:
      return discretize<Triangle>(grid, order);
    case Shape::quadrilateral:
      return discretize<Quadrilateral>(grid, order);
    case Shape::tetrahedron:
      return discretize<Tetrahedron>(grid, order);
    default:
      break;
  }
  return discretize<Hexahedron>(grid, order);
}

// Results are evaluated in double, which spares a second set of kernels.
Vector<double> in_double(Vector<double> u) { return u; }

Vector<double> in_double(const Vector<float>& u) {
  const std::vector<float> values = u.to_host();
  return {u.map(), std::vector<double>(values.begin(), values.end())};
}

template <class T>
Report simulate(const Context& context, const Options& options) {
  const Strategy strategy = parse_strategy(options.assembly);
  SolverOptions solver;
  solver.solver = parse_solver(options.solver);
  if (options.rtol) solver.rtol = *options.rtol;
  if (options.max_iterations) solver.max_iterations = *options.max_iterations;
  if (options.output) check_vtu_path(*options.output);

  Report report;
  Stopwatch stopwatch(context, report);
  const GridBase grid = options.mesh ? read_grid(context, *options.mesh)
                                     : generate_grid(context, options.shape, options.cells,
                                                     options.lower, options.upper);
  stopwatch.end_phase("mesh");

  const Physics physics{cell_data(grid, options.conductivity), cell_data(grid, options.source),
                        options.exchanges};
  check_boundary(options, grid);
  const auto discretization = discretize_any(grid, options.order);
  const DofHandlerBase& dofs = discretization->dofs();
  ConstraintHandler constraints(dofs);
  for (const auto& [set, value] : options.fixed) {
    constraints.add(Dirichlet{"temperature", {set}, value});
  }
  auto K = allocate_matrix<T>(dofs, constraints);
  auto f = allocate_vector<T>(dofs);
  auto solution = allocate_vector<T>(dofs);
  stopwatch.end_phase("setup");

  discretization->assemble(physics, strategy, K, f);
  apply(constraints, K, f);
  stopwatch.end_phase("assembly");

  const SolveResult result = solve(K, f, solution, solver);
  apply(constraints, solution);  // CG meets them only to its tolerance
  stopwatch.end_phase("solve");

  const Vector<double> u = in_double(std::move(solution));
  report.device = context.device_name();
  report.ranks = context.communicator().size();
  report.elements = std::string(name(grid.shape())) + ", order " + std::to_string(options.order);
  report.cells = grid.n_cells();
  report.ndofs = dofs.ndofs();
  report.nnz = K.nnz();
  report.solver = name(result.solver);
  report.iterations = result.iterations;
  report.residual = result.residual;
  report.u_min = minimum(u);
  report.u_max = maximum(u);
  report.u_norm = norm(u);
  report.u_integral = discretization->integral(u);
  if (options.output) {
    VtuFile file(dofs);
    file.add_solution(u);
    file.add_cell_data("heat_flux", discretization->heat_flux(physics, u), 3);
    file.add_cell_sets();
    report.output = file.write(*options.output).string();
  }
  stopwatch.end_phase("output");
  return report;
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  // A closed pipe or a limit on file size must end in a message, not in a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  std::optional<heat::Options> options;
  try {
    options = heat::parse_options(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
  if (!options) return 0;

  int program_name_only = 1;  // Kokkos must not take our arguments for its own
  return cementite::run(program_name_only, argv, [&](cementite::Context& context) {
    const heat::Report report = options->single_precision
                                    ? heat::simulate<float>(context, *options)
                                    : heat::simulate<double>(context, *options);
    std::cout << (options->json ? to_json(report) : to_summary(report)) << std::flush;
    if (!std::cout) throw cementite::Error("cannot write the report to standard output");
  });
}
