#include <limits>

#include "cementite/fem/grid/adjacency.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/grid/cell_diameters.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "grid/boxes.hpp"

namespace cementite {
namespace {

using test::context;
using test::expect_error;
using Facets = std::vector<FacetIndex>;
using Indices = std::vector<Index>;

constexpr double infinity = std::numeric_limits<double>::infinity();

MeshData two_triangles() {
  MeshData mesh;
  mesh.kinds = {Shape::triangle};
  mesh.coordinates = {0, 0, 1, 0, 1, 1, 0, 1};
  mesh.cells = {0, 1, 2, 0, 2, 3};
  return mesh;
}

TEST(Generate, NumbersAsFerriteDoes) {
  int checked = 0;
  for (const auto& row : test::read_table("ferrite/numbering.tsv")) {
    const auto grid = test::named_box(row[0], row[1]);
    if (!grid || (row[2] != "nodes" && row[2] != "facetset")) continue;
    std::string values;
    if (row[2] == "nodes") {
      const int n = grid->nodes_per_cell();
      const auto cells = grid->to_host().cells;
      for (int v = 0; v < n; ++v) values += detail::text(" ", cells.at(std::stoi(row[3]) * n + v));
    } else {
      for (const auto& [cell, facet] : grid->facet_set(row[3])) {
        values += detail::text(" ", cell, ":", facet);
      }
    }
    EXPECT_EQ(values, " " + row[4]) << row[0] << " " << row[2] << " " << row[3];
    ++checked;
  }
  EXPECT_EQ(checked, 107);
}

TEST(Generate, PlacesNodesOnTheLatticeAndExactlyOnTheBounds) {
  const auto x = generate_grid<Tetrahedron>(context(), {3, 2, 5}, {0.1, -2, 0}, {0.7, 4, 1e-3})
                     .to_host()
                     .coordinates;
  ASSERT_EQ(x.size(), 3U * 4 * 3 * 6);
  for (int node = 0; node < 4 * 3 * 6; ++node) {
    EXPECT_NEAR(x[3 * node], 0.1 + 0.2 * (node % 4), 1e-15);
    EXPECT_EQ(x[3 * node + 1], -2 + 3 * (node / 4 % 3));
    const auto layer = node / 12;
    EXPECT_NEAR(x[3 * node + 2], 2e-4 * layer, 1e-18);
  }
  EXPECT_EQ(x[0], 0.1);
  EXPECT_EQ(x[9], 0.7);
  EXPECT_EQ(generate_grid<Line>(context(), {1}).to_host().coordinates,
            (std::vector<double>{-1, 1}));
  EXPECT_EQ(generate_grid(context(), Shape::hexahedron, {3}).n_cells(), 27);
}

TEST(Generate, MapsFourCornersBilinearly) {
  const auto grid =
      generate_grid<QuadraticTriangle>(context(), {1, 1}, {0, 0}, {48, 44}, {48, 60}, {0, 44});
  EXPECT_EQ(grid.to_host().coordinates, (std::vector<double>{0, 0, 24, 22, 48, 44, 0, 22, 24, 37,
                                                             48, 52, 0, 44, 24, 52, 48, 60}));
  EXPECT_EQ(grid.facet_set("right"), (Facets{{1, 0}}));
  expect_error<InputError>(
      [] {
        generate_grid<Triangle>(context(), {1, 1}, {0, 0}, {0, 1}, {1, 1}, {1, 0});
      },
      {"corner 0", "anticlockwise"});
}

TEST(Generate, RefusesBadBoxes) {
  const auto refuse = [](const Indices& counts, double upper, const std::string& part) {
    expect_error<InputError>(
        [&] { generate_grid(context(), Shape::hexahedron, counts, {0}, {upper}); }, {part});
  };
  refuse({2, 0, 2}, 1, "0 cells along y");
  refuse({2, 2, -1}, 1, "-1 cells along z");
  refuse({2, 2}, 1, "2 cell counts");
  refuse({2}, 0, "from 0 to 0");
  refuse({2}, infinity, "finite");
  refuse({2}, std::numeric_limits<double>::quiet_NaN(), "finite");
  refuse({1024, 512, 512}, 1, "1024 x 512 x 512");  // only cells times vertices overflows
  refuse({std::numeric_limits<Index>::max()}, 1, "coarser");
}

TEST(Grid, RefusesBadMeshData) {
  const auto refuse = [](void (*spoil)(MeshData&), const std::string& part) {
    MeshData mesh = two_triangles();
    spoil(mesh);
    expect_error<InputError>([&] { GridBase(context(), mesh); }, {part});
  };
  refuse([](MeshData& m) { m.coordinates.pop_back(); }, "7 coordinates");
  refuse([](MeshData& m) { m.cells.pop_back(); }, "5 nodes");
  refuse([](MeshData& m) { m.cells[4] = 4; }, "cell 1 refers to node 4");
  refuse([](MeshData& m) { m.cells[0] = -1; }, "node -1");
  refuse([](MeshData& m) { m.cells[5] = m.cells[3]; }, "cell 1 lists a node twice");
  refuse([](MeshData& m) { m.coordinates[5] = infinity; }, "node 2 has y = inf");
  refuse([](MeshData& m) { m.cell_tags = {1}; }, "1 cell tags");
  refuse([](MeshData& m) { m.cell_sets["a"] = {2}; }, "'a' holds cell 2");
  refuse([](MeshData& m) { m.node_sets["a"] = {-1}; }, "'a' holds node -1");
  refuse([](MeshData& m) { m.facet_sets["a"] = {{0, 3}}; }, "facet 3 of cell 0");
}

TEST(Grid, SortsSetsAndExplainsAWrongName) {
  GridBase grid = generate_grid<Quadrilateral>(context(), {2, 2});
  GridBase copy = grid;
  copy.add_cell_set("steel", {3, 1, 3});
  EXPECT_EQ(grid.cell_set("steel"), (Indices{1, 3}));
  expect_error<InputError>([&] { (void)grid.facet_set("lfet"); },
                           {"no facet set 'lfet'", "'bottom', 'left', 'right', 'top'", "'steel'"});
  expect_error<InputError>([&] { (void)grid.facet_set("steel"); }, {"that is a cell set"});
  expect_error<InputError>([&] { grid.add_cell_set("steel", {0}); }, {"already"});
  expect_error<InputError>([&] { grid.add_node_set("far", {9}); }, {"node 9"});
}

TEST(Grid, MakesSetsFromPredicates) {
  auto grid = generate_grid<Quadrilateral>(context(), {2, 2});
  const auto west = [](const Vec<2>& x) { return x[0] <= 0; };
  const auto middle = [](const Vec<2>& x) { return x[0] == 0; };
  grid.add_cell_set("west", west);
  grid.add_boundary_facet_set("west", west);
  grid.add_facet_set("middle", middle);
  grid.add_node_set("middle", middle);
  EXPECT_EQ(grid.cell_set("west"), (Indices{0, 2}));
  EXPECT_EQ(grid.facet_set("west"), (Facets{{0, 0}, {0, 3}, {2, 2}, {2, 3}}));
  EXPECT_EQ(grid.facet_set("middle"), (Facets{{0, 1}, {2, 1}}));
  EXPECT_EQ(grid.node_set("middle"), (Indices{1, 4, 7}));
}

TEST(Grid, MovesAllNodesOrNone) {
  auto grid = generate_grid<Line>(context(), {2});
  grid.transform_coordinates([](const Vec<1>& x) { return 3 * x; });
  expect_error<InputError>(
      [&] { grid.transform_coordinates([](const Vec<1>& x) { return Vec<1>{1 / x[0]}; }); },
      {"node 1", "finite"});
  EXPECT_EQ(grid.to_host().coordinates, (std::vector<double>{-3, 0, 3}));
  EXPECT_EQ(grid.coordinates_version(), 1);
}

TEST(Grid, MayBeEmpty) {
  Grid<Line> grid(context(), MeshData{{Shape::line}});
  grid.add_facet_set("all", [](const Vec<1>&) { return true; });
  EXPECT_TRUE(grid.facet_set("all").empty());
  EXPECT_TRUE(Topology(grid).boundary_facets().empty());
  EXPECT_TRUE(CellData<double>(grid).to_host().empty());
}

Indices sorted_nodes(const MeshData& mesh, FacetIndex facet) {
  const ReferenceShape shape = reference_shape(mesh.kind(0).shape);
  Indices nodes;
  for (int i = 0; i < shape.facets[facet.facet].size; ++i) {
    nodes.push_back(
        mesh.cells[facet.cell * shape.n_vertices + shape.facets[facet.facet].vertices[i]]);
  }
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

TEST(Topology, FindsTheSidesOfABoxAsItsBoundary) {
  for (const Shape shape : test::all_shapes) {
    const GridBase grid = test::uneven_box(shape);
    Facets sides;
    for (const auto& set : grid.facet_sets()) {
      sides.insert(sides.end(), set.second.begin(), set.second.end());
    }
    std::sort(sides.begin(), sides.end());
    EXPECT_EQ(Topology(grid).boundary_facets(), sides) << name(shape);
  }
}

TEST(Topology, PairsTheFacetsThatHaveTheSameNodes) {
  for (const Shape shape : test::all_shapes) {
    const GridBase grid = test::shuffled(test::uneven_box(shape), 3);
    const MeshData mesh = grid.to_host();
    const int n = reference_shape(shape).n_facets;
    std::map<Indices, Facets> twins;
    for (Index slot = 0; slot < grid.n_cells() * n; ++slot) {
      twins[sorted_nodes(mesh, {slot / n, slot % n})].push_back({slot / n, slot % n});
    }
    Facets expected(grid.n_cells() * n, {no_cell, 0});
    for (const auto& [nodes, pair] : twins) {
      if (pair.size() == 1) continue;
      for (const int i : {0, 1}) expected[pair[i].cell * n + pair[i].facet] = pair[1 - i];
    }
    EXPECT_EQ(Topology(grid).to_host(), expected) << name(shape);
  }
}

/// Two triangles below a square:  4 5
///                                2 3
///                                0 1
MeshData triangles_and_square() {
  return {{Shape::triangle, Shape::triangle, Shape::quadrilateral},
          {0, 0, 1, 0, 0, 1, 1, 1, 0, 2, 1, 2},
          {0, 1, 2, 1, 3, 2, 2, 3, 5, 4}};
}

TEST(Topology, ListsEachFacetOnceAndTheNodesOfFacets) {
  const GridBase mixed(context(), triangles_and_square());
  EXPECT_EQ(Topology(mixed).facet_skeleton(),
            (Facets{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {2, 3}}));
  EXPECT_EQ(facet_nodes(mixed, {{2, 2}, {0, 1}}), (Indices{1, 2, 4, 5}));
  expect_error<InputError>([&] { facet_nodes(mixed, {{0, 3}}); }, {"facet 3 of cell 0"});

  auto grid = generate_grid<QuadraticQuadrilateral>(context(), {2, 2});
  EXPECT_EQ(facet_nodes(grid, grid.facet_set("left")), (Indices{0, 5, 10, 15, 20}));
  EXPECT_EQ(boundary_nodes(grid).size(), 16U);
  add_boundary_node_set(grid, "ends", [](const Vec<2>& x) { return x[0] == 0; });
  EXPECT_EQ(grid.node_set("ends"), (Indices{2, 22}));
}

TEST(Adjacency, FindsNeighborsInAMixedMesh) {
  using Entities = std::vector<EntityIndex>;
  const Adjacency mesh(triangles_and_square());
  EXPECT_EQ(Indices(mesh.cells_around(3).begin(), mesh.cells_around(3).end()), (Indices{1, 2}));
  EXPECT_EQ(mesh.cell_neighbors(0), (Indices{1, 2}));
  EXPECT_EQ(mesh.vertex_neighbors(0, 2), (Entities{{1, 2}, {2, 0}}));
  EXPECT_EQ(mesh.edge_neighbors(2, 0), (Entities{{1, 1}}));
  EXPECT_EQ(mesh.vertex_star(2), (Indices{0, 1, 2, 3, 4}));
  expect_error<InputError>([&] { (void)mesh.edge_neighbors(0, 3); }, {"triangle has no edge 3"});
  expect_error<InputError>([&] { (void)mesh.cell_neighbors(3); }, {"no cell 3"});
  expect_error<InputError>([&] { (void)mesh.vertex_star(-1); }, {"no node -1"});

  const Adjacency cube(generate_grid<SerendipityHexahedron>(context(), {3, 3, 3}));
  EXPECT_EQ(cube.cell_neighbors(13).size(), 26U);
  EXPECT_EQ(cube.vertex_neighbors(13, 0).size(), 7U);
  EXPECT_EQ(cube.edge_neighbors(13, 0), (Entities{{1, 6}, {4, 4}, {10, 2}}));
  EXPECT_EQ(cube.face_neighbors(13, 5), (Entities{{22, 0}}));
  EXPECT_TRUE(cube.vertex_star(1).empty());  // the middle of an edge
}

/// Gives each cell the value of the cell beyond its facet 1, or -1.
void shift(const TopologyView& topology, const CellDataView<const double>& from,
           CellData<double>& to) {
  const auto values = to.view();
  detail::for_each(
      context().space(), "test::shift", to.grid().n_cells(), KOKKOS_LAMBDA(GlobalIndex i) {
        const auto cell = static_cast<Index>(i);
        const Index next = topology.neighbor(cell, 1).cell;
        values[cell] = next == no_cell ? -1 : from[next];
      });
}

TEST(CellData, IsSetOnTheHostAndUsedInKernels) {
  GridBase grid = generate_grid<Line>(context(), {4});
  grid.add_cell_set("copper", {1, 3});
  CellData<double> k(grid, 1.0);
  k.set("copper", 390);
  CellData<double> shifted = k;
  const Topology topology(grid);
  shift(topology.view(), k.view(), shifted);
  EXPECT_EQ(shifted.to_host(), (std::vector<double>{390, 1, 390, -1}));
  EXPECT_EQ(k.to_host(), (std::vector<double>{1, 390, 1, 390}));
  expect_error<InputError>([&] { k.set("coper", 1); }, {"'coper'", "'copper'"});
}

TEST(CellData, DiametersSpanTheFarthestNodes) {
  const MeshData mixed{.kinds = {Shape::quadrilateral, Shape::triangle},
                       .coordinates = {0, 0, 4, 0, 4, 3, 0, 3, 8, 0},
                       .cells = {0, 1, 2, 3, 1, 4, 2}};
  EXPECT_EQ(cell_diameters(GridBase(context(), mixed)).to_host(), (std::vector<double>{5, 5}));
  const auto brick = generate_grid<Hexahedron>(context(), {1, 1, 1}, {0, 0, 0}, {2, 3, 6});
  EXPECT_EQ(cell_diameters(brick).to_host(), std::vector<double>{7});
}

TEST(CellData, HoldsTensorsAndChecksItsSize) {
  const auto grid = generate_grid<Line>(context(), {2});
  CellData<Vec<2>> v(grid, std::vector<Vec<2>>{{1, 2}, {3, 4}});
  EXPECT_EQ(v.to_host()[1][0], 3);
  v.fill({5, 6});
  EXPECT_EQ(v.to_host()[0][1], 6);
  expect_error<InputError>([&] { CellData<int>(grid, Indices(3)); }, {"3 values for 2 cells"});
}

}  // namespace
}  // namespace cementite
