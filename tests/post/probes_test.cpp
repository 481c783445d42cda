#include "cementite/fem/post/probes.hpp"

#include <chrono>
#include <random>
#include <set>

#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/readers/read_grid.hpp"
#include "dofs/meshes.hpp"
#include "support/fields.hpp"

namespace cementite::test {
namespace {

using Numbers = std::vector<double>;

// Where the host's shape functions take a reference point in a cell.
void add_position(Numbers& points, const MeshData& mesh, const Index* nodes, CellKind kind,
                  const ReferencePoint& reference) {
  const Numbers weights = Basis::of(kind).evaluate(reference).values;
  const std::size_t dim = mesh.dimension();
  for (std::size_t d = 0; d < dim; ++d) {
    double x = 0;
    for (std::size_t n = 0; n < weights.size(); ++n) {
      x += weights[n] * mesh.coordinates[nodes[n] * dim + d];
    }
    points.push_back(x);
  }
}

// Random, and often near a facet.
ReferencePoint random_point(Shape kind, std::mt19937& random) {
  const ReferenceShape shape = reference_shape(kind);
  ReferencePoint point{};
  double total = 0;
  for (int v = 0; v < shape.n_vertices; ++v) {
    const double weight = std::pow(std::uniform_real_distribution(0.05, 1.0)(random), 4);
    for (int d = 0; d < 3; ++d) point[d] += weight * shape.vertices[v][d];
    total += weight;
  }
  for (double& x : point) x /= total;
  return point;
}

// `count` points in each cell, cell after cell.
Numbers points_in_cells(const GridBase& grid, int count) {
  const MeshData mesh = grid.to_host();
  std::mt19937 random(5);
  Numbers points;
  const Index* nodes = mesh.cells.data();
  for (Index cell = 0; cell < grid.n_cells(); nodes += n_nodes(mesh.kind(cell++))) {
    for (int k = 0; k < count; ++k) {
      const CellKind kind = mesh.kind(cell);
      add_position(points, mesh, nodes, kind, random_point(kind.shape, random));
    }
  }
  return points;
}

void expect_polynomials(const Probes& probes, const Numbers& points, const Dofs& dofs, int degree) {
  const int dim = dofs.grid().dimension();
  const auto u = sample_polynomials(dofs, degree);
  for (const FieldInfo& field : dofs.fields()) {
    const int n = field.n_components, p = std::min(degree, field.order);
    const Numbers values = probes.values(dofs, u, field.name);
    const Numbers gradients = probes.gradients(dofs, u, field.name);
    ASSERT_EQ(values.size(), points.size() / dim * n);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double* x = &points[k / n * dim];
      const int c = static_cast<int>(k % n);
      ASSERT_NEAR(values[k], polynomial(x, dim, p, c), 1e-9) << "point " << k / n;
      for (int d = 0; d < dim && dim == dofs.grid().cell_dimension(); ++d) {
        const double slope = p == 0 ? 0 : p * polynomial_slopes[d] * polynomial(x, dim, p - 1, c);
        ASSERT_NEAR(gradients[k * dim + d], slope, 1e-8) << "point " << k / n;
      }
    }
  }
}

TEST(Probes, ReproducePolynomialsWithEveryInterpolationOnEveryKindOfCell) {
  for (const CellKind kind : all_cell_kinds()) {
    for (const int dim : std::set{reference_shape(kind.shape).dim, 3}) {
      const GridBase grid = one_cell(kind, dim);
      Numbers points = points_in_cells(grid, 10);
      const Numbers nodes = grid.to_host().coordinates;
      points.insert(points.end(), nodes.begin(), nodes.end());
      const Probes probes(grid, points);
      for (const FieldInfo& field : all_fields(kind.shape, 2)) {
        SCOPED_TRACE(detail::text(name(kind), " in ", dim, ' ', name(field.family), field.order));
        const FieldInfo constant{"c", Family::discontinuous_lagrange, 0};
        expect_polynomials(probes, points, Dofs(grid, {constant, field}), 5);
      }
    }
  }
}

TEST(Probes, FindPointsInStronglyCurvedCells) {
  for (const CellKind kind : all_cell_kinds()) {
    if (kind.geometry == CellGeometry::linear) continue;
    for (const int dim : std::set{reference_shape(kind.shape).dim, 3}) {
      SCOPED_TRACE(detail::text(name(kind), " in ", dim));
      const GridBase grid = one_cell(kind, dim, 0.2);
      const Numbers points = points_in_cells(grid, 200);
      expect_polynomials(Probes(grid, points), points, Dofs(grid, {{"u", Family::lagrange, 2}}), 1);
    }
  }
}

TEST(Probes, FindTheirCellsInCurvedAndMixedMeshes) {
  for (const char* file : {"hybrid-o1-v41.msh", "hybrid-o2-incomplete-v22.msh", "overlap-v41.msh",
                           "rod-tet10-v41-bin.msh", "pipe-hex20-v22.msh", "pipe-hex8-v22-bin.msh",
                           "plate-quad9-v41-bin.msh"}) {
    SCOPED_TRACE(file);
    const GridBase grid = read_grid(context(), data_path(std::string("meshes/") + file));
    const Numbers points = points_in_cells(grid, 3);
    const Probes probes(grid, points);
    for (Index k = 0; k < probes.size(); ++k) ASSERT_EQ(probes.cells()[k], k / 3);
    const Dofs quadratic(grid, {{"u", Family::lagrange, 2, 3}});
    expect_polynomials(probes, points, quadratic, 1);

    // Nodes lie on facets and on the boundary.
    const Numbers nodes = grid.to_host().coordinates;
    const Probes searched(grid, nodes);
    EXPECT_EQ(searched.cells(), Probes::at_nodes(grid).cells());
    expect_polynomials(searched, nodes, quadratic, 1);
    expect_polynomials(Probes::at_nodes(grid), nodes, quadratic, 1);
  }
}

TEST(Probes, ReproduceQuadraticsOnDistortedGridsOfAnySizeAndPlace) {
  for (const Shape shape : {Shape::quadrilateral, Shape::tetrahedron, Shape::hexahedron}) {
    MeshData mesh = scrambled(distorted(generate_grid(context(), shape, {3}).to_host(), 0.1));
    const GridBase grid(context(), mesh);
    const Numbers points = points_in_cells(grid, 2);
    const Probes probes(grid, points);
    expect_polynomials(probes, points, Dofs(grid, {{"u", Family::lagrange, 2}}), 2);

    for (const auto& [scale, shift] : {std::pair(1e-9, 0.0), {1e9, 0.0}, {1.0, 1e7}}) {
      MeshData other = mesh;
      for (double& x : other.coordinates) x = scale * x + shift;
      const GridBase moved(context(), other);
      EXPECT_EQ(Probes(moved, points_in_cells(moved, 2)).cells(), probes.cells()) << scale;
    }
  }
}

TEST(Probes, GiveTangentGradientsOnSurfaces) {
  MeshData mesh{{Shape::triangle}, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {0, 1, 2}};
  mesh.embedding_dimension = 3;
  const Dofs dofs(GridBase(context(), mesh), {{"u"}});
  const Probes probes(dofs.grid(), std::vector<Vec<3>>{{0.2, 0.3, 0.5}, {0.3, 0.3, 0.5}},
                      {.allow_outside = true});
  EXPECT_EQ(probes.outside(), std::vector<Index>{1});
  const Vec<3> gradient = probes.gradients<Vec<3>>(dofs, sample_polynomials<float>(dofs))[0];
  for (int d = 0; d < 3; ++d) EXPECT_NEAR(gradient[d], polynomial_slopes[d] - 0.2, 1e-6);
}

TEST(Probes, ReportPointsOutsideAndTakeTheNearestCellWithinTheTolerance) {
  const Dofs dofs(generate_grid(context(), Shape::quadrilateral, {2, 1}, {0, 0}, {2, 1}), {{"u"}});
  const Numbers points = {1, 0.5, 2 + 1e-9, 1, 1.01, 1.02, 1.01, 0.5, 5, 5};
  expect_error<InputError>([&] { Probes(dofs.grid(), points); },
                           {"probe 2 at (1.01, 1.02)", "outside the mesh", "1 more", "tolerance"});
  const Probes strict(dofs.grid(), points, {.allow_outside = true});
  EXPECT_EQ(strict.cells(), (std::vector<GlobalIndex>{0, 1, -1, 1, -1}));
  EXPECT_EQ(strict.outside(), (std::vector<Index>{2, 4}));
  EXPECT_TRUE(std::isnan(strict.values(dofs, sample_polynomials(dofs))[2]));

  const Probes loose(dofs.grid(), points, {.tolerance = 0.05, .allow_outside = true});
  EXPECT_EQ(loose.cells(), (std::vector<GlobalIndex>{0, 1, 1, 1, -1}));
  EXPECT_NEAR(loose.values(dofs, sample_polynomials(dofs))[2], 0.5 + 0.7 * 1.01 - 0.4, 1e-14);
  EXPECT_TRUE(Probes(dofs.grid(), Numbers{}).values(dofs, sample_polynomials(dofs)).empty());
}

TEST(Probes, KeepToTheCellsOfAField) {
  GridBase grid = generate_grid(context(), Shape::line, {2});
  grid.add_cell_set("right", {1});
  const Dofs dofs(grid, {{"u"}, {"p", Family::lagrange, 1, 1, "right"}});
  const auto u = sample_polynomials(dofs);
  expect_error<InputError>([&] { (void)Probes(grid, Numbers{0}).values(dofs, u, "p"); },
                           {"probe 0", "cell 0", "'p'", "'right'"});
  EXPECT_NEAR(Probes(grid, Numbers{0}, {.cell_set = "right"}).values(dofs, u, "p")[0], 0.5, 1e-15);
  EXPECT_EQ(Probes::at_nodes(grid, "right").outside(), std::vector<Index>{0});
}

TEST(Probes, RefuseWhatDoesNotFit) {
  const GridBase grid = generate_grid(context(), Shape::triangle, {2});
  const Dofs dofs(grid, {{"u"}, {"p"}}), far(one_cell(Shape::triangle, 2), {{"u"}});
  const auto u = sample_polynomials(dofs);
  const Probes probes(grid, Numbers{0, 0});
  expect_error<InputError>([&] { Probes(grid, Numbers{0, 0, 0}); }, {"3 coordinates", "2 for"});
  expect_error<InputError>([&] { Probes(grid, std::vector<Vec<3>>(2)); }, {"2 dimensions"});
  expect_error<InputError>([&] { Probes(grid, Numbers{0, std::nan("")}); }, {"probe 0", "finite"});
  expect_error<InputError>([&] { Probes(grid, Numbers{}, {.tolerance = -1}); }, {"-1"});
  expect_error<InputError>([&] { (void)probes.values(dofs, u); }, {"'u', 'p'"});
  expect_error<InputError>([&] { (void)probes.values<Vec<2>>(dofs, u, "p"); }, {"'p'", "has 2"});
  expect_error<InputError>([&] { (void)probes.values(far, sample_polynomials(far)); }, {"grid"});
  expect_error([&] { (void)probes.values(dofs, sample_polynomials(far), "u"); }, {"solution"});
}

// Trying each point in each cell would take 10^10 steps. Most cells and points crowd one corner.
TEST(Probes, LocateManyPointsInALargeGradedMeshQuickly) {
  auto grid = generate_grid<Quadrilateral>(context(), {320, 320}, {0, 0}, {1, 1});
  grid.transform_coordinates([](const Vec<2>& x) {
    return Vec<2>{std::pow(x[0], 4), std::pow(x[1], 4)};
  });
  const Numbers points = points_in_cells(grid, 1);
  const auto start = std::chrono::steady_clock::now();
  const Probes probes(grid, points);
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(20));
  const Dofs dofs(grid, {{"u"}});
  const Numbers values = probes.values(dofs, sample_polynomials(dofs));
  for (std::size_t k = 0; k < values.size(); ++k) {
    ASSERT_NEAR(values[k], polynomial(&points[2 * k], 2, 1, 0), 1e-12);
  }
}

}  // namespace
}  // namespace cementite::test
