#include <set>

#include "adapt/measures.hpp"
#include "cementite/fem/grid/adaptivity/hanging.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/triple.hpp"
#include "dofs/meshes.hpp"
#include "support/any.hpp"
#include "support/test.hpp"

namespace cementite {
namespace {

using test::context;
using test::expect_error;

GridBase adapt_all(const GridBase& grid, Mark mark) { return adapt(grid, CellData(grid, mark)); }

bool has_shape(const GridBase& grid, Shape shape) {
  return std::ranges::count(grid.kinds(), shape, &CellKind::shape) > 0;
}

/// A crack would add to the boundary, and a node that was made twice would lie on another.
void expect_sound(const GridBase& grid) {
  EXPECT_EQ(Topology(grid).boundary_facets(), grid.facet_set("boundary"));
  EXPECT_EQ(named_facets(grid, "skin"), grid.facet_set("boundary"));
  const MeshData mesh = grid.to_host();
  EXPECT_EQ(std::ssize(std::set(mesh.cells.begin(), mesh.cells.end())), grid.n_nodes());
  const std::size_t dim = mesh.dimension();
  std::set<std::array<long, 3>> places;
  for (std::size_t k = 0; k < mesh.coordinates.size(); k += dim) {
    std::array<long, 3> place{};
    for (std::size_t d = 0; d < dim; ++d)
      place[d] = std::lround(mesh.coordinates[k + d] * 1.2345e8);
    places.insert(place);
  }
  EXPECT_EQ(std::ssize(places), grid.n_nodes());
}

TEST(Adapt, RandomStepsKeepMeasuresAndConformity) {
  for (const MeshData& mesh : test::varied_meshes()) {
    SCOPED_TRACE(name(mesh.kinds[0]) + " " + mesh.source);
    GridBase grid(context(), mesh);
    const test::Figures expected = test::set_measures(grid);
    // A curved pyramid's children only interpolate its rational geometry.
    const double rtol = has_shape(grid, Shape::pyramid) ? 1e-3 : 1e-12;
    const Index initial = grid.n_cells();
    for (int step = 0; step < 6; ++step) {
      const double share = std::min(0.5, 20.0 / grid.n_cells());
      grid = adapt(grid, test::random_marks(grid, step, share, step < 3 ? 0 : 0.5));
      expect_sound(grid);
      if (step % 3 == 2) test::expect_same_figures(test::set_measures(grid), expected, rtol);
    }
    EXPECT_GT(std::ranges::max(refinement_levels(grid).to_host()), 0);
    EXPECT_GT(grid.n_cells(), initial);
  }
}

TEST(Adapt, CoarseningReturnsToTheInitialMesh) {
  for (const MeshData& mesh : test::varied_meshes()) {
    SCOPED_TRACE(name(mesh.kinds[0]) + " " + mesh.source);
    GridBase grid(context(), mesh);
    for (int step = 0; step < 4; ++step)
      grid = adapt(grid, test::random_marks(grid, step, std::min(0.5, 20.0 / grid.n_cells()), 0));
    for (Index before = -1; before != grid.n_cells();) {
      before = grid.n_cells();
      grid = adapt_all(grid, Mark::coarsen);
    }
    const MeshData back = grid.to_host();
    EXPECT_EQ(back.cells.size(), mesh.cells.size());
    EXPECT_TRUE(back.cells == mesh.cells && back.coordinates == mesh.coordinates);
    EXPECT_TRUE(back.kinds == mesh.kinds && back.cell_tags == mesh.cell_tags);
    EXPECT_TRUE(back.cell_sets == mesh.cell_sets && back.facet_sets == mesh.facet_sets &&
                back.node_sets == mesh.node_sets);
    EXPECT_FALSE(has_hanging_nodes(grid));
  }
}

/// The squared lengths of a simplex's edges, sorted and relative to the longest.
std::set<std::vector<long>> similarity_classes(const GridBase& grid) {
  const MeshData mesh = grid.to_host();
  const ReferenceShape shape = reference_shape(grid.shape());
  std::set<std::vector<long>> classes;
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    std::vector<double> lengths(shape.n_edges);
    for (int k = 0; k < shape.n_edges * shape.dim; ++k) {
      const auto x = [&](int end) {
        const Index node =
            mesh.cells[cell * shape.n_vertices + shape.edges[k / shape.dim].vertices[end]];
        return mesh.coordinates[node * shape.dim + k % shape.dim];
      };
      lengths[k / shape.dim] += (x(0) - x(1)) * (x(0) - x(1));
    }
    std::ranges::sort(lengths);
    std::vector<long> ratios(lengths.size());
    std::ranges::transform(lengths, ratios.begin(), [&](double length) {
      return std::lround(1e5 * length / lengths.back());
    });
    classes.insert(ratios);
  }
  return classes;
}

// The bounds are those of Arnold, Mukherjee and Pouly.
TEST(Adapt, BisectionGivesFewShapes) {
  const MeshData triangle{{Shape::triangle}, {1, 0.1, 0.3, 0.8, 0, 0}, {0, 1, 2}};
  const MeshData tetrahedron{
      {Shape::tetrahedron}, {0, 0, 0, 1, 0.1, 0, 0.3, 0.8, 0.1, 0.2, 0.4, 0.7}, {0, 1, 2, 3}};
  for (const auto& [mesh, bound] : {std::pair(triangle, 4), std::pair(tetrahedron, 72)}) {
    GridBase grid(context(), mesh);
    std::set<std::vector<long>> classes;
    for (int level = 1; level <= 12; ++level) {
      grid = adapt_all(grid, Mark::refine);
      classes.merge(similarity_classes(grid));
    }
    EXPECT_GE(grid.n_cells(), 4096);
    EXPECT_LE(std::ssize(classes), bound);
  }
}

TEST(Adapt, BoxesThatTouchDifferByOneLevelAtMost) {
  for (const Shape shape : {Shape::quadrilateral, Shape::hexahedron, Shape::wedge}) {
    GridBase grid(context(), test::scrambled(generate_grid(context(), shape, {2}).to_host()));
    for (int step = 0; step < 8; ++step)
      grid = adapt(grid, test::random_marks(grid, step, 4.0 / grid.n_cells(), step % 2 * 0.3));
    const MeshData mesh = grid.to_host();
    const detail::CellTable table = detail::cell_table(mesh);
    const std::vector<int> levels = refinement_levels(grid).to_host();
    EXPECT_GE(std::ranges::max(levels), 3);
    const GlobalIndex dim = grid.dimension();
    // A finer cell that touches a coarse one has a node on one of its sides.
    std::vector<int> highest(grid.n_nodes());
    for (Index cell = 0; cell < grid.n_cells(); ++cell) {
      for (const Index node : table[cell]) highest[node] = std::max(highest[node], levels[cell]);
    }
    std::map<detail::Triple, int> by_place;
    const auto place = [&](Index node) {
      detail::Triple x{};
      std::copy_n(&mesh.coordinates[node * dim], dim, x.begin());
      return x;
    };
    for (Index node = 0; node < grid.n_nodes(); ++node) by_place[place(node)] = highest[node];
    const Basis& lattice = Basis::of(CellKind(shape, CellGeometry::quadratic));
    for (Index cell = 0; cell < grid.n_cells(); ++cell) {
      for (const BasisNode& point : lattice.nodes()) {
        detail::Triple x{};
        for (int v = 0; v < n_nodes(shape); ++v)
          x = detail::plus_times(x, point.weights[v] / 10800.0, place(table[cell][v]));
        const auto found = by_place.find(x);
        EXPECT_LE(found != by_place.end() ? found->second : 0, levels[cell] + 1);
      }
    }
  }
}

TEST(Adapt, HangingVerticesLieAtTheMeansOfCoarseOnes) {
  GridBase grid(context(), read_mesh(test::data_path("meshes/hybrid-o1-v41.msh")));
  for (int step = 0; step < 3; ++step) grid = adapt(grid, test::random_marks(grid, step, 0.05, 0));
  ASSERT_TRUE(has_hanging_nodes(grid));
  const MeshData mesh = grid.to_host();
  const detail::CellTable table = detail::cell_table(mesh);
  const auto entities = detail::to_host(context().space(), detail::hanging_entities(grid));
  std::set<Index> hanging, masters;
  for (const detail::HangingEntity& entity : entities) {
    for (int v = 0; v < 8; ++v) {
      const int count = std::popcount(entity.means[v]);
      for (int d = 0; count > 1 && d < 3; ++d) {
        double mean = 0;
        for (int w = 0; w < 8; ++w) {
          if ((entity.means[v] >> w & 1) == 0) continue;
          mean += mesh.coordinates[3 * table[entity.coarse][w] + d] / count;
          masters.insert(table[entity.coarse][w]);
        }
        EXPECT_NEAR(mesh.coordinates[3 * table[entity.fine][v] + d], mean, 1e-14);
        hanging.insert(table[entity.fine][v]);
      }
    }
  }
  EXPECT_GT(hanging.size(), 100);
  for (const Index node : hanging) EXPECT_FALSE(masters.contains(node));
}

TEST(Adapt, SetsOfTheFineGridPreventMerges) {
  for (const Shape shape : {Shape::triangle, Shape::quadrilateral}) {
    for (int kind_of_set = 0; kind_of_set < 3; ++kind_of_set) {
      const GridBase coarse = generate_grid(context(), shape, {3});
      GridBase fine = adapt_all(coarse, Mark::refine);
      const std::vector<FacetIndex> neighbors = Topology(fine).to_host();
      FacetIndex inner{0, 0};
      while (neighbors[inner.facet].cell != 1) ++inner.facet;
      if (kind_of_set == 0) fine.add_cell_set("new", {1});
      if (kind_of_set == 1) fine.add_facet_set("new", {inner});
      if (kind_of_set == 2) fine.add_node_set("new", {coarse.n_nodes()});
      const GridBase merged = adapt_all(fine, Mark::coarsen);
      EXPECT_GT(merged.n_cells(), coarse.n_cells());
      EXPECT_LT(merged.n_cells(), coarse.n_cells() + 7);
      test::expect_same_figures(test::set_measures(merged), test::set_measures(fine), 1e-13);
      if (kind_of_set < 2) continue;
      EXPECT_EQ(merged.coordinates_of(merged.node_set("new")),
                fine.coordinates_of(fine.node_set("new")));
    }
  }
}

TEST(Adapt, SurfacesInSpaceStayOnTheirCurvedCells) {
  MeshData mesh =
      generate_grid(context(), {Shape::triangle, CellGeometry::quadratic}, {2}).to_host();
  std::vector<double> bowl;
  for (std::size_t k = 0; k < mesh.coordinates.size(); k += 2) {
    const double x = mesh.coordinates[k], y = mesh.coordinates[k + 1];
    bowl.insert(bowl.end(), {x, y, x * x + y * y});
  }
  mesh.coordinates = bowl;
  mesh.embedding_dimension = 3;
  GridBase grid(context(), mesh);
  for (int step = 0; step < 5; ++step) grid = adapt(grid, test::random_marks(grid, step, 0.5, 0));
  bowl = grid.to_host().coordinates;
  EXPECT_GT(grid.n_cells(), 50);
  for (std::size_t k = 0; k < bowl.size(); k += 3)
    EXPECT_NEAR(bowl[k + 2], bowl[k] * bowl[k] + bowl[k + 1] * bowl[k + 1], 1e-14);
}

TEST(Adapt, RefineKeepsHangingNodesConstrained) {
  GridBase grid = generate_grid(context(), Shape::hexahedron, {2});
  grid =
      adapt(grid, test::marks_where(grid, [](const double* x) { return x[0] + x[1] + x[2] == 3; }));
  const GridBase fine = refine(grid);
  EXPECT_EQ(fine.n_cells(), 8 * 15);
  EXPECT_TRUE(has_hanging_nodes(fine) && has_hanging_nodes(refine(grid, 0)));
  EXPECT_EQ(std::ssize(Topology(fine).boundary_facets()), 4 * (24 + 9));
}

// Otherwise the nodes that a merge leaves hanging would lie beside the parent's straight edges.
TEST(Adapt, MovedBoxesAreNotMerged) {
  GridBase grid = adapt_all(generate_grid(context(), Shape::quadrilateral, {4}), Mark::refine);
  Grid<Quadrilateral>(grid).transform_coordinates([](const Vec<2>& x) {
    return Vec<2>{x[0] + 0.3 * x[1] * x[1], x[1]};
  });
  grid = adapt_all(grid, Mark::coarsen);
  EXPECT_EQ(grid.n_cells(), 64);
  EXPECT_EQ(adapt_all(adapt_all(grid, Mark::refine), Mark::coarsen).n_cells(), 64);
  expect_error<InputError>([&] { Checkpoint(context()).add("grid", grid); },
                           {"transform_coordinates"});
}

TEST(Adapt, RefusesWhatItCannotDo) {
  const auto at_corner = [](const double* x) { return x[0] == 1 && x[1] == 1; };
  auto grid = generate_grid<Quadrilateral>(context(), {2, 2});
  const CellData<Mark> stale = test::marks_where(grid, at_corner);
  grid = adapt(grid, stale);
  expect_error<InputError>([&] { adapt(grid, stale); }, {"marks belong to another grid"});
  expect_error<InputError>([&] { with_geometry(grid, CellGeometry::quadratic); },
                           {"hanging nodes"});
  expect_error<InputError>([&] { embed(grid, 3); }, {"hanging nodes"});
  expect_error<InputError>([&] { grid.transform_coordinates([](const Vec<2>& x) { return x; }); },
                           {"hanging nodes"});
  const auto refine_for_ever = [&](const auto& inside) {
    while (true) grid = adapt(grid, test::marks_where(grid, inside));
  };
  expect_error<InputError>([&] { refine_for_ever(at_corner); }, {"too small", "level 37"});
  expect_error<InputError>(
      [&] { refine_for_ever([](const double* x) { return x[0] == 0 && x[1] == 0; }); },
      {"too small", "level 56"});

  const MeshData slit{
      {{Shape::triangle, CellGeometry::quadratic}},
      {0, 0, 1, 0, 0, 1, 0, -1, 0.5, 0.01, 0.5, 0.5, 0, 0.5, 0.5, -0.01, 0, -0.5, 0.5, -0.5},
      {0, 1, 2, 4, 5, 6, 1, 0, 3, 7, 8, 9}};
  expect_error<InputError>([&] { adapt_all(GridBase(context(), slit), Mark::refine); },
                           {"not the node between them"});
}

}  // namespace
}  // namespace cementite
