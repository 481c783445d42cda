#include "command/options.hpp"

#include <iostream>
#include <map>

namespace command {
namespace {

using cementite::InputError;
using cementite::Shape;

const std::string shapes =
    "line, triangle, quadrilateral, tetrahedron, hexahedron, wedge or pyramid";

Shape parse_shape(const Argument& argument) {
  for (int k = 0; k <= static_cast<int>(Shape::pyramid); ++k) {
    if (argument.value == name(static_cast<Shape>(k))) return static_cast<Shape>(k);
  }
  argument.reject("expected " + shapes);
}

void read_box(const CommandLine& line, CommonOptions& options) {
  std::vector<std::pair<Argument, std::size_t>> lists;
  const auto read = [&]<class T>(const char* option, std::vector<T>& values) {
    const auto given = line.last(option);
    if (!given) return;
    values = given->template numbers<T>(given->value);
    if (std::is_integral_v<T> && *std::min_element(values.begin(), values.end()) < 1) {
      given->reject("each count must be at least 1");
    }
    if (values.size() > 1) lists.emplace_back(*given, values.size());
  };
  read("--cells", options.cells);
  read("--lower", options.lower);
  read("--upper", options.upper);

  if (const auto shape = line.last("--shape")) {
    options.shape = parse_shape(*shape);
  } else if (!lists.empty() && lists.front().second == 2) {
    options.shape = Shape::quadrilateral;
  }
  const std::size_t dim = reference_shape(options.shape).dim;
  for (const auto& [argument, size] : lists) {
    if (size == dim) continue;
    argument.reject(text(size, " values do not suit a ", name(options.shape),
                         " grid; give one for each axis, or one for all"));
  }
}

void read_model(const CommandLine& line, CommonOptions& options) {
  using Bodies = cementite::ReadOptions::Bodies;
  using Idealization = cementite::DeckSection::Idealization;
  for (const char* option : {"--bodies", "--ignore"}) {
    if (const auto use = line.last(option); use && !options.mesh) use->reject("it is for --mesh");
  }
  if (const auto use = line.last("--bodies")) {
    const std::map<std::string, Bodies> choices = {
        {"join", Bodies::join}, {"merge", Bodies::merge}, {"apart", Bodies::apart}};
    if (!choices.contains(use->value)) use->reject("expected join, merge or apart");
    options.reading.bodies = choices.at(use->value);
  }
  for (const Argument& use : line.all("--ignore")) {
    for (const std::string& name : split(use.value, ',')) {
      if (!name.empty()) options.reading.ignore.push_back(name);
    }
  }
  for (const auto& [option, idealization] :
       {std::pair("--plane-strain", Idealization::plane_strain),
        {"--plane-stress", Idealization::plane_stress},
        {"--axisymmetric", Idealization::axisymmetric}}) {
    if (options.edge_elements || !line.has(option)) continue;
    if (options.idealization) {
      throw InputError(
          "--plane-strain, --plane-stress and --axisymmetric exclude each other; give one");
    }
    options.idealization = idealization;
    options.reading.ignore.emplace_back("shell");
  }
}

bool is_single(const CommandLine& line, const std::string& option) {
  const auto use = line.last(option);
  if (use && use->value != "single" && use->value != "double") {
    use->reject("expected single or double");
  }
  return use && use->value == "single";
}

void read_method(const CommandLine& line, CommonOptions& options) {
  if (const auto order = line.last("--order")) {
    options.order = order->number<int>(order->value);
    if (*options.order < 1 || *options.order > 3) order->reject("the order must be 1, 2 or 3");
  }
  options.single_precision = is_single(line, "--precision");
  if (const auto assembly = line.last("--assembly")) options.assembly = assembly->value;
}

void read_solver(const CommandLine& line, CommonOptions& options) {
  if (const auto solver = line.last("--solver")) options.solver = solver->value;
  if (const auto use = line.last("--preconditioner")) {
    options.preconditioner = use->value;
    if (options.solver == "direct" && use->value != "auto") use->reject("--solver direct has none");
    if (options.solver == "petsc" && use->value != "auto") {
      use->reject("PETSc has its own; name one after a bare --, as in '-- -pc_type gamg'");
    }
  }
  cementite::SolverOptions& linear = options.linear;
  linear.amg.single_precision = is_single(line, "--amg-precision");
  if (const auto rtol = line.last("--rtol")) {
    linear.rtol = rtol->number<double>(rtol->value);
    if (*linear.rtol <= 0 || *linear.rtol >= 1) rtol->reject("it must lie between 0 and 1");
  }
  linear.max_iterations = read_count(line, "--max-iterations", 1);
  linear.petsc_options = line.passed_on();
  if (!linear.petsc_options.empty() && options.solver != "petsc") {
    throw InputError("what follows a bare --, from '" + linear.petsc_options[0] +
                     "' on, is for PETSc; add --solver petsc before the --");
  }
}

void read_parts(const CommandLine& line, CommonOptions& options) {
  using cementite::Partitioner;
  options.parts = cementite::RunOptions::from_environment();
  if (const auto use = line.last("--devices"))
    options.parts.devices = cementite::parse_devices(use->value);
  if (const auto use = line.last("--transport"))
    options.parts.transport = cementite::parse_transport(use->value);
  if (const auto use = line.last("--halo-traffic")) options.halo_traffic = use->value;
  if (line.has("--require-transport")) options.parts.require_transport = true;
  if (const auto use = line.last("--partition")) {
    const std::map<std::string, Partitioner> methods = {{"auto", Partitioner::automatic},
                                                        {"metis", Partitioner::metis},
                                                        {"geometric", Partitioner::geometric}};
    if (!methods.contains(use->value)) use->reject("expected auto, metis or geometric");
    if (!options.mesh) use->reject("it is for --mesh; a box is made part by part");
    options.partitioner = methods.at(use->value);
  }
}

}  // namespace

void declare_mesh_options(CommandLine& line, bool edge_elements) {
  line.declare("Mesh", "--mesh", "FILE", "A Gmsh, Abaqus, VTK or Exodus file, in place of a box");
  line.declare("Mesh", "--shape", "S", shapes);
  line.declare("Mesh", "--cells", "NX[,NY[,NZ]]", "Divisions of the box (20)");
  line.declare("Mesh", "--lower", "X[,Y[,Z]]", "The box's lower corner (-1)");
  line.declare("Mesh", "--upper", "X[,Y[,Z]]", "The box's upper corner (1)");
  line.declare("Mesh", "--refine", "N", "Halve every edge, N times over (0)");
  line.declare(
      "Mesh", "--order", "P",
      std::string(edge_elements ? "Nedelec" : "Lagrange") + " order, 1 to 3 (the mesh's own)");
  line.declare(
      "Model", "--bodies", "join|merge|apart",
      "For bodies that touch: join merges nodes or ties; merge closes cracks too (refused)");
  line.declare("Model", "--ignore", "NAME[,NAME...]",
               "Go on without what a refusal of the file has named");
  if (edge_elements) return;
  line.declare_flag("Model", "--plane-strain",
                    "A 2D mesh is a section of a long body (unless a deck says otherwise)");
  line.declare_flag("Model", "--plane-stress", "It is a thin sheet");
  line.declare_flag("Model", "--axisymmetric", "It is revolved about the y axis");
}

void declare_method_options(CommandLine& line, const std::string& default_rtol) {
  line.declare("Method", "--precision", "single|double", "Of the matrix and the solve (double)");
  line.declare("Method", "--assembly", "NAME", "auto, patches, colored or atomic (auto)");
  line.declare("Method", "--solver", "NAME",
               "auto, cg, gmres, fgmres, minres, bicgstab, direct or petsc (auto); PETSc's own "
               "options follow a bare --");
  line.declare("Method", "--preconditioner", "NAME", "auto, none, jacobi, amg or block (auto)");
  line.declare("Method", "--amg-precision", "single|double", "Of AMG's cycle (that of the solve)");
  line.declare("Method", "--rtol", "R", "Relative residual to reach (" + default_rtol + ")");
  line.declare("Method", "--max-iterations", "N", "Fail if the solver needs more");
  line.declare("Parts", "--devices", "ID[,ID...]",
               "A part on each of these GPUs; under mpirun, those that a node's ranks take");
  line.declare("Parts", "--transport", "NAME",
               "auto, staged, mapped, peer_copy, peer_access, ipc or gpu_mpi (auto)");
  line.declare_flag("Parts", "--require-transport", "Fail where it cannot be used");
  line.declare("Parts", "--partition", "NAME", "auto, metis or geometric, for --mesh (auto)");
  line.declare("Parts", "--halo-traffic", "FILE",
               "Write the copies of one halo exchange, for cementite-fabric");
  line.declare("Output", "--output", "FILE|none",
               "The file for ParaView, a .vtu or a .vtkhdf (" + line.name() + ".vtu)");
  line.declare_flag("Output", "--compress", "Compress it with zlib");
  line.declare("Output", "--picture", "FILE.png", "Draw the result, with a colour bar");
  line.declare_flag("Output", "--json", "Print one JSON object instead of a summary");
}

CommonOptions read_common_options(const CommandLine& line, bool edge_elements) {
  CommonOptions options;
  options.edge_elements = edge_elements;
  if (const auto mesh = line.last("--mesh")) {
    options.mesh = mesh->value;
    for (const char* option : {"--shape", "--cells", "--lower", "--upper"}) {
      if (const auto use = line.last(option))
        use->reject("it is for a box; leave it or --mesh out");
    }
  }
  read_box(line, options);
  read_model(line, options);
  options.refinements = read_count(line, "--refine", 0).value_or(0);
  read_method(line, options);
  read_solver(line, options);
  read_parts(line, options);
  const auto output = line.last("--output");
  if (!output || output->value != "none") options.output = output ? output->value : line.name();
  options.compress = line.has("--compress");
  if (const auto picture = line.last("--picture")) options.picture = picture->value;
  options.json = line.has("--json");
  return options;
}

void declare_null_space(CommandLine& line, const std::string& group, const std::string& help) {
  line.declare_flag(group, "--null-space", help);
  line.declare_flag(group, "--project-load",
                    "With it: drop the part of the load that is out of balance");
}

void read_null_space(const CommandLine& line, cementite::NullSpace kind, CommonOptions& options) {
  options.linear.project_load = line.has("--project-load");
  if (line.has("--null-space")) {
    options.linear.null_space = kind;
  } else if (options.linear.project_load) {
    throw InputError(
        "--project-load is for a problem with --null-space; add that, or leave it out");
  }
}

std::optional<int> read_count(const CommandLine& line, const std::string& option, int least) {
  const auto use = line.last(option);
  if (!use) return std::nullopt;
  const int count = use->number<int>(use->value);
  if (count < least) use->reject("it must be at least " + std::to_string(least));
  return count;
}

CellValues read_cell_values(const CommandLine& line, const std::string& option, double fallback,
                            const Range& range) {
  CellValues values{option, fallback, range};
  for (const Argument& use : line.all(option)) {
    const CellValue next{use.set(), use.number<double>(use.after_set())};
    if (next.value <= range.above || next.value >= range.below) use.reject(range.demand);
    if (!next.set && !values.given.empty() && values.given.back().set) {
      std::cerr << "warning: " << use.option << ' ' << use.value << " replaces the earlier values "
                << "of cell sets; to keep them, give it first\n";
    }
    values.given.push_back(next);
  }
  return values;
}

}  // namespace command
