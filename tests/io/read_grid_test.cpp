#include "cementite/fem/readers/read_grid.hpp"

#include <algorithm>

#include "cementite/fem/io/vtu.hpp"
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

class ReadAndWrite : public MeshFileTest {};

TEST_F(ReadAndWrite, BringsASetNameWithMarkupAndQuotesToVtkIntact) {
  const std::string name = "a<b> & \"c\" 'd' &amp;";
  std::vector<std::string> paths;
  for (const MeshData& mesh :
       {read(replaced(mesh_text("overlap-v41.msh"), "steel", name), "a.msh"),
        read(mesh_text("flat-quadratic.inp") + "*Elset, elset=\"" + name + "\"\n7\n", "a.inp")}) {
    VtuFile file(GridBase(context(), mesh));
    file.add_cell_sets();
    paths.push_back(file.write(folder / std::to_string(paths.size())));
  }
  const auto files = read_all_with_vtk(paths);
  if (!files) GTEST_SKIP() << "VTK is not installed";

  EXPECT_EQ(std::ranges::count(files->at(0).at("cell " + name), 1.0), 26);
  EXPECT_EQ(files->at(1).at("cell " + name), (std::vector<double>{0, 0, 1, 0}));
}

TEST_F(ReadAndWrite, ReadsOurOwnOutputWholeOrNotAtAll) {
  if (!can_read_vtk()) GTEST_SKIP() << "this build lacks the VTK library";
  for (const char* name : {"hybrid-o2-incomplete-v22.msh", "pipe-hex27-v41.msh"}) {
    const MeshData mesh = read_mesh(mesh_path(name));
    const auto path = VtuFile(GridBase(context(), mesh)).write(folder / "out");
    const MeshData back = read_mesh(path);
    EXPECT_TRUE(
        std::equal(mesh.coordinates.begin(), mesh.coordinates.end(), back.coordinates.begin()))
        << name;
    EXPECT_TRUE(back.kinds == mesh.kinds && std::ranges::is_permutation(back.cells, mesh.cells))
        << name;
    EXPECT_NEAR(measure_mesh(back).measure, measure_mesh(mesh).measure, 1e-12) << name;

    const std::string file = file_text(path);
    const std::string fewer = replaced(file, detail::text("Cells=\"", mesh.n_cells()), "Cells=\"9");
    expect_error<InputError>([&] { read(fewer, "a.vtu"); }, {"is 9", "holds more"});
    for (std::size_t cut = 50; cut < file.size(); cut *= 2) {
      SCOPED_TRACE(cut);
      expect_error<InputError>([&] { read(file.substr(0, file.size() - cut), "a.vtu"); },
                               {"a.vtu"});
    }
  }
}

}  // namespace
}  // namespace cementite::test
