#include <pthread.h>

#include <atomic>
#include <future>

#include "io/mesh_files.hpp"

namespace cementite::test {
namespace {

using detail::text;

constexpr const char* header = "# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET ";

/// A legacy file with one cell on the corners of the box [0, 1] x [0, 2] x [0, 3].
std::string one_cell(int type, const std::string& points) {
  const std::size_t size = split(points, ' ').size();
  return text(header, "UNSTRUCTURED_GRID\nPOINTS 8 float\n",
              "0 0 0 1 0 0 1 2 0 0 2 0 0 0 3 1 0 3 1 2 3 0 2 3\nCELLS 1 ", size + 1, "\n", size,
              " ", points, "\nCELL_TYPES 1\n", type, "\n");
}

constexpr const char* surface = R"(<VTKFile type="PolyData" version="0.1"><PolyData>
<Piece NumberOfPoints="4" NumberOfPolys="2"><Points>
<DataArray type="Float32" NumberOfComponents="3" format="ascii">0 0 0 1 0 0 0 2 0 0 0 4</DataArray>
</Points><Polys>
<DataArray type="Int32" Name="connectivity" format="ascii">0 1 2 0 3 1</DataArray>
<DataArray type="Int32" Name="offsets" format="ascii">3 6</DataArray>
</Polys></Piece></PolyData></VTKFile>
)";

class VtkInput : public MeshFileTest {
 protected:
  VtkInput() : MeshFileTest("a.vtk") {}

  void SetUp() override {
    if (!can_read_vtk()) GTEST_SKIP() << "this build lacks the VTK library";
  }

