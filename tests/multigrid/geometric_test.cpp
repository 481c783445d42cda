// Geometric multigrid: its answers against those of an assembled matrix, and its iterations on all
// kinds of cell, on several parts and across contrasts.

#include <cementite.hpp>

#include "parts/parts.hpp"
#include "support/any.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

struct CellwiseSolid {
  static constexpr bool symmetric = true;
  CellDataView<const double> young;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point&, const Value&,
                                  const Gradient& grad_u) const {
    using T = typename Cell::Scalar;
    const auto scale = static_cast<T>(young[cell.id()]);
    return Flux{Absent{}, scale * (T(0.58) * trace(grad_u) * identity<Cell::dim, T>() +
                                   T(0.38) * (grad_u + transpose(grad_u)))};
  }
};

// A thin layer, which some fine points lie in but no coarse one, conducts better.
struct LayeredConductor {
  double contrast = 1e6, wind = 0;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Value&,
                                  const Gradient& grad_u) const {
    const double k = abs(qp.position()[1] - 0.03) < 0.03 ? contrast : 1;
    return Flux{wind * grad_u[0], k * grad_u};
  }
};

// A matrix-free problem with its multigrid, which checks each solve against an assembled matrix.
template <class Dofs, class Physics>
class GeometricProblem {
 public:
  GeometricProblem(const Dofs& dofs, const ConstraintHandler& constraints, const Physics& physics)
      : dofs_(dofs),
        constraints_(constraints),
        physics_(physics),
        A_(dofs, physics),
        load_(wavy(dofs)),
        K_(constrain(constraints, A_, load_)),
        multigrid_(std::make_shared<GeometricMultigrid>(K_, dofs, physics)),
        solver_(K_) {
    solver_.set_preconditioner(multigrid_);
  }

  /// The iterations of a solve from zero.
  int iterations(double tolerance = 1e-7) {
    Vector<double> f = wavy(dofs_), u(dofs_.map());
    apply_rhs(K_, f);
    const int count = solver_.solve(f, u).iterations;
    auto matrix = allocate_matrix(dofs_, constraints_);
    Assembler(dofs_).assemble(routine_of(physics_), matrix);
    f = wavy(dofs_);
    apply(constraints_, matrix, f);
    const Vector<double> expected = solve(matrix, f);
    EXPECT_LT(norm(u - expected), tolerance * norm(expected));
    return count;
  }

  [[nodiscard]] const GeometricMultigrid& multigrid() const { return *multigrid_; }

 private:
  Dofs dofs_;
  ConstraintHandler constraints_;
  Physics physics_;
  MatrixFree<double> A_;
  Vector<double> load_;
  ConstrainedOperator<double> K_;
  std::shared_ptr<GeometricMultigrid> multigrid_;
  LinearSolver<double> solver_;
};

ConstraintHandler clamped_left(const DofHandlerBase& dofs) {
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "left", 0.0});
  return constraints;
}

Grid<Hexahedron> refined_beam(const Context& parts, int times, double unit = 1) {
  return refine(generate_grid<Hexahedron>(parts, {4, 2, 2}, {0, 0, 0}, {2 * unit, unit, unit}),
                times);
}

TEST(GeometricMultigrid, IterationsDoNotGrowWithTheLevels) {
  on_one_and_three([](const Context& parts) {
    for (const int times : {1, 2}) {
      const auto grid = refined_beam(parts, times, 1e-3);
      const DofHandler dofs(grid, Field{"u", Lagrange<1, 3>{}});
      const CellData<double> young(grid, 2e11);
      GeometricProblem problem(dofs, clamped_left(dofs), CellwiseSolid{young.view()});
      EXPECT_LE(problem.iterations(), 26);
      EXPECT_EQ(problem.multigrid().level_sizes()[times], 3 * 5 * 3 * 3);
    }
  });
}

TEST(GeometricMultigrid, FollowsItsDataToAContrastOfABillion) {
  on_one_and_three([](const Context& parts) {
    auto grid = refined_beam(parts, 2);
    // Its walls do not lie between the cells of any coarser grid.
    grid.add_cell_set("void", [](const Vec<3>& x) {
      return abs(x[0] - 1) < 0.7 && abs(x[1] - 0.5) < 0.4 && x[2] > 0.1;
    });
    const DofHandler dofs(grid, Field{"u", Lagrange<1, 3>{}});
    CellData<double> young(grid, 1.0);
    GeometricProblem problem(dofs, clamped_left(dofs), CellwiseSolid{young.view()});
    EXPECT_LE(problem.iterations(), 26);
    young.set("void", 1e-9);
    EXPECT_LE(problem.iterations(1e-5), 70);
  });
}

