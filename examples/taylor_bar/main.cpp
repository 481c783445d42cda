// Taylor's impact test: a copper cylinder hits a rigid wall at 227 m/s, and shortens by a third. It
// is a body of revolution with finite-strain plasticity, in explicit steps that shrink with its
// cells.

#include <cementite.hpp>
#include <iomanip>

#include "command/command_line.hpp"
#include "command/launch.hpp"

using namespace cementite;

namespace {

struct Options {
  Index cells = 8;
  bool json = false;
  std::string output = "taylor_bar.vtu";
};

bool parse(int argc, char** argv, Options& options) {
  command::CommandLine line(
      "taylor_bar", "Fires a copper bar at a rigid wall, and gives its final size in mm.", "");
  line.declare("Options", "--cells", "N",
               "cells across the radius, and ten times as many along the bar (8)");
  line.declare("Options", "--output", "FILE|none", "the result for ParaView (taylor_bar.vtu)");
  line.declare_flag("Options", "--json", "print one JSON object");
  if (!line.parse(argc, argv)) return false;
  if (const auto cells = line.last("--cells")) {
    options.cells = cells->number<Index>(cells->value);
    if (options.cells < 4 || options.cells > 10000) cells->reject("give 4 to 10000");
  }
  if (const auto output = line.last("--output")) options.output = output->value;
  options.json = line.has("--json");
  return true;
}

struct PlasticStrain {
  PointDataView<const physics::FiniteStrainPlasticity::State> states;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return states.committed(qp).kappa;
  }
};

void fire(const Context& ctx, const Options& options) {
  constexpr double radius = 3.2e-3, length = 32.4e-3;
  const auto grid = generate_grid<Quadrilateral>(ctx, {options.cells, 10 * options.cells}, {0, 0},
                                                 {radius, length});
  const DofHandler dh(grid, Field{"displacement", Lagrange<1, 2>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"displacement", "left", 0.0, {0}});
  ch.add(Dirichlet{"displacement", "bottom", 0.0, {1}});

  const physics::Depth revolved{.axisymmetric = true};
  const Assembler cells(dh);
  auto mass = allocate_vector(dh), u = allocate_vector(dh), v = allocate_vector(dh);
  cells.assemble(physics::LumpedMass{8930, revolved}, mass);
  interpolate(dh, "displacement", Vec<2>{0, -227}, v);

  const auto [lambda, mu] = lame_parameters(117e9, 0.35);
  const physics::FiniteStrainPlasticity copper{lambda + 2 * mu / 3, mu, 400e6, 100e6};
  PointData<physics::FiniteStrainPlasticity::State> states(cells);
  const physics::PlasticForces forces{copper, u.view(), states.view(), revolved};
  CentralDifferences stepper(ch, mass, u, v,
                             [&](auto& r, double /*t*/) { cells.assemble(forces, r); });
  const GlobalIndex bytes_before = bytes_copied_to_host();
  stepper.advance(80e-6, [&] { states.commit(); });
  const GlobalIndex bytes = bytes_copied_to_host() - bytes_before;

  const auto kappa = average_by_cell(dh, PlasticStrain{states.view()});
  if (options.output != "none") {
    VtuFile file(dh);
    file.add_solution(u);
    file.add_cell_data("plastic_strain", kappa);
    file.write(options.output);
  }
  const auto moved =
      Probes(grid, std::vector<Vec<2>>{{0, length}, {radius, 0}}).values<Vec<2>>(dh, u);
  const std::pair<const char*, double> figures[] = {{"length", 1e3 * (length + moved[0][1])},
                                                    {"radius", 1e3 * (radius + moved[1][0])},
                                                    {"plastic_strain", maximum(kappa)},
                                                    {"ndofs", dh.ndofs()},
                                                    {"steps", stepper.n_steps()},
                                                    {"bytes_to_host", bytes}};
  std::ostringstream report;
  for (const auto& [key, value] : figures) {
    if (options.json) report << (report.tellp() == 0 ? "{\"" : ", \"");
    report << key << (options.json ? "\": " : " = ") << std::setprecision(10) << value
           << (options.json ? "" : "\n");
  }
  if (ctx.communicator().rank() == 0) command::print(report.str() + (options.json ? "}\n" : ""));
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  if (const auto status = command::parse_once([&] { return parse(argc, argv, options); }))
    return *status;
  return run(argc, argv, [&](Context& ctx) { fire(ctx, options); });
}