  void expect_vtu_refusal(const std::string& content, const std::vector<std::string>& parts) {
    expect_error<InputError>([&] { read(content, "a.vtu"); }, parts);
  }
};

TEST(VtkInputWithoutTheLibrary, NamesThePackage) {
  if (can_read_vtk()) GTEST_SKIP() << "this build has the VTK library";
  expect_error<InputError>([] { read_mesh(mesh_path("rod-tet10-zlib.vtu")); }, {"libvtk9-dev"});
}

TEST_F(VtkInput, HasTheCellsAndGroupsThatGmshExported) {
  const MeshData mesh = read_mesh(mesh_path("pipe-hex20-gmsh.vtk"));
  const MeshData twin = read_mesh(mesh_path("pipe-hex20-v22.msh"));
  ASSERT_EQ(mesh.cells.size(), twin.cells.size());
  for (std::size_t k = 0; k < 3 * mesh.cells.size(); ++k) {  // Gmsh has renumbered the nodes
    ASSERT_NEAR(mesh.coordinates[3 * mesh.cells[k / 3] + k % 3],
                twin.coordinates[3 * twin.cells[k / 3] + k % 3], 1e-14);
  }
  EXPECT_NEAR(measure_mesh(mesh).measure, 2.35607828753, 1e-9);
  EXPECT_EQ(mesh.facet_sets.size(), twin.facet_sets.size());

  const MeshData grouped =
      read(replaced(replaced(one_cell(10, "0 1 3 4"), "CELLS 1 5", "CELLS 3 11\n1 4\n3 0 1 4"),
                    "CELL_TYPES 1", "CELL_TYPES 3\n1\n5") +
           "CELL_DATA 3\nSCALARS CellEntityIds int 1\nLOOKUP_TABLE default\n5 6 7\n");
  EXPECT_EQ(grouped.node_sets.at("#5"), std::vector<Index>{4});
  expect_near(measure_facets(grouped, grouped.facet_sets.at("#6")).normal, {0, -1, 0});
  EXPECT_EQ(grouped.cell_sets.at("#7"), std::vector<Index>{0});
}

TEST_F(VtkInput, TakesEveryLinearCellAndWedgesOfBothSenses) {
  const struct {
    int type;
    const char* points;
    Shape shape;
    double measure;
  } cases[] = {{3, "0 4", Shape::line, 3},
               {5, "0 2 1", Shape::triangle, 1},
               {7, "0 1 5 4", Shape::quadrilateral, 3},
               {8, "0 1 3 2", Shape::quadrilateral, 2},
               {10, "0 1 3 4", Shape::tetrahedron, 1},
               {11, "0 1 3 2 4 5 7 6", Shape::hexahedron, 6},
               {12, "0 1 2 3 4 5 6 7", Shape::hexahedron, 6},
               {12, "0 1 2 2 4 5 6 6", Shape::wedge, 3},
               {13, "0 1 2 4 5 6", Shape::wedge, 3},
               {13, "0 2 1 4 6 5", Shape::wedge, 3},
               {14, "0 1 2 3 4", Shape::pyramid, 2}};
  for (const auto& [type, points, shape, measure] : cases) {
    const MeshData mesh = read(one_cell(type, points));
    EXPECT_TRUE(mesh.kind(0) == CellKind(shape)) << points;
    EXPECT_NEAR(measure_mesh(mesh).measure, measure, 1e-12) << points;
  }
}

TEST_F(VtkInput, TakesSurfacesAndStructuredGrids) {
  EXPECT_NEAR(measure_mesh(read(surface, "a.vtp")).measure, 3, 1e-12);
  const MeshData image =
      read(text(header, "STRUCTURED_POINTS\nDIMENSIONS 3 4 2\nORIGIN 1 1 1\nSPACING 1 2 3\n"));
  EXPECT_EQ(image.n_cells(), 6);
  expect_near(measure_mesh(image).centroid, {2, 4, 2.5});
}

TEST_F(VtkInput, ReadsTheSameHoweverAnEditorSavedIt) {
  for (const std::string name : {"hybrid-o1-ascii.vtu", "pipe-hex20-gmsh.vtk"}) {
    std::string windows;
    for (const char c : mesh_text(name)) windows += c == '\n' ? "\r\n" : std::string(1, c);
    const MeshData mesh = read_mesh(mesh_path(name));
    expect_same(read(windows, name), mesh);
    expect_same(read("\xEF\xBB\xBF" + windows, name), mesh);
    std::string utf16 = "\xFF\xFE";
    for (const char c : windows) utf16 += {c, '\0'};
    expect_same(read(utf16, name), mesh);
  }
}

TEST_F(VtkInput, ReadsOnSeveralThreadsWithoutAFork) {
  static std::atomic<int> forks = 0;
  pthread_atfork([] { ++forks; }, nullptr, nullptr);
  const auto read_one = [] { return read_mesh(mesh_path("rod-tet10-zlib.vtu")); };
  std::future<MeshData> meshes[4];
  for (auto& mesh : meshes) mesh = std::async(std::launch::async, read_one);
  for (auto& mesh : meshes) EXPECT_EQ(mesh.get().n_cells(), 220);
  EXPECT_EQ(forks, 0);
}

TEST_F(VtkInput, RefusesByNameWhatItDoesNotSupport) {
  expect_refusal(one_cell(7, "0 1 2 6 4"), {"a.vtk", "element 0", "polygon", "5 points"});
  expect_refusal(one_cell(6, "0 1 3 2"), {"triangle strip"});
  expect_refusal(one_cell(68, "0 1 2 3"), {"third or higher order"});
  const std::string piece = split(replaced(surface, "<Piece", "|<Piece"), '|')[1];
  const std::string two = replaced(surface, "</PolyData></VTKFile>", piece);
  expect_error<InputError>([&] { read(two, "a.vtp"); }, {"several pieces"});
  expect_error<InputError>([&] { read(surface, "a.pvtu"); }, {".pvtu", "join"});
}

TEST_F(VtkInput, RefusesCountsAndIndicesThatAreWrong) {
  const std::string xml = mesh_text("hybrid-o1-ascii.vtu");
  const std::string legacy = one_cell(10, "0 1 3 4");
  expect_vtu_refusal(replaced(xml, "Points=\"91", "Points=\"1000000000000"), {"1000000000000"});
  expect_vtu_refusal(replaced(xml, "Points=\"91", "Points=\"92"), {"a.vtu"});
  expect_vtu_refusal(replaced(xml, "Cells=\"146", "Cells=\"147"), {"a.vtu"});
  expect_vtu_refusal(replaced(xml, "Cells=\"146", "Cells=\"145"), {"is 145", "holds more"});
  expect_vtu_refusal(replaced(mesh_text("rod-tet10-zlib.vtu"), "Cells=\"220", "Cells=\"219"),
                     {"holds more"});
  expect_error<InputError>([&] { read(replaced(surface, "Polys=\"2", "Polys=\"1"), "a.vtp"); },
                           {"holds more"});
  expect_refusal(replaced(mesh_text("pipe-hex20-gmsh.vtk"), "CELLS 7", "CELLS 6"), {"a.vtk"});
  expect_vtu_refusal(legacy, {"a.vtu"});
  expect_refusal(xml, {"a.vtk"});
  expect_refusal(replaced(legacy, "POINTS 8", "POINTS 1000000000000"), {"a.vtk"});
  expect_refusal(replaced(legacy, "CELLS 1 5", "CELLS 1000000000000 5000000000000"), {"a.vtk"});
  expect_refusal(replaced(legacy, "4 0 1", "400 0 1"), {"a.vtk"});
  expect_refusal(text(header, "STRUCTURED_POINTS\nDIMENSIONS 10000 10000 10000\n"), {"a.vtk"});
  expect_refusal(one_cell(10, "0 1 3 8"), {"point 8", "there are 8"});
  expect_refusal(one_cell(10, "0 1 3 -1"), {"point -1"});
}

TEST_F(VtkInput, RefusesFilesThatAreCutShort) {
  for (const std::string name : {"hybrid-o1-ascii.vtu", "rod-tet10-zlib.vtu"}) {
    const std::string file = mesh_text(name);
    for (std::size_t cut = 2; cut < file.size(); cut += file.size() / 15) {
      SCOPED_TRACE(text(name, " less ", cut));
      expect_vtu_refusal(file.substr(0, file.size() - cut), {"a.vtu"});
    }
  }
  const std::string legacy = one_cell(10, "0 1 3 4");
  for (std::size_t cut = 2; cut < legacy.size(); cut += cut < 40 ? 1 : 9) {
    SCOPED_TRACE(cut);
    expect_refusal(legacy.substr(0, legacy.size() - cut), {"a.vtk"});
  }
}

}  // namespace
}  // namespace cementite::test
