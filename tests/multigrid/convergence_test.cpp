// Iteration counts, which stay small as the mesh grows, and the solutions that they reach.

#include "cementite/fem/assembly/matrix_free.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/dofs/periodic.hpp"
#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/elements/lagrange.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/grid/refine.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "cementite/fem/readers/read_grid.hpp"
#include "cementite/fem/solvers/amg.hpp"
#include "multigrid/problems.hpp"
#include "solvers/systems.hpp"

namespace cementite::test {
namespace {

// To a known solution, which has a smooth part and a rough one.
int iterations(const LinearOperator<>& K, const AmgOptions& amg = {},
               Preconditioning kind = Preconditioning::amg, double accuracy = 1e-4) {
  Vector<> exact = random_load(K, 3);
  axpby(1, filled(K, 1), 0.01, exact);
  Vector<> u(K.map());
  const SolveResult result =
      solve(K, times(K, exact), u, {.rtol = 1e-8, .preconditioner = kind, .amg = amg});
  EXPECT_LT(relative_distance(u, exact), accuracy) << result.method;
  return result.iterations;
}

GridBase box(Shape shape, Index n, const std::vector<double>& upper = {}) {
  return generate_grid(context(), shape, {n}, {}, upper);
}

TEST(Convergence, PoissonTakesAsLongOnAFinerMesh) {
  const int coarse = iterations(diffusion(box(Shape::hexahedron, 12)));
  const CsrMatrix<> K = diffusion(box(Shape::hexahedron, 40));
  EXPECT_LE(iterations(K), std::min(coarse + 3, 16));
  EXPECT_LE(iterations(K, {.single_precision = true}), iterations(K) + 1);
  EXPECT_LE(iterations(K, {.smoother = Smoother::jacobi}), 20);
  EXPECT_LT(iterations(K, {.sweeps = 4}), iterations(K, {.sweeps = 1}));
  const Amg amg(K);
  EXPECT_GE(amg.level_sizes().size(), 3U);
  EXPECT_LT(amg.operator_complexity(), 1.3);
}

TEST(Convergence, EachShapeAndOrder) {
  for (const Shape shape : {Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                            Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    const bool flat = shape == Shape::triangle || shape == Shape::quadrilateral;
    for (const int order : {1, 2, 3}) {
      if (order == 3 && (shape == Shape::wedge || shape == Shape::pyramid)) continue;
      const CsrMatrix<> K = diffusion(box(shape, (flat ? 120 : 18) / order), {.order = order});
      EXPECT_LE(iterations(K), 20) << name(shape) << order;
      EXPECT_EQ(holds(Amg(K).description(), "p-multigrid"), order > 1);
      EXPECT_LE(iterations(K, {.p_multigrid = false}), 50) << name(shape) << order;
    }
  }
}

// The sink has one sliver, hundreds of times as wide as it is high. A matrix alone hides it.
TEST(Convergence, ARefinedSliver) {
  const GridBase sink = read_grid<3>(context(), data_path("meshes/heat-sink.msh"));
  for (const int order : {1, 2}) {
    const CsrMatrix<> K = diffusion(refine(sink, 3 - order), {.order = order, .held = {"chip"}});
    EXPECT_LE(iterations(K), 15) << order;
    EXPECT_LT(Amg(K).operator_complexity(), 1.6);
    EXPECT_GT(iterations(matrix_from_rows(context(), to_rows(K))), 18) << order;
  }
  EXPECT_LE(iterations(elasticity(refine(sink), {.held = {"chip"}})), 50);
}

TEST(Convergence, JumpsOfAMillion) {
  constexpr int n = 24;
  std::vector<double> checkerboard(n * n * n);
  std::vector<double> islands(n * n * n);
  for (int cell = 0; cell < n * n * n; ++cell) {
    const int x = cell % n / 5;
    const int y = cell / n % n / 5;
    const int z = cell / n / n / 5;
    checkerboard[cell] = (x + y + z) % 2 == 0 ? 1 : 1e6;
    islands[cell] = x * y * z % 2 == 0 ? 1 : 1e6;
  }
  for (const auto& k : {checkerboard, islands}) {
    EXPECT_LE(iterations(diffusion(box(Shape::hexahedron, n), {.stiffness = k})), 25);
  }
}

TEST(Convergence, CellsStretchedAHundredTimes) {
  for (const Shape shape : {Shape::hexahedron, Shape::tetrahedron}) {
    for (const auto& upper : {std::vector<double>{1, 1, -0.98}, {1, 199, 1}}) {
      EXPECT_LE(iterations(diffusion(box(shape, 24, upper)), {}, Preconditioning::amg, 1e-2), 30)
          << name(shape) << upper[1];
    }
  }
}

TEST(Convergence, AShortTimeStepNeedsNoCoarseLevel) {
  EXPECT_LE(iterations(diffusion(box(Shape::hexahedron, 16), {.reaction = 1e6})), 20);
}

TEST(Convergence, SolidsTakeTheirRigidBodyModes) {
  for (const bool blocks : {false, true}) {
    const CsrMatrix<> K = elasticity(box(Shape::hexahedron, 16), {.blocks = blocks});
    EXPECT_LE(iterations(K), 20);
    EXPECT_LT(Amg(K).operator_complexity(), 1.6);
  }
  EXPECT_LE(iterations(elasticity(box(Shape::tetrahedron, 7), {.order = 2})), 30);
  EXPECT_LE(iterations(elasticity(box(Shape::triangle, 80))), 25);

  // A beam bends, which translations alone capture badly.
  const CsrMatrix<> beam =
      elasticity(generate_grid(context(), Shape::hexahedron, {80, 4, 4}, {0}, {20, 1, 1}));
  const auto with_modes = [&](int count) {
    auto modes = rigid_body_modes(*detail::DofHandlerAccess::handler_of(beam.map()));
    modes.erase(modes.begin() + count, modes.end());
    LinearSolver solver(beam, {.solver = Solver::cg, .rtol = 1e-7});
    solver.set_near_null_space(modes);
    Vector<> u(beam.map());
    return solver.solve(filled(beam, 1), u).iterations;
  };
  EXPECT_EQ(result_of(beam, filled(beam, 1), {.rtol = 1e-7}).iterations, with_modes(6));
  EXPECT_LT(2 * with_modes(6), with_modes(3));
}

// Each further level would multiply the iterations of a plain W-cycle.
TEST(Convergence, APlateTakesLittleLongerWhenItIsWider) {
  const auto on_plate = [](Index n) {
    const double side = n;
    const CsrMatrix<> K =
        elasticity(generate_grid(context(), Shape::tetrahedron, {n, n, 1}, {0}, {side, side, 1}),
                   {.blocks = true});
    return result_of(K, filled(K, 1), {.rtol = 1e-3, .preconditioner = Preconditioning::amg})
        .iterations;
  };
  EXPECT_LE(on_plate(150), 3 * on_plate(30));
}

TEST(Convergence, RubberIsSmoothedOnVertexPatches) {
  for (const auto& [shape, n] : {std::pair(Shape::tetrahedron, 6), {Shape::hexahedron, 6}}) {
    const CsrMatrix<> K = elasticity(box(shape, n), {.order = 2, .lambda = 500});
    const int by_points = iterations(K, {.smoother = Smoother::jacobi}, Preconditioning::amg, 1e-3);
    const int by_patches = iterations(K, {}, Preconditioning::amg, 1e-3);
    EXPECT_LT(2 * by_patches, by_points) << name(shape);
    EXPECT_LE(iterations(K, {.single_precision = true}, Preconditioning::amg, 1e-3),
              1.2 * by_patches);
  }
}

// The cell Peclet number is 0.2 on the finest level, and far above 1 on the coarsest.
TEST(Convergence, ConvectionIsUpwindedOnTheCoarseLevels) {
  for (const Index side : {60, 240}) {
    EXPECT_LE(iterations(make_matrix(side * side, plate(side, 0.5))), 40) << side;
  }
}

TEST(Convergence, StokesTakesAsLongOnAFinerMesh) {
  const int coarse = iterations(stokes(12), {}, Preconditioning::block, 1e-3);
  EXPECT_LE(coarse, 90);
  EXPECT_LE(iterations(stokes(48), {}, Preconditioning::block, 1e-2), coarse + 15);
}

struct Laplace {
  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Value&,
                                  const Gradient& grad_u) const {
    return Flux{Absent{}, grad_u};
  }
};

TEST(Convergence, MatrixFreeGoesDownToTheAssembledOrderOne) {
  const DofHandler dh(generate_grid<Hexahedron>(context(), {8, 8, 8}), Field{"u", Lagrange<3>{}});
  const MatrixFree A(dh, Laplace{});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 0.0});
  auto f = allocate_vector(dh);
  const auto K = constrain(ch, A, f);
  EXPECT_LE(iterations(K), 15);
  const std::vector<GlobalIndex> sizes = Amg(K).level_sizes();
  ASSERT_GE(sizes.size(), 3U);
  EXPECT_EQ(sizes[0], 25 * 25 * 25);
  EXPECT_EQ(sizes[1], 9 * 9 * 9);

  // Ties reach beyond a cell, where no probe looks.
  ch.add(Periodic{"u", {{"front", "back"}}});
  const auto tied = constrain(ch, A, f);
  expect_error<InputError>([&] { (void)Amg(tied); }, {"jacobi"});
  EXPECT_EQ(result_of(tied, filled(tied, 1), {}).method, "CG with Jacobi");
}

}  // namespace
}  // namespace cementite::test
