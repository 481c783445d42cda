#include "reassembly.hpp"

namespace benchmark {
namespace {

// The rule is exact for K: 1 point at order 1, and 4 at order 2.
template <int Order>
void run_order(const Bench& bench, const Case& cube) {
  const Lagrange<Order> lagrange;
  const QuadratureRule<Order> rule;
  reassemble<Tetrahedron>(bench, cube, {"symmetric"}, lagrange, rule, SymmetricHeat{});
  reassemble<Tetrahedron>(bench, cube, {"general"}, lagrange, rule, Heat{});
  if (cube.shuffled) return;
  bench.run_peers({.name = cube.name, .tetrahedra = true, .boxes = cube.boxes, .order = Order});
}

}  // namespace

void run_tetrahedra(const Bench& bench) {
  run_order<1>(bench, {"tet1", 128});
  run_order<1>(bench, {"tet1-shuffled", 128, true});
  run_order<2>(bench, {"tet2", 70});
}

}  // namespace benchmark
