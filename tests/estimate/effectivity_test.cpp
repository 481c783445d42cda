// The estimate against the true error, and what it must not depend on.

#include "estimate/diffusion.hpp"
#include "parts/parts.hpp"
#include "support/any.hpp"
#include "support/fields.hpp"

namespace cementite::test {
namespace {

using detail::text;

GridBase moved_grid(const GridBase& grid, const std::function<Vec<3>(const Vec<3>&)>& map) {
  MeshData mesh = grid.to_host();
  const int dim = mesh.dimension();
  for (Index node = 0; node < mesh.n_nodes(); ++node) {
    Vec<3> x{};
    for (int d = 0; d < dim; ++d) x[d] = mesh.coordinates[node * dim + d];
    x = map(x);
    for (int d = 0; d < dim; ++d) mesh.coordinates[node * dim + d] = x[d];
  }
  return {grid.context(), mesh};
}

Vec<3> bent(const Vec<3>& x) {
  return x + 0.1 * Vec<3>{std::sin(2 * x[1] + x[2]), std::sin(2 * x[0] - x[2]), x[0] * x[1]};
}

/// A rotation about no special axis.
Vec<3> turned(const Vec<3>& x) {
  return Vec<3>{2 * x[0] - 3 * x[1] + 6 * x[2], 3 * x[0] + 6 * x[1] + 2 * x[2],
                -6 * x[0] + 2 * x[1] + 3 * x[2]} /
         7.0;
}

Vec<3> turned_back(const Vec<3>& x) {
  return {dot(turned({1, 0, 0}), x), dot(turned({0, 1, 0}), x), dot(turned({0, 0, 1}), x)};
}

void expect_effective(const Diffusion& solution, Harmonic exact, int n_axes) {
  const double index = estimate_of(solution).absolute / true_error(solution, exact, n_axes);
  EXPECT_GT(index, 0.5);
  EXPECT_LT(index, 2);
}

void expect_effective(const GridBase& grid, int order) {
  const Harmonic exact{grid.dimension()};
  SCOPED_TRACE(text(name(grid.kinds()[0]), ", order ", order));
  expect_effective(diffuse(grid, order, exact), exact, 3);
}

TEST(Effectivity, EveryKindOfCellAndOrder) {
  for (const CellKind kind : all_cell_kinds()) {
    const int dim = reference_shape(kind.shape).dim;
    if (dim == 1) continue;
    const GridBase box = generate_grid(context(), kind, {dim == 2 ? 6 : 3}, {0}, {1});
    const GridBase grid = with_outside(moved_grid(box, bent));
    const int lowest = kind.geometry == CellGeometry::linear ? 1 : 2;
    for (int order = lowest; order <= Basis::max_order(kind.shape, Family::lagrange); ++order)
      expect_effective(grid, order);
  }
}

TEST(Effectivity, Lines) {
  const GridBase grid = embed(generate_grid(context(), Shape::line, {8}), 2);
  for (const int order : {1, 2, 3})
    expect_effective(interpolant(grid, order, Harmonic{2}), Harmonic{2}, 1);
}

// Averaging at the nodes misses this error, since the gradient hardly jumps between the cells.
TEST(Effectivity, EvenOrderOnRectangles) {
  expect_effective(with_outside(generate_grid(context(), Shape::quadrilateral, {16})), 2);
}

TEST(Effectivity, MixedCells) {
  const GridBase grid = with_outside(read_fixture(context(), "hybrid-o1-v41.msh"));
  for (const int order : {1, 2}) expect_effective(grid, order);
}

TEST(Effectivity, GradedMeshes) {
  for (const Shape shape :
       {Shape::triangle, Shape::quadrilateral, Shape::tetrahedron, Shape::hexahedron}) {
    for (const int order : {1, 2}) {
      GridBase grid = with_outside(generate_grid(context(), shape, {3}));
      for (int cycle = 0; cycle < 3; ++cycle) {
        const Diffusion solution = diffuse(grid, order, Harmonic{grid.dimension()});
        grid = adapt(grid, mark_bulk(estimate_of(solution).squared));
      }
      EXPECT_EQ(has_hanging_nodes(grid), !reference_shape(shape).simplex);
      expect_effective(grid, order);
    }
  }
}

TEST(Estimate, VanishesWhereTheElementsHoldTheSolution) {
  for (const CellKind kind : all_cell_kinds()) {
    if (kind.geometry != CellGeometry::linear) continue;
    const GridBase grid = moved_grid(embed(generate_grid(context(), kind, {2}), 3), turned);
    for (int order = 1; order <= Basis::max_order(kind.shape, Family::lagrange); ++order) {
      const ErrorEstimate estimate = estimate_of(interpolant(
          grid, order, [&](const Vec<3>& x) { return polynomial(x.components, 3, order, 0); }));
      EXPECT_GT(estimate.flux_norm, 0);
      EXPECT_LT(estimate.relative, 1e-9) << name(kind) << ", order " << order;
    }
  }
}

TEST(Estimate, IsTheSameForThinOrFlatCellsTurnedInSpace) {
  for (const Shape shape : {Shape::line, Shape::quadrilateral, Shape::hexahedron}) {
    const auto squeeze = [](const Vec<3>& x) { return Vec<3>{x[0], 1e-4 * x[1], x[2]}; };
    const auto wave = [](const Vec<3>& x) { return Harmonic{3}({x[0], 1e4 * x[1], x[2]}); };
    const GridBase thin = moved_grid(embed(generate_grid(context(), shape, {4}), 3), squeeze);
    for (const int order : {1, 2, 3}) {
      const double plain = estimate_of(interpolant(thin, order, wave)).absolute;
      const Diffusion oblique = interpolant(moved_grid(thin, turned), order,
                                            [&](const Vec<3>& x) { return wave(turned_back(x)); });
      const double tolerance = order < 3 ? 1e-5 : 1e-2;  // damped terms depend on the axes
      EXPECT_NEAR(estimate_of(oblique).absolute, plain, tolerance * plain) << name(shape) << order;
    }
  }
}

TEST(Estimate, DoesNotDependOnUnitsOrOrigin) {
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron}) {
    for (const int order : {1, 2}) {
      const GridBase unit = generate_grid(context(), shape, {3});
      const ErrorEstimate plain = estimate_of(interpolant(unit, order, Harmonic{3}));
      const Vec<3> origin{0.1, 0.2, 0.3};
      const GridBase small = moved_grid(unit, [&](const Vec<3>& x) { return origin + 1e-6 * x; });
      const ErrorEstimate scaled = estimate_of(
          interpolant(small, order,
                      [&](const Vec<3>& x) { return 1e-9 * Harmonic{3}(1e6 * (x - origin)); }),
          2e11);
      EXPECT_NEAR(scaled.relative, plain.relative, 1e-6 * plain.relative);
      EXPECT_NEAR(scaled.absolute / plain.absolute / std::sqrt(2e11 * 1e-18 * 1e-6), 1, 1e-6);
    }
  }
}

