#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "cementite/fem/io/read_grid.hpp"
#include "support/files.hpp"
#include "support/test.hpp"

namespace cementite {
namespace {

using test::expect_error;
using Point = Vec<3>;

std::filesystem::path fixture(const std::string& name) { return test::data_path("meshes/" + name); }

std::string content_of(const std::string& name) { return test::file_text(fixture(name)); }

std::string replaced(std::string content, const std::string& from, const std::string& to) {
  return content.replace(content.find(from), from.size(), to);  // throws if there is none
}

Point vertex(const MeshData& mesh, Index cell, int local) {
  const ReferenceShape shape = reference_shape(mesh.kind(0).shape);
  const Index node = mesh.cells[cell * shape.n_vertices + local];
  Point x{};
  for (int d = 0; d < shape.dim; ++d) x[d] = mesh.coordinates[node * shape.dim + d];
  return x;
}

/// Calls `add(x, n dA)` at Gauss points of a facet. A triangle counts as a collapsed quadrilateral.
template <class Add>
void over_facet(const MeshData& mesh, FacetIndex facet, const Add& add) {
  const Entity entity = reference_shape(mesh.kind(0).shape).facets[facet.facet];
  const auto x = [&](int i) {
    return vertex(mesh, facet.cell, entity.vertices[std::min(i, entity.size - 1)]);
  };
  const std::array points{0.5 - std::sqrt(1.0 / 12), 0.5 + std::sqrt(1.0 / 12)};
  for (const double s : points) {
    const Point near = (1 - s) * x(0) + s * x(1);
    if (entity.size == 2) {
      add(near, cross(x(1) - x(0), Point{0, 0, 0.5}));
      continue;
    }
    const Point far = (1 - s) * x(3) + s * x(2);
    for (const double t : points) {
      const Point along = (1 - t) * (x(1) - x(0)) + t * (x(2) - x(3));
      add((1 - t) * near + t * far, cross(along, far - near) / 4);
    }
  }
}

/// A cell's measure and first moment by the divergence theorem: negative if normals point inward.
std::pair<double, Point> moments(const MeshData& mesh, Index cell) {
  const ReferenceShape shape = reference_shape(mesh.kind(0).shape);
  std::pair<double, Point> sums{};
  for (int facet = 0; facet < shape.n_facets; ++facet) {
    over_facet(mesh, {cell, facet}, [&](const Point& x, const Point& n) {
      sums.first += dot(x, n) / shape.dim;
      sums.second += x * dot(x, n) / (shape.dim + 1);
    });
  }
  return sums;
}

/// `set` is "kind|name|count|measure".
void expect_set(const MeshData& mesh, const std::string& set) {
  SCOPED_TRACE(set);
  const auto parts = test::split(set.substr(set.find_first_not_of(' ')), '|');
  const std::size_t count = std::stoul(parts[2]);
  double measure = 0;
  if (parts[0] == "nodes") {
    EXPECT_EQ(mesh.node_sets.at(parts[1]).size(), count);
    return;
  }
  if (parts[0] == "cells") {
    EXPECT_EQ(mesh.cell_sets.at(parts[1]).size(), count);
    for (const Index cell : mesh.cell_sets.at(parts[1])) measure += moments(mesh, cell).first;
  } else {
    EXPECT_EQ(mesh.facet_sets.at(parts[1]).size(), count);
    for (const FacetIndex facet : mesh.facet_sets.at(parts[1])) {
      over_facet(mesh, facet, [&](const Point&, const Point& n) { measure += norm(n); });
    }
  }
  EXPECT_NEAR(measure / std::stod(parts[3]), 1, 1e-9);
}

void expect_same(const MeshData& a, const MeshData& b) {
  EXPECT_EQ(a.kinds, b.kinds);
  EXPECT_EQ(a.coordinates, b.coordinates);
  EXPECT_EQ(a.cells, b.cells);
  EXPECT_EQ(a.cell_sets, b.cell_sets);
  EXPECT_EQ(a.facet_sets, b.facet_sets);
  EXPECT_EQ(a.node_sets, b.node_sets);
}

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

class Gmsh : public testing::Test {
 protected:
  MeshData read(const std::string& content, const std::string& name = "a.msh") {
    std::filesystem::remove(folder / name);  // to truncate it instead would wait for the disk
    test::put_file(folder / name, content);
    return read_mesh(folder / name);
  }

  void expect_refusal(const std::string& content, const std::vector<std::string>& parts) {
    expect_error<InputError>([&] { read(content); }, parts);
  }

