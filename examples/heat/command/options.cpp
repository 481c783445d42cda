#include "options.hpp"

namespace heat {
namespace {

using command::Argument;
using command::CommandLine;

void declare_physics(CommandLine& line) {
  const std::string group = "Physics (repeatable)";
  line.declare(group, "--conductivity", "[SET=]K",
               "On all cells or on a cell set (the deck's, or 1)");
  line.declare(group, "--source", "[SET=]S", "Heat per volume (0; 1 in the default problem)");
  line.declare(group, "--dirichlet", "SET=V", "u = V on a facet set or a node set");
  line.declare(group, "--flux", "SET=Q", "Q per area flows in through a facet set or a node set");
  line.declare(group, "--convection", "SET=H,T", "H (u - T) per area flows out, likewise");
  declare_null_space(line, group, "Nothing fixes u: take the solution whose dofs sum to 0");

  line.declare("Time", "--dt", "DT", "The length of a step");
  line.declare("Time", "--steps", "N", "The number of steps");
  line.declare("Time", "--capacity", "[SET=]C",
               "Heat per volume and degree; repeatable (the deck's, or 1)");
  line.declare("Time", "--initial", "U0", "The first temperature (0)");
  line.declare("Time", "--theta", "T", "1 is backward Euler, 0.5 Crank-Nicolson (1)");
  line.declare("Time", "--mass", "consistent|lumped",
               "The capacity matrix (lumped at order 1 if steps are short)");
  line.declare("Time", "--output-every", "N", "Write every Nth step, and the last (1)");
}

void read_physics(const CommandLine& line, Options& options) {
  for (const Argument& use : line.all("--dirichlet")) {
    options.fixed.push_back({use.required_set("SET=V"), use.number<double>(use.after_set())});
  }
  for (const Argument& use : line.all("--flux")) {
    options.exchanges.push_back({use.required_set("SET=Q"), use.number<double>(use.after_set())});
  }
  for (const Argument& use : line.all("--convection")) {
    const std::string set = use.required_set("SET=H,T");
    const auto values = use.numbers<double>(use.after_set());
    if (values.size() != 2) use.reject("expected SET=H,T");
    if (values[0] < 0) use.reject("H must not be negative");
    options.exchanges.push_back({set, 0, values[0], values[1]});
  }
  read_null_space(line, cementite::NullSpace::constants, options.common);

  const bool default_problem = !options.common.mesh && !options.common.has_null_space() &&
                               options.fixed.empty() && options.exchanges.empty();
  if (default_problem) {
    options.fixed = {{"left", 1}, {"right", 1}, {"top", 1}, {"bottom", 1}};
    if (options.common.shape == cementite::Shape::line) options.fixed.resize(2);
  }
  options.conductivity = read_cell_values(line, "--conductivity", 1, command::positive);
  options.source = read_cell_values(line, "--source", default_problem ? 1 : 0);
}

std::optional<Stepping> read_stepping(const CommandLine& line) {
  const auto dt = line.last("--dt");
  const auto steps = read_count(line, "--steps", 0);
  if (!dt || !steps) {
    for (const char* option :
         {"--dt", "--steps", "--capacity", "--initial", "--theta", "--mass", "--output-every"}) {
      if (const auto use = line.last(option))
        use->reject("time stepping needs both --dt and --steps");
    }
    return std::nullopt;
  }
  Stepping stepping{dt->number<double>(dt->value), *steps,
                    read_cell_values(line, "--capacity", 1, command::positive)};
  if (stepping.dt <= 0) dt->reject("the step must be positive");
  if (!std::isfinite(stepping.dt * stepping.steps)) dt->reject("the last time is out of range");
  if (const auto use = line.last("--initial")) stepping.initial = use->number<double>(use->value);
  if (const auto use = line.last("--theta")) {
    stepping.theta = use->number<double>(use->value);
    if (stepping.theta < 0 || stepping.theta > 1) use->reject("it must lie from 0 to 1");
  }
  if (const auto use = line.last("--mass")) {
    if (use->value != "consistent" && use->value != "lumped")
      use->reject("expected consistent or lumped");
    stepping.lumped = use->value == "lumped";
  }
  stepping.output_every = read_count(line, "--output-every", 1).value_or(1);
  return stepping;
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  CommandLine line(
      "heat", "Solves heat conduction, c du/dt - div(k grad u) = s, steady or in time.",
      "The default problem has k = 1, s = 1, and u = 1 on left, right, top and bottom. A mesh\n"
      "file or any boundary option drops those boundary values and makes s default to 0.\n"
      "A boundary with no condition is insulated. With --dt and --steps, the output is heat.pvd.");
  declare_mesh_options(line);
  declare_physics(line);
  declare_method_options(line);
  if (!line.parse(argc, argv)) return std::nullopt;

  Options options;
  options.common = read_common_options(line);
  read_physics(line, options);
  options.stepping = read_stepping(line);
  return options;
}

}  // namespace heat
