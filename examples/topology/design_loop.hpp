#pragma once

// Minimises a compliance over penalised densities, by the optimality criteria.

#include "equilibrium.hpp"
#include "kernels.hpp"

namespace topology {

/// The body, as the design loop sees it.
struct Structure {
  Equilibrium& equilibrium;
  StiffnessGradient stiffness_gradient;
  const cementite::Vector<double>& f;
};

/// The last design that was analysed, and how the loop came to it.
struct Design {
  cementite::CellData<double> density;
  cementite::Vector<double> u;
  std::vector<double> compliances = {};  ///< [step]
  double change = 1;                     ///< of the variables, in the last update
  double volume_fraction = 0;
  command::SetTotals seconds_per_step = {"seconds_per_step", "s per step"};
};

Design optimize(command::Run& run, const Options& options, const Structure& structure);

}  // namespace topology
