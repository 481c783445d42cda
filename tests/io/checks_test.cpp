// What a file means: faults with one meaning are mended, and those with two are refused. Each case
// runs on all shapes, and is scrambled, turned and scaled with several seeds.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <numeric>
#include <random>

#include "io/mesh_files.hpp"

namespace cementite::test {
namespace {

using Bodies = ReadOptions::Bodies;
using Cell = std::vector<int>;

/// Cells in Gmsh's order. The number of their nodes gives their shape.
struct Model {
  int dim = 3;
  std::vector<Point> points = {};
  std::vector<Cell> cells = {};

  /// Adds a box of n cells a side, with nodes of its own.
  Model& box(Point lower, Point upper, int n, bool simplices) {
    const auto first = static_cast<int>(points.size());
    const int layers = dim == 3 ? n : 0;
    const int row = n + 1;
    for (int k = 0; k < row * row * (layers + 1); ++k) {
      const std::array at = {k % row, k / row % row, k / row / row};
      Point& x = points.emplace_back();
      for (int d = 0; d < dim; ++d) x[d] = lower[d] + (upper[d] - lower[d]) * at[d] / n;
    }
    for (int k = 0; k < n * n * std::max(layers, 1); ++k) {
      const int a = first + k % n + row * (k / n % n + row * (k / n / n));
      Cell cell = {a, a + 1, a + row + 1, a + row};
      for (int v = 0; v < 4 && dim == 3; ++v) cell.push_back(cell[v] + row * row);
      if (!simplices) cells.push_back(cell);
      for (int v = 1; simplices && dim == 2 && v < 3; ++v)
        cells.push_back({a, cell[v], cell[v + 1]});
      constexpr int ring[] = {1, 2, 3, 7, 4, 5, 1};  // round the diagonal from 0 to 6
      for (int v = 0; simplices && dim == 3 && v < 6; ++v)
        cells.push_back({a, cell[ring[v]], cell[ring[v + 1]], cell[6]});
    }
    return *this;
  }

  /// Merges the coincident nodes at which `where` holds.
  Model& weld(const std::function<bool(const Point&)>& where = [](const Point&) { return true; }) {
    for (Cell& cell : cells) {
      for (int& node : cell) {
        const Point x = points[node];
        const auto is_here = [&](const Point& y) {
          return std::hypot(x[0] - y[0], x[1] - y[1], x[2] - y[2]) < 1e-9;
        };
        if (where(x))
          node = static_cast<int>(std::ranges::find_if(points, is_here) - points.begin());
      }
    }
    return *this;
  }

  Model& map(const std::function<Point(const Point&)>& to) {
    std::ranges::transform(points, points.begin(), to);
    return *this;
  }
};

struct Case {
  int dim;
  bool simplices;
  unsigned seed;
};

class MeshChecks : public testing::TestWithParam<Case> {
 protected:
  [[nodiscard]] static Model boxes(std::initializer_list<std::tuple<Point, Point, int>> list) {
    Model model{GetParam().dim};
    for (const auto& [lower, upper, n] : list) model.box(lower, upper, n, GetParam().simplices);
    return model;
  }
  [[nodiscard]] static Model cube(int n = 4) { return boxes({{{0, 0, 0}, {1, 1, 1}, n}}); }
  [[nodiscard]] static Model pair(int n_right) {
    return boxes({{{0, 0, 0}, {1, 1, 1}, 4}, {{1, 0, 0}, {2, 1, 1}, n_right}});
  }

  /// Joining gives one tie, between whole sides of boxes with so many cells a side.
  void expect_tie(const Model& model, int secondary, int primary) {
    std::vector<int> found, expected = {primary, secondary};
    const MeshData mesh = read(model, {.bodies = Bodies::join});
    for (const auto& [name, facets] : mesh.facet_sets) {
      if (name.starts_with("tie ")) found.push_back(static_cast<int>(facets.size()));
    }
    for (int& n : expected) n *= model.dim == 2 ? 1 : n * (GetParam().simplices ? 2 : 1);
    EXPECT_EQ(found, expected);
  }

