#include "cementite/fem/grid/refine.hpp"

#include <cmath>
#include <set>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "grid/boxes.hpp"

namespace cementite {
namespace {

using test::context;
using test::expect_error;
using Indices = std::vector<Index>;
using Facets = std::vector<FacetIndex>;

GridBase small_box(CellKind kind) {
  Indices counts{2, 1, 2};
  counts.resize(reference_shape(kind.shape).dim);
  return generate_grid(context(), kind, counts);
}

/// Moves each node at random, by up to `reach` along each axis.
GridBase shaken(const GridBase& grid, double reach) {
  MeshData mesh = grid.to_host();
  std::mt19937 random(11);
  for (double& x : mesh.coordinates) x += std::uniform_real_distribution(-reach, reach)(random);
  return {context(), mesh};
}

/// Four Gauss points along each axis of a cube, collapsed onto the shape, with their weights.
std::vector<std::pair<ReferencePoint, double>> collapsed_rule(Shape shape) {
  constexpr double points[] = {-0.8611363115940526, -0.3399810435848563, 0.3399810435848563,
                               0.8611363115940526};
  constexpr double weights[] = {0.3478548451374538, 0.6521451548625461, 0.6521451548625461,
                                0.3478548451374538};
  const ReferenceShape reference = reference_shape(shape);
  const bool box = reference.vertices[0][0] < 0;
  std::vector<std::pair<ReferencePoint, double>> rule;
  for (int k = 0; k < 1 << 2 * reference.dim; ++k) {
    ReferencePoint x{};
    double weight = 1;
    for (int d = reference.dim - 1; d >= 0; --d) {
      const int i = k >> 2 * d & 3;
      const double length = shape == Shape::pyramid ? 1 - x[2]
                            : shape == Shape::wedge ? 1 - x[1]
                                                    : 1 - x[1] - x[2];
      x[d] = box ? points[i] : (1 + points[i]) / 2 * length;
      weight *= box ? weights[i] : weights[i] / 2 * length;
    }
    rule.emplace_back(x, weight);
  }
  return rule;
}

/// The volume of each cell, all of whose Jacobians must be positive.
std::vector<double> volumes(const GridBase& grid) {
  const MeshData mesh = grid.to_host();
  const detail::CellTable table = detail::cell_table(mesh);
  const int dim = mesh.dimension();
  std::vector<double> result(grid.n_cells());
  for (const CellKind kind : grid.kinds()) {
    for (const auto& [point, weight] : collapsed_rule(kind.shape)) {
      const auto gradients = Basis::of(kind).evaluate(point).gradients;
      for (Index cell = 0; cell < grid.n_cells(); ++cell) {
        if (!(mesh.kind(cell) == kind)) continue;
        Tensor<3, 3> jacobian{};
        for (int i = 0; i < 3; ++i) {
          if (i >= dim) jacobian[i][i] = 1;
          for (int k = 0; k < dim * n_nodes(kind) && i < dim; ++k) {
            jacobian[i][k % dim] +=
                mesh.coordinates[table[cell][k / dim] * dim + i] * gradients[k / dim][k % dim];
          }
        }
        EXPECT_GT(det(jacobian), 0) << name(kind);
        result[cell] += weight * det(jacobian);
      }
    }
  }
  return result;
}

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// The sides of a box are all its boundary, and its nodes are all used and all apart.
void expect_conforming(const GridBase& grid) {
  Facets sides;
  for (const auto& set : grid.facet_sets())
    sides.insert(sides.end(), set.second.begin(), set.second.end());
  std::sort(sides.begin(), sides.end());
  EXPECT_EQ(Topology(grid).boundary_facets(), sides);
  const MeshData mesh = grid.to_host();
  std::set<std::array<long, 3>> places;
  for (const Index node : mesh.cells) {
    std::array<long, 3> place{};
    for (int d = 0; d < mesh.dimension(); ++d) {
      place[d] = std::lround(1e8 * mesh.coordinates[node * mesh.dimension() + d]);
    }
    places.insert(place);
  }
  EXPECT_EQ(std::ssize(places), grid.n_nodes());
}

TEST(Generate, FillsTheBoxWithEveryKind) {
  for (const CellKind kind : test::all_kinds()) {
    SCOPED_TRACE(name(kind));
    const GridBase grid = small_box(kind);
    expect_conforming(grid);
    for (const double volume : volumes(grid)) {
      EXPECT_NEAR(volume * grid.n_cells(), 1 << grid.dimension(), 1e-12);
    }
  }
}

TEST(Refine, KeepsTheGeometryAndTheSetsOfEveryKind) {
  for (const CellKind kind : test::all_kinds()) {
    SCOPED_TRACE(name(kind));
    GridBase coarse = shaken(small_box(kind), 0.02);
    coarse.add_cell_set("second", {1});
    coarse.add_node_set("left", facet_nodes(coarse, coarse.facet_set("left")));
    coarse.add_node_set("rim", boundary_nodes(coarse));
    const GridBase fine = refine(coarse, 2);
    const int children = kind.shape == Shape::pyramid ? 92 : 1 << 2 * coarse.dimension();
    ASSERT_EQ(fine.n_cells(), coarse.n_cells() * children);
    expect_conforming(fine);

    const auto before = volumes(coarse);
    const auto after = volumes(fine);
    double second = 0;
    for (const Index cell : fine.cell_set("second")) second += after[cell];
    EXPECT_NEAR(second, before[1], 1e-12);
    EXPECT_NEAR(sum(after), sum(before), 1e-11);
    EXPECT_EQ(fine.node_set("left"), facet_nodes(fine, fine.facet_set("left")));
    if (coarse.node_set("rim").size() < static_cast<std::size_t>(coarse.n_nodes())) {
      EXPECT_EQ(fine.node_set("rim"), boundary_nodes(fine));
    }
    const MeshData mesh = fine.to_host();
    for (const Index node : fine.node_set("left")) {
      EXPECT_NEAR(mesh.coordinates[node * mesh.dimension()], -1, 0.1);
    }
    EXPECT_TRUE(std::ranges::equal(coarse.to_host().coordinates,
                                   std::span(mesh.coordinates).first(coarse.coordinates().size())));
  }
}

TEST(Refine, JoinsCellsOfDifferentGeometry) {
  const MeshData mesh{{{Shape::triangle, CellGeometry::quadratic}, Shape::quadrilateral},
                      {0, 0, 1, 0, 0, 1, 0.5, 0, 0.5, 0.5, 0, 0.5, -1, 0, -1, 1},
                      {0, 1, 2, 3, 4, 5, 6, 0, 2, 7}};
  const GridBase fine = refine(GridBase(context(), mesh));
  EXPECT_EQ(Topology(fine).boundary_facets().size(), 10U);
  EXPECT_EQ(fine.n_nodes(), 15 + 6);
}

/// The least ratio of a tetrahedron's volume to the cube of its longest edge.
double worst_quality(const GridBase& grid) {
  const MeshData mesh = grid.to_host();
  double worst = 1;
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    Vec<3> x[4];
    for (int k = 0; k < 12; ++k)
      x[k / 3][k % 3] = mesh.coordinates[3 * mesh.cells[4 * cell + k / 3] + k % 3];
    double longest = 0;
    for (int k = 0; k < 16; ++k) longest = std::max(longest, norm(x[k / 4] - x[k % 4]));
    worst =
        std::min(worst, dot(cross(x[1] - x[0], x[2] - x[0]), x[3] - x[0]) / std::pow(longest, 3));
  }
  return worst;
}

TEST(Refine, DoesNotFlattenTetrahedra) {
  const GridBase coarse = shaken(generate_grid<Tetrahedron>(context(), {1, 1, 1}), 0.4);
  const double after_two = worst_quality(refine(coarse, 2));
  EXPECT_GT(after_two, 0.5 * worst_quality(coarse));
  EXPECT_GT(worst_quality(refine(coarse, 4)), after_two * (1 - 1e-9));
}

TEST(Refine, FollowsACurveInSpace) {
  const auto line = generate_grid<QuadraticLine>(context(), {2});
  Grid<AnyCell<3>> curve(embed(line, 3));
  curve.transform_coordinates([](const Vec<3>& x) { return Vec<3>{x[0], 0.1, x[0] * x[0]}; });
  const auto x = refine(curve, 3).to_host().coordinates;
  ASSERT_EQ(x.size(), 3U * 33);
  for (std::size_t k = 0; k < x.size(); k += 3) {
    EXPECT_EQ(x[k + 1], 0.1);
    EXPECT_NEAR(x[k + 2], x[k] * x[k], 1e-15);
  }
  expect_error<InputError>([&] { embed(curve, 2); }, {"node 0 has z = 1"});
  expect_error<InputError>([&] { embed(curve, 4); }, {"4 dimensions"});
  EXPECT_EQ(embed(embed(line, 2), 1).to_host().coordinates, line.to_host().coordinates);
}

TEST(Refine, RefusesWhatCannotBeNumbered) {
  const auto grid = generate_grid<Pyramid>(context(), {1, 1, 1});
  expect_error<InputError>([&] { refine(grid, 9); }, {"6 cells 9 times", "coarser"});
  expect_error<InputError>([&] { refine(grid, 2'000'000'000); }, {"2000000000"});
  expect_error<InputError>([&] { refine(grid, -1); }, {"-1 times"});
  EXPECT_EQ(refine(grid, 0).n_cells(), 6);
  EXPECT_EQ(refine(grid).kinds().size(), 2U);
  EXPECT_EQ(refine(GridBase(context(), MeshData{{Shape::line}}), 2'000'000'000).n_cells(), 0);
}

TEST(Refine, LeavesCellLabelsOnTheDeviceUntilTheyAreAskedFor) {
  MeshData mesh = generate_grid<Line>(context(), {3}).to_host();
  mesh.source = "bar.inp";
  mesh.cell_tags = {30, 10, 20};
  mesh.model.sections.resize(2);
  mesh.cell_sections = {1, 0, 1};
  mesh.cell_sets = {{"ends", {0, 2}}, {"none", {}}};
  GridBase fine = refine(GridBase(context(), mesh));
  EXPECT_EQ(fine.describe_cell(3), "cell 3 (element 10 of bar.inp)");
  EXPECT_EQ(fine.cell_set_names(), (std::vector<std::string>{"ends", "none"}));
  EXPECT_TRUE(fine.has_cell_set("none") && !fine.has_cell_set("left"));
  EXPECT_EQ(detail::to_host(context().space(), fine.device_cell_set("ends")),
            (Indices{0, 1, 4, 5}));
  EXPECT_EQ(fine.count(fine.device_cell_set("ends")), 4);
  EXPECT_EQ(cell_sections(fine).to_host(), (Indices{1, 1, 0, 0, 1, 1}));
  EXPECT_EQ(cell_sections(small_box(Shape::line)).to_host(), (Indices{0, 0}));
  expect_error<InputError>([&] { (void)fine.device_cell_set("left"); }, {"a facet set", "'ends'"});
  expect_error<InputError>([&] { fine.add_cell_set("ends", {0}); }, {"already"});

  fine.add_cell_set("added", {3});
  const GridBase finer = refine(fine);
  const Indices& added = finer.cell_set("added");
  EXPECT_EQ(finer.cell_sets().at("ends"), (Indices{0, 1, 2, 3, 8, 9, 10, 11}));
  EXPECT_EQ(added, (Indices{6, 7}));
  EXPECT_EQ(fine.cell_sections(), (Indices{1, 1, 0, 0, 1, 1}));
}

TEST(Refine, TakesLinearTimeWhereManyCellsMeet) {
  constexpr Index n = 100'000;
  MeshData fan{{Shape::triangle}, {0, 0}};
  for (Index k = 0; k < n; ++k) {
    fan.coordinates.insert(fan.coordinates.end(),
                           {std::cos(6.283185 * k / n), std::sin(6.283185 * k / n)});
    fan.cells.insert(fan.cells.end(), {0, 1 + k, 1 + (k + 1) % n});
  }
  EXPECT_EQ(refine(GridBase(context(), fan)).n_nodes(), 1 + 3 * n);
}

TEST(SplitNodes, GivesEachGroupItsOwnCopy) {
  const GridBase grid = generate_grid<Quadrilateral>(context(), {2, 2});
  const auto split_by = [&](const Indices& groups) {
    return detail::split_nodes(grid, detail::to_device(context().space(), "groups", groups));
  };
  EXPECT_TRUE(split_by({7, 7, 7, 7}) == grid);
  const GridBase split = split_by({7, -3, 5, -3});
  EXPECT_EQ(split.to_host().cells, (Indices{0, 1, 4, 3, 9, 2, 5, 10, 11, 12, 7, 6, 10, 5, 8, 13}));
  EXPECT_EQ(split.coordinates_of({9, 10, 11, 12, 13}), grid.coordinates_of({1, 4, 3, 4, 7}));
  EXPECT_TRUE(split.unsplit() == grid);
  EXPECT_EQ(&split.facet_set("left"), &grid.facet_set("left"));
  expect_error<InputError>([&] { (void)grid.coordinates_of({9}); }, {"node 9"});
}

TEST(WithGeometry, AddsAndRemovesNodes) {
  for (const CellKind kind : test::all_kinds()) {
    SCOPED_TRACE(name(kind));
    GridBase straight = small_box(kind.shape);
    straight.add_node_set("left", facet_nodes(straight, straight.facet_set("left")));
    const GridBase curved = with_geometry(straight, kind.geometry);
    EXPECT_EQ(curved.n_nodes(), small_box(kind).n_nodes());
    expect_conforming(curved);
    EXPECT_NEAR(sum(volumes(curved)), 1 << curved.dimension(), 1e-12);
    EXPECT_EQ(curved.node_set("left"), facet_nodes(curved, curved.facet_set("left")));
    const MeshData back = with_geometry(curved, CellGeometry::linear).to_host();
    EXPECT_EQ(back.cells, straight.to_host().cells);
    EXPECT_EQ(back.coordinates, straight.to_host().coordinates);
    EXPECT_EQ(back.node_sets, straight.node_sets());
    expect_conforming(with_geometry(small_box(kind), CellGeometry::serendipity));
  }
}

}  // namespace
}  // namespace cementite
