// The elasticity command: small strain in 2D or 3D, on a generated box or on a mesh from a file.

#include <iomanip>

#include "body.hpp"
#include "loads.hpp"
#include "stresses.hpp"

namespace elasticity {
namespace {

using namespace cementite;
using command::Phase;
using command::Run;
using command::text;

template <int Dim>
struct Length {
  KOKKOS_FUNCTION double operator()(const Vec<Dim>& u) const {
    return Dim == 2 ? hypot(u[0], u[1]) : hypot(hypot(u[0], u[1]), u[Dim - 1]);
  }
};

template <int Dim>
struct Component {
  int axis;

  KOKKOS_FUNCTION double operator()(const Vec<Dim>& force) const { return force[axis]; }
};

/// The resultant of all nodal forces, which should vanish, relative to their magnitudes.
template <int Dim>
double imbalance(const Run& run, const Projected<Vec<Dim>>& forces) {
  double largest = 0;
  // In a body of revolution, the hoops bear radial forces too.
  for (int axis = run.sections().axisymmetric() ? 1 : 0; axis < Dim; ++axis)
    largest = std::max(largest, std::abs(sum(map_nodes(forces, Component<Dim>{axis}).values)));
  return largest == 0 ? 0 : largest / (sum(map_nodes(forces, Length<Dim>{}).values) / 2);
}

struct Equilibrium {
  Vector<double> u;
  std::optional<command::SetTotals> reactions;
  double compliance;  ///< the forces of loads and supports, times their displacements
};

/// The matrix is freed before the output needs room.
template <class T, int Dim>
Equilibrium deform(Run& run, const Options& options, const Problem<Dim>& problem,
                   const std::optional<Vector<double>>& forces,
                   const physics::ThermalStrain& thermal) {
  const ConstraintHandler constraints = hold(run, options, problem.dofs);
  auto K = allocate_block_matrix<T>(problem.dofs, constraints);
  auto f = allocate_vector<T>(problem.dofs);
  auto u = allocate_vector<T>(problem.dofs);

  run.begin_phase(Phase::assembly);
  assemble(problem, K, f);
  if (forces) axpby(1, precision_cast<T>(*forces), 1, f);
  const Vector<T> applied = f;
  if (options.heating) axpby(1, precision_cast<T>(thermal_load(problem, thermal)), 1, f);
  const Vector<T> whole_load = f;
  apply(constraints, K, f);
  run.recall_solution(problem.dofs, u);

  run.begin_phase(Phase::solve);
  run.solve(K, f, u);

  run.begin_phase(Phase::results);
  const Vector<T> exerted = reactions(constraints, K, u, whole_load);
  const double compliance = dot(applied, u) + dot(exerted, u);
  // The solver vouches for the displacements, but stresses and forces come from their differences.
  if (std::is_same_v<T, float> && !options.supports.empty()) {
    Projected<Vec<Dim>> all{problem.dofs, precision_cast<double>(applied)};
    axpby(1, precision_cast<double>(exerted), 1, all.values);
    const double error = imbalance(run, all);
    if (error > 10 * run.allowed_imbalance()) {
      throw SolverError(text("in single precision the reactions miss the loads by ",
                             std::setprecision(2), 100 * error,
                             "%, and the stresses are no better, since the body moves far more "
                             "than it is strained; use --precision double"));
    }
    if (error > run.allowed_imbalance()) {
      run.note("left out the reactions, which single precision cannot give to three digits");
      return {precision_cast<double>(u), std::nullopt, compliance};
    }
  }
  command::SetTotals by_set{"reactions", "reaction"};
  const auto totals = resultants(constraints, exerted);
  const std::vector<Condition> conditions = conditions_of(options.supports);
  for (std::size_t k = 0; k < conditions.size(); ++k) by_set.add(conditions[k].set, totals[k]);
  return {precision_cast<double>(u), by_set, compliance};
}

template <int Dim>
void simulate(Run& run, const Options& options) {
  Problem<Dim> problem = make_problem<Dim>(run, options, "displacement");
  check_supports(run, options);
  const physics::ThermalStrain thermal = thermal_strain<Dim>(run, options);
  const std::optional<Vector<double>> forces = add_forces(run, options, problem);
  const auto [u, reactions, compliance] =
      options.common.single_precision ? deform<float>(run, options, problem, forces, thermal)
                                      : deform<double>(run, options, problem, forces, thermal);
  const CellData<Index> regions =
      find_regions(problem.materials, problem.depths, thermal.expansion);
  const command::Accuracy accuracy = accuracy_of(run, options, problem, thermal, regions, u);
  if (!run.accept(problem.dofs, u, accuracy)) return;
  const StressField stress =
      project_stress(problem, thermal, u, L2Projector(regions, run.interpolation<1>()));
  const Projected<double> equivalent = map_nodes(stress, physics::VonMises{});
  const NodalMaximum peak = nodal_maximum(equivalent);
  const double longest =
      maximum(map_nodes(Projected<Vec<Dim>>{problem.dofs, u}, Length<Dim>{}).values);

  if (run.wants_output() || run.wants_picture()) {
    run.begin_phase(Phase::output);
    VtuFile file(problem.dofs);
    file.add_solution(u);
    file.add_projection("stress", stress);
    file.add_projection("von_mises", equivalent);
    add_cell_stresses(mean_stress(problem, thermal, u), file);
    add_indicator(accuracy, file);
    file.add_cell_sets();
    run.write(file);
    run.draw(file, {.array = "von_mises", .warp = "displacement"});
  }
  run.finish(
      "displacement",
      {{"u_norm", "norm", norm(u)},
       {"max_displacement", "max", longest},
       {"compliance", "compliance", compliance},
       {.key = "max_von_mises", .label = "max Mises", .value = peak.value, .place = peak.position}},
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
        if (options) options->common.reading.analysis = command::Analysis::statics;
        return options ? &options->common : nullptr;
      },
      [&](command::Run& run) {
        elasticity::check_dimension(*options, run.grid());
        elasticity::find_sets(run, *options);
        if (run.grid().dimension() == 2) {
          elasticity::simulate<2>(run, *options);
        } else {
          elasticity::simulate<3>(run, *options);
        }
      });
}