  /// With seven digits, in other units, turned, and in another order. Seed 0 keeps the axes.
  MeshData read(const Model& model, const ReadOptions& options = {}) {
    const unsigned seed = GetParam().seed;
    std::mt19937 random(seed);
    std::vector<int> tags(model.points.size());
    std::iota(tags.begin(), tags.end(), 1);
    std::ranges::shuffle(tags, random);
    std::ostringstream file;
    file << std::setprecision(7) << "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n"
         << tags.size() << '\n';
    std::vector<std::pair<int, Point>> nodes;
    for (Point x : model.points) {
      for (int d = 0; d < (model.dim == 3 ? 2 : 1); ++d) {
        const double angle = 0.7 * seed;
        std::tie(x[d], x[d + 1]) = std::pair(x[d] * std::cos(angle) - x[d + 1] * std::sin(angle),
                                             x[d] * std::sin(angle) + x[d + 1] * std::cos(angle));
      }
      nodes.emplace_back(tags[nodes.size()], x);
    }
    std::ranges::sort(nodes);
    for (const auto& [tag, x] : nodes)
      file << tag << ' ' << scale() * x[0] << ' ' << scale() * x[1] << ' ' << scale() * x[2]
           << '\n';
    std::vector<Cell> cells = model.cells;
    std::ranges::shuffle(cells, random);
    file << "$EndNodes\n$Elements\n" << cells.size() << '\n';
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const std::size_t size = cells[k].size();
      file << k + 1 << ' '
           << (model.dim == 2 ? size - 1
               : size == 4    ? 4
                              : 5)
           << " 2 " << 1 + k % 2 << " 1";
      for (const int node : cells[k]) file << ' ' << tags[node];
      file << '\n';
    }
    put_file(folder.path() / "a.msh", file.str() + "$EndElements\n");
    return read_mesh(folder.path() / "a.msh", options);
  }

  static double scale() { return std::array{1.0, 1e-6, 3e4}[GetParam().seed % 3]; }

  void expect_mesh(const Model& model, double measure, const ReadOptions& options = {}) {
    EXPECT_NEAR(measure_mesh(read(model, options)).measure / std::pow(scale(), model.dim), measure,
                1e-5 * measure);
  }

  void expect_refusal(const Model& model, const std::vector<std::string>& parts,
                      const ReadOptions& options = {}) {
    expect_error<InputError>([&] { read(model, options); }, parts);
  }

  static std::size_t used_nodes(MeshData mesh) {
    std::ranges::sort(mesh.cells);
    return std::unique(mesh.cells.begin(), mesh.cells.end()) - mesh.cells.begin();
  }

