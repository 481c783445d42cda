#include "options.hpp"

namespace elasticity {
namespace {

using command::Argument;
using command::CommandLine;

void declare_loads(CommandLine& line) {
  declare_forces(line);
  declare_null_space(line, load_group, "The body is free: take the solution with no rigid motion");

  line.declare("Weight", "--gravity", "X,Y[,Z]", "An acceleration; repeated ones add up");
  line.declare("Weight", "--density", "[SET=]RHO", "Mass per volume; repeatable (the deck's)");

  const std::string thermal = "Thermal strain";
  line.declare(thermal, "--expansion", "[SET=]ALPHA", "Strain per degree; repeatable");
  line.declare(thermal, "--temperature", "T", "A uniform temperature");
  line.declare(thermal, "--temperature-from", "FILE", "The one that heat --checkpoint wrote");
  line.declare(thermal, "--reference-temperature", "T0",
               "The one with no thermal strain (0 for --temperature)");
}

void read_supports(const CommandLine& line, Options& options) {
  for (const Argument& use : line.all("--clamp")) options.supports.push_back({use, use.value});
  for (const Argument& use : line.all("--fix")) {
    Support support{use, use.required_set("SET=x, SET=y or SET=z")};
    const std::string letters = use.after_set();
    for (int axis = 0; axis < 3; ++axis) {
      if (letters.find("xyz"[axis]) != std::string::npos) support.axes.push_back(axis);
    }
    if (support.axes.empty() || letters.find_first_not_of("xyz,") != std::string::npos) {
      use.reject("expected the axes x, y or z after the '='");
    }
    options.supports.push_back(support);
  }
}

Support read_displacement(const Argument& use) {
  Support support{use, use.required_set("SET=X,Y[,Z]")};
  for (const std::string& word : command::split(use.after_set(), ',')) {
    support.displacement.emplace_back();
    if (word == "free") continue;
    support.displacement.back() = use.number<double>(word);
    support.axes.push_back(static_cast<int>(support.displacement.size()) - 1);
  }
  if (support.axes.empty()) use.reject("at least one component must be a number");
  return support;
}

std::optional<Weight> read_weight(const CommandLine& line) {
  std::vector<Force> accelerations;
  for (const command::Argument& use : line.all("--gravity"))
    accelerations.push_back({use, use.numbers<double>(use.value)});
  if (accelerations.empty()) {
    if (const auto use = line.last("--density")) use->reject("it is for --gravity");
    return std::nullopt;
  }
  return Weight{accelerations,
                read_cell_values(line, "--density", command::no_default, command::positive)};
}

std::optional<Heating> read_heating(const CommandLine& line) {
  const auto uniform = line.last("--temperature");
  const auto file = line.last("--temperature-from");
  const auto reference = line.last("--reference-temperature");
  if (!uniform && !file) {
    for (const char* option : {"--expansion", "--reference-temperature"}) {
      if (const auto use = line.last(option))
        use->reject("it needs --temperature or --temperature-from");
    }
    return std::nullopt;
  }
  Heating heating{read_cell_values(line, "--expansion", command::no_default)};
  if (reference) heating.reference = reference->number<double>(reference->value);
  if (uniform) heating.temperature = uniform->number<double>(uniform->value);
  if (file) {
    if (uniform) file->reject("leave it or --temperature out");
    if (!reference)
      file->reject("add --reference-temperature T0, at which there is no thermal strain");
    heating.file = file->value;
  }
  return heating;
}

}  // namespace

void declare_body(CommandLine& line) {
  const std::string supports = "Supports (repeatable)";
  line.declare(supports, "--clamp", "SET", "Hold a facet set or a node set");
  line.declare(supports, "--fix", "SET=x|y|z", "Hold it along some axes, such as x or xz");
  line.declare(material_group, "--young", "[SET=]E",
               "Young's modulus, on all cells or a cell set (the deck's, or 1)");
  line.declare(material_group, "--poisson", "[SET=]NU",
               "Poisson's ratio, likewise (the deck's, or 0.3)");
}

Options read_body(const CommandLine& line) {
  Options options;
  options.common = read_common_options(line);
  options.young = read_cell_values(line, "--young", 1, command::positive);
  options.poisson =
      read_cell_values(line, "--poisson", 0.3, {-1, 0.5, "it must lie above -1 and below 0.5"});
  read_supports(line, options);
  return options;
}

void declare_forces(CommandLine& line) {
  line.declare(load_group, "--traction", "SET=X,Y[,Z]",
               "Force per area on a facet set or a node set");
  line.declare(load_group, "--pressure", "SET=P", "Force per area that pushes inward, likewise");
  line.declare(load_group, "--force", "SET=X,Y[,Z]", "A total force, spread evenly over the set");
  line.declare(load_group, "--displace", "SET=X,Y[,Z]", "Move the set; a component may be 'free'");
  line.declare(load_group, "--body-force", "X,Y[,Z]", "Force per volume");
}

void read_forces(const CommandLine& line, Options& options) {
  for (const Argument& use : line.all("--displace"))
    options.supports.push_back(read_displacement(use));
  for (const Argument& use : line.all("--force")) {
    const std::string set = use.required_set("SET=X,Y[,Z]");
    options.forces.push_back({set, {use, use.numbers<double>(use.after_set())}});
  }
  for (const Argument& use : line.all("--traction")) {
    const std::string set = use.required_set("SET=X,Y[,Z]");
    options.surface_loads.push_back({set, Force{use, use.numbers<double>(use.after_set())}});
  }
  for (const Argument& use : line.all("--pressure")) {
    const std::string set = use.required_set("SET=P");
    options.surface_loads.push_back({set, std::nullopt, use.number<double>(use.after_set())});
  }
  for (const Argument& use : line.all("--body-force")) {
    options.body_forces.push_back({use, use.numbers<double>(use.value)});
  }
}

std::optional<Options> parse_options(int argc, char** argv) {
  CommandLine line("elasticity", "Solves small-strain, isotropic, linear elasticity.",
                   "With no mesh file, support or load, the box is clamped on its left side, and\n"
                   "a body force of 1 pulls it down its last axis.");
  declare_mesh_options(line);
  declare_refinement(line);
  declare_body(line);
  declare_loads(line);
  declare_method_options(line);
  if (!line.parse(argc, argv)) return std::nullopt;

  Options options = read_body(line);
  read_forces(line, options);
  options.weight = read_weight(line);
  options.heating = read_heating(line);
  options.common.goal = read_refinement(line);
  if (const auto use = line.last("--temperature-from"); use && options.common.goal.given()) {
    use->reject(
        "that temperature belongs to one mesh, which --adapt and --tolerance would change; take "
        "--refine in both commands instead");
  }
  read_null_space(line, cementite::NullSpace::rigid_body, options.common);
  if (options.common.has_null_space() && !options.supports.empty()) {
    options.supports[0].use.reject(
        "--null-space is for a body with no support; leave one of them out");
  }
  if (!options.common.mesh && !options.common.has_null_space() && options.supports.empty() &&
      options.surface_loads.empty() && options.body_forces.empty() && options.forces.empty() &&
      !options.weight && !options.heating) {
    options.supports.push_back({{}, "left"});
    std::vector<double> weight(reference_shape(options.common.shape).dim);
    weight.back() = -1;
    options.body_forces.push_back({{}, weight});
  }
  return options;
}

}  // namespace elasticity
