#include "parts/parts.hpp"
#include "adapt/measures.hpp"
#include "cementite/fem/io/checkpoint/mesh_fingerprint.hpp"
#include "dofs/meshes.hpp"
#include "support/any.hpp"
#include "support/fields.hpp"

namespace cementite {
namespace {

GridBase after_random_steps(GridBase grid, int first, int end) {
  for (int step = first; step < end; ++step) {
    const double share = std::min(0.5, 15.0 / static_cast<double>(grid.n_global_cells()));
    grid = adapt(grid, test::random_marks(grid, step, share, step < 2 ? 0 : 0.4));
  }
  return grid;
}

/// The fingerprint tells the cells' order and geometry, and the dofs how they are connected.
test::Figures describe(const GridBase& grid) {
  test::Figures figures = test::set_measures(grid);
  const detail::MeshFingerprint print = detail::FingerprintCache().of(grid);
  figures["projection"] = print.projections[0];
  figures["cells"] = static_cast<double>(grid.n_global_cells());
  figures["dofs"] = static_cast<double>(test::Dofs(grid, {{"u", Family::lagrange, 2, 1}}).ndofs());
  figures["skin"] = static_cast<double>(grid.count(named_facets(grid, "skin")));
  const std::vector<FacetIndex> boundary = Topology(grid).boundary_facets();
  figures["boundary"] = static_cast<double>(grid.count(boundary));
  return figures;
}

TEST(AdaptOnParts, TheMeshDoesNotDependOnTheParts) {
  int number = 0;
  for (const MeshData& mesh : test::varied_meshes()) {
    if (mesh.source.empty() && mesh.kinds[0].geometry == CellGeometry::serendipity) continue;
    SCOPED_TRACE(name(mesh.kinds[0]) + " " + mesh.source);
    const test::Figures expected = describe(after_random_steps({test::context(), mesh}, 0, 5));
    const bool scattered = ++number % 2 == 0;
    test::on_parts(scattered ? 3 : 4, [&](const Context& parts) {
      const GridBase grid(parts, mesh, scattered ? test::scattered() : PartitionOptions{});
      test::expect_same_figures(describe(after_random_steps(grid, 0, 5)), expected, 1e-12);
    });
  }
}

TEST(AdaptOnParts, TheLoadStaysEvenAndNoPartHoldsAll) {
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron}) {
    test::on_parts(3, [&](const Context& parts) {
      GridBase grid = generate_grid(parts, shape, {4});
      for (double radius = 1; grid.n_global_cells() < 30000; radius *= 0.85) {
        grid = adapt(grid, test::marks_where(grid, [&](const double* x) {
                       return std::hypot(x[0] - 1, x[1] - 1, x[2] - 1) < radius;
                     }));
        const double mean =
            static_cast<double>(grid.n_global_cells()) / parts.communicator().size();
        EXPECT_LE(grid.n_owned_cells(), 1.1 * mean + 1);
      }
      EXPECT_LT(grid.n_cells(), 0.65 * static_cast<double>(grid.n_global_cells()));
    });
  }
}

/// The coordinates of the centres of a set's facets along the other axes, from all parts, sorted.
std::vector<std::array<long, 3>> facet_centers(const GridBase& grid, const std::string& set,
                                               int without_axis, int axis_to_first = 0) {
  const MeshData mesh = grid.to_host();
  const ReferenceShape shape = reference_shape(grid.shape());
  std::vector<std::array<long, 3>> centers;
  for (const auto [cell, facet] : grid.facet_set(set)) {
    if (cell >= grid.n_owned_cells()) continue;
    std::array<long, 3>& center = centers.emplace_back();
    for (int k = 0; k < shape.dim * shape.facets[facet].size; ++k) {
      const Index node =
          mesh.cells[cell * shape.n_vertices + shape.facets[facet].vertices[k / shape.dim]];
      if (k % shape.dim != without_axis)
        center[k % shape.dim] +=
            std::lround(3e6 * mesh.coordinates[node * shape.dim + k % shape.dim]);
    }
    std::swap(center[0], center[axis_to_first]);
  }
  centers = grid.context().communicator().concatenate(centers);
  std::ranges::sort(centers);
  return centers;
}

void add_periodic(const GridBase& grid, const std::vector<PeriodicPair>& pairs) {
  const test::Dofs dofs(grid, {{"u", Family::lagrange, 1, 1}});
  ConstraintHandler constraints(dofs);
  constraints.add(Periodic{"u", pairs});
}

