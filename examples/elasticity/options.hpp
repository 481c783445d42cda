#pragma once

// The command line, as plain data. This header needs no Kokkos.

#include "command/options.hpp"

namespace elasticity {

/// Holds a facet set or a node set along some axes; along all, if none are listed.
struct Support {
  command::Argument use;
  std::string set;
  std::vector<int> axes = {};
  std::vector<std::optional<double>> displacement = {};  ///< [axis], unset if free; empty for 0
};

/// A force, a force per volume or per area, or an acceleration, as it was given. Its length must
/// suit the mesh.
struct Force {
  command::Argument use;
  std::vector<double> components;
};

/// A traction if it has one, and otherwise a pressure.
struct SurfaceLoad {
  std::string set;
  std::optional<Force> traction = std::nullopt;
  double pressure = 0;
};

/// A force that a facet set or a node set bears as a whole.
struct TotalForce {
  std::string set;
  Force force;
};

struct Weight {
  std::vector<Force> accelerations;
  command::CellValues density;
};

struct Heating {
  command::CellValues expansion;
  double reference = 0;    ///< the temperature at which there is no thermal strain
  double temperature = 0;  ///< unless there is a file
  std::optional<std::string> file = std::nullopt;
};

/// A whole problem, with all defaults filled in.
struct Options {
  command::CommonOptions common;
  command::CellValues young;
  command::CellValues poisson;
  std::vector<Support> supports;
  std::vector<SurfaceLoad> surface_loads;
  std::vector<Force> body_forces;
  std::vector<TotalForce> forces;
  std::optional<Weight> weight;
  std::optional<Heating> heating;
};

inline constexpr const char* material_group = "Material (repeatable)";
inline constexpr const char* load_group = "Loads (repeatable)";

/// All but the loads.
void declare_body(command::CommandLine& line);
Options read_body(const command::CommandLine& line);

/// The loads but for weight and thermal strain.
void declare_forces(command::CommandLine& line);
void read_forces(const command::CommandLine& line, Options& options);

/// Returns nothing once it has answered --help or --version. Throws cementite::InputError.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace elasticity
