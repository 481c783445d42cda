#include "assembly/compiled_rig.hpp"

namespace cementite::test {

std::vector<Case> row_cases() {
  return {
      make_case<Symmetric, Hexahedron>("Hex1Elasticity", {8, 7, 6}, Lagrange<1, 3>{}),
      make_case<General, Tetrahedron>("Tet2", {6, 5, 4}, Lagrange<2>{}),
      make_case<General, Quadrilateral, Output::matrix>("Quad2Matrix", {13, 11}, Lagrange<2>{}),
  };
}

}  // namespace cementite::test