TEST(AdaptOnParts, PeriodicSidesKeepMatching) {
  for (const Shape shape :
       {Shape::triangle, Shape::quadrilateral, Shape::tetrahedron, Shape::hexahedron}) {
    for (const int n_parts : {1, 3}) {
      test::on_parts(n_parts, [&](const Context& parts) {
        SCOPED_TRACE(name(shape));
        const int dim = reference_shape(shape).dim;
        const std::vector<PeriodicPair> pairs{{"left", "right"}, {"bottom", "top"}};
        GridBase grid = generate_grid(
            parts, shape, dim == 2 ? std::vector<Index>{3, 1} : std::vector<Index>{3, 2, 1});
        add_periodic(grid, pairs);
        for (int step = 0; step < dim; ++step)
          grid = adapt(grid,
                       test::marks_where(grid, [](const double* x) { return x[0] + x[1] == -2; }));
        EXPECT_GT(facet_centers(grid, "right", 0).size(), dim == 2 ? 1 : 4);
        for (int step = 0; step < 7; ++step) {
          grid = after_random_steps(grid, step, step + 1);
          EXPECT_EQ(facet_centers(grid, "left", 0), facet_centers(grid, "right", 0));
          EXPECT_EQ(facet_centers(grid, "bottom", dim - 1), facet_centers(grid, "top", dim - 1));
        }
        add_periodic(grid, pairs);
      });
    }
  }
}

// The two sides are isosceles, so a tie decides their refinement edges.
TEST(AdaptOnParts, RotatedSidesKeepMatching) {
  MeshData mesh{{Shape::tetrahedron}, {0, 0, -0.4, 0, 0, 0.4, 1, 0, 0, 0, 1, 0}, {0, 2, 3, 1}};
  GridBase grid(test::context(), mesh);
  for (const FacetIndex facet : Topology(grid).boundary_facets()) {
    const auto nodes = facet_nodes(grid, {facet});
    if (nodes == std::vector<Index>{0, 1, 2}) grid.add_facet_set("xz", {facet});
    if (nodes == std::vector<Index>{0, 1, 3}) grid.add_facet_set("yz", {facet});
  }
  add_periodic(grid, {{"xz", "yz", [](const Vec<3>& x) { return Vec<3>{-x[1], x[0], x[2]}; }}});
  grid = adapt(grid, CellData(grid, Mark::refine));
  for (int step = 0; step < 10; ++step) {
    grid = after_random_steps(grid, step, step + 1);
    EXPECT_EQ(facet_centers(grid, "xz", 1), facet_centers(grid, "yz", 0, 1));
  }
  EXPECT_GT(grid.facet_set("xz").size(), 4);
}

TEST(AdaptOnParts, ARestartGrowsTheGridAgainAndGoesOn) {
  for (const MeshData& mesh : test::varied_meshes()) {
    if (mesh.dimension() < 3 || (mesh.source.empty() && mesh.kinds[0].shape != Shape::hexahedron))
      continue;
    SCOPED_TRACE(name(mesh.kinds[0]) + " " + mesh.source);
    const GridBase saved = after_random_steps({test::context(), mesh}, 0, 4);
    const test::Figures expected = describe(after_random_steps(saved, 4, 6));
    const test::Dofs saved_dofs(saved, {{"u", Family::lagrange, 1, 1}});
    const Vector<double> saved_u = test::wavy(saved_dofs);
    test::on_parts(3, [&](const Context& parts) {
      const test::SharedFolder folder(parts);
      folder.on_first([&] {
        Checkpoint checkpoint(test::context());
        checkpoint.add("grid", saved);
        checkpoint.add("u", saved_dofs, saved_u);
        checkpoint.write(folder / "one.ckpt");
      });
      const Restart restart(parts, folder / "one.ckpt");
      const GridBase grid = restart.grid("grid", GridBase(parts, mesh));
      const test::Dofs dofs(grid, {{"u", Family::lagrange, 1, 1}});
      auto u = allocate_vector(dofs);
      restart.read("u", dofs, u);
      axpby(-1, test::wavy(dofs), 1, u);
      EXPECT_LT(norm(u), 1e-10);
      test::expect_same_figures(describe(after_random_steps(grid, 4, 6)), expected, 1e-12);

      Checkpoint again(parts);
      again.add("grid", grid);
      again.write(folder / "three.ckpt");
      folder.on_first([&] {
        const Restart back(test::context(), folder / "three.ckpt");
        test::expect_same_figures(describe(back.grid("grid", GridBase(test::context(), mesh))),
                                  describe(saved), 1e-12);
      });
    });
  }
}

TEST(AdaptOnParts, ARestartRefusesAnotherInitialMesh) {
  const test::ScratchFolder folder;
  const GridBase box = generate_grid(test::context(), Shape::quadrilateral, {3});
  const GridBase triangles = generate_grid(test::context(), Shape::triangle, {3});
  Checkpoint checkpoint(test::context());
  checkpoint.add("grid", after_random_steps(box, 0, 3));
  test::expect_error<InputError>(
      [&] { checkpoint.add("other", refine(after_random_steps(triangles, 0, 1))); },
      {"call those before adapt"});
  checkpoint.write(folder.path() / "a.ckpt");
  const Restart restart(test::context(), folder.path() / "a.ckpt");
  const auto read = [&](const GridBase& initial) {
    return [&] { (void)restart.grid("grid", initial); };
  };
  test::expect_error<InputError>(read(refine(box)), {"refinement of 9 cells"});
  test::expect_error<InputError>(read({test::context(), test::scrambled(box.to_host())}), {"mesh"});
}

}  // namespace
}  // namespace cementite