TEST(GeometricMultigrid, FollowsNodesThatMove) {
  on_one_and_three([](const Context& parts) {
    auto grid = refined_beam(parts, 2);
    const DofHandler dofs(grid, Field{"u", Lagrange<1, 3>{}});
    const CellData<double> young(grid, 1.0);
    GeometricProblem problem(dofs, clamped_left(dofs), CellwiseSolid{young.view()});
    grid.transform_coordinates([](const Vec<3>& x) {
      return Vec<3>{(2 + x[1]) * sin(x[0] / 2), (2 + x[1]) * cos(x[0] / 2), x[2] + 1e3};
    });
    EXPECT_LE(problem.iterations(), 38);
  });
}

TEST(GeometricMultigrid, TakesSupportsBetweenCoarseNodesAndPeriodicSides) {
  on_one_and_three([](const Context& parts) {
    auto grid = refined_beam(parts, 2);
    grid.add_node_set("prop", [](const Vec<3>& x) {
      return norm(x - Vec<3>{1.875, 0.375, 0}) < 0.01;
    });
    const DofHandler dofs(grid, Field{"u", Lagrange<1, 3>{}});
    const CellData<double> young(grid, 1.0);
    ConstraintHandler constraints = clamped_left(dofs);
    constraints.add(Dirichlet{"u", "prop", 0.5, {2}});
    EXPECT_LE(GeometricProblem(dofs, constraints, CellwiseSolid{young.view()}).iterations(), 38);
    constraints.add(Periodic{"u", {{"front", "back"}}});
    EXPECT_LE(GeometricProblem(dofs, constraints, CellwiseSolid{young.view()}).iterations(), 80);
  });
}

TEST(GeometricMultigrid, TakesEveryShapeAndOrder) {
  on_one_and_three([](const Context& parts) {
    for (const Shape shape :
         {Shape::tetrahedron, Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
      const GridBase box = generate_grid(parts, shape, {2, 2, 2}, {-1, -1, -1}, {1, 1, 1});
      for (const int order : {1, 2}) {
        SCOPED_TRACE(std::string(name(shape)) + " " + std::to_string(order));
        const auto dofs = any_dofs<3>(refine(Grid<AnyCell<3>>(box), 3 - order), order);
        const LayeredConductor layered{order == 1 ? 1e6 : 10};
        EXPECT_LE(GeometricProblem(dofs, clamped_left(dofs), layered).iterations(), 30);
      }
    }
  });
}

TEST(GeometricMultigrid, TakesConvection) {
  on_parts(1, [](const Context& parts) {
    const auto dofs = any_dofs<3>(refine(generate_grid<Hexahedron>(parts, {2, 2, 2}), 2), 1);
    EXPECT_LE(GeometricProblem(dofs, clamped_left(dofs), LayeredConductor{1, 3}).iterations(), 40);
  });
}

TEST(GeometricMultigrid, TakesCurvedTetrahedra) {
  on_one_and_three([](const Context& parts) {
    Grid<AnyCell<3>> grid(generate_grid(parts, {Shape::tetrahedron, CellGeometry::quadratic}, {2}));
    grid.transform_coordinates([](const Vec<3>& x) {
      return x + 0.1 * Vec<3>{x[1] * x[2], x[0] * x[0], sin(x[1]) + 1e3};
    });
    const auto dofs = any_dofs<3>(refine(grid), 2);
    EXPECT_LE(GeometricProblem(dofs, clamped_left(dofs), LayeredConductor{10, 1}).iterations(), 30);
  });
}

TEST(GeometricMultigrid, RefusesAGridWithoutParents) {
  on_parts(1, [](const Context& parts) {
    const auto dofs = any_dofs<3>(generate_grid<Hexahedron>(parts, {2, 2, 2}), 1);
    const MatrixFree A(dofs, LayeredConductor{});
    EXPECT_FALSE(GeometricMultigrid::suits(dofs));
    EXPECT_THROW(GeometricMultigrid(A, dofs, LayeredConductor{}), InputError);
  });
}

}  // namespace
}  // namespace cementite::test
