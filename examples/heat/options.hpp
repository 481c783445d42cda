#pragma once

// The command line, as plain data. This header needs no Kokkos.

#include <optional>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/elements/shape.hpp"

namespace heat {

/// A value on a cell set, or on all cells.
struct CellValue {
  std::optional<std::string> set;
  double value = 0;
};

struct FixedTemperature {
  std::string set;
  double value = 0;
};

/// Heat flows in through a facet set at the rate `flux - transfer (u - ambient)` per area.
struct Exchange {
  std::string set;
  double flux = 0;
  double transfer = 0;
  double ambient = 0;
};

/// A whole problem, with all defaults filled in. In each list of values, later ones win.
struct Options {
  std::optional<std::string> mesh;
  cementite::Shape shape = cementite::Shape::hexahedron;
  std::vector<cementite::Index> cells = {20};
  std::vector<double> lower = {-1};
  std::vector<double> upper = {1};
  int order = 1;

  std::vector<CellValue> conductivity;
  std::vector<CellValue> source;
  std::vector<FixedTemperature> fixed;
  std::vector<Exchange> exchanges;

  bool single_precision = false;
  std::string assembly = "auto";
  std::string solver = "auto";
  std::optional<double> rtol;
  std::optional<int> max_iterations;

  std::optional<std::string> output = "heat.vtu";
  bool json = false;
};

/// Returns nothing once it has answered --help or --version. Throws cementite::InputError.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace heat
