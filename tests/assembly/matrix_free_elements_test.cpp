#include "assembly/matrix_free_problems.hpp"

namespace cementite::test {
namespace {

template <class Cell>
void expect_all_orders() {
  expect_agreement<Transport, Cell, Lagrange<1>>();
  expect_agreement<Transport, Cell, Lagrange<2>>();
  expect_agreement<Transport, Cell, Lagrange<3>>();
}

TEST(MatrixFree, MatchesARoutineOnLines) { expect_all_orders<Line>(); }
TEST(MatrixFree, MatchesARoutineOnTriangles) { expect_all_orders<Triangle>(); }
TEST(MatrixFree, MatchesARoutineOnQuadrilaterals) { expect_all_orders<Quadrilateral>(); }
TEST(MatrixFree, MatchesARoutineOnTetrahedra) { expect_all_orders<Tetrahedron>(); }
TEST(MatrixFree, MatchesARoutineOnHexahedra) { expect_all_orders<Hexahedron>(); }

TEST(MatrixFree, TakesOneCellAndMany) {
  expect_agreement<Transport, Hexahedron, Lagrange<2>>({1, 1, 1});
  expect_agreement<Transport, Hexahedron, Lagrange<1>>({9, 8, 7});
  expect_agreement<Transport, Hexahedron, Lagrange<3>>({3, 5, 3});
}

// The operator must notice when the voxels stop being alike.
TEST(MatrixFree, MatchesARoutineOnVoxels) {
  auto grid = generate_grid<Hexahedron>(context(), {9, 5, 4}, {1, -2, 0}, {2, 1, 0.1});
  const DofHandler dofs(grid, Field{"u", Lagrange<1>{}});
  using Expected =
      HostMatrix<double, Hexahedron, DefaultQuadrature, Lagrange<1>, Transport::Routine>;
  const MatrixFree A(dofs, Transport{});
  expect_same_operator<double>(dofs, A, Expected(dofs, {}));
  grid.transform_coordinates([](const Vec<3>& x) { return x + Vec<3>{0, 0, 1e-9 * x[1] * x[1]}; });
  expect_same_operator<double>(dofs, A, Expected(dofs, {}));
}

TEST(MatrixFree, TakesMoreOrFewerPointsThanNodes) {
  expect_agreement<Transport, Quadrilateral, Lagrange<2>, QuadratureRule<5>>();
  expect_agreement<Transport, Hexahedron, Lagrange<2>, QuadratureRule<2>>();
  expect_agreement<Transport, Hexahedron, Lagrange<1>,
                   QuadratureRule<6>>();  // two warps a cell
}

TEST(MatrixFree, MatchesARoutineForVectorFields) {
  expect_agreement<Elasticity, Triangle, Lagrange<2, 2>>();
  expect_agreement<Elasticity, Quadrilateral, Lagrange<1, 2>>();
  expect_agreement<Elasticity, Hexahedron, Lagrange<1, 3>>();
  expect_agreement<Elasticity, Hexahedron, Lagrange<2, 3>>();
}

TEST(MatrixFree, TakesAFluxWithNoGradient) {
  expect_agreement<Exchange, Quadrilateral, Lagrange<3, 2>>();
  expect_agreement<Exchange, Hexahedron, Lagrange<1, 2>>();
}

TEST(MatrixFree, WorksInFloat) {
  expect_agreement<Transport, Hexahedron, Lagrange<1>, DefaultQuadrature, float>();
  expect_agreement<Transport, Hexahedron, Lagrange<2>, DefaultQuadrature, float>();
  expect_agreement<Exchange, Triangle, Lagrange<1, 2>, DefaultQuadrature, float>();
}

}  // namespace
}  // namespace cementite::test
