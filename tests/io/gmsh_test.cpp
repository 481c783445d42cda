#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "io/mesh_files.hpp"

namespace cementite::test {
namespace {

/// The unit square as two triangles, of which element 8 is clockwise.
constexpr const char* square = R"($MeshFormat
4.1 0 8
$EndMeshFormat
$PhysicalNames
2
1 1 "top edge"
2 1 "all"
$EndPhysicalNames
$Entities
0 1 1 0
5 0 1 0 1 1 0 1 1 0
6 0 0 0 1 1 0 1 1 0
$EndEntities
$Nodes
1 4 10 40
2 6 0 4
10
20
30
40
0 0 0
1 0 0
1 1 0
0 1 0
$EndNodes
$Elements
2 3 7 9
1 5 1 1
9 30 40
2 6 2 2
7 10 20 30
8 10 40 30
$EndElements
)";

/// A file from the bodies of three sections.
std::string msh(const std::string& entities, const std::string& nodes,
                const std::string& elements) {
  return "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Entities\n" + entities +
         "\n$EndEntities\n$Nodes\n" + nodes + "\n$EndNodes\n$Elements\n" + elements +
         "\n$EndElements\n";
}

/// An MSH 2.2 file from its nodes' coordinates, and its elements without their tags.
std::string msh2(const std::vector<std::string>& nodes, const std::vector<std::string>& elements) {
  const auto section = [](const char* name, const std::vector<std::string>& lines) {
    std::string body = detail::text("$", name, "\n", lines.size(), "\n");
    for (std::size_t i = 0; i < lines.size(); ++i) body += detail::text(i + 1, " ", lines[i], "\n");
    return detail::text(body, "$End", name, "\n");
  };
  return "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + section("Nodes", nodes) +
         section("Elements", elements);
}

template <class T>
std::string big_endian(std::initializer_list<T> values) {
  std::string out;
  for (const T value : values) {
    char raw[sizeof(T)];
    std::memcpy(raw, &value, sizeof(T));
    out.append(std::rbegin(raw), std::rend(raw));
  }
  return out;
}

class Gmsh : public MeshFileTest {};

TEST_F(Gmsh, Trap1TurnsClockwiseCellsAndKeepsFacetSetsOnTheirEdges) {
  for (const char* name :
       {"overlap-v41.msh", "overlap-tri3-v41.msh", "overlap-quad4-v41-bin.msh"}) {
    const MeshData mesh = read_mesh(mesh_path(name));
    for (Index cell = 0; cell < mesh.n_cells(); ++cell) {
      EXPECT_GT(measure_cells(mesh, {cell}).measure, 0);
    }
    const Moments right = measure_facets(mesh, mesh.facet_sets.at("#77"));
    expect_near(right.centroid, {2, 0.5, 0});
    expect_near(right.normal, {1, 0, 0});
    EXPECT_EQ(mesh.coordinates[2 * mesh.node_sets.at("pin")[0]], 0);
  }
  // The lower edge bulges by 0.3, which adds 2/3 of that to the area.
  const MeshData curved = read(msh2({"0 0 0", "0 1 0", "1 0 0", "0 .5 0", ".5 .5 0", ".5 -.3 0"},
                                    {"8 1 4 1 3 6", "9 0 1 2 3 4 5 6"}));
  EXPECT_NEAR(measure_mesh(curved).measure, 0.7, 1e-12);
  EXPECT_LT(measure_facets(curved, curved.facet_sets.at("#4")).normal[1], -0.5);
}

TEST_F(Gmsh, Trap1NamesATangledCellAndTurnsAnInvertedOne) {
  expect_refusal(msh2({"0 0 0", "1 0 0", "0 1 0", "1 1 0"}, {"15 0 1", "3 0 1 2 3 4"}),
                 {"a.msh: element 2 is tangled"});
  const auto triangle = [](const char* middle) {
    return msh2({"0 0 0", "1 0 0", "0 1 0", middle, ".5 .5 0", "0 .5 0"}, {"9 0 1 2 3 4 5 6"});
  };
  EXPECT_NO_THROW(read(triangle(".25 0 0")));  // a quarter-point cell
  expect_refusal(triangle(".2 0 0"), {"element 1 is tangled"});
  const auto solid = [](const char* last, const char* cell) {
    return msh2({"0 0 0", "1 0 0", "1 1 0", "0 1 0", "0 0 1", "1 0 1", last, "0 1 1"}, {cell});
  };
  expect_refusal(solid(".4 .4 .4", "5 0 1 2 3 4 5 6 7 8"), {"element 1 is tangled"});
  expect_refusal(solid("1 1 1", "6 0 1 2 4 6 5 8"), {"element 1 is tangled"});
  expect_refusal(solid("1 1 1", "7 0 1 2 4 3 5"), {"element 1 is tangled"});
  for (const char* cell :
       {"4 0 2 1 4 5", "5 0 5 6 7 8 1 2 3 4", "6 0 1 4 2 5 8 6", "7 0 4 3 2 1 5"}) {
    EXPECT_GT(measure_mesh(read(solid("1 1 1", cell))).measure, 0.16);
  }
  expect_refusal(solid("1 1 1", "4 0 1 2 3 4"), {"element 1 is degenerate"});
  expect_refusal(solid("1 1 1", "5 0 1 2 3 3 5 6 7 7"), {"element 1 lists a node twice"});
}

TEST_F(Gmsh, Trap1FindsACellThatIsTangledOnlyBetweenItsNodes) {
  // The Jacobian is positive at all six nodes.
  expect_refusal(msh2({"0 0 0", "1 0 0", "0 1 0", "0.7 -0.6 0", "-0.1 1.2 0", "-0.1 1 0"},
                      {"9 0 1 2 3 4 5 6"}),
                 {"element 1 is tangled"});
}

TEST_F(Gmsh, Trap2HoldsACellOfOverlappingGroupsOnce) {
  const MeshData old = read_mesh(mesh_path("overlap-v22.msh"));
  expect_same(old, read_mesh(mesh_path("overlap-v41.msh")));
  EXPECT_EQ(old.cell_sets.at("whole").size(), 35U);
  // Repeats that lie apart, one of them reversed; and one tag for groups of two dimensions.
  const MeshData mesh = read(msh2({"0 0 0", "1 0 0", "1 1 0", "0 1 0"},
                                  {"1 2 1 1 1 2", "2 2 1 1 1 2 3", "2 2 1 1 1 3 4", "2 2 2 1 3 2 1",
                                   "2 2 3 1 1 3 4", "2 2 3 1 1 2 3"}));
  EXPECT_EQ(mesh.cell_tags, (std::vector<GlobalIndex>{2, 3}));
  EXPECT_EQ(mesh.cell_sets,
            (decltype(mesh.cell_sets){{"#1", {0, 1}}, {"#2", {0}}, {"#3", {0, 1}}}));
  EXPECT_EQ(mesh.facet_sets.at("#1").size(), 1U);
}

TEST_F(Gmsh, Trap3UnitesTheEntitiesAndCellTypesOfAGroup) {
  const MeshData mesh = read_mesh(mesh_path("hybrid-o1-v41.msh"));
  std::set<Shape> shapes;
  for (const FacetIndex facet : mesh.facet_sets.at("bottom"))
    shapes.insert(mesh.kind(facet.cell).shape);
  EXPECT_EQ(shapes, (std::set{Shape::hexahedron, Shape::wedge}));
  const Moments bottom = measure_facets(mesh, mesh.facet_sets.at("bottom"));
  EXPECT_NEAR(bottom.measure, 2, 1e-9);
  expect_near(bottom.normal, {0, 0, -1});
}

TEST_F(Gmsh, Trap4NeedsNoGroupsButMissesTheCells) {
  std::string file = square;
  file.erase(file.find("$Phys"), file.find("$Nodes") - file.find("$Phys"));
  const MeshData mesh = read(file);
  EXPECT_EQ(mesh.n_cells(), 2);
  EXPECT_TRUE(mesh.cell_sets.empty() && mesh.facet_sets.empty());
  expect_refusal(mesh_text("pipe-boundary-only-v41.msh"), {"no 3D cells", "add a Physical Volume"});
  expect_refusal(replaced(msh2({"0 0 0", "1 1 0"}, {"1 2 1 1 1 2"}), "$Nodes",
                          "$PhysicalNames\n1\n2 1 \"plate\"\n$EndPhysicalNames\n$Nodes"),
                 {"no 2D cells", "add a Physical Surface"});
}

TEST_F(Gmsh, Trap5TakesTagsAsLabels) {
  const MeshData dense = read_mesh(mesh_path("rod-tet4-v41.msh"));
  const MeshData sparse = read_mesh(mesh_path("rod-tet4-v41-sparse.msh"));
  EXPECT_NE(dense.cell_tags, sparse.cell_tags);
  expect_same(dense, sparse);
  const std::string huge = "9000000000000000000";  // no table of that size fits in memory
  expect_same(
      read(replaced(replaced(replaced(square, "\n10\n", "\n" + huge + "\n"), "7 10", "7 " + huge),
                    "8 10", "8 " + huge)),
      read(square));
}

TEST_F(Gmsh, Trap6KeepsANodeThatNoCellUsesOutOfAllCells) {
  const MeshData mesh = read_mesh(mesh_path("plate-tri3-v41-saveall.msh"));
  EXPECT_EQ(std::ssize(std::set(mesh.cells.begin(), mesh.cells.end())), mesh.n_nodes() - 1);
  // Nor does it lift a flat mesh out of its plane.
  EXPECT_EQ(read(msh2({"0 0 0", "1 0 0", "0 1 0", "5 5 5"}, {"2 0 1 2 3"})).dimension(), 2);
}

TEST_F(Gmsh, KeepsTheOrderAndTheTagsOfTheFile) {
  const MeshData mesh = read(square);
  EXPECT_EQ(mesh.coordinates, (std::vector<double>{0, 0, 1, 0, 1, 1, 0, 1}));
  EXPECT_EQ(mesh.cells, (std::vector<Index>{0, 1, 2, 2, 3, 0}));
  EXPECT_EQ(mesh.facet_sets.at("top edge"), (std::vector<FacetIndex>{{1, 0}}));
  EXPECT_EQ(mesh.cell_tags, (std::vector<GlobalIndex>{7, 8}));
}

TEST_F(Gmsh, ReadsSurfacesAndCurvesInSpaceInTheSenseOfTheFile) {
  const MeshData shell = read(replaced(square, "1 1 0\n0 1 0", "1 0.6 0.8\n0 0.6 0.8"));
  EXPECT_EQ(shell.embedding_dimension, 3);
  EXPECT_EQ(shell.cells, (std::vector<Index>{0, 1, 2, 0, 3, 2}));
  EXPECT_NEAR(measure_mesh(shell).measure, 1, 1e-12);
  expect_near(measure_facets(shell, shell.facet_sets.at("top edge")).centroid, {0.5, 0.6, 0.8});
  const MeshData plane = read(msh2({"3 4 7", "0 0 7", "1.5 2 7"}, {"8 0 1 2 3"}));
  EXPECT_EQ(plane.embedding_dimension, 2);
  EXPECT_NEAR(measure_mesh(plane).measure, 5, 1e-12);
  const MeshData fork =
      read(msh2({"0 0 0", "1 0 0", "0 2 0", "0 0 3"}, {"1 0 1 2", "1 0 1 3", "1 0 1 4"}));
  EXPECT_EQ(fork.embedding_dimension, 3);
  EXPECT_NEAR(measure_mesh(fork).measure, 6, 1e-12);
  expect_refusal(msh2({"0 0 0", "2 0 2", "0 1 0", "1 1 1"}, {"3 0 1 2 3 4"}),
                 {"element 1 is tangled"});
}

TEST_F(Gmsh, TurnsLinesAndGivesTheirEndsSets) {
  const auto file =
      msh("1 1 0 0  1 2 0 0 1 3  1 0 0 0 2 0 0 0 0", "1 3 1 3  1 1 0 3  1 2 3  0 0 0  1 0 0  2 0 0",
          "2 3 1 3  0 1 15 1  1 3  1 1 1 2  2 1 2  3 3 2");
  const MeshData mesh = read(file);
  EXPECT_EQ(mesh.cells, (std::vector<Index>{0, 1, 1, 2}));
  EXPECT_EQ(mesh.facet_sets.at("#3"), (std::vector<FacetIndex>{{1, 1}}));
  EXPECT_EQ(mesh.node_sets.at("#3"), std::vector<Index>{2});
  expect_refusal(replaced(file, "1 0 0  2", "3 0 0  2"), {"overlap", "element 2", "element 3"});
}

TEST_F(Gmsh, TellsPointGroupsFromCurveGroups) {
  const MeshData mesh = read(msh("1 1 0 1  1 0 0 0 1 7  1 0 0 0 1 1 1 1 -7 0  1 0 0 0 1 1 1 0 0",
                                 "1 4 1 4  3 1 0 4  1 2 3 4  0 0 0  1 0 0  0 1 0  0 0 1",
                                 "3 3 1 3  0 1 15 1  1 1  1 1 1 1  2 4 3  3 1 4 1  3 1 2 3 4"));
  EXPECT_EQ(mesh.node_sets.at("#7:points"), std::vector<Index>{0});
  EXPECT_EQ(mesh.node_sets.at("#7:curves"), (std::vector<Index>{2, 3}));
}

TEST_F(Gmsh, TakesOtherSpellingsOfTheSameMesh) {
  const MeshData mesh = read(square);
  const std::string comments = "$Comments\nnot $Nodes\n$EndComments\n\n# a remark\n";
  expect_same(read(comments + replaced(square, "$Nodes", comments + "$Nodes") + comments), mesh);
  expect_same(read(replaced(square, "1 1 0\n0 1 0", "+1.0E0\t1D+00 -0\n.0 1. 1e-17")), mesh);
  expect_same(read(replaced(square, "5 0 1", "5 -1.797693134862316e+308 1")), mesh);
  const std::string again = "$EndElements\n$Elements\n1 1 8 8\n2 6 2 1\n8 10";
  expect_same(read(replaced(replaced(replaced(square, "2 3 7 9", "2 2 7 9"), "2 6 2 2", "2 6 2 1"),
                            "8 10", again)),
              mesh);
}

TEST_F(Gmsh, TakesParametricNodesAndPartitionTagsOfMsh2) {
  const std::string plain = msh2({"0 0 0", "1 0 0", "0 1 0"}, {"2 2 1 1 1 2 3"});
  const std::string rich =
      msh2({"0 0 0 0 1", "1 0 0 1 1 .5", "0 1 0 2 1 .5 .5"}, {"2 5 1 1 2 1 -2 1 2 3"});
  expect_same(read(replaced(replaced(rich, "$Nodes", "$ParametricNodes"), "$EndNodes",
                            "$EndParametricNodes")),
              read(plain));
}

TEST_F(Gmsh, TakesBinaryOfTheOtherByteOrder) {
  const std::string header = big_endian({1}) + "\n$EndMeshFormat\n$Nodes\n";
  const std::string first = big_endian({0.25, 0.0, 0.0});
  const std::string second = big_endian({3.0, 0.0, 0.0});
  const auto sizes = big_endian<GlobalIndex>;
  const std::string files[] = {
      "4.1 1 4\n" + header + big_endian({1, 2, 1, 2, 1, 1, 0, 2, 1, 2}) + first + second +
          "\n$EndNodes\n$Elements\n" + big_endian({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}),
      "4.1 1 8\n" + header + sizes({1, 2, 1, 2}) + big_endian({1, 1, 0}) + sizes({2, 1, 2}) +
          first + second + "\n$EndNodes\n$Elements\n" + sizes({1, 1, 1, 1}) +
          big_endian({1, 1, 1}) + sizes({1, 1, 1, 2}),
      "2.2 1 8\n" + header + "2\n" + big_endian({1}) + first + big_endian({2}) + second +
          "\n$EndNodes\n$Elements\n1\n" + big_endian({1, 1, 0, 1, 1, 2})};
  for (const std::string& file : files) {
    const MeshData mesh = read("$MeshFormat\n" + file + "\n$EndElements\n");
    EXPECT_EQ(mesh.coordinates, (std::vector<double>{0.25, 3}));
    EXPECT_EQ(mesh.cells, (std::vector<Index>{0, 1}));
  }
}

TEST_F(Gmsh, RefusesByNameWhatItDoesNotSupport) {
  expect_refusal("$MeshFormat\n3 0 8\n", {"line 2", "MSH 3", "-format msh41"});
  expect_refusal(replaced(square, "2 6 2 2", "2 6 21 2"), {"line 30", "third-order triangle"});
  expect_refusal(msh2({}, {"92 0 1 2 3"}), {"third-order hexahedron", "-order 1 or 2"});
  expect_refusal(msh2({}, {"999 0 1 2 3"}), {"element type 999 is unknown"});
}

TEST_F(Gmsh, RefusesBadGeometry) {
  expect_refusal(replaced(square, "1 1 0\n0 1 0", "1 1 0\n0.9 0.1 0"),
                 {"element 7 and element 8 overlap"});
  expect_refusal(replaced(square, "9 30 40", "9 20 40"),
                 {"element 9", "'top edge'", "not a facet"});
  expect_refusal(msh("0 0 0 0", "0 0 0 0", "0 0 0 0"), {"no cells"});
}

TEST_F(Gmsh, RefusesAHeaderThatClaimsMoreThanTheFileHolds) {
  const std::string many = "1000000000000";
  expect_refusal(replaced(square, "1 4 10", "1 " + many + " 10"), {"line 15", many});
  expect_refusal(replaced(square, "2 3 7 9", "2 " + many + " 7 9"), {"line 27", many});
  expect_refusal(replaced(msh2({"0 0 0"}, {}), "$Nodes\n1", "$Nodes\n" + many), {"line 5", many});
}

TEST_F(Gmsh, RefusesMoreMembersOfGroupsThanTheLimit) {
  std::string entities = "0 1 0 0\n1 0 0 0 1 0 0 30000";
  std::string elements = "1 30000 1 30000\n1 1 1 30000";
  for (int i = 1; i <= 30000; ++i) {
    entities += detail::text(' ', i);
    elements += detail::text('\n', i, " 1 2");
  }
  expect_refusal(msh(entities + " 0", "1 2 1 2\n1 1 0 2\n1 2\n0 0 0 1 0 0", elements),
                 {"a.msh", "900000000 elements"});
}

TEST_F(Gmsh, SaysWhereAFileIsDamaged) {
  expect_refusal(replaced(square, "1 1 0\n0 1 0", "1,5 1 0\n0 1 0"), {"a.msh, line 23", "'1,5'"});
  expect_refusal(replaced(square, "1 1 0\n0 1 0", "nan 1 0\n0 1 0"), {"line 23", "finite"});
  expect_refusal(replaced(square, "8 10 40", "8 10 41"), {"line 32", "element 8", "node 41"});
  expect_refusal(replaced(square, "8 10 40", "7 10 40"), {"two elements have the tag 7"});
  expect_refusal(replaced(square, "20\n30", "30\n30"), {"line 19", "two nodes have the tag 30"});
  expect_refusal(replaced(square, "1 4 10", "1 5 10"), {"line 15", "announces 5 nodes"});
  expect_refusal(replaced(square, "2 6 0 4", "2 6 0 4000000000000"), {"line 16", "4000000000000"});
  expect_refusal(replaced(square, "2 6 2 2", "2 6 2 -2"), {"line 30", "'-2'"});
  expect_refusal(mesh_text("rod-tet4-v41-bin.msh").substr(0, 9000), {", byte ", "truncated"});
}

}  // namespace
}  // namespace cementite::test
