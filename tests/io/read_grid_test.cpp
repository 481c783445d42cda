#include "cementite/fem/io/read_grid.hpp"

#include "io/mesh_files.hpp"

namespace cementite::test {
namespace {

TEST(ReadGrid, ChecksTheCellTypeThatTheProgramAsksFor) {
  const auto rod = mesh_path("rod-tet4-v41.msh");
  EXPECT_EQ(read_grid<3>(context(), rod).n_cells(), 220);
  EXPECT_EQ(read_grid<Tetrahedron>(context(), rod).n_cells(), 220);
  expect_error<InputError>([&] { read_grid<2>(context(), rod); },
                           {"rod-tet4-v41.msh", "tetrahedron"});
  expect_error<InputError>([&] { read_grid<Hexahedron>(context(), rod); }, {"hexahedron"});
}

TEST(ReadGrid, KeepsMixedCurvedCellsAndTheirTags) {
  const auto path = mesh_path("hybrid-o2-incomplete-v22.msh");
  const MeshData mesh = read_mesh(path);
  const GridBase grid = read_grid(context(), path);
  expect_same(grid.to_host(), mesh);
  EXPECT_EQ(grid.describe_cell(1),
            detail::text("cell 1 (element ", mesh.cell_tags[1], " of ", path.string(), ")"));
}

}  // namespace
}  // namespace cementite::test
