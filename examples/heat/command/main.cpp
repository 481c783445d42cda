// The heat command: conduction, steady or in time, on a generated box or on a mesh from a file.

#include "command/dispatch.hpp"
#include "command/handover.hpp"
#include "command/regions.hpp"
#include "command/run.hpp"
#include "flows.hpp"
#include "kernels.hpp"
#include "options.hpp"
#include "radiation.hpp"

namespace heat {
namespace {

using namespace cementite;
using command::Phase;
using command::Run;

// Looks up the sets before any costly work, and spells them as the mesh does. Refuses a problem
// whose solution is known only up to a constant, unless that is declared.
void check_boundary(Run& run, Options& options) {
  for (FixedTemperature& fixed : options.fixed) fixed.set = run.require_held_set(fixed.set);
  bool anchored = options.stepping || !options.fixed.empty();
  for (Radiator& radiator : options.radiation.radiators) {
    radiator.set = run.require_set(radiator.set);
    named_facets(run.grid(), radiator.set);  // it throws if there are none
    anchored = true;
  }
  for (Exchange& exchange : options.exchanges) {
    exchange.set = run.require_set(exchange.set);
    named_facets(run.grid(), exchange.set);  // it throws if there are none
    anchored = anchored || exchange.transfer > 0;
  }
  if (anchored && options.common.has_null_space()) {
    throw InputError(
        "--null-space is for a steady problem in which nothing fixes the temperature; leave it "
        "out, or else --dirichlet, --convection, --radiation and --dt");
  }
  if (anchored || options.common.has_null_space()) return;
  throw InputError(
      "no boundary condition fixes the temperature, so the problem is singular; add --dirichlet "
      "SET=V, or --convection SET=H,T with H > 0 (" +
      run.describe_sets() + "); if sources and fluxes balance, --null-space picks one solution");
}

DofHandlerBase number_dofs(const Run& run) {
  const Field temperature{"temperature", run.interpolation<1>()};
  const GridBase& grid = run.grid();
  if (grid.dimension() == 1) return command::AnyDofs<1>(Grid<AnyCell<1>>(grid), temperature);
  if (grid.dimension() == 2) return command::AnyDofs<2>(Grid<AnyCell<2>>(grid), temperature);
  return command::AnyDofs<3>(Grid<AnyCell<3>>(grid), temperature);
}

void write(Run& run, const Problem& problem, const Vector<double>& u,
           const std::optional<command::Accuracy>& accuracy, double time = 0) {
  run.begin_phase(Phase::output);
  VtuFile file(problem.dofs);
  file.add_solution(u);
  file.add_cell_data("heat_flux", heat_flux(problem, u));
  if (accuracy) add_indicator(*accuracy, file);
  file.add_cell_sets();
  run.write(file, time);
}

/// The gradient jumps where one of these does.
struct Conductance {
  physics::Coefficient<> conductivity;
  command::Depths depths;

