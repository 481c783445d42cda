#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <iostream>
#include <map>
#include <type_traits>

#include "cementite/core/error.hpp"
#include "cementite/core/version.hpp"

namespace heat {
namespace {

using cementite::InputError;
using cementite::Shape;

// One use of an option.
struct Argument {
  std::string option;
  std::string value;

  [[noreturn]] void reject(const std::string& why) const {
    throw InputError(option + " '" + value + "': " + why);
  }

  template <class T>
  [[nodiscard]] T number(std::string_view text) const {
    std::string_view digits = text;
    if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
    T result = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, result);
    const std::string quoted = "'" + std::string(text) + "'";
    if (error == std::errc::result_out_of_range) reject(quoted + " is out of range");
    if (error != std::errc{} || stop != end || !std::isfinite(result)) {
      reject(quoted + " is not a " + (std::is_integral_v<T> ? "whole" : "finite") + " number");
    }
    return result;
  }

  template <class T>
  [[nodiscard]] std::vector<T> numbers(std::string_view text) const {
    std::vector<T> result;
    for (std::size_t start = 0; start <= text.size();) {
      const std::size_t end = std::min(text.find(',', start), text.size());
      result.push_back(number<T>(text.substr(start, end - start)));
      start = end + 1;
    }
    return result;
  }

  // All before the last '=', so that a set's name may hold one.
  [[nodiscard]] std::optional<std::string> set() const {
    const std::size_t sign = value.rfind('=');
    if (sign == std::string::npos) return std::nullopt;
    if (sign == 0) reject("the name of a set is missing before the '='");
    return value.substr(0, sign);
  }

  [[nodiscard]] std::string required_set(const std::string& form) const {
    const auto name = set();
    if (!name) reject("expected " + form);
    return *name;
  }

  [[nodiscard]] std::string after_set() const { return value.substr(value.rfind('=') + 1); }
};

// Each option's uses, in the order given.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  CLI::Option* declare(const std::string& group, const std::string& option, const std::string& form,
                       const std::string& help) {
    auto* declared = app_.add_option(option, values_[option], help);
    return declared->type_name(form)->group(group)->expected(1)->take_all()->allow_extra_args(
        false);
  }

  [[nodiscard]] std::vector<Argument> all(const std::string& option) const {
    std::vector<Argument> uses;
    for (const auto& value : values_.at(option)) uses.push_back({option, value});
    return uses;
  }

  [[nodiscard]] std::optional<Argument> last(const std::string& option) const {
    const auto& values = values_.at(option);
    if (values.empty()) return std::nullopt;
    return Argument{option, values.back()};
  }

 private:
  CLI::App& app_;
  std::map<std::string, std::vector<std::string>> values_;
};

const std::map<std::string, std::string> absent_features = {
    {"--capacity", "time stepping"}, {"--dt", "time stepping"},
    {"--steps", "time stepping"},    {"--initial", "time stepping"},
    {"--theta", "time stepping"},    {"--devices", "choice of devices"},
    {"--picture", "pictures"},       {"--transport", "halo transport"}};

void declare_options(Arguments& a) {
  auto* mesh = a.declare("Mesh", "--mesh", "FILE", "A Gmsh file (.msh), in place of a box");
  a.declare("Mesh", "--shape", "S", "line, triangle, quadrilateral, tetrahedron or hexahedron")
      ->excludes(mesh);
  a.declare("Mesh", "--cells", "NX[,NY[,NZ]]", "Divisions of the box (20)")->excludes(mesh);
  a.declare("Mesh", "--lower", "X[,Y[,Z]]", "The box's lower corner (-1)")->excludes(mesh);
  a.declare("Mesh", "--upper", "X[,Y[,Z]]", "The box's upper corner (1)")->excludes(mesh);
  a.declare("Mesh", "--order", "P", "Lagrange order, 1 to 3 (1)");

  const std::string physics = "Physics (repeatable)";
  a.declare(physics, "--conductivity", "[SET=]K", "On all cells or on a cell set (1)");
  a.declare(physics, "--source", "[SET=]S", "Heat per volume (0; 1 in the default problem)");
  a.declare(physics, "--dirichlet", "SET=V", "u = V on a facet set or a node set");
  a.declare(physics, "--flux", "SET=Q", "Q per area flows in through a facet set");
  a.declare(physics, "--convection", "SET=H,T", "H (u - T) per area flows out of a facet set");

  a.declare("Method", "--precision", "single|double", "Single is for order 1 (double)");
  a.declare("Method", "--assembly", "NAME", "auto, patches, colored or atomic (auto)");
  a.declare("Method", "--solver", "NAME", "auto, cg or direct (auto)");
  a.declare("Method", "--rtol", "R", "Relative residual to reach (1e-10 in double)");
  a.declare("Method", "--max-iterations", "N", "Fail if the solver needs more");
  a.declare("Output", "--output", "FILE|none", "The file for ParaView (heat.vtu)");

  for (const auto& entry : absent_features) a.declare("", entry.first, "", "");
}

