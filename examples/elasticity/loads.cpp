#include "loads.hpp"

#include <algorithm>

#include "command/handover.hpp"

namespace elasticity {

using namespace cementite;
using command::Run;
using command::text;

namespace {

/// The nodes of a node set that this part owns, each with the local number of its first dof.
std::vector<std::pair<Index, Index>> owned_nodes(const DofHandlerBase& dofs,
                                                 const std::string& set) {
  const std::vector<Index> first_dofs = node_dofs(dofs, dofs.fields()[0].name);
  std::vector<std::pair<Index, Index>> owned;
  for (const Index node : dofs.grid().node_set(set)) {
    if (first_dofs[node] < 0 || !dofs.map()->owns(first_dofs[node])) continue;
    owned.emplace_back(node, static_cast<Index>(first_dofs[node] - dofs.map()->first_owned()));
  }
  return owned;
}

/// Whether the set is a facet set, or a node set whose nodes all lie on facets that it covers.
bool is_surface(const DofHandlerBase& dofs, const std::string& set) {
  const GridBase& grid = dofs.grid();
  if (grid.facet_sets().contains(set)) return true;
  const auto facets = find_named_facets(grid, set);
  if (!facets) return false;  // it is points, a line or a volume
  const std::vector<Index> covered = facet_nodes(grid, *facets);
  const GlobalIndex others = std::ranges::count_if(owned_nodes(dofs, set), [&](const auto& node) {
    return !std::ranges::binary_search(covered, node.first);
  });
  return grid.context().communicator().sum(others) == 0;
}

void share_among_nodes(Run& run, const DofHandlerBase& dofs, const TotalForce& total,
                       Vector<double>& f) {
  const auto nodes = owned_nodes(dofs, total.set);
  const GlobalIndex count = dofs.context().communicator().sum(GlobalIndex{std::ssize(nodes)});
  if (count == 0) total.force.use.reject("no cell uses a node of that set");
  if (count > 1) {
    run.note(text("'", total.set, "' is no surface, so its ", count,
                  " nodes bear equal shares of its force"));
  }
  std::vector<double> values = f.to_host();
  for (const auto& [node, dof] : nodes) {
    for (std::size_t d = 0; d < total.force.components.size(); ++d) {
      values[dof + d] += total.force.components[d] / static_cast<double>(count);
    }
  }
  f = Vector<double>(f.map(), values);
}

template <int Dim>
CellData<Vec<Dim>> weight_per_volume(const Run& run, const Weight& weight) {
  Vec<Dim> gravity{};
  for (const Force& acceleration : weight.accelerations) {
    gravity += to_vec<Dim>(acceleration);
    if (run.sections().axisymmetric() && gravity[0] != 0)
      acceleration.use.reject("in an axisymmetric body, gravity must act along the y axis");
  }
  const physics::Coefficient<> density =
      run.sections().material(weight.density, &DeckSection::density);
  return map_cells(
      run.grid(), KOKKOS_LAMBDA(Index cell) { return density[cell] * gravity; });
}

/// The rise in temperature, as the x component of a vector that is numbered like the displacement.
template <int Dim>
Vector<double> read_rise(const Run& run, const std::string& file, double reference) {
  const command::AnyDofs<Dim> scalar(Grid<AnyCell<Dim>>(run.grid()),
                                     {"temperature", run.interpolation<1>()});
  const Projected<double> temperature{scalar, command::read_temperature(file, scalar)};
  return map_nodes(
             temperature, KOKKOS_LAMBDA(double value) { return Vec<Dim>{value - reference}; })
      .values;
}

}  // namespace

template <int Dim>
std::optional<Vector<double>> add_forces(Run& run, const Options& options, Problem<Dim>& problem) {
  if (options.forces.empty() && !options.weight) return std::nullopt;
  auto f = allocate_vector(problem.dofs);
  for (const TotalForce& total : options.forces) {
    const Vec<Dim> force = to_vec<Dim>(total.force);
    if (!is_surface(problem.dofs, total.set)) {
      if (options.common.goal.given()) {
        total.force.use.reject(
            "the set is no surface, and a force on single nodes has infinite energy, so that "
            "--adapt and --tolerance would refine there without end; spread it over a facet set");
      }
      share_among_nodes(run, problem.dofs, total, f);
      continue;
    }
    const double area = area_of(problem, total.set);
    if (!(area > 0)) total.force.use.reject("the set has no area to spread the force over");
    problem.facet_loads.push_back(
        {total.set, physics::Traction<Dim>{force / area, problem.depths}});
  }
  if (options.weight) add_body_force(problem, weight_per_volume<Dim>(run, *options.weight), f);
  return f;
}

template <int Dim>
physics::ThermalStrain thermal_strain(const Run& run, const Options& options) {
  if (!options.heating) return {};
  const auto& [expansion, reference, temperature, file] = *options.heating;
  const CellData<double> alpha = run.sections().material(expansion, nullptr);
  if (!file) return {alpha, temperature - reference};
  run.protect_input(*file);
  const Vector<double> rise = read_rise<Dim>(run, *file, reference);
  return {alpha, 0, rise.view()};
}

template std::optional<Vector<double>> add_forces(Run&, const Options&, Problem<2>&);
template std::optional<Vector<double>> add_forces(Run&, const Options&, Problem<3>&);
template physics::ThermalStrain thermal_strain<2>(const Run&, const Options&);
template physics::ThermalStrain thermal_strain<3>(const Run&, const Options&);

}  // namespace elasticity