  KOKKOS_FUNCTION Vec<3> operator()(Index cell) const {
    const physics::Depth depth = depths[cell];
    return {conductivity[cell], depth.thickness, depth.axisymmetric ? 1.0 : 0.0};
  }
};

command::Accuracy accuracy_of(const Run& run, const Options& options, const Problem& problem,
                              const Vector<double>& u) {
  const auto by_set = [](const command::CellValue& value) { return value.set.has_value(); };
  std::optional<CellData<Index>> regions;
  if (!run.sections().uniform() || std::ranges::any_of(options.conductivity.given, by_set))
    regions = command::regions_of(run.grid(), Conductance{problem.conductivity, problem.depths});
  const double scale = command::scale_of(u);
  const auto& given = options.conductivity.given;
  const double conductivity = given.empty() ? 1 : given.back().value;
  const auto has_source = [&] {
    return maximum(problem.source) > 0 || minimum(problem.source) < 0;
  };
  return command::judge(
      estimate_gradient(problem, u, scale, conductivity, regions ? &*regions : nullptr),
      {scale, run.nodal_precision(), run.order(), has_source});
}

// What decides whether a matrix is lumped.
struct CellScales {
  physics::Coefficient<> conductivity;
  physics::Coefficient<> diameter;
};

// Only steps in time at order 1 are ever lumped unasked.
std::optional<CellScales> scales_for(const Run& run, const Options& options,
                                     const CellData<double>& conductivity) {
  if (!options.stepping || run.order() > 1 || options.stepping->lumped == false) return {};
  return CellScales{conductivity, cell_diameters(run.grid())};
}

// The consistent capacity matrix couples neighbours with the wrong sign, so they cool as a node
// warms, unless conduction over one step outweighs that: the cell's Fourier number must be large.
bool would_undershoot(const CellScales& scales, const CellData<double>& capacity,
                      const Stepping& stepping) {
  const GridBase& grid = capacity.grid();
  const auto c = capacity.view();
  const double span = stepping.theta * stepping.dt;
  const CellData<double> fourier = map_cells(
      grid, KOKKOS_LAMBDA(Index cell) {
        const double h = scales.diameter[cell];
        return span * scales.conductivity[cell] / (c[cell] * h * h);
      });
  return minimum(fourier) < grid.cell_dimension() / 6.0;
}

// The largest Biot number, for a coefficient of 1, of the cells that have one of the sorted facets.
double largest_unit_biot(const GridBase& grid, const CellScales& scales,
                         const std::vector<FacetIndex>& facets) {
  const auto listed = to_device(grid.context(), facets);
  return maximum(map_cells(
      grid, KOKKOS_LAMBDA(Index cell) {
        Index first = 0;
        for (Index end = listed.size(); first < end;) {
          const Index middle = first + (end - first) / 2;
          if (listed[middle].cell < cell) {
            first = middle + 1;
          } else {
            end = middle;
          }
        }
        const bool exposed = first < listed.size() && listed[first].cell == cell;
        return exposed ? scales.diameter[cell] / scales.conductivity[cell] : 0.0;
      }));
}

// The consistent matrix of convection does the same, where the cell's Biot number is large.
std::vector<Exchange> exchanges_for(Run& run, const Options& options,
                                    const std::optional<CellScales>& scales) {
  std::vector<Exchange> exchanges = options.exchanges;
  if (!scales) return exchanges;
  const GridBase& grid = run.grid();
  for (Exchange& exchange : exchanges) {
    const double biot =
        exchange.transfer * largest_unit_biot(grid, *scales, named_facets(grid, exchange.set));
    exchange.lumped = grid.dimension() > 1 && biot > 1;
    if (exchange.lumped)
      run.note("lumped the convection on '" + exchange.set + "', since it would undershoot");
  }
  return exchanges;
}

template <class T>
std::optional<LastStep<T>> step_in_time(Run& run, const Problem& problem, const Stepping& stepping,
                                        const CellData<double>& capacity,
                                        const std::optional<CellScales>& scales,
                                        const ConstraintHandler& constraints, const CsrMatrix<T>& K,
                                        const Vector<T>& f, Vector<T>& u) {
  CsrMatrix<T> M(K.pattern());
  add_capacity(problem, capacity, M);
  if (stepping.lumped ? *stepping.lumped
                      : scales && would_undershoot(*scales, capacity, stepping)) {
    lump_mass(M);
    if (!stepping.lumped)
      run.note("lumped the capacity matrix, since steps this short would undershoot");
  }
  run.note_system(K);

  run.begin_phase(Phase::solve);
  u.fill(static_cast<T>(stepping.initial));
  apply(constraints, u);
  std::function<SolveResult()> advance;
  std::optional<ThetaMethod<T>> linear;
  if (problem.radiation.radiators.empty()) {
    linear.emplace(constraints, M, K, f, u, ThetaOptions{stepping.theta, run.solver_options()});
    advance = [&method = *linear, &stepping] { return method.step(stepping.dt); };
  } else if constexpr (std::is_same_v<T, double>) {
    advance = radiating_stepper(run, stepping, problem, constraints, M, K, f, u);
  }
  const auto save = [&](int step, const Vector<T>& state) {
    if (!run.wants_output() || (step % stepping.output_every != 0 && step < stepping.steps)) return;
    write(run, problem, precision_cast<double>(state), std::nullopt, step * stepping.dt);
    run.begin_phase(Phase::solve);
  };
  // The first state waits for the first step, so that a problem that cannot be solved leaves no
  // file.
  Vector<T> before = u;
  if (stepping.steps == 0) {
    save(0, before);
    return std::nullopt;
  }
  for (int done = 0; done < stepping.steps; ++done) {
    if (done + 1 == stepping.steps) before = u;
    run.note_solve(advance());
    if (done == 0) save(0, before);
    save(done + 1, u);
    run.note_step(done + 1, stepping.steps);
  }
  Vector<T> change = u;
  axpby(-1, before, 1, change);
  LastStep<T> last{before, Vector<T>(u.map())};
  M.apply(change, last.stored);
  axpby(0, change, 1 / stepping.dt, last.stored);
  return last;
}

template <class T>
void simulate(Run& run, Options& options) {
  check_boundary(run, options);
  if (options.checkpoint) run.check_checkpoint_path(*options.checkpoint);
  const bool radiates = !options.radiation.radiators.empty();
  if (radiates && !options.radiation.stefan_boltzmann) {
    run.note(
        "radiation takes SI units, with lengths in metres; for others, give --stefan-boltzmann");
  }
  const command::Sections& sections = run.sections();
  CellData<double> conductivity =
      sections.material(options.conductivity, &DeckSection::conductivity);
  std::optional<CellData<double>> capacity;
  if (options.stepping)
    capacity = sections.material(options.stepping->capacity, &DeckSection::capacity);
  const auto scales = scales_for(run, options, conductivity);
  const std::vector<Exchange> exchanges = exchanges_for(run, options, scales);
  const Problem problem{
      number_dofs(run), run.strategy(),    std::move(conductivity), sections.load(options.source),
      exchanges,        sections.depths(), options.radiation};
  ConstraintHandler constraints = run.constraints(problem.dofs);
  for (const auto& [set, value] : options.fixed) {
    constraints.add(Dirichlet{"temperature", {set}, value});
  }
  auto K = allocate_matrix<T>(problem.dofs, constraints);
  auto f = allocate_vector<T>(problem.dofs);
  auto solution = allocate_vector<T>(problem.dofs);

  run.begin_phase(Phase::assembly);
  assemble(problem, K, f);
  std::optional<LastStep<T>> last_step;
  if (options.stepping && capacity) {
    last_step = step_in_time(run, problem, *options.stepping, *capacity, scales, constraints, K, f,
                             solution);
  } else if (radiates) {
    run.begin_phase(Phase::solve);
    if constexpr (std::is_same_v<T, double>)
      solve_radiating(run, options, problem, constraints, K, f, solution);
  } else {
    Vector<T> constrained_load = f;
    apply(constraints, K, constrained_load);
    run.recall_solution(problem.dofs, solution);
    run.begin_phase(Phase::solve);
    run.solve(K, constrained_load, solution);
  }

  run.begin_phase(Phase::results);
  const Vector<double> u = precision_cast<double>(solution);
  std::optional<command::Accuracy> accuracy;
  if (!options.stepping) {
    accuracy = accuracy_of(run, options, problem, u);
    if (!run.accept(problem.dofs, u, *accuracy)) return;
  }
  const auto [by_set, imbalance] =
      heat_flows(options, problem, constraints, K, f, solution, last_step);
  std::optional<command::SetTotals> flows = by_set;
  // The solver vouches for the temperatures, but the flows come from their differences.
  if (std::is_same_v<T, float> && imbalance > run.allowed_imbalance()) {
    run.note(
        "left out the heat flows, which single precision cannot give to three digits here; use "
        "--precision double");
    flows.reset();
  }
  std::vector<command::Figure> figures = {{"u_min", "min", minimum(u)},
                                          {"u_max", "max", maximum(u)},
                                          {"u_norm", "norm", norm(u)},
                                          {"u_integral", "integral", integral(problem, u)}};

  run.begin_phase(Phase::output);
  if (run.wants_output() && !options.stepping) write(run, problem, u, accuracy);
  if (run.wants_picture()) {
    VtuFile file(problem.dofs);
    file.add_solution(u);
    run.draw(file);
  }
  if (options.checkpoint)
    run.save(command::temperature_checkpoint(problem.dofs, u), *options.checkpoint);
  run.finish("temperature", std::move(figures), flows);
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  std::optional<heat::Options> options;
  return command::run_command(
      argv,
      [&] {
        options = heat::parse_options(argc, argv);
        if (options) {
          options->common.reading.analysis = options->stepping ? command::Analysis::transient_heat
                                                               : command::Analysis::steady_heat;
        }
        return options ? &options->common : nullptr;
      },
      [&](command::Run& run) {
        if (options->common.single_precision) {
          heat::simulate<float>(run, *options);
        } else {
          heat::simulate<double>(run, *options);
        }
      });
}
