#include "options.hpp"

#include <map>

namespace topology {
namespace {

using cementite::InputError;
using command::CommandLine;

// Loads of the command elasticity that a design would change. --help does not list them.
constexpr const char* dependent_loads[] = {"--gravity",          "--density",
                                           "--expansion",        "--temperature",
                                           "--temperature-from", "--reference-temperature"};

void declare_design(CommandLine& line) {
  line.declare("Design", "--load", "mbb|cantilever",
               "A standard beam of unit cells, with its supports and its load");
  line.declare("Design", "--volume", "V", "The fraction of the body that may be solid (0.5)");
  line.declare("Design", "--radius", "R", "The filter's, in the units of the mesh (1.5 cells)");
  line.declare("Design", "--filter", "NAME", "density, sensitivity or pde (density)");
  line.declare("Design", "--max-steps", "N", "Stop after so many design steps (2000)");
  for (const char* option : dependent_loads) line.declare("", option, "", "");
}

void read_design(const CommandLine& line, Options& options) {
  if (const auto use = line.last("--volume")) {
    options.volume = use->number<double>(use->value);
    if (options.volume <= 0 || options.volume > 1) use->reject("give a fraction above 0, up to 1");
  }
  if (const auto use = line.last("--radius")) {
    options.radius = use->number<double>(use->value);
    if (*options.radius <= 0) use->reject("it must be positive");
  }
  if (const auto use = line.last("--filter")) {
    const std::map<std::string, Filter> filters = {
        {"density", Filter::density}, {"sensitivity", Filter::sensitivity}, {"pde", Filter::pde}};
    if (!filters.contains(use->value)) use->reject("expected density, sensitivity or pde");
    options.filter = filters.at(use->value);
  }
  if (const auto use = line.last("--matrix")) {
    const std::map<std::string, Matrix> kinds = {
        {"auto", Matrix::automatic}, {"assembled", Matrix::assembled}, {"free", Matrix::free}};
    if (!kinds.contains(use->value)) use->reject("expected auto, assembled or free");
    options.matrix = kinds.at(use->value);
    if (options.matrix == Matrix::free && options.body.common.preconditioner != "auto")
      use->reject("its preconditioner is geometric multigrid, so leave out --preconditioner");
  }
  options.max_steps = read_count(line, "--max-steps", 1).value_or(options.max_steps);
  if (options.body.common.single_precision) {
    line.last("--precision")
        ->reject("void is 1e9 times softer than solid, which needs double; try --amg-precision");
  }
}

void read_beam(const CommandLine& line, Options& options) {
  const auto load = line.last("--load");
  if (load && load->value != "mbb" && load->value != "cantilever")
    load->reject("expected mbb or cantilever");
  options.beam = load && load->value == "cantilever" ? Beam::cantilever : Beam::mbb;
  for (const char* option :
       {"--mesh", "--shape", "--lower", "--upper", "--refine", "--order", "--plane-strain",
        "--axisymmetric", "--young", "--poisson", "--clamp", "--fix", "--traction", "--pressure",
        "--force", "--displace", "--body-force"}) {
    if (!line.has(option)) continue;
    throw InputError(command::text(option,
                                   " does not go with a standard beam, which has its own "
                                   "cells, material, supports and load; give supports and "
                                   "loads in place of --load, or leave it out"));
  }
  const auto cells = line.last("--cells");
  if (cells && options.body.common.cells.size() == 1) cells->reject("give NX,NY or NX,NY,NZ");
  if (!cells) options.body.common.cells = {60, 20};
}

/// Describes the grid of a standard beam, which the run then generates.
void describe_beam_grid(command::CommonOptions& common) {
  const bool plane = common.cells.size() == 2;
  common.shape = plane ? cementite::Shape::quadrilateral : cementite::Shape::hexahedron;
  if (plane) common.idealization = cementite::DeckSection::Idealization::plane_stress;
  common.lower = {0};
  common.upper.assign(common.cells.begin(), common.cells.end());
  // A solid beam is made by refinement, which gives geometric multigrid its grids. Beyond
  // the first halving, enough cells are left to be divided evenly among parts.
  const auto can_halve = [&] {
    double count = 1;
    for (const cementite::Index cells : common.cells) count *= cells % 2 == 0 ? cells / 2 : 0;
    return count >= (common.refinements > 0 ? 200 : 1);
  };
  for (; !plane && can_halve(); ++common.refinements) {
    for (cementite::Index& cells : common.cells) cells /= 2;
  }
}

void check_loads(const elasticity::Options& body, bool has_load) {
  for (const elasticity::Support& support : body.supports) {
    if (std::ranges::any_of(support.displacement, [](auto u) { return u.value_or(0) != 0; })) {
      support.use.reject(
          "under a given displacement, the least compliance belongs to the softest design; give "
          "a force in its place");
    }
  }
  if (body.supports.empty())
    throw InputError("the body is not held; add --clamp SET or --fix SET=x|y|z");
  if (!has_load)
    throw InputError("there is no load; add --force, --traction, --pressure or --body-force");
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  CommandLine line("topology", "Finds the stiffest way to place a given amount of material.",
                   "Give --load and --cells, or a mesh or a box with supports and loads.\n"
                   "With neither, it designs the MBB beam on 60 by 20 cells.");
  declare_design(line);
  declare_mesh_options(line);
  elasticity::declare_body(line);
  elasticity::declare_forces(line);
  declare_method_options(line);
  line.declare("Method", "--matrix", "NAME", "auto, assembled or free (auto)");
  if (!line.parse(argc, argv)) return std::nullopt;

  for (const char* option : dependent_loads) {
    if (const auto use = line.last(option)) {
      use->reject(
          "weight and thermal strain change with the design, and this command takes only "
          "loads that do not; leave it out");
    }
  }
  Options options{elasticity::read_body(line)};
  elasticity::Options& body = options.body;
  body.common.reading.analysis = cementite::ReadOptions::Analysis::statics;
  read_forces(line, body);
  read_design(line, options);
  const bool has_load =
      !body.forces.empty() || !body.surface_loads.empty() || !body.body_forces.empty();
  if (line.has("--load") || (!body.common.mesh && body.supports.empty() && !has_load)) {
    read_beam(line, options);
    describe_beam_grid(body.common);
  } else {
    check_loads(body, has_load);
  }
  return options;
}

}  // namespace topology
