#pragma once

// The command line, as plain data. This header needs no Kokkos.

#include "elasticity/options.hpp"

namespace topology {

enum class Beam { mbb, cantilever };
enum class Filter { density, sensitivity, pde };
enum class Matrix { automatic, assembled, free };

struct Options {
  elasticity::Options body;  ///< for a beam, its box and its material
  std::optional<Beam> beam = {};
  double volume = 0.5;
  std::optional<double> radius = {};
  Filter filter = Filter::density;
  int max_steps = 2000;
  Matrix matrix = Matrix::automatic;
};

/// Returns nothing once it has answered --help or --version. Throws cementite::InputError.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace topology
