#pragma once

// The problem curl curl E + E = (1, 2, 3) with E x n = 0, on the unit cube.

#include <cementite.hpp>

#include "problems.hpp"

namespace benchmark {

using EdgeDofs =
    cementite::DofHandler<cementite::Grid<cementite::AnyCell<3>>, cementite::AnyNedelec>;

inline EdgeDofs edge_dofs(const cementite::Context& context, cementite::Shape shape, int boxes,
                          int order) {
  using namespace cementite;
  const Grid<AnyCell<3>> grid(generate_grid(context, shape, {boxes}, {0}, {1}));
  return EdgeDofs(grid, Field{"E", AnyNedelec{order}});
}

inline System curl_curl(const EdgeDofs& dofs) {
  using namespace cementite;
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"E", {"left", "right", "front", "back", "bottom", "top"}, 0.0});
  const auto K = std::make_shared<CsrMatrix<double>>(allocate_matrix(dofs));
  auto f = allocate_vector(dofs);
  const Assembler cells(dofs);
  cells.assemble(physics::CurlCurl{1, 1}, *K);
  cells.assemble(physics::BodyForce<3>{{1, 2, 3}}, f);
  apply(constraints, *K, f);
  return {nullptr, K, std::move(f)};
}

}  // namespace benchmark
