#include "options.hpp"

#include <filesystem>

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
  line.declare(group, "--radiation", "SET=E,T",
               "The set has emissivity E, and radiates to surroundings at T");
  declare_null_space(line, group, "Nothing fixes u: take the solution whose dofs sum to 0");

  line.declare("Radiation", "--absolute-zero", "U",
               "0 if temperatures are in kelvin, -273.15 if in Celsius");
  line.declare("Radiation", "--stefan-boltzmann", "SIGMA",
               "The constant in your units (5.670374419e-8, for SI)");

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
                               options.fixed.empty() && options.exchanges.empty() &&
                               !line.has("--radiation");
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

// The last number of each of these options is a temperature.
void check_temperatures(const CommandLine& line, double absolute_zero) {
  for (const char* option : {"--radiation", "--convection", "--dirichlet", "--initial"}) {
    for (const Argument& use : line.all(option)) {
      if (use.numbers<double>(use.after_set()).back() >= absolute_zero) continue;
      use.reject(
          command::text("the temperature lies below the --absolute-zero of ", absolute_zero));
    }
  }
}

Radiation read_radiation(const CommandLine& line, const Options& options) {
  Radiation radiation;
  const auto first = line.last("--radiation");
  if (!first) {
    for (const char* option : {"--absolute-zero", "--stefan-boltzmann"}) {
      if (const auto use = line.last(option)) use->reject("it is for --radiation");
    }
    return radiation;
  }
  for (const Argument& use : line.all("--radiation")) {
    const std::string set = use.required_set("SET=E,T");
    const auto values = use.numbers<double>(use.after_set());
    if (values.size() != 2) use.reject("expected SET=E,T");
    if (values[0] <= 0 || values[0] > 1)
      use.reject("the emissivity must lie above 0 and be at most 1");
    radiation.radiators.push_back({set, values[0], values[1]});
  }
  const auto zero = line.last("--absolute-zero");
  if (!zero) {
    first->reject(
        "radiation depends on the absolute temperature; add --absolute-zero 0 if all "
        "temperatures are in kelvin, or --absolute-zero -273.15 if they are in Celsius");
  }
  radiation.absolute_zero = zero->number<double>(zero->value);
  if (radiation.absolute_zero > 0)
    zero->reject("it must not be positive; for Celsius, give -273.15");
  check_temperatures(line, radiation.absolute_zero);
  if (const auto use = line.last("--stefan-boltzmann")) {
    radiation.stefan_boltzmann = use->number<double>(use->value);
    if (*radiation.stefan_boltzmann <= 0) use->reject("the value must be positive");
  }
  if (options.common.single_precision) {
    first->reject("it needs --precision double; --amg-precision single may still be given");
  }
  if (options.stepping) {
    if (!line.has("--initial")) first->reject("in a transient problem, it needs --initial");
    if (options.stepping->theta < 0.5) first->reject("it needs a --theta of 0.5 or more");
  }
  return radiation;
}

std::optional<std::string> read_checkpoint(const CommandLine& line) {
  const auto use = line.last("--checkpoint");
  if (!use) return std::nullopt;
  const std::filesystem::path path = use->value;
  if (!path.has_filename()) use->reject("expected the name of a file");
  for (const char* extension : {".vtu", ".pvtu", ".pvd", ".png"}) {
    if (path.extension() == extension)
      use->reject("that extension is for other output; take one such as .chk");
  }
  return use->value;
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  CommandLine line(
      "heat", "Solves heat conduction, c du/dt - div(k grad u) = s, steady or in time.",
      "The default problem has k = 1, s = 1, and u = 1 on left, right, top and bottom. A mesh\n"
      "file or any boundary option drops those boundary values and makes s default to 0.\n"
      "A boundary with no condition is insulated. With --dt and --steps, the output is heat.pvd.");
  declare_mesh_options(line);
  declare_refinement(line);
  declare_physics(line);
  declare_method_options(line);
  line.declare("Output", "--checkpoint", "FILE",
               "Save the last temperature, for elasticity --temperature-from");
  if (!line.parse(argc, argv)) return std::nullopt;

  Options options;
  options.common = read_common_options(line);
  read_physics(line, options);
  options.stepping = read_stepping(line);
  options.radiation = read_radiation(line, options);
  options.checkpoint = read_checkpoint(line);
  options.common.goal = read_refinement(line);
  if (options.common.goal.given()) {
    if (const auto use = line.last("--dt"))
      use->reject("--adapt and --tolerance are for steady problems; take --refine instead");
    if (const auto use = line.last("--checkpoint")) {
      use->reject(
          "elasticity could not make the mesh that --adapt or --tolerance leaves; take --refine in "
          "both commands instead");
    }
  }
  return options;
}

}  // namespace heat