  test::ScratchFolder scratch;
  std::filesystem::path folder = scratch.path();
};

TEST_F(Gmsh, GivesTheCountsMeasuresAndSetsThatGmshDoes) {
  const auto rows = test::read_table("meshes/expected.tsv");
  ASSERT_FALSE(rows.empty());
  for (const auto& row : rows) {
    SCOPED_TRACE(row[0]);
    const GridBase grid = read_grid(test::context(), fixture(row[0]));
    const MeshData mesh = grid.to_host();
    EXPECT_EQ(grid.dimension(), std::stoi(row[1]));
    EXPECT_EQ(grid.n_nodes(), std::stoi(row[2]));
    EXPECT_EQ(std::set(mesh.cells.begin(), mesh.cells.end()).size(), std::stoul(row[3]));
    EXPECT_EQ(name(grid.shape()).substr(0, 3), row[4].substr(0, 3));
    EXPECT_EQ(grid.n_cells(), std::stoi(test::split(row[4], ':')[1]));
    double measure = 0;
    Point moment{};
    for (Index cell = 0; cell < grid.n_cells(); ++cell) {
      const auto sums = moments(mesh, cell);
      ASSERT_GT(sums.first, 0) << grid.describe_cell(cell);
      measure += sums.first;
      moment += sums.second;
    }
    EXPECT_NEAR(measure / std::stod(row[5]), 1, 1e-9);
    const auto centroid = test::split(row[6], ' ');
    for (int d = 0; d < grid.dimension(); ++d) {
      EXPECT_NEAR(moment[d] / measure, std::stod(centroid[d]), 1e-9);
    }
    const auto sets = test::split(row[8], ';');
    EXPECT_EQ(mesh.cell_sets.size() + mesh.facet_sets.size() + mesh.node_sets.size(), sets.size());
    for (const auto& set : sets) expect_set(mesh, set);
  }
}

TEST_F(Gmsh, KeepsFacetSetsOnTheEdgesOfTurnedCells) {
  for (const char* name : {"overlap-tri3-v41.msh", "overlap-quad4-v41-bin.msh"}) {
    const MeshData mesh = read_mesh(fixture(name));
    for (const FacetIndex facet : mesh.facet_sets.at("#77")) {
      over_facet(mesh, facet, [](const Point& x, const Point& n) {
        EXPECT_NEAR(x[0], 2, 1e-12);
        EXPECT_NEAR(n[0] / norm(n), 1, 1e-12);
      });
    }
    EXPECT_EQ(mesh.coordinates[2 * mesh.node_sets.at("pin")[0]], 0);
  }
}

TEST_F(Gmsh, KeepsTheOrderAndTheTagsOfTheFile) {
  const MeshData mesh = read(square);
  EXPECT_EQ(mesh.coordinates, (std::vector<double>{0, 0, 1, 0, 1, 1, 0, 1}));
  EXPECT_EQ(mesh.cells, (std::vector<Index>{0, 1, 2, 2, 3, 0}));
  EXPECT_EQ(mesh.facet_sets.at("top edge"), (std::vector<FacetIndex>{{1, 0}}));
  EXPECT_EQ(read_grid(test::context(), folder / "a.msh").describe_cell(1),
            "cell 1 (element 8 of " + (folder / "a.msh").string() + ")");
}

TEST_F(Gmsh, TurnsLinesAndGivesTheirEndsSets) {
  const auto file =
      msh("1 1 0 0  1 2 0 0 1 3  1 0 0 0 2 0 0 0 0", "1 3 1 3  1 1 0 3  1 2 3  0 0 0  1 0 0  2 0 0",
          "2 3 1 3  0 1 15 1  1 3  1 1 1 2  2 1 2  3 3 2");
  const MeshData mesh = read(file);
  EXPECT_EQ(mesh.cells, (std::vector<Index>{0, 1, 1, 2}));
  EXPECT_EQ(mesh.facet_sets.at("#3"), (std::vector<FacetIndex>{{1, 1}}));
  EXPECT_EQ(mesh.node_sets.at("#3"), std::vector<Index>{2});
  expect_refusal(replaced(file, "1 0 0  2", "1 1 0  2"), {"parallel to x", "y runs from 0 to 1"});
  expect_refusal(replaced(file, "1 0 0  2", "3 0 0  2"), {"inverted", "element 2", "element 3"});
}

TEST_F(Gmsh, LeavesAnInvertedSolidAndTellsPointGroupsFromCurveGroups) {
  const MeshData mesh = read(msh("1 1 0 1  1 0 0 0 1 7  1 0 0 0 1 1 1 1 -7 0  1 0 0 0 1 1 1 0 0",
                                 "1 4 1 4  3 1 0 4  1 2 3 4  0 0 0  1 0 0  0 1 0  0 0 1",
                                 "3 3 1 3  0 1 15 1  1 1  1 1 1 1  2 4 3  3 1 4 1  3 2 1 3 4"));
  EXPECT_EQ(mesh.cells, (std::vector<Index>{1, 0, 2, 3}));
  EXPECT_EQ(mesh.node_sets.at("#7:points"), std::vector<Index>{0});
  EXPECT_EQ(mesh.node_sets.at("#7:curves"), (std::vector<Index>{2, 3}));
}

TEST_F(Gmsh, TakesOtherSpellingsOfTheSameMesh) {
  const MeshData mesh = read(square);
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : std::string(square)) windows += c == '\n' ? " \r\n" : std::string(1, c);
  expect_same(read(windows, "A.MSH"), mesh);
  const std::string comments = "$Comments\nnot $Nodes\n$EndComments\n\n";
  expect_same(read(comments + replaced(square, "$Nodes", comments + "$Nodes") + comments), mesh);
  expect_same(read(replaced(square, "1 1 0\n0 1 0", "+1.0E0\t1e+00 -0\n.0 1. 1e-17")), mesh);
  expect_same(read(replaced(square, "5 0 1", "5 -1.797693134862316e+308 1")), mesh);
  const std::string again = "$EndElements\n$Elements\n1 1 8 8\n2 6 2 1\n8 10";
  expect_same(read(replaced(replaced(replaced(square, "2 3 7 9", "2 2 7 9"), "2 6 2 2", "2 6 2 1"),
                            "8 10", again)),
              mesh);
}

TEST_F(Gmsh, TakesAFileWithoutGroups) {
  std::string file = square;
  file.erase(file.find("$Phys"), file.find("$Nodes") - file.find("$Phys"));
  const MeshData mesh = read(file);
  EXPECT_EQ(mesh.cells.size(), 6U);
  EXPECT_TRUE(mesh.cell_sets.empty() && mesh.facet_sets.empty());
}

TEST_F(Gmsh, TakesBinaryOfTheOtherByteOrderWithShortSizes) {
  const auto bytes = [](const auto& values) {
    std::string out;
    for (const auto value : values) {
      const auto raw = std::bit_cast<std::array<char, sizeof(value)>>(value);
      out.append(raw.rbegin(), raw.rend());
    }
    return out;
  };
  const MeshData mesh =
      read("$MeshFormat\n4.1 1 4\n" + bytes(std::array{1}) + "\n$EndMeshFormat\n$Nodes\n" +
           bytes(std::array{1, 2, 1, 2, 1, 1, 0, 2, 1, 2}) +
           bytes(std::array{0.25, 0.0, 0.0, 3.0, 0.0, 0.0}) + "\n$EndNodes\n$Elements\n" +
           bytes(std::array{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}) + "\n$EndElements\n");
  EXPECT_EQ(mesh.coordinates, (std::vector<double>{0.25, 3}));
  EXPECT_EQ(mesh.cells, (std::vector<Index>{0, 1}));
}

TEST_F(Gmsh, RefusesByNameWhatItDoesNotSupport) {
  const std::pair<const char*, std::vector<std::string>> cases[] = {
      {"overlap-v22.msh", {"overlap-v22.msh, line 2", "MSH 2.2", "-format msh41"}},
      {"pipe-hex8-v22-bin.msh", {"MSH 2.2"}},
      {"overlap-tri3-v40.msh", {"MSH 4.0"}},
      {"overlap-tri3-v41-parts.msh", {"partitioned"}},
      {"overlap-v41.msh", {"mixes triangle and quadrilateral", "Recombine"}},
      {"hybrid-o1-v41.msh", {"wedges"}},
      {"plate-quad8-v41.msh", {"second-order", "-order 1"}},
      {"pipe-boundary-only-v41.msh", {"no 3D cells", "add a Physical Volume"}},
      {"pipe.geo", {"geometry", "mesh it"}}};
  for (const auto& refusal : cases) {
    expect_error<InputError>([&] { read_mesh(fixture(refusal.first)); }, refusal.second);
  }
  expect_refusal(replaced(square, "2 6 2 2", "3 6 7 2"), {"line 30", "pyramids"});
  expect_refusal(replaced(square, "2 6 2 2", "2 6 21 2"), {"element type 21"});
  expect_error<InputError>([&] { read(square, "a.inp"); }, {".inp files are not supported"});
}

TEST_F(Gmsh, ChecksTheCellTypeThatTheProgramAsksFor) {
  const auto rod = fixture("rod-tet4-v41.msh");
  EXPECT_EQ(read_grid<3>(test::context(), rod).n_cells(), 220);
  EXPECT_EQ(read_grid<Tetrahedron>(test::context(), rod).n_cells(), 220);
  expect_error<InputError>([&] { read_grid<2>(test::context(), rod); },
                           {"rod-tet4-v41.msh has tetrahedron", "triangle or quadrilateral"});
  expect_error<InputError>([&] { read_grid<Hexahedron>(test::context(), rod); }, {"hexahedron"});
}

TEST_F(Gmsh, RefusesBadGeometry) {
  expect_refusal(replaced(square, "1 1 0\n0 1 0", "1 1 0\n0 1 0.5"), {"flat", "z runs from 0"});
  expect_refusal(replaced(square, "1 1 0\n0 1 0", "1 1 0\n0.9 0.1 0"),
                 {"element 7 and element 8 overlap"});
  expect_refusal(replaced(square, "9 30 40", "9 20 40"),
                 {"element 9", "'top edge'", "not a facet"});
  expect_refusal(msh("0 0 0 0", "1 4 1 4  2 1 0 4  1 2 3 4  0 0 0  1 0 0  0 1 0  1 1 0",
                     "1 1 5 5  2 1 3 1  5 1 2 3 4"),
                 {"element 5 is tangled"});
  expect_refusal(msh("0 0 0 0", "0 0 0 0", "0 0 0 0"), {"no cells"});
}

TEST_F(Gmsh, SaysWhereAFileIsDamaged) {
  expect_refusal(replaced(square, "1 1 0\n0 1 0", "1,5 1 0\n0 1 0"), {"a.msh, line 23", "'1,5'"});
  expect_refusal(replaced(square, "1 1 0\n0 1 0", "nan 1 0\n0 1 0"), {"line 23", "finite"});
  expect_refusal(replaced(square, "8 10 40", "8 10 41"), {"line 32", "element 8", "node 41"});
  expect_refusal(replaced(square, "8 10 40", "7 10 40"), {"two elements have the tag 7"});
  expect_refusal(replaced(square, "20\n30", "30\n30"), {"two nodes have the tag 30"});
  expect_refusal(replaced(square, "1 4 10", "1 5 10"), {"line 15", "announces 5 nodes"});
  expect_refusal(replaced(square, "2 6 0 4", "2 6 0 4000000000000"), {"line 16", "4000000000000"});
  expect_refusal(replaced(square, "2 6 2 2", "2 6 2 -2"), {"line 30", "'-2'"});
  expect_refusal(content_of("rod-tet4-v41-bin.msh").substr(0, 9000), {", byte ", "truncated"});
}

TEST_F(Gmsh, RefusesWhatIsNotAMeshFile) {
  expect_error<InputError>([&] { read_mesh(folder / "none.msh"); }, {"none.msh", "No such file"});
  expect_error<InputError>([&] { read_mesh(folder); }, {"directory"});
  expect_refusal("", {"empty"});
  expect_refusal("(0 \"another program's .msh\")", {"not a Gmsh mesh"});
  expect_refusal("\xFF\xFE$", {"UTF-16"});
}

TEST_F(Gmsh, RefusesEveryPrefix) {
  for (const std::string& file : {std::string(square), content_of("overlap-quad4-v41-bin.msh")}) {
    const std::size_t whole = file.size() - 1;  // the last newline is not needed
    EXPECT_NO_THROW(read(file.substr(0, whole)));
    for (std::size_t size = 1; size < whole; ++size) {
      SCOPED_TRACE(size);
      expect_refusal(file.substr(0, size), {"a.msh, ", "truncated"});
    }
  }
}

TEST_F(Gmsh, GivesASoundMeshOrAnInputErrorForMutatedFiles) {
  std::mt19937 random(1);
  const std::string letters = "0123456789 \n-.e$";
  for (const char* name : {"overlap-tri3-v41.msh", "overlap-quad4-v41-bin.msh"}) {
    const std::string original = content_of(name);
    int taken = 0;
    for (int trial = 0; trial < 1500; ++trial) {
      std::string file = original;
      const char letter =
          trial % 2 == 0 ? letters[random() % letters.size()] : static_cast<char>(random());
      const std::size_t at = random() % file.size();
      const std::size_t removed = trial % 3 == 0 ? random() % 12 : 1;
      file.replace(at, removed, trial % 3 == 0 ? random() % 12 : 1, letter);
      MeshData mesh;
      try {
        mesh = read(file);
      } catch (const InputError&) {
        continue;
      }
      ++taken;
      EXPECT_NO_THROW(GridBase(test::context(), mesh)) << name << ", trial " << trial;
    }
    EXPECT_GT(taken, 0);
  }
}

}  // namespace
}  // namespace cementite
