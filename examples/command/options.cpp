#include "command/options.hpp"

#include <iostream>
#include <map>

namespace command {
namespace {

using cementite::Shape;

const std::map<std::string, std::string> absent_features = {{"--devices", "choice of devices"},
                                                            {"--picture", "pictures"},
                                                            {"--transport", "halo transport"}};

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
    argument.reject(cementite::detail::text(size, " values do not suit a ", name(options.shape),
                                            " grid; give one for each axis, or one for all"));
  }
}

void read_method(const CommandLine& line, CommonOptions& options) {
  if (const auto order = line.last("--order")) {
    options.order = order->number<int>(order->value);
    if (*options.order < 1 || *options.order > 3) order->reject("the order must be 1, 2 or 3");
  }
  if (const auto precision = line.last("--precision")) {
    options.single_precision = precision->value == "single";
    if (!options.single_precision && precision->value != "double") {
      precision->reject("expected single or double");
    }
  }
  if (const auto assembly = line.last("--assembly")) options.assembly = assembly->value;
  if (const auto solver = line.last("--solver")) options.solver = solver->value;
  if (const auto rtol = line.last("--rtol")) {
    options.rtol = rtol->number<double>(rtol->value);
    if (*options.rtol <= 0 || *options.rtol >= 1) rtol->reject("it must lie between 0 and 1");
  }
  options.max_iterations = read_count(line, "--max-iterations", 1);
}

}  // namespace

void declare_mesh_options(CommandLine& line) {
  line.declare("Mesh", "--mesh", "FILE", "A Gmsh, Abaqus or VTK file, in place of a box");
  line.declare("Mesh", "--shape", "S", shapes);
  line.declare("Mesh", "--cells", "NX[,NY[,NZ]]", "Divisions of the box (20)");
  line.declare("Mesh", "--lower", "X[,Y[,Z]]", "The box's lower corner (-1)");
  line.declare("Mesh", "--upper", "X[,Y[,Z]]", "The box's upper corner (1)");
  line.declare("Mesh", "--refine", "N", "Halve every edge, N times over (0)");
  line.declare("Mesh", "--order", "P", "Lagrange order, 1 to 3 (the mesh's own)");
}

void declare_method_options(CommandLine& line) {
  line.declare("Method", "--precision", "single|double", "Of the matrix and the solve (double)");
  line.declare("Method", "--assembly", "NAME", "auto, patches, colored or atomic (auto)");
  line.declare("Method", "--solver", "NAME", "auto, cg or direct (auto)");
  line.declare("Method", "--rtol", "R", "Relative residual to reach (1e-10 in double)");
  line.declare("Method", "--max-iterations", "N", "Fail if the solver needs more");
  line.declare("Output", "--output", "FILE|none",
               "The file for ParaView (" + line.name() + ".vtu)");
  line.declare_flag("Output", "--compress", "Compress it with zlib");
  line.declare_flag("Output", "--json", "Print one JSON object instead of a summary");
  for (const auto& entry : absent_features) line.declare("", entry.first, "", "");
}

CommonOptions read_common_options(const CommandLine& line) {
  for (const auto& [option, feature] : absent_features) {
    if (const auto use = line.last(option)) use->reject("this release has no " + feature);
  }
  CommonOptions options;
  if (const auto mesh = line.last("--mesh")) {
    options.mesh = mesh->value;
    for (const char* option : {"--shape", "--cells", "--lower", "--upper"}) {
      if (const auto use = line.last(option))
        use->reject("it is for a box; leave it or --mesh out");
    }
  }
  read_box(line, options);
  options.refinements = read_count(line, "--refine", 0).value_or(0);
  read_method(line, options);
  const auto output = line.last("--output");
  if (!output || output->value != "none") options.output = output ? output->value : line.name();
  options.compress = line.has("--compress");
  options.json = line.has("--json");
  return options;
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
  CellValues values = {{std::nullopt, fallback}};
  for (const Argument& use : line.all(option)) {
    const CellValue next{use.set(), use.number<double>(use.after_set())};
    if (next.value <= range.above || next.value >= range.below) use.reject(range.demand);
    if (!next.set && values.back().set) {
      std::cerr << "warning: " << use.option << ' ' << use.value << " replaces the earlier values "
                << "of cell sets; to keep them, give it first\n";
    }
    values.push_back(next);
  }
  return values;
}

}  // namespace command
