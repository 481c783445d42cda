#pragma once

// The command line, as plain data. This header needs no Kokkos.

#include "command/options.hpp"

namespace heat {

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
  bool lumped = false;  ///< whether each node exchanges heat by its own temperature alone
};

/// Heat flows out through a facet set at the rate `emissivity sigma (T^4 - T_ambient^4)` per area.
struct Radiator {
  std::string set;
  double emissivity = 1;
  double ambient = 0;
};

struct Radiation {
  std::vector<Radiator> radiators;  ///< empty for a linear problem
  double absolute_zero = 0;         ///< on the scale of all other temperatures
  std::optional<double> stefan_boltzmann = std::nullopt;  ///< unset: that of SI units
};

struct Stepping {
  double dt = 1;
  int steps = 0;
  command::CellValues capacity;
  double initial = 0;
  double theta = 1;
  int output_every = 1;
  std::optional<bool> lumped = std::nullopt;  ///< unset: where the consistent mass would undershoot
};

/// A whole problem, with all defaults filled in. In each list of values, later ones win.
struct Options {
  command::CommonOptions common;
  command::CellValues conductivity;
  command::CellValues source;
  std::vector<FixedTemperature> fixed;
  std::vector<Exchange> exchanges;
  Radiation radiation;
  std::optional<Stepping> stepping;  ///< none for a steady problem
  std::optional<std::string> checkpoint;
};

/// Returns nothing once it has answered --help or --version. Throws cementite::InputError.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace heat
