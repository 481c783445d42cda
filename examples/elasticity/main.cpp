// The elasticity command: small strain in 2D or 3D, on a generated box or on a mesh from a file.

#include <algorithm>
#include <map>

#include "body.hpp"
#include "command/reactions.hpp"
#include "loads.hpp"
#include "von_mises.hpp"

namespace elasticity {
namespace {

using namespace cementite;
using command::Run;
using command::text;

// Loads that balance would let a solver return one of many solutions, so it cannot be left to it.
void check_supports(const Run& run, const Options& options) {
  const GridBase& grid = run.grid();
  std::vector<SupportedNodes> held;
  for (const auto& [use, set, axes, displacement] : options.supports) {
    const bool of_nodes = grid.node_sets().contains(set) && !grid.facet_sets().contains(set);
    held.push_back({of_nodes ? grid.node_set(set) : facet_nodes(grid, grid.facet_set(set)), axes});
  }
  if (run.sections().axisymmetric() && options.common.has_null_space()) {
    throw InputError(
        "an axisymmetric body can only move along y, so in place of --null-space hold one node or "
        "one plane of symmetry with --fix SET=y");
  }
  held.push_back({run.sections().revolved_nodes(), {0}});  // by their hoops
  const auto loose = find_loose_body(grid, held);
  if (!loose) return;
  if (options.common.has_null_space()) {
    if (loose->alone) return;
    throw InputError(
        "--null-space is for one free body, but the mesh has several; hold each with --clamp SET "
        "or --fix SET=x|y|z");
  }
  const bool all_free = loose->alone && options.supports.empty() && !run.sections().axisymmetric();
  throw InputError(text(loose->alone ? "the body" : "the body that has " + loose->cell,
                        " is not held: it is free to ", loose->motion,
                        ", so the problem is singular; add --clamp SET or --fix SET=x|y|z (",
                        run.describe_sets(), ")",
                        all_free ? "; if the loads balance, --null-space picks one solution" : ""));
}

/// The stress jumps where the material or the thickness does.
CellData<Index> regions_of(const Run& run, const CellData<physics::Hooke>& materials,
                           const Expansion& expansion) {
  std::map<std::tuple<double, double, physics::Plane, double, bool, double>, Index> numbers;
  std::vector<Index> regions;
  for (const auto& [lambda, mu, plane] : materials.to_host()) {
    const physics::Depth depth = run.sections().of_cell(static_cast<Index>(regions.size())).depth;
    const double alpha =
        expansion.coefficients.empty() ? 0 : expansion.coefficients[regions.size()];
    const std::tuple key(lambda, mu, plane, depth.thickness, depth.axisymmetric, alpha);
    regions.push_back(numbers.try_emplace(key, static_cast<Index>(numbers.size())).first->second);
  }
  return {run.grid(), regions};
}

double longest_vector(const Vector<double>& u, int dim) {
  const std::vector<double> values = u.to_host();
  double longest = 0;
  for (std::size_t k = 0; k < values.size(); k += dim) {
    longest = std::max(longest, std::hypot(values[k], values[k + 1], dim == 3 ? values[k + 2] : 0));
  }
  return u.context().communicator().max(longest);
}

/// The cells that add to the rows of this part's constrained dofs.
std::vector<Index> held_cells(const ConstraintHandler& constraints) {
  const DofHandlerBase& dofs = constraints.dof_handler();
  std::vector<bool> held(dofs.map()->n_local());
  for (const Index dof : constraints.constrained_dofs()) held[dof] = true;
  const std::vector<Index> table = dofs.cell_dofs();
  const int width = dofs.ndofs_per_cell();
  std::vector<Index> cells;
  for (Index cell = 0; cell < dofs.grid().n_cells(); ++cell) {
    const auto row = table.begin() + GlobalIndex{cell} * width;
    if (std::any_of(row, row + width, [&](Index dof) { return dof >= 0 && held[dof]; }))
      cells.push_back(cell);
  }
  return cells;
}

struct Equilibrium {
  Vector<double> u;
  command::SetTotals reactions;
  double compliance;  ///< the forces of loads and supports, times their displacements
};

/// The matrix is freed before the output needs room.
template <class T, int Dim>
Equilibrium deform(Run& run, const Options& options, const Problem<Dim>& problem,
                   const std::optional<Vector<double>>& forces, const Expansion& expansion) {
  const ConstraintHandler constraints = hold(run, options, problem.dofs);
  auto K = allocate_block_matrix<T>(problem.dofs);
  auto f = allocate_vector<T>(problem.dofs);
  auto u = allocate_vector<T>(problem.dofs);
  run.end_phase("setup");

  std::optional<Vector<double>> thermal;
  if (options.heating) thermal = thermal_load(problem, expansion.strain);
  assemble(problem, K, f);
  if (forces) command::add_to(*forces, f);
  const Vector<T> applied = f;
  if (thermal) command::add_to(*thermal, f);
  const Vector<T> whole_load = f;
  apply(constraints, K, f);
  run.end_phase("assembly");

  run.solve(K, f, u);
  run.end_phase("solve");

  Equilibrium result{command::in_double(u), {"reactions", "reaction"}, dot(applied, u)};
  if (options.supports.empty()) return result;
  // The reactions need the held rows as they were before `apply`. A copy of K would double the
  // memory.
  const std::vector<Index> cells = held_cells(constraints);
  assemble(problem, K, f, &cells);
  const Vector<T> exerted = reactions(constraints, K, u, whole_load);
  result.compliance += dot(exerted, u);
  std::vector<command::HeldSet> held;
  held.reserve(options.supports.size());
  for (const Support& support : options.supports) held.push_back({support.set, support.axes});
  add_reactions(problem.dofs, held, command::in_double(exerted), result.reactions);
  return result;
}

template <int Dim>
void simulate(Run& run, const Options& options) {
  Problem<Dim> problem = make_problem<Dim>(run, options, "displacement");
  check_supports(run, options);
  const Expansion expansion = make_expansion(run, options, problem);
  const std::optional<Vector<double>> forces = add_forces(run, options, problem);
  const auto [u, reactions, compliance] =
      options.common.single_precision ? deform<float>(run, options, problem, forces, expansion)
                                      : deform<double>(run, options, problem, forces, expansion);
  const StressField stress = project_stress(
      problem, expansion.strain, u,
      L2Projector(regions_of(run, problem.materials, expansion), run.interpolation<1>()));
  if (run.wants_output() || run.wants_picture()) {
    VtuFile file(problem.dofs);
    file.add_solution(u);
    add_stresses(stress, file);
    const L2Projector by_cell(run.grid(), AnyInterpolation<1>{Family::discontinuous_lagrange, 0});
    add_stresses(project_stress(problem, expansion.strain, u, by_cell), file);
    file.add_cell_sets();
    run.write(file);
    run.draw(file, {.array = "von_mises", .warp = "displacement"});
  }
  run.finish("displacement",
             {{"u_norm", "norm", norm(u)},
              {"max_displacement", "max", longest_vector(u, Dim)},
              {"compliance", "compliance", compliance},
              largest_von_mises(stress)},
             reactions);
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
        command::Run run(context, options->common, command::Analysis::statics);
        elasticity::check_dimension(*options, run.grid());
        elasticity::find_sets(run, *options);
        if (run.grid().dimension() == 2) {
          elasticity::simulate<2>(run, *options);
        } else {
          elasticity::simulate<3>(run, *options);
        }
      });
}
