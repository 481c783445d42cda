#include "assembly/compiled_rig.hpp"

namespace cementite::test {

std::vector<Case> tile_cases() {
  const Lagrange<1> pressure;
  return {
      make_case<Form<float, false>, Hexahedron>("Hex2Float", {5, 4, 4}, Lagrange<2>{}),
      make_case<Symmetric, Hexahedron>("Hex3", {3, 3, 2}, Lagrange<3>{}),
      make_case<Symmetric, Triangle>("TriStokes", {12, 9}, Lagrange<2, 2>{}, pressure),
      make_case<General, Tetrahedron>("TetStokes", {3, 3, 2}, Lagrange<2, 3>{}, pressure),
      make_case<Symmetric, Hexahedron, Output::both, true>("Hex2Facets", {4, 4, 3}, Lagrange<2>{}),
      make_case<Condensed, Quadrilateral>("Quad2Condensed", {13, 11}, Lagrange<2>{}),
  };
}

}  // namespace cementite::test
