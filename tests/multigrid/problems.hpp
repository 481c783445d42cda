#pragma once

// Assembled problems for multigrid, on any grid.

#include <string>
#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite::test {

struct Setting {
  int order = 1;
  std::vector<std::string> held = {"left"};
  std::vector<double> stiffness = {};  ///< of each cell; left out, 1
  double reaction = 0;
  bool blocks = false;
  double lambda = 1.5;  ///< over the shear modulus, which makes Poisson's ratio 0.3
};

CsrMatrix<> diffusion(const GridBase& grid, const Setting& setting = {});

CsrMatrix<> elasticity(const GridBase& grid, const Setting& setting = {});

/// Taylor-Hood on n x n squares, open on the right.
CsrMatrix<> stokes(Index n);

}  // namespace cementite::test
