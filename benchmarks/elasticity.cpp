#include "elasticity.hpp"

#include "reassembly.hpp"

namespace benchmark {

// This kernel would gain nothing from symmetry.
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