TEST(Estimate, IgnoresTheJumpBetweenMaterials) {
  for (const Shape shape : {Shape::triangle, Shape::quadrilateral}) {
    Grid<AnyCell<2>> grid(with_outside(generate_grid(context(), shape, {4})));
    grid.add_cell_set("copper", [](const Vec<2>& x) { return x[0] > -1e-9; });
    CellData<double> k(grid, 0.04);
    k.set("copper", 400);
    const auto kinked = [](const Vec<3>& x) { return x[0] / (x[0] > 0 ? 400 : 0.04); };
    for (const int order : {1, 2}) {
      const Diffusion solution = diffuse(grid, order, kinked, 0, k);
      const ErrorEstimate estimate = estimate_of(solution, k, &k);
      EXPECT_LT(estimate.relative, 1e-8);
      EXPECT_NEAR(estimate.flux_norm, std::sqrt(2 / 400.0 + 2 / 0.04), 1e-8);
      EXPECT_GT(estimate_of(solution, k).relative, 0.05);
    }
  }
}

struct Shear {
  template <class Cell, class Point>
  KOKKOS_FUNCTION SymmetricTensor<3> operator()(const Cell&, const Point& qp) const {
    SymmetricTensor<3> stress{};
    stress(0, 1) = qp.position()[0] > 0 ? 1 : -1;
    return stress;
  }
};

