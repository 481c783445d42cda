#pragma once

// The options that all commands take. This header needs no Kokkos.

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/elements/shape.hpp"
#include "cementite/fem/grid/partition.hpp"
#include "cementite/fem/readers/read_options.hpp"
#include "cementite/fem/solvers/options.hpp"
#include "cementite/parallel/transport.hpp"
#include "command/command_line.hpp"
#include "command/refinement.hpp"

namespace command {

struct CommonOptions {
  std::optional<std::string> mesh;
  cementite::ReadOptions reading;
  std::optional<cementite::DeckSection::Idealization> idealization;  ///< in place of a deck's
  cementite::Shape shape = cementite::Shape::hexahedron;
  std::vector<cementite::Index> cells = {20};
  std::vector<double> lower = {-1};
  std::vector<double> upper = {1};
  int refinements = 0;
  RefinementGoal goal;
  std::optional<int> order;
  bool edge_elements = false;  ///< whether the order is that of Nedelec elements, and not Lagrange

  bool single_precision = false;
  std::string assembly = "auto";
  std::string solver = "auto";
  std::string preconditioner = "auto";
  cementite::SolverOptions linear;  ///< all but those two, which the library parses

  cementite::RunOptions parts;
  std::optional<std::string> halo_traffic;
  cementite::Partitioner partitioner = cementite::Partitioner::automatic;

  std::optional<std::string> output;  ///< it may lack its extension
  std::optional<std::string> picture;
  bool compress = false;
  bool json = false;

  [[nodiscard]] bool has_null_space() const {
    return linear.null_space != cementite::NullSpace::none;
  }
};

/// A command declares its own options between these two, which is where --help lists them.
void declare_mesh_options(CommandLine& line, bool edge_elements = false);
void declare_method_options(CommandLine& line, const std::string& default_rtol = "1e-10 in double");

CommonOptions read_common_options(const CommandLine& line, bool edge_elements = false);

/// Declares --null-space, with a command's own `help`, and --project-load.
void declare_null_space(CommandLine& line, const std::string& group, const std::string& help);

/// If --null-space is given, it stands for `kind`.
void read_null_space(const CommandLine& line, cementite::NullSpace kind, CommonOptions& options);

std::optional<int> read_count(const CommandLine& line, const std::string& option, int least);

/// A value on a cell set, or on all cells.
struct CellValue {
  std::optional<std::string> set;
  double value = 0;
};

struct Range {
  double above = -std::numeric_limits<double>::infinity();
  double below = std::numeric_limits<double>::infinity();
  const char* demand = "";
};

inline constexpr Range positive{.above = 0, .demand = "the value must be positive"};

inline constexpr double no_default = std::numeric_limits<double>::quiet_NaN();

/// The uses of an option, of which later ones win.
struct CellValues {
  std::string option;
  double fallback = 0;  ///< `no_default` if each cell must get a value
  Range range = {};
  std::vector<CellValue> given = {};
};

/// Reads the uses of an option of the form [SET=]VALUE.
CellValues read_cell_values(const CommandLine& line, const std::string& option, double fallback,
                            const Range& range = {});

}  // namespace command
