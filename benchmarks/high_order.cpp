#include "reassembly.hpp"

namespace benchmark {
namespace {

template <int Order>
void run_order(const Bench& bench, const Case& cube) {
  const Lagrange<Order> lagrange;
  reassemble<Hexahedron>(bench, cube, {"symmetric"}, lagrange, DefaultQuadrature{},
                         SymmetricHeat{});
  reassemble<Hexahedron>(bench, cube, {"general"}, lagrange, DefaultQuadrature{}, Heat{});
  bench.run_peers({.name = cube.name, .boxes = cube.boxes, .order = Order});
}

}  // namespace

void run_high_order(const Bench& bench) {
  run_order<2>(bench, {"hex2", 56});
  run_order<3>(bench, {"hex3", 32});
  if (on_gpu) {  // 1297^3 entries, which is more than 2^31
    reassemble<Hexahedron>(bench, {"hex2-huge", 162}, {"symmetric"}, Lagrange<2>{},
                           DefaultQuadrature{}, SymmetricHeat{});
  }
}

}  // namespace benchmark
