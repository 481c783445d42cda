#pragma once

// The supports and the load of the standard beams.

#include <cementite.hpp>

#include "options.hpp"

namespace topology {

struct LoadCase {
  cementite::ConstraintHandler supports;
  cementite::Vector<double> f;
};

/// `dofs` is a displacement on a box of unit cells, from the origin to `upper`.
template <int Dim>
LoadCase load_beam(Beam beam, const cementite::DofHandlerBase& dofs,
                   const std::vector<double>& upper);

}  // namespace topology