Shape parse_shape(const Argument& argument) {
  for (const Shape shape : {Shape::line, Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                            Shape::hexahedron}) {
    if (argument.value == name(shape)) return shape;
  }
  argument.reject(
      "this release has no such shape; use line, triangle, quadrilateral, tetrahedron or "
      "hexahedron");
}

void read_box(const Arguments& arguments, Options& options) {
  std::vector<std::pair<Argument, std::size_t>> lists;
  const auto read = [&]<class T>(const char* option, std::vector<T>& values) {
    const auto given = arguments.last(option);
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

  if (const auto shape = arguments.last("--shape")) {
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

std::vector<CellValue> read_cell_values(const std::vector<Argument>& uses, double fallback,
                                        bool positive) {
  std::vector<CellValue> values = {{std::nullopt, fallback}};
  for (const Argument& use : uses) {
    const CellValue next{use.set(), use.number<double>(use.after_set())};
    if (positive && next.value <= 0) use.reject("the value must be positive");
    if (!next.set && values.back().set) {
      std::cerr << "warning: " << use.option << ' ' << use.value << " replaces the earlier values "
                << "of cell sets; to keep them, give it first\n";
    }
    values.push_back(next);
  }
  return values;
}

void read_physics(const Arguments& arguments, Options& options) {
  for (const Argument& use : arguments.all("--dirichlet")) {
    options.fixed.push_back({use.required_set("SET=V"), use.number<double>(use.after_set())});
  }
  for (const Argument& use : arguments.all("--flux")) {
    options.exchanges.push_back({use.required_set("SET=Q"), use.number<double>(use.after_set())});
  }
  for (const Argument& use : arguments.all("--convection")) {
    const std::string set = use.required_set("SET=H,T");
    const auto values = use.numbers<double>(use.after_set());
    if (values.size() != 2) use.reject("expected SET=H,T");
    if (values[0] < 0) use.reject("H must not be negative");
    options.exchanges.push_back({set, 0, values[0], values[1]});
  }

  const bool default_problem = !options.mesh && options.fixed.empty() && options.exchanges.empty();
  if (default_problem) {
    options.fixed = {{"left", 1}, {"right", 1}, {"top", 1}, {"bottom", 1}};
    if (options.shape == Shape::line) options.fixed.resize(2);
  }
  options.conductivity = read_cell_values(arguments.all("--conductivity"), 1, true);
  options.source = read_cell_values(arguments.all("--source"), default_problem ? 1 : 0, false);
}

void read_method(const Arguments& arguments, Options& options) {
  if (const auto order = arguments.last("--order")) {
    options.order = order->number<int>(order->value);
    if (options.order < 1 || options.order > 3) order->reject("the order must be 1, 2 or 3");
  }
  if (const auto precision = arguments.last("--precision")) {
    options.single_precision = precision->value == "single";
    if (!options.single_precision && precision->value != "double") {
      precision->reject("expected single or double");
    }
    if (options.single_precision && options.order > 1) {
      precision->reject("single precision is built for order 1 only; use double, or --order 1");
    }
  }
  if (const auto assembly = arguments.last("--assembly")) options.assembly = assembly->value;
  if (const auto solver = arguments.last("--solver")) options.solver = solver->value;
  if (const auto rtol = arguments.last("--rtol")) {
    options.rtol = rtol->number<double>(rtol->value);
    if (*options.rtol <= 0 || *options.rtol >= 1) rtol->reject("it must lie between 0 and 1");
  }
  if (const auto limit = arguments.last("--max-iterations")) {
    options.max_iterations = limit->number<int>(limit->value);
    if (*options.max_iterations < 1) limit->reject("it must be at least 1");
  }
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  CLI::App app("Solves steady heat conduction, -div(k grad u) = s.", "heat");
  app.footer(
      "The default problem has k = 1, s = 1, and u = 1 on left, right, top and bottom. A mesh\n"
      "file or any boundary option drops those boundary values and makes s default to 0.\n"
      "A boundary with no condition is insulated.");
  app.get_formatter()->column_width(34);
  app.set_version_flag("--version", std::string("heat (Cementite) ") + cementite::version());
  Arguments arguments(app);
  declare_options(arguments);
  app.add_flag("--json", options.json, "Print one JSON object instead of a summary")
      ->group("Output");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see heat --help");
  }

  for (const auto& [option, feature] : absent_features) {
    if (const auto use = arguments.last(option)) use->reject("this release has no " + feature);
  }
  if (const auto mesh = arguments.last("--mesh")) options.mesh = mesh->value;
  read_box(arguments, options);
  read_method(arguments, options);
  read_physics(arguments, options);
  if (const auto output = arguments.last("--output")) options.output = output->value;
  if (options.output == "none") options.output.reset();
  return options;
}

}  // namespace heat
