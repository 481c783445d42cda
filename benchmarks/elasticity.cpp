#include "reassembly.hpp"

namespace benchmark {
namespace {

// Linear elasticity under a unit body force. Its kernel would gain nothing from symmetry.
struct Elasticity {
  double lambda = 1.2, mu = 0.8;
  Vec<3> force{0, 0, 1};

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += dot(force, qp.shape_value(i)) * qp.dV();
        const auto stress = lambda * qp.dV() * qp.shape_divergence(i) * identity<3>() +
                            2 * mu * qp.dV() * qp.shape_symmetric_gradient(i);
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(stress, qp.shape_gradient(j));
      }
    }
  }
};

}  // namespace

void run_elasticity(const Bench& bench) {
  const Case cube{"elasticity", 96};
  const auto run = [&](const Variant& variant, const auto& routine) {
    reassemble<Hexahedron>(bench, cube, variant, Lagrange<1, 3>{}, DefaultQuadrature{}, routine);
  };
  run({"general"}, Elasticity{});
  run({"general, block CSR", Strategy::automatic, true}, Elasticity{});
  bench.run_peers({.name = cube.name, .boxes = cube.boxes, .elasticity = true});
}

}  // namespace benchmark
