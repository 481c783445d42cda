#include "body.hpp"

namespace elasticity {

using namespace cementite;
using command::Run;
using command::text;

namespace {

CellData<physics::Hooke> make_materials(const Run& run, const Options& options) {
  const physics::Coefficient<> young = run.sections().material(options.young, &DeckSection::young);
  const physics::Coefficient<> poisson =
      run.sections().material(options.poisson, &DeckSection::poisson);
  const auto planes = run.sections().planes();
  return map_cells(
      run.grid(), KOKKOS_LAMBDA(Index cell) {
        return physics::Hooke::from_young_in_kernel(young[cell], poisson[cell], planes[cell]);
      });
}

}  // namespace

void check_dimension(const Options& options, const GridBase& grid) {
  const int dim = grid.dimension();
  if (dim < 2 || grid.cell_dimension() < dim) {
    throw InputError(text("the mesh has ", name(grid.kinds()[0]), " cells in ", dim,
                          "D, but there are no bars or shells; give a solid, or a mesh in the "
                          "x-y plane"));
  }
  for (const Support& support : options.supports) {
    if (!support.displacement.empty() && std::ssize(support.displacement) != dim) {
      support.use.reject(text("the mesh is ", dim, "D, so give ", dim, " components"));
    }
    if (support.axes.empty() || support.axes.back() < dim) continue;
    support.use.reject("a 2D mesh has only the axes x and y");
  }
}

void find_sets(Run& run, Options& options) {
  for (Support& support : options.supports) support.set = run.require_held_set(support.set);
  for (SurfaceLoad& load : options.surface_loads) load.set = run.require_set(load.set);
  for (TotalForce& force : options.forces) force.set = run.require_set(force.set);
}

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

template <int Dim>
Problem<Dim> make_problem(const Run& run, const Options& options, const std::string& field) {
  Vec<Dim> body_force{};
  for (const Force& force : options.body_forces) body_force += to_vec<Dim>(force);
  const command::Depths& depths = run.sections().depths();
  std::vector<FacetLoad<Dim>> loads;
  for (const auto& [set, traction, pressure] : options.surface_loads) {
    named_facets(run.grid(), set);  // it throws if there are none
    if (traction) {
      loads.push_back({set, physics::Traction<Dim>{to_vec<Dim>(*traction), depths}});
    } else {
      loads.push_back({set, physics::Pressure{pressure, depths}});
    }
  }
  return {{Grid<AnyCell<Dim>>(run.grid()), DofOrder::local, {field, run.interpolation<Dim>()}},
          run.strategy(),
          make_materials(run, options),
          depths,
          body_force,
          loads};
}

std::vector<Condition> conditions_of(const std::vector<Support>& supports) {
  std::vector<Condition> conditions;
  for (const auto& [use, set, axes, displacement] : supports) {
    if (displacement.empty()) conditions.push_back({set, 0, axes});
    for (int axis = 0; axis < std::ssize(displacement); ++axis) {
      if (const auto value = displacement[axis]) conditions.push_back({set, *value, {axis}});
    }
  }
  return conditions;
}

ConstraintHandler hold(const Run& run, const Options& options, const DofHandlerBase& dofs) {
  ConstraintHandler constraints = run.constraints(dofs);
  const std::string& field = dofs.fields()[0].name;
  for (const auto& [set, value, axes] : conditions_of(options.supports))
    constraints.add(Dirichlet{field, set, value, axes});
  // A node on the axis that left it would open a hole.
  const std::vector<Index>& axis = run.sections().axis_nodes();
  if (GridBase grid = run.grid();
      grid.context().communicator().sum(GlobalIndex{std::ssize(axis)}) > 0) {
    std::string name = "axis";
    while (grid.node_sets().contains(name) || grid.facet_sets().contains(name)) name += '_';
    grid.add_node_set(name, axis);
    constraints.add(Dirichlet{field, name, 0.0, {0}});
  }
  return constraints;
}

template Problem<2> make_problem(const Run&, const Options&, const std::string&);
template Problem<3> make_problem(const Run&, const Options&, const std::string&);

}  // namespace elasticity
