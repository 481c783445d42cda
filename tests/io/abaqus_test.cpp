#include <algorithm>
#include <cmath>

#include "io/mesh_files.hpp"

namespace cementite::test {
namespace {

using detail::text;

/// Lines 1 to 9 of a file: the corners of the box [0, 1] x [0, 2] x [0, 3].
constexpr const char* corners = R"(*Node
1, 0, 0, 0
2, 1, 0, 0
3, 1, 2, 0
4, 0, 2, 0
5, 0, 0, 3
6, 1, 0, 3
7, 1, 2, 3
8, 0, 2, 3
)";

/// One element on these corners, in line 11. More can follow from line 12 on.
std::string element(const std::string& type, const std::string& nodes) {
  return text(corners, "*Element, type=", type, ", elset=All\n9, ", nodes, "\n");
}

std::string brick() { return element("C3D8", "1, 2, 3, 4, 5, 6, 7, 8"); }

std::string assembly(const std::string& part, const std::string& body) {
  return text("*Part, name=P\n", part, "*End Part\n*Assembly\n", body, "*End Assembly\n");
}

std::string instance(const std::string& name, const std::string& body = "") {
  return text("*Instance, name=", name, ", part=P\n", body, "*End Instance\n");
}

class Abaqus : public MeshFileTest {
 protected:
  Abaqus() : MeshFileTest("a.inp") {}
};

TEST_F(Abaqus, RefusesConstraintsUnlessToldToIgnoreThem) {
  expect_refusal(brick() + "*Tie, name=T, cyclic symmetry\nA, B\n*MPC\nTIE, 1, 2\n",
                 {"a.inp, line 12", "*Tie", "*MPC", "--ignore tie,mpc"});
  EXPECT_EQ(read_mesh(folder / "a.inp", {.ignore = {"*TIE", "mpc"}}).n_cells(), 1);
}

TEST_F(Abaqus, JoinedFilesLoseNoCells) {
  const std::string first = brick() + "*Boundary\n1, 1, 3\n";
  const std::string second =
      "*Node\n9, 0, 0, 6\n10, 1, 0, 6\n11, 1, 2, 6\n12, 0, 2, 6\n"
      "*Element, type=C3D8\n10, 5, 6, 7, 8, 9, 10, 11, 12\n";
  EXPECT_EQ(read(first + "\xEF\xBB\xBF" + second).n_cells(), 2);
  std::string wide;
  for (const char c : second) wide += {'\0', c};
  expect_refusal(first + wide, {"line 14", "zero byte"});
}

TEST_F(Abaqus, Trap7MakesEachInstanceACopyThatIsMovedAndThenTurned) {
  const MeshData mesh = read_mesh(mesh_path("assembly.inp"));
  EXPECT_EQ(mesh.cell_tags, (std::vector<GlobalIndex>{1, 2, 1, 2, 1, 2}));
  expect_near(measure_cells(mesh, mesh.cell_sets.at("Block-1.Body")).centroid, {1.5, 0.5, 0.25});
  expect_near(measure_cells(mesh, mesh.cell_sets.at("Block-2.Body")).centroid, {3.5, 2.5, 0.25});
  const Moments tip = measure_facets(mesh, mesh.facet_sets.at("Block-2.Tip"));
  expect_near(tip.centroid, {3.5, 4, 0.25});
  expect_near(tip.normal, {0, 1, 0});
  expect_near(measure_facets(mesh, mesh.facet_sets.at("Load")).normal, {0, 0, 1});
  EXPECT_EQ(mesh.node_sets.at("Block-2.Root"), (std::vector<Index>{12, 15, 18, 21}));
  EXPECT_EQ(mesh.node_sets.at("Fixed"), (std::vector<Index>{0, 3, 6, 9, 24, 25, 26}));

  // A third of a turn about a diagonal takes (x, y, z) to (z, x, y).
  const MeshData turned =
      read(assembly(brick(), instance("I", "10, 20, 30\n1, 1, 1, 2, 2, 2, 120\n")));
  expect_near(measure_mesh(turned).centroid, {31.5, 10.5, 21});
}

TEST_F(Abaqus, Trap7TakesMeshesInsideInstancesAndNamesThroughThem) {
  const MeshData mesh =
      read(assembly("", instance("A", brick()) + instance("\"B 2\"", "5,\n" + brick())) +
           "*Elset, elset=Second\n\"b 2\".ALL\n*Nset, nset=Ends\nA.1, \"B 2\".7\n"
           "*Surface, name=Tops\nA.All, S2\n\"B 2.9\", S2\n");
  EXPECT_EQ(mesh.n_nodes(), 16);
  expect_near(measure_cells(mesh, mesh.cell_sets.at("Second")).centroid, {5.5, 1, 1.5});
  EXPECT_EQ(mesh.cell_sets.at("B 2.All"), std::vector<Index>{1});
  EXPECT_EQ(mesh.node_sets.at("Ends"), (std::vector<Index>{0, 14}));
  expect_near(measure_facets(mesh, mesh.facet_sets.at("Tops")).centroid, {3, 1, 3});
}

TEST_F(Abaqus, Trap7RefusesByNameWhatItDoesNotSupport) {
  for (const auto& [line, name] : {std::pair("*NGEN", "*NGEN"),
                                   {"*Elgen, elset=a", "*Elgen"},
                                   {"*NCopy, shift", "*NCopy"},
                                   {"*Imperfection, file=a", "*Imperfection"},
                                   {"*Node, system=C", "SYSTEM=C"},
                                   {"*Element, type=SPRINGA", "SPRINGA"},
                                   {"*Element, type=COH3D8", "COH3D8"},
                                   {"*Element, type=C3D15V", "C3D15V"},
                                   {"*Element, type=C3D8, offset=8", "'offset'"},
                                   {"*Surface, name=a, type=CYLINDER", "TYPE=CYLINDER"},
                                   {"*Surface, name=a, combine=UNION", "'combine'"},
                                   {"*Instance, name=a, library=b", "'library'"}}) {
    expect_refusal(text(brick(), line, "\n1, 2\n"), {"a.inp, line 12", name, "not supported"});
  }
}

TEST_F(Abaqus, Trap8LetsTheTypeSayHowManyNodesFollow) {
  const MeshData clean = read(brick() + "10, 2, 3, 4, 1, 6, 7, 8, 5\n");
  for (const char* spelling : {"1, 2, 3, 4, 5, 6, 7, 8,\n10, 2, 3, 4, 1, 6, 7, 8, 5,",
                               "1, 2, 3,\n4, 5, 6, 7, 8,\n10,\n2, 3, 4, 1,\n** on\n6, 7, 8, 5",
                               "1, 2, 3, 4\n5, 6, 7, 8\n10, 2, 3, 4, 1, 6, 7, 8, 5"}) {
    expect_same(read(element("C3D8", spelling)), clean);
  }
  expect_refusal(element("C3D8", "1, 2, 3, 4, 5, 6, 7,\n10, 2, 3, 4, 1, 6, 7, 8, 5"),
                 {"line 11", "element 9", "8 nodes"});
  expect_refusal(element("C3D4", "1, 2, 3, 4, 5"), {"line 11", "4 nodes of a C3D4"});

  const MeshData wrapped = read_mesh(mesh_path("flat-quadratic.inp"));
  EXPECT_EQ(wrapped.cell_tags, (std::vector<GlobalIndex>{100, 110, 7, 5000}));
  EXPECT_NEAR(measure_cells(wrapped, {1}).measure, 3, 1e-12);
}

TEST_F(Abaqus, OrdersNodesAsGmshDoesInItsExports) {
  for (const auto& [inp, msh] : {std::pair("rod-c3d10-gmsh.inp", "rod-tet10-v41-bin.msh"),
                                 {"pipe-c3d27-gmsh.inp", "pipe-hex27-v41.msh"}}) {
    const MeshData mesh = read_mesh(mesh_path(inp));
    const MeshData twin = read_mesh(mesh_path(msh));
    EXPECT_EQ(mesh.cells, twin.cells) << inp;
    for (const auto& [name, set] : twin.facet_sets) EXPECT_TRUE(mesh.facet_sets.at(name) == set);
  }
}

// The nodes of each side are those of Abaqus's manual.
TEST_F(Abaqus, NumbersTheSidesOfEveryShape) {
  const struct {
    const char* type;
    const char* nodes;
    const char* stem;
    const char* sides;
  } cases[] = {{"C3D8R", "1,2,3,4,5,6,7,8", "S", "1234 5678 1256 2367 3478 1458"},
               {"DC3D4", "1,2,4,5", "S", "124 125 245 145"},
               {"C3D6", "1,2,4,5,6,8", "S", "124 568 1256 2468 1458"},
               {"C3D5", "1,2,3,4,5", "S", "1234 125 235 345 145"},
               {"CPS4R", "1,2,3,4", "S", "12 23 34 14"},
               {"CAX4", "1,4,3,2", "S", "14 34 23 12"},  // clockwise, as is the next
               {"CPE3", "1,4,2", "S", "14 24 12"},
               {"S4R", "1,2,7,8", "E", "12 27 78 18"},
               {"T2D2", "2,1", "END", "2 1"}};
  for (const auto& [type, nodes, stem, sides] : cases) {
    int number = 0;
    for (const std::string& side : split(sides, ' ')) {
      SCOPED_TRACE(text(type, ' ', side));
      const MeshData mesh =
          read(text(element(type, nodes), "*Surface, name=Side\nAll, ", stem, ++number, "\n"));
      ASSERT_EQ(mesh.facet_sets.at("Side").size(), 1);
      const ShapeEntity facet =
          reference_shape(mesh.kind(0).shape).facets[mesh.facet_sets.at("Side")[0].facet];
      std::string found;
      for (int v = 0; v < facet.size; ++v)
        found += std::to_string(mesh.cells[facet.vertices[v]] + 1);
      std::ranges::sort(found);
      EXPECT_EQ(found, side);
    }
    expect_refusal(text(element(type, nodes), "*Surface, name=Side\nAll, ", stem, ++number, "\n"),
                   {"line 13", "element 9", "has no side"});
  }
}

TEST_F(Abaqus, TakesFreeSidesInteriorSidesAndSurfacesOfNodes) {
  const MeshData mesh = read(element("CPS3", "1, 2, 3\n10, 1, 3, 4") +
                             "*Surface, name=Rim\nAll,\n*Surface, name=Cut\n10, S1\n"
                             "*Surface, name=Both\n10, S1\n9, S3\n"
                             "*Surface, name=Pins, type=NODE\n2, 1.\n3\n");
  EXPECT_NEAR(measure_facets(mesh, mesh.facet_sets.at("Rim")).measure, 6, 1e-12);
  EXPECT_EQ(mesh.facet_sets.at("Cut").at(0).cell, 1);
  EXPECT_EQ(mesh.facet_sets.at("Both").size(), 1);
  EXPECT_EQ(mesh.node_sets.at("Pins"), (std::vector<Index>{1, 2}));
}

TEST_F(Abaqus, ReadsShellsAndBeamsInSpace) {
  const MeshData shell = read(element("S3", "1, 2, 7") + "*Surface, name=Up\nAll, SPOS\n");
  EXPECT_EQ(shell.dimension(), 3);
  EXPECT_NEAR(measure_cells(shell, shell.cell_sets.at("Up")).measure, std::sqrt(13.0) / 2, 1e-12);

  const MeshData beam = read(element("B31", "1, 7"));
  EXPECT_NEAR(measure_mesh(beam).measure, std::sqrt(14.0), 1e-12);
  expect_same(read(element("B31", "1, 7, 2")), beam);  // with a node that turns the section
  for (const char* type : {"B32", "T3D3"}) {
    const MeshData curved = read(element(type, "1, 20, 7") + "*Node\n20, .5, 1, 1.5\n");
    EXPECT_EQ(curved.cells, (std::vector<Index>{0, 6, 8}));
  }
  expect_refusal(brick() + "*Node\n20, 9, 9, 9\n*Element, type=B31\n10, 7, 20\n",
                 {"element 10", "line 15", "no cell"});
  expect_refusal(brick() + "*Element, type=S3\n10, 1, 2, 7\n", {"element 10", "not a facet"});
}

TEST_F(Abaqus, ReducesCollapsedCellsToTheShapesThatTheyAre) {
  const struct {
    const char* type;
    const char* nodes;
    Shape shape;
    double measure;
    double first_side;
  } cases[] = {{"C3D8", "1,2,3,3,5,6,7,7", Shape::wedge, 3, 1},
               {"C3D8", "1,2,3,4,5,5,8,8", Shape::wedge, 3, 2},
               {"C3D8", "1,2,3,4,5,5,5,5", Shape::pyramid, 2, 2},
               {"C3D8", "1,2,3,3,5,5,5,5", Shape::tetrahedron, 1, 1},
               {"C3D6", "1,2,3,5,5,5", Shape::tetrahedron, 1, 1},
               {"CPS4", "1,2,3,3", Shape::triangle, 1, 1}};
  for (const auto& [type, nodes, shape, measure, first_side] : cases) {
    SCOPED_TRACE(nodes);
    const MeshData mesh = read(element(type, nodes) + "*Surface, name=Side\n9, S1\n");
    EXPECT_TRUE(mesh.kind(0) == CellKind(shape));
    EXPECT_NEAR(measure_mesh(mesh).measure, measure, 1e-12);
    EXPECT_NEAR(measure_facets(mesh, mesh.facet_sets.at("Side")).measure, first_side, 1e-12);
  }
  const std::string middles = "*Node\n12, .5, -.3\n23, 1, 1\n31, .5, 1\n33, 1, 2\n";
  EXPECT_NEAR(measure_mesh(read(element("CPS8", "1,2,3,3,12,23,3,31") + middles)).measure, 1.2,
              1e-12);
  expect_refusal(element("CPS8", "1,2,3,3,12,23,33,31") + middles, {"element 9", "node twice"});
  expect_refusal(element("C3D8", "1,2,3,4,5,6,7,7"), {"element 9", "line 11", "node twice"});
}

TEST_F(Abaqus, BuildsSetsFromRangesSetsAndElements) {
  const MeshData mesh = read(element("C3D4", "1, 2, 4, 5") +
                             "*Nset, nset=Odd, generate\n1, 99, 2\n*NSET, NSET=odd\n2\n"
                             "*Nset, nset=_Picked, internal\n8\n*Nset, nset=More\nODD, _Picked, 2\n"
                             "*Nset, nset=Used, elset=All\n*Elset, elset=Empty\n");
  using Sets = std::map<std::string, std::vector<Index>>;
  EXPECT_EQ(mesh.node_sets,
            (Sets{{"Odd", {0, 1, 2, 4, 6}}, {"More", {0, 1, 2, 4, 6, 7}}, {"Used", {0, 1, 3, 4}}}));
  EXPECT_EQ(mesh.cell_sets, (Sets{{"All", {0}}}));
}

TEST_F(Abaqus, KeepsAllOfANameButTheQuotesRoundIt) {
  for (const auto& [written, name] : {std::pair("\"a, b = c\"", "a, b = c"),
                                      {"5\"pipe", "5\"pipe"},
                                      {"a<\"b\">&'c'", "a<\"b\">&'c'"},
                                      {"\"say \"hi\" twice\"", "say \"hi\" twice"}}) {
    const MeshData mesh = read(text(brick(), "*Nset, nset=", written, ", generate\n1, 3\n",
                                    "*Nset, nset=Copy\n", written, ", 8\n"));
    EXPECT_EQ(mesh.node_sets.at(name).size(), 3) << written;
    EXPECT_EQ(mesh.node_sets.at("Copy").size(), 4) << written;
  }
}

TEST_F(Abaqus, PlacesNodesInALocalSystem) {
  const MeshData mesh =
      read("*System\n1, 1, 1, 1, 2, 1\n1, 1, 2\n" + brick() + "*System\n*Node\n20, 7, 8, 9\n");
  expect_near(measure_mesh(mesh).centroid, {2.5, 1.5, 2});
  EXPECT_EQ(mesh.coordinates.back(), 9);
}

TEST_F(Abaqus, TakesOtherSpellingsOfTheSameMesh) {
  const MeshData clean = read(brick());
  for (const std::string& file :
       {replaced(brick(), "*Element, type=C3D8, elset=All", "* ELEMENT ,ELSET = All,TYPE = c3d8i,"),
        replaced(brick(), "C3D8, elset", "C3D8RH,\n elset"),
        replaced(replaced(brick(), "1, 0, 0, 0", "1, 0."), "2, 1, 0, 0", "+2, 1.D0,, .0, 0, 0, 1"),
        brick().substr(brick().find("*Element")) + corners,
        "******* x *\n*Heading\n 1, 2\n" + brick() + "*Step\n*Node Print\nU\n*End Step\n\x1A",
        "*Part, name=Lone\n" + brick() + "*End Part\n"}) {
    SCOPED_TRACE(file);
    expect_same(read(file), clean);
  }
}

TEST_F(Abaqus, FollowsIncludesFromTheFileThatNamesThem) {
  const MeshData clean = read(brick());
  std::filesystem::create_directory(folder / "my parts");
  put_file(folder / "my parts/mesh.inp",
           "*Node\n*Include, input=nodes.txt\n"
           "*Element, type=C3D8, elset=All, input=my parts/cells.txt");
  put_file(folder / "my parts/nodes.txt", replaced(corners, "*Node\n", ""));
  put_file(folder / "my parts/cells.txt", "9, 1, 2, 3, 4, 5, 6, 7, 8");
  const std::string top = "*Heading\n*INCLUDE, INPUT=\"my parts\\mesh.inp\"\n";
  expect_same(read(top), clean);

  put_file(folder / "my parts/cells.txt", "**\n9, 1, 2, 3, 4, 5, 6, 7, 80");
  expect_refusal(top, {"cells.txt, line 2", "no node 80"});
  expect_refusal(brick() + "*Include, input=lost.inp\n", {"a.inp, line 12", "lost.inp", "No such"});
  expect_refusal(brick() + "*Include\n", {"a.inp, line 12", "INPUT="});
}

TEST_F(Abaqus, RefusesIncludesThatWouldNeverEnd) {
  expect_refusal("*Include, input=./a.inp", {"a.inp, line 1", "cycle"});
  std::filesystem::create_symlink("a.inp", folder / "link.inp");
  put_file(folder / "b.inp", "**\n*Node, input=link.inp\n");
  expect_refusal("*Include, input=b.inp\n", {"b.inp, line 2", "cycle"});

  for (int level = 0; level < 40; ++level) {
    const std::string next = text("*Include, input=", level + 1, "\n");
    put_file(folder / std::to_string(level), next + next);
  }
  put_file(folder / "40", "**\n");
  expect_refusal("*Include, input=0\n", {"more than 32 deep"});
  expect_refusal("*Include, input=10\n", {"more than 1000 times"});
}

TEST_F(Abaqus, RefusesClaimsBeyondItsLimitsBeforeItAllocates) {
  expect_refusal(brick() + "*Nset, nset=a, generate\n1, 1000000000000\n",
                 {"line 13", "1000000000000"});
  std::string nodes = "*Node\n";
  std::string instances;
  for (int i = 0; i < 50000; ++i) {
    nodes += std::to_string(i) + ",0\n";
    instances += instance(std::to_string(i));
  }
  expect_refusal(assembly(nodes, instances), {"a.inp, line ", "32 bits"});

  const std::string large = "9223372036854775807";
  const MeshData mesh = read(element("T3D2", "1, " + large) + "*Node\n" + large + ", 4\n");
  EXPECT_NEAR(measure_mesh(mesh).measure, 4, 1e-12);
}

TEST_F(Abaqus, RefusesAnAssemblyThatIsCutShort) {
  const std::string file = "*Preprint\n" + mesh_text("assembly.inp");
  for (std::size_t size = 1; size < file.find("*End Assembly") + 13; size += 3) {
    SCOPED_TRACE(size);
    expect_refusal(file.substr(0, size), {"a.inp"});
  }
}

TEST_F(Abaqus, SaysWhereAFileIsWrong) {
  for (const auto& [tail, cause] : {std::pair("*Node\n3, 0, 0", "two nodes have the number 3"),
                                    {"*Node\n20, 0, x", "found 'x'"},
                                    {"*Node\n20, 1e999", "finite"},
                                    {"*Node\n20 0 0 0", "node's number"},
                                    {"*Element, type=T3D2\n9, 1, 2", "two elements"},
                                    {"*Element, type=T3D2\n10, 1, 20", "no node 20"},
                                    {"*Elset, elset=a\n10", "no element 10"},
                                    {"*Nset, nset=a\nAll", "no node set 'All'"},
                                    {"*Nset, nset=a, generate\n5, 1", "GENERATE"},
                                    {"**\n*Nset, nset=a, instance=b", "no instance 'b'"},
                                    {"**\n*Surface, name=a\n,", "lists nothing"},
                                    {"**\n*Element", "'type'"},
                                    {"**\n*End Part", "nothing that is open"}}) {
    expect_refusal(brick() + tail, {"a.inp, line 13", cause});
  }
  expect_refusal(assembly(brick(), instance("I") + instance("i")), {"line 17", "two instances"});
  expect_refusal(assembly(brick(), instance("I", "1, 2, 3, 4\n")), {"line 16", "translation"});
  expect_refusal(assembly(brick(), instance("I", "1,1,1,1,1,1,90\n")), {"line 16", "no axis"});
  expect_refusal(assembly(element("C3D4", "1, 2, 3, 4"), instance("I")),
                 {"element 9 of I", "line 12", "degenerate"});
  expect_refusal("4 1 0 0 0\n", {"line 1", "not an Abaqus file"});
  expect_refusal(corners, {"no cells"});
}

}  // namespace
}  // namespace cementite::test