  ScratchFolder folder;
};

TEST_P(MeshChecks, MergesTheNodesOfCellsThatShareNone) {
  const Model whole = cube();
  Model loose{whole.dim};
  for (Cell cell : whole.cells) {
    for (int& node : cell) {
      loose.points.push_back(whole.points[node]);
      node = static_cast<int>(loose.points.size()) - 1;
    }
    loose.cells.push_back(cell);
  }
  EXPECT_EQ(used_nodes(read(loose)), whole.points.size());
  EXPECT_EQ(used_nodes(read(loose, {.bodies = Bodies::apart})), loose.points.size());
}

TEST_P(MeshChecks, DropsRepeatedCellsAndUnitesTheirSets) {
  for (const std::size_t repeats : {std::size_t{1}, cube().cells.size()}) {
    Model model = cube();
    const std::size_t n_cells = model.cells.size();
    for (std::size_t k = 0; k < repeats; ++k)
      model.cells.push_back(model.cells[(k + 21) % n_cells]);
    const MeshData mesh = read(model);
    EXPECT_EQ(mesh.n_cells(), n_cells);
    std::vector<Index> both;
    std::ranges::set_union(mesh.cell_sets.at("#1"), mesh.cell_sets.at("#2"),
                           std::back_inserter(both));
    EXPECT_EQ(both.size(), n_cells);
    expect_mesh(model, 1);
  }
}

TEST_P(MeshChecks, TurnsCellsUnlessTheyAreFolded) {
  Model model = cube();
  for (std::size_t k = 0; k < model.cells.size(); k += 3) {
    Cell& cell = model.cells[k];
    std::swap(cell[0], cell[2]);
    if (cell.size() == 8) std::swap(cell[4], cell[6]);
  }
  expect_mesh(model, 1);
  expect_mesh(model.map([](const Point& x) { return Point{-x[0], x[1], x[2]}; }), 1);
  expect_refusal(cube().map([](const Point& x) {
    return Point{x[0] == 0.5 ? 0.9 : x[0], x[1], x[2]};
  }),
                 {"overlap", "is inverted"});
}

TEST_P(MeshChecks, BodiesThatTouchAreJoinedOrKeptApart) {
  expect_refusal(pair(4), {"touch", "near (", "--bodies join", "--bodies apart"});
  EXPECT_EQ(used_nodes(read(pair(4), {.bodies = Bodies::apart})), pair(4).points.size());
  EXPECT_EQ(used_nodes(read(pair(4), {.bodies = Bodies::join})), pair(4).points.size() * 9 / 10);
  expect_refusal(pair(3), {"touch"});
  expect_tie(pair(3), 4, 3);
  expect_tie(pair(8).weld(), 8, 4);
  expect_mesh(pair(3), 2, {.bodies = Bodies::apart});
  expect_refusal(pair(4).weld([](const Point& x) { return x[1] == 0; }), {"touch"});
  // Only a corner of one facet lies on the other.
  expect_refusal(boxes({{{0, 0, 0}, {1, 1, 1}, 2}, {{1, 0.9, 0.9}, {2, 2, 2}, 2}}), {"touch"});
}

TEST_P(MeshChecks, CurvedBodiesTouchThoughTheirMeshesDiffer) {
  const auto bend = [](const Point& x) {
    return Point{(1 + x[0]) * std::cos(x[1]), (1 + x[0]) * std::sin(x[1]), x[2]};
  };
  for (const int n : {3, 8}) {
    expect_refusal(pair(n).map(bend), {"two bodies"});
    expect_tie(pair(n).map(bend), std::max(n, 4), std::min(n, 4));
  }
}

TEST_P(MeshChecks, BodiesThatOnlyComeCloseAreNoFault) {
  expect_mesh(boxes({{{0, 0, 0}, {1, 1, 1}, 4}, {{1.002, 0, 0}, {2.002, 1, 1}, 3}}), 2);
  expect_mesh(boxes({{{0, 0, 0}, {1, 1, 1}, 2}, {{1, 1, 0}, {2, 2, 1}, 2}}), 2);
  // One in the cavity of another.
  Model hollow = cube(3);
  const std::size_t per_box = GetParam().simplices ? (hollow.dim == 3 ? 6 : 2) : 1;
  hollow.cells.erase(hollow.cells.begin() + (hollow.cells.size() - per_box) / 2,
                     hollow.cells.begin() + (hollow.cells.size() + per_box) / 2);
  hollow.box({0.4, 0.4, 0.4}, {0.6, 0.6, 0.6}, 2, GetParam().simplices);
  expect_mesh(hollow, 1 - std::pow(1.0 / 3, hollow.dim) + std::pow(0.2, hollow.dim));
}

TEST_P(MeshChecks, AThinTwistedWallIsNoFault) {
  Model wall = cube(6).map([](const Point& x) {
    return Point{2e-3 * x[0] + 0.3 * x[1] * (x[1] + x[2]), x[1], x[2]};
  });
  EXPECT_EQ(read(wall).n_cells(), wall.cells.size());
  expect_mesh(cube(6).map([](const Point& x) { return Point{0.02 * x[0], x[1], x[2]}; }), 0.02);
}

TEST_P(MeshChecks, BodiesThatOverlapAreRefused) {
  for (const auto& [lower, upper] :
       {std::pair<Point, Point>({0.3, 0.3, 0.3}, {0.6, 0.6, 0.6}),  // buried
        {{0, 0, 0}, {1, 1, 1}},
        {{0.5, 0.5, 0.5}, {1.5, 1.5, 1.5}},  // on one lattice
        {{0.97, 0.96, 0.95}, {2, 2, 2}},
        {{0.41, -2, 0.42}, {0.44, 3.1, 0.45}}}) {
    const Model model = boxes({{{0, 0, 0}, {1, 1, 1}, 4}, {lower, upper, 4}});
    expect_refusal(model, {"two bodies overlap", "--bodies apart"});
    EXPECT_EQ(read(model, {.bodies = Bodies::apart}).n_cells(), model.cells.size());
  }
}

TEST_P(MeshChecks, ABodyThatOverlapsItselfIsRefused) {
  const Model coil = cube(12).map([](const Point& x) {
    const double radius = 2 + x[0] + 0.3 * x[1];
    return Point{radius * std::cos(6.9 * x[1]), radius * std::sin(6.9 * x[1]),
                 x[2] + 0.2 * x[1] * (GetParam().dim - 2)};
  });
  expect_refusal(coil, {"overlaps itself"});
  EXPECT_EQ(read(coil, {.ignore = {"overlap"}}).n_cells(), coil.cells.size());
}

TEST_P(MeshChecks, ACrackStaysOpen) {
  for (const Model& model : {pair(4).weld([](const Point& x) { return x[1] > 0.4; }),
                             pair(4).weld([](const Point& x) { return x[1] != 0.5; })}) {
    const std::size_t n_nodes = used_nodes(read(model));
    EXPECT_GT(n_nodes, pair(4).points.size() * 9 / 10);
    EXPECT_EQ(used_nodes(read(model, {.bodies = Bodies::join})), n_nodes);
    EXPECT_EQ(used_nodes(read(model, {.bodies = Bodies::merge})), pair(4).points.size() * 9 / 10);
  }
}

TEST_P(MeshChecks, FacetsThatDoNotConformAreRefused) {
  const auto warp = [](const Point& x) { return Point{x[0] + 0.4 * x[1] * x[2], x[1], x[2]}; };
  expect_refusal(pair(8).weld(), {"hanging", "--ignore nonconforming"});
  expect_refusal(pair(8).weld(), {"hanging"}, {.bodies = Bodies::apart});
  if (!GetParam().simplices) expect_refusal(pair(8).weld().map(warp), {"hanging"});
  expect_mesh(pair(8).weld(), 2, {.bodies = Bodies::apart, .ignore = {"nonconforming"}});
  if (GetParam().dim == 2) return;
  Model mixed = cube().box({1, 0, 0}, {2, 1, 1}, 4, !GetParam().simplices).weld();
  expect_refusal(mixed, {"quadrilateral against triangles"});
  expect_refusal(mixed.map(warp), {"conform"});
  if (!GetParam().simplices) return;
  Model crossed = boxes({{{0, 0, 0}, {1, 1, 1}, 4}, {{1, 1, 0}, {2, 0, 1}, 4}}).weld();
  expect_refusal(crossed, {"conform"});
  expect_refusal(crossed.map(warp), {"conform"});
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  cases.reserve(12);
  for (unsigned k = 0; k < 12; ++k)
    cases.push_back({2 + static_cast<int>(k % 2), k / 2 % 2 == 1, k / 4});
  return cases;
}

INSTANTIATE_TEST_SUITE_P(, MeshChecks, testing::ValuesIn(all_cases()));

class FileMeaning : public MeshFileTest {};

TEST_F(FileMeaning, SurfacesInSpaceTouchAlongTheirRims) {
  const std::string sheets =
      "*Node\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,1,0,0\n6,1,1,0\n7,1,1,1\n8,1,0,1\n"
      "*Element,type=DS3\n1,1,2,3\n2,1,3,4\n3,5,6,7\n4,5,7,8\n";
  expect_error<InputError>([&] { read(sheets, "a.inp"); }, {"touch"});
  EXPECT_EQ(std::ranges::count(read_mesh(folder / "a.inp", {.bodies = Bodies::join}).cells, 4), 0);
}

// A shaft in its bore, as one and as two second-order cells over half a radian.
TEST_F(FileMeaning, ANarrowCurvedGapIsNoContact) {
  const auto fit = [](double gap) {
    std::ostringstream nodes, cells;
    nodes << std::setprecision(12) << "*Node\n";
    int node = 0;
    for (const auto& [r, angle, width] :
         {std::array{0.5, 0.0, 0.5}, {1 + gap, 0, 0.2}, {1 + gap, 0.2, 0.3}}) {
      cells << '\n' << node + 1;
      for (const auto& [u, v] :
           {std::array{0, 0}, {2, 0}, {2, 2}, {0, 2}, {1, 0}, {2, 1}, {1, 2}, {0, 1}}) {
        const double phi = angle + width * v / 2;
        nodes << ++node << ',' << (r + u / 4.0) * std::cos(phi) << ','
              << (r + u / 4.0) * std::sin(phi) << '\n';
        cells << ',' << node;
      }
    }
    return nodes.str() + "*Element,type=CPE8" + cells.str() + '\n';
  };
  EXPECT_EQ(read(fit(2e-3), "a.inp").n_cells(), 3);
  expect_error<InputError>([&] { read(fit(0), "a.inp"); }, {"a.inp", "BooleanFragments"});
}

TEST_F(FileMeaning, OnlyAPhysicalCurveIsNoModel) {
  expect_refusal(
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n2\n1 0 0 0\n2 1 0 0\n$EndNodes\n"
      "$Elements\n1\n1 1 2 7 1 1 2\n$EndElements\n",
      {"Physical Surface", "boundary-only"});
  EXPECT_EQ(read_mesh(folder / "a.msh", {.ignore = {"boundary-only"}}).n_cells(), 1);
}

TEST_F(FileMeaning, PartitionsAndFormat40GiveThePlainMesh) {
  const MeshData plain = read_mesh(mesh_path("overlap-tri3-v41.msh"));
  for (const char* name : {"overlap-tri3-v40.msh", "overlap-tri3-v41-parts.msh"}) {
    const MeshData mesh = read_mesh(mesh_path(name));
    ASSERT_EQ(mesh.cell_sets.size(), plain.cell_sets.size());
    ASSERT_EQ(mesh.facet_sets.size(), plain.facet_sets.size());
    for (const auto& [set, cells] : plain.cell_sets) {
      expect_near(measure_cells(mesh, mesh.cell_sets.at(set)).centroid,
                  measure_cells(plain, cells).centroid);
    }
    for (const auto& [set, facets] : plain.facet_sets) {
      EXPECT_NEAR(measure_facets(mesh, mesh.facet_sets.at(set)).measure,
                  measure_facets(plain, facets).measure, 1e-12);
    }
  }
}

// The areas and centroids of the side sets are those that VTK 9.7's reader gives.
TEST_F(FileMeaning, ExodusHasItsBlocksAndSets) {
  if (!can_read_exodus()) GTEST_SKIP() << "needs libnetcdf-dev";
  const MeshData mesh = read_mesh(mesh_path("solids.exo"));
  for (const auto& [set, volume] :
       {std::pair("brick", 6), {"#20", 6}, {"tet", 1}, {"wedge", 3}, {"pyramid", 2}}) {
    EXPECT_NEAR(measure_cells(mesh, mesh.cell_sets.at(set)).measure, volume, 1e-9) << set;
  }
  const Moments sides[] = {{12.081138830, {4.009529295, 0.043625546, 1.372481441}},
                           {25.249585198, {4.342072390, 0.953794620, 1.370465570}},
                           {16.581138830, {4.248181068, 1.365119225, 1.361856930}},
                           {17.041381265, {2.787603477, 0.960879540, 1.234722757}},
                           {7, {4.190476190, 0.952380952, 0.428571429}},
                           {4, {1.5, 1, 3}}};
  for (int k = 0; k < 6; ++k) {
    const Moments found = measure_facets(mesh, mesh.facet_sets.at("side" + std::to_string(k + 1)));
    EXPECT_NEAR(found.measure, sides[k].measure, 1e-8);
    expect_near(found.centroid, sides[k].centroid, 1e-8);
  }
  EXPECT_EQ(mesh.node_sets.at("#7"), (std::vector<Index>{0, 21}));
  EXPECT_EQ(mesh.cell_tags[4], 15);
  const std::string bytes = mesh_text("solids.exo");
  for (std::size_t size = 1; size < bytes.size(); size += 29) {
    expect_error<InputError>([&] { read(bytes.substr(0, size), "cut.exo"); }, {"cut.exo"});
  }
}

}  // namespace
}  // namespace cementite::test
