// The elasticity command: small strain in 2D or 3D, on a generated box or on a mesh from a file.

#include <algorithm>

#include "command/run.hpp"
#include "kernels.hpp"
#include "options.hpp"
#include "supports.hpp"

namespace elasticity {
namespace {

using namespace cementite;
using command::Run;
using detail::text;

void check_dimension(const Options& options, const GridBase& grid) {
  const int dim = grid.dimension();
  if (dim < 2 || grid.cell_dimension() < dim) {
    throw InputError(text("the mesh has ", name(grid.kinds()[0]), " cells in ", dim,
                          "D, but there are no bars or shells; give a solid, or a mesh in the "
                          "x-y plane"));
  }
  if (options.plane_stress && dim == 3) {
    throw InputError("--plane-stress is for 2D, but the mesh is 3D; leave it out");
  }
}

// Loads that balance would let a solver return one of many solutions, so it cannot be left to it.
void check_supports(const Run& run, const Options& options) {
  const GridBase& grid = run.grid();
  std::vector<std::uint8_t> held(grid.n_nodes());
  for (const auto& [use, set, axes] : options.supports) {
    unsigned mask = axes.empty() ? 7 : 0;
    for (const int axis : axes) {
      if (axis >= grid.dimension()) use.reject("a 2D mesh has only the axes x and y");
      mask |= 1U << axis;
    }
    const bool of_nodes = grid.node_sets().contains(set) && !grid.facet_sets().contains(set);
    for (const Index node :
         of_nodes ? grid.node_set(set) : facet_nodes(grid, grid.facet_set(set))) {
      held[node] |= mask;
    }
  }
  const auto loose = find_loose_body(grid, held);
  if (!loose) return;
  if (options.common.has_null_space()) {
    if (loose->alone) return;
    throw InputError(
        "--null-space is for one free body, but the mesh has several; hold each with --clamp SET "
        "or --fix SET=x|y|z");
  }
  const bool all_free = loose->alone && options.supports.empty();
  throw InputError(text(loose->alone ? "the body" : "the body that has " + loose->cell,
                        " is not held: it is free to ", loose->motion,
                        ", so the problem is singular; add --clamp SET or --fix SET=x|y|z (",
                        run.describe_sets(), ")",
                        all_free ? "; if the loads balance, --null-space picks one solution" : ""));
}

CellData<Material> make_materials(const Run& run, const Options& options) {
  const std::vector<double> young = run.cell_data(options.young).to_host();
  const std::vector<double> poisson = run.cell_data(options.poisson).to_host();
  std::vector<Material> materials;
  materials.reserve(young.size());
  for (std::size_t cell = 0; cell < young.size(); ++cell) {
    const double nu = poisson[cell];
    const double mu = young[cell] / (2 * (1 + nu));
    materials.push_back({2 * mu * nu / (options.plane_stress ? 1 - nu : 1 - 2 * nu), mu});
  }
  return {run.grid(), materials};
}

// A modulus of 1 beside one of 2e11 is far more often a forgotten set than a wish.
void warn_of_default_modulus(const Run& run, command::CellValues young) {
  if (young.size() == 1) return;
  young[0].value = 0;
  const std::vector<double> given = run.cell_data(young).to_host();
  const GlobalIndex own =
      std::count(given.begin(), given.begin() + run.grid().n_owned_cells(), 0.0);
  if (const GlobalIndex count = run.grid().context().communicator().sum(own); count > 0) {
    run.warn(text("no --young covers ", count, " of the cells, so they have E = 1"));
  }
}

template <int Dim>
Vec<Dim> to_vec(const Force& force) {
  if (force.components.size() != Dim) {
    force.use.reject(text("the mesh is ", Dim, "D, so give ", Dim, " components"));
  }
  Vec<Dim> result{};
  for (int d = 0; d < Dim; ++d) result[d] = force.components[d];
  return result;
}

template <int Dim>
Problem<Dim> make_problem(const Run& run, const Options& options) {
  Vec<Dim> body_force{};
  for (const Force& force : options.body_forces) body_force += to_vec<Dim>(force);
  std::vector<std::pair<std::string, Traction<Dim>>> tractions;
  for (const auto& [set, traction, pressure] : options.surface_loads) {
    if (run.grid().count(run.grid().facet_set(set)) == 0) continue;
    tractions.push_back({set, {traction ? to_vec<Dim>(*traction) : Vec<Dim>{}, pressure}});
  }
  warn_of_default_modulus(run, options.young);
  check_supports(run, options);
  return {
      {Grid<AnyCell<Dim>>(run.grid()), DofOrder::local, {"displacement", run.interpolation<Dim>()}},
      run.strategy(),
      make_materials(run, options),
      options.plane_stress,
      body_force,
      tractions};
}

double longest_vector(const Vector<double>& u, int dim) {
  const std::vector<double> values = u.to_host();
  double longest = 0;
  for (std::size_t k = 0; k < values.size(); k += dim) {
    longest = std::max(longest, std::hypot(values[k], values[k + 1], dim == 3 ? values[k + 2] : 0));
  }
  return u.context().communicator().max(longest);
}

/// Returns the displacement and the compliance. The matrix is freed before the output needs room.
template <class T, int Dim>
std::pair<Vector<double>, double> deform(Run& run, const Options& options,
                                         const Problem<Dim>& problem) {
  ConstraintHandler constraints(problem.dofs);
  for (const Support& support : options.supports) {
    run.check_held_set(support.set);
    constraints.add(Dirichlet{"displacement", support.set, 0.0, support.axes});
  }
  auto K = allocate_block_matrix<T>(problem.dofs);
  auto f = allocate_vector<T>(problem.dofs);
  auto u = allocate_vector<T>(problem.dofs);
  run.end_phase("setup");

  assemble(problem, K, f);
  apply(constraints, K, f);
  run.end_phase("assembly");

  run.solve(K, f, u);
  apply(constraints, u);
  run.end_phase("solve");
  return {command::in_double(u), dot(f, u)};  // the constraints changed f only where u is 0
}

template <int Dim>
void simulate(Run& run, const Options& options) {
  for (const Support& support : options.supports) run.require_set(support.set);
  for (const SurfaceLoad& load : options.surface_loads) run.require_set(load.set);
  const Problem<Dim> problem = make_problem<Dim>(run, options);
  const auto [u, compliance] = options.common.single_precision
                                   ? deform<float>(run, options, problem)
                                   : deform<double>(run, options, problem);
  if (run.wants_output()) {
    VtuFile file(problem.dofs);
    file.add_solution(u);
    add_stresses(problem, u, file);
    file.add_cell_sets();
    run.write(file);
  }
  run.finish("displacement", {{"u_norm", "norm", norm(u)},
                              {"max_displacement", "max", longest_vector(u, Dim)},
                              {"compliance", "compliance", compliance}});
}

}  // namespace
}  // namespace elasticity

int main(int argc, char** argv) {
  std::optional<elasticity::Options> options;
  return command::run_command(
      argv,
      [&] {
        options = elasticity::parse_options(argc, argv);
        return options ? &options->common : nullptr;
      },
      [&](cementite::Context& context) {
        command::Run run(context, options->common, false);
        elasticity::check_dimension(*options, run.grid());
        if (run.grid().dimension() == 2) {
          elasticity::simulate<2>(run, *options);
        } else {
          elasticity::simulate<3>(run, *options);
        }
      });
}
