// Times explicit dynamics on trilinear hexahedra with eight quadrature points. A cube of copper
// hits a wall, so its momentum falls at a rate that the wave speed gives, which checks the result.

#include <cementite.hpp>
#include <chrono>

#include "options.hpp"
#include "parts/figures.hpp"

using namespace cementite;

namespace benchmark {
namespace {

constexpr double density = 8930, young = 117e9, poisson = 0.35, yield_stress = 400e6;
constexpr int steps_per_run = on_gpu ? 500 : 50;

using Solid = DofHandler<Grid<Hexahedron>, Lagrange<1, 3>>;

// Checks the mean stress at the wall, and then times steps with their share of the estimates.
FigureRow time_impact(const std::string& name, const Solid& dh, Vector<double>& u, double speed,
                      const CentralDifferences::Forces& forces, const std::function<void()>& commit,
                      double expected_stress) {
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", {"left", "right"}, 0.0, {0}});
  ch.add(Dirichlet{"u", {"front", "back"}, 0.0, {1}});
  ch.add(Dirichlet{"u", "bottom", 0.0, {2}});
  auto mass = allocate_vector(dh), v = allocate_vector(dh);
  Assembler(dh).assemble(physics::LumpedMass{density}, mass);
  interpolate(dh, "u", Vec<3>{0, 0, -speed}, v);
  CentralDifferences stepper(ch, mass, u, v, forces);
  const double dt = ExplicitOptions{}.safety * stepper.stable_step();

  // The stress is known until the elastic wave has crossed the cube.
  const double crossing =
      1 / std::sqrt(young * (1 - poisson) / ((1 + poisson) * (1 - 2 * poisson)) / density);
  stepper.advance(0.2 * crossing, commit);
  const double momentum = dot(mass, v);
  stepper.advance(0.9 * crossing, commit);
  const double stress = (dot(mass, v) - momentum) / (0.7 * crossing);
  if (!(std::abs(stress / expected_stress - 1) < 0.05)) {
    throw Error(name + " has the stress " + std::to_string(stress) +
                " at the wall, which is wrong");
  }

  stepper.advance(stepper.time() + steps_per_run * dt, commit);  // the estimates become rare
  const GlobalIndex first = stepper.n_steps();
  const auto start = std::chrono::steady_clock::now();
  stepper.advance(stepper.time() + 2 * steps_per_run * dt, commit);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  const auto steps = static_cast<double>(stepper.n_steps() - first);
  const auto cells = static_cast<double>(dh.grid().n_global_cells());
  return {name,
          {{"cells", cells},
           {"steps", steps},
           {"step_ms", 1e3 * seconds.count() / steps},
           {"million_cell_steps_per_s", cells * steps / seconds.count() / 1e6},
           {"stress_error", stress / expected_stress - 1}}};
}

void run_all(const Context& context, const Options& options) {
  const auto n = static_cast<Index>(std::max(12L, std::lround(160 * options.scale)));
  const Solid dh(generate_grid<Hexahedron>(context, {n, n, n}, {0, 0, 0}, {1, 1, 1}),
                 Field{"u", Lagrange<1, 3>{}});
  const Assembler cells(dh);
  const LameParameters lame = lame_parameters(young, poisson);
  const double bulk = lame.lambda + 2 * lame.mu / 3;
  const double impedance = std::sqrt((lame.lambda + 2 * lame.mu) * density);
  std::vector<FigureRow> rows;
  const auto add = [&](const FigureRow& row) {
    rows.push_back(row);
    if (context.communicator().rank() == 0) print_row(row, options.json);
  };
  if (std::regex_search("elastic", options.cases)) {
    auto u = allocate_vector(dh);
    const physics::ElasticForces forces{physics::Hooke(lame.lambda, lame.mu), u.view()};
    add(time_impact(
        "elastic", dh, u, 1, [&](auto& r, double) { cells.assemble(forces, r); }, {}, impedance));
  }
  if (std::regex_search("plastic", options.cases)) {
    // An elastic wave brings the stress to Hugoniot's limit, and a plastic one adds the rest.
    constexpr double speed = 100;
    const double limit = yield_stress * (1 - poisson) / (1 - 2 * poisson);
    const double stress = limit + std::sqrt(bulk * density) * (speed - limit / impedance);
    auto u = allocate_vector(dh);
    PointData<physics::FiniteStrainPlasticity::State> states(cells);
    const physics::PlasticForces forces{
        physics::FiniteStrainPlasticity{bulk, lame.mu, yield_stress, 100e6}, u.view(),
        states.view()};
    add(time_impact(
        "plastic", dh, u, speed, [&](auto& r, double) { cells.assemble(forces, r); },
        [&] { states.commit(); }, stress));
  }
  if (rows.empty()) throw InputError("--cases matches neither elastic nor plastic");
  if (context.communicator().rank() == 0) {
    write_rows(rows, context.device_name(), context.communicator().size(), options.json);
  }
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const benchmark::Program program{"benchmark_explicit",
                                   "Times explicit dynamics on hexahedra.",
                                   {.scale = on_gpu ? 1 : 0.1, .repeats = 1}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(library_version()));
  if (options.exit_status) return *options.exit_status;
  return run(argc, argv, [&](auto& context) { benchmark::run_all(context, options); });
}