// The fit at x = 0 is 3 x / 2, so the recovered shear is x, and misses by 1 - |x|.
TEST(Estimate, CountsBothEntriesOfAShearStress) {
  const auto dofs = any_dofs<2>(generate_grid(context(), Shape::quadrilateral, {2, 1}), 1);
  const ErrorEstimate estimate = estimate_error(dofs, Shear{});
  EXPECT_NEAR(estimate.flux_norm, std::sqrt(8.0), 1e-12);
  EXPECT_NEAR(estimate.relative, 0.5, 1e-12);
  for (const double squared : estimate.squared.to_host()) EXPECT_NEAR(squared, 4.0 / 3, 1e-12);
}

TEST(Estimate, CompiledElementsGiveTheSame) {
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron}) {
    const GridBase grid = moved_grid(generate_grid(context(), shape, {3}), bent);
    const Diffusion solution = interpolant(grid, 1, Harmonic{3});
    const DofHandler<Grid<Tetrahedron, Hexahedron>, Lagrange<1>> typed(solution.dofs);
    EXPECT_NEAR(estimate_error(typed, integrand_of(physics::HeatFlux{}, solution.u)).absolute,
                estimate_of(solution).absolute, 1e-12);
  }
}

TEST(Estimate, LeavesOutCellsWithoutDofs) {
  Grid<AnyCell<2>> grid(generate_grid(context(), Shape::quadrilateral, {4}));
  grid.add_cell_set("right", [](const Vec<2>& x) { return x[0] > -1e-9; });
  const GridBase half = generate_grid(context(), Shape::quadrilateral, {2, 4}, {0, -1}, {1});
  for (const int order : {1, 2}) {
    const Dofs dofs(grid, {{"u", Family::lagrange, order, 1, "right"}});
    const AnyDofs<2, 1> typed(dofs);
    auto u = allocate_vector(dofs);
    interpolate(dofs, "u", Function(Harmonic{2}), u);
    const ErrorEstimate estimate = estimate_error(typed, integrand_of(physics::HeatFlux{}, u));
    EXPECT_NEAR(estimate.absolute, estimate_of(interpolant(half, order, Harmonic{2})).absolute,
                1e-12);
    EXPECT_EQ(estimate.squared.to_host()[1], 0);
  }
}

TEST(Estimate, TrustsNothingOfACellWithNoNeighbour) {
  const ErrorEstimate estimate =
      estimate_of(interpolant(one_cell(Shape::hexahedron, 3), 2, Harmonic{3}));
  EXPECT_GT(estimate.absolute, 0);
  EXPECT_EQ(estimate.absolute, estimate.flux_norm);
}

TEST(Estimate, RefusesBadInput) {
  const GridBase grid = generate_grid(context(), Shape::quadrilateral, {2});
  const Diffusion solution = interpolant(grid, 1, Harmonic{2});
  for (const double bad : {-1.0, std::nan("")}) {
    const CellData<double> k(grid, std::vector<double>{1, 1, bad, 1});
    expect_error<InputError>([&] { estimate_of(solution, k); }, {"cell 2", "not finite"});
  }
  const CellData<double> foreign(generate_grid(context(), Shape::quadrilateral, {2}));
  expect_error<InputError>([&] { estimate_of(solution, 1, &foreign); }, {"another grid"});
}

/// Two materials, by the height of a cell's first node.
struct ByHeight {
  GridView grid;

  KOKKOS_FUNCTION double operator()(Index cell) const {
    return grid.coordinates[3 * grid.nodes(cell)[0] + 2] > 0.4 ? 5 : 1;
  }
};

TEST(EstimateOnParts, EachCellAsOnOnePart) {
  for (const int order : {1, 2}) {
    const auto squares = [&](const GridBase& grid) {
      const CellData<double> k = map_cells(grid, ByHeight{grid.view()});
      return estimate_of(interpolant(grid, order, Harmonic{3}), k, &k).squared.to_host();
    };
    const std::vector<double> whole = squares(read_fixture(context(), "hybrid-o1-v41.msh"));
    on_parts(3, [&](const Context& parts) {
      const GridBase grid = read_fixture(parts, "hybrid-o1-v41.msh", scattered());
      const std::vector<double> own = squares(grid);
      for (Index cell = 0; cell < grid.n_cells(); ++cell)
        EXPECT_NEAR(own[cell], whole[grid.global_cell(cell)], 1e-8 * own[cell]);
    });
  }
}

}  // namespace
}  // namespace cementite::test
