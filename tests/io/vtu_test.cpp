#include "cementite/fem/io/vtu.hpp"

#include <sys/resource.h>

#include <csignal>
#include <numeric>
#include <random>

#include "cementite/fem/grid/generate.hpp"
#include "support/files.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

// Shapes and orders chosen at run time.
struct Dofs : DofHandlerBase {
  Dofs(const GridBase& grid, std::vector<FieldInfo> fields)
      : DofHandlerBase(grid, std::move(fields), DofOrder::local) {}
};

// Of full degree, so that no element of a lower order holds it.
double polynomial(const double* x, int dim, int degree, int component) {
  const double slopes[] = {0.7, -0.4, 0.3};
  return std::pow(std::inner_product(x, x + dim, slopes, 0.5 + component), degree);
}

template <class T = double>
Vector<T> sample_polynomials(const DofHandlerBase& dofs) {
  const int dim = dofs.grid().dimension();
  const auto x = dofs.dof_coordinates();
  const auto cell_dofs = dofs.cell_dofs();
  std::vector<T> values(dofs.ndofs());
  for (std::size_t first = 0; first < cell_dofs.size(); first += dofs.ndofs_per_cell()) {
    for (const auto& field : dofs.fields()) {
      for (int k = 0; k < field.n_nodes * field.n_components; ++k) {
        const Index dof = cell_dofs[first + field.first_dof + k];
        values[dof] =
            static_cast<T>(polynomial(&x[dof * dim], dim, field.order, k % field.n_components));
      }
    }
  }
  return {dofs.map(), values};
}

void expect_polynomials(const VtkRows& rows, const DofHandlerBase& dofs, double tolerance) {
  const auto& points = rows.at("points");
  for (const auto& field : dofs.fields()) {
    const auto& values = rows.at("point " + field.name);
    const int width = field.n_components == 1 ? 1 : 3;
    ASSERT_EQ(values.size(), points.size() / 3 * width) << field.name;
    for (std::size_t k = 0; k < values.size(); ++k) {
      const int c = static_cast<int>(k % width);
      const double* x = &points[k / width * 3];
      const double exact = c < field.n_components ? polynomial(x, 3, field.order, c) : 0;
      ASSERT_NEAR(values[k], exact, tolerance) << field.name << " at point " << k / width;
    }
  }
}

class Vtu : public testing::Test {
 protected:
  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "result.vtu";
  GridBase grid = generate_grid(context(), Shape::quadrilateral, {3, 2});
  Dofs dofs{grid, {{"u"}}};
};

class VtuOfShape : public Vtu, public testing::WithParamInterface<std::tuple<Shape, int>> {};

TEST_P(VtuOfShape, IsWhatVtkExpects) {
  const auto [shape, order] = GetParam();
  MeshData mesh = generate_grid(context(), shape, {2}, {0}, {1}).to_host();
  std::mt19937 random(7);
  for (double& x : mesh.coordinates) {
    if (x == 0.5) x += std::uniform_real_distribution(-0.05, 0.05)(random);
  }
  const GridBase box(context(), mesh);
  const Dofs mixed(box, {{"linear", 1, 2}, {"full", order}, {"lower", std::max(order - 1, 1), 3}});

  const auto rows = read_with_vtk(write_vtu(path, mixed, sample_polynomials(mixed)));
  if (!rows) GTEST_SKIP() << "VTK is not installed";

  const int dim = box.dimension();
  const auto& points = rows->at("points");
  EXPECT_EQ(points.size(), 3 * std::pow(2 * order + 1, dim));
  const auto& connectivity = rows->at("connectivity");
  const auto& expected = rows->at("expected points");
  ASSERT_EQ(connectivity.size(), box.n_cells() * mixed.field("full").n_nodes);
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const auto point = static_cast<std::size_t>(connectivity[k / 3]);
    ASSERT_NEAR(points[3 * point + k % 3], expected[k], 1e-14) << "entry " << k / 3;
  }
  const auto& sizes = rows->at(dim == 1 ? "Length" : dim == 2 ? "Area" : "Volume");
  ASSERT_EQ(sizes.size(), box.n_cells());
  EXPECT_GT(*std::min_element(sizes.begin(), sizes.end()), 0);
  // VTK measures a hexahedron's warped faces as flat triangles.
  EXPECT_NEAR(std::accumulate(sizes.begin(), sizes.end(), 0.0), 1,
              shape == Shape::hexahedron ? 0.02 : 1e-12);
  expect_polynomials(*rows, mixed, 1e-13);
}

INSTANTIATE_TEST_SUITE_P(All, VtuOfShape,
                         testing::Combine(testing::Values(Shape::line, Shape::triangle,
                                                          Shape::quadrilateral, Shape::tetrahedron,
                                                          Shape::hexahedron),
                                          testing::Values(1, 2, 3)));

TEST_F(Vtu, KeepsTheGridsOrderAndLeavesOutUnusedNodes) {
  MeshData mesh;
  mesh.kinds = {Shape::triangle};
  mesh.coordinates = {1, 1, 9, 9, 0, 1, 0, 0, 1, 0};
  mesh.cells = {4, 0, 2, 3, 4, 2};
  const Dofs two(GridBase(context(), mesh), {{"u"}});

  const auto rows = read_with_vtk(write_vtu(path, two, sample_polynomials<float>(two)));
  if (!rows) GTEST_SKIP() << "VTK is not installed";

  EXPECT_EQ(rows->at("points"), (std::vector<double>{1, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0}));
  EXPECT_EQ(rows->at("connectivity"), (std::vector<double>{3, 0, 1, 2, 3, 1}));
  expect_polynomials(*rows, two, 1e-6);
}

TEST_F(Vtu, HoldsArraysOfManyBlocks) {
  const Dofs many(generate_grid(context(), Shape::line, {4000}), {{"u", 2}});
  const auto rows = read_with_vtk(write_vtu(path, many, sample_polynomials(many)));
  if (!rows) GTEST_SKIP() << "VTK is not installed";
  expect_polynomials(*rows, many, 1e-13);
}

TEST_F(Vtu, HoldsCellDataAndSetsUnderAnyName) {
  const std::string awkward = "a<b> & \"c\" 'd' \u00e9\u6e29";
  grid.add_cell_set(awkward, {1, 5});
  grid.add_cell_set("flux", {0});
  grid.add_cell_set("latin \xe4\x01", {2});
  VtuFile file(dofs);
  file.add_solution(sample_polynomials(dofs));
  file.add_solution(sample_polynomials(dofs), awkward);
  file.add_cell_data("flux", std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 2);
  file.add_cell_sets();

  const auto rows = read_with_vtk(file.write(path));
  if (!rows) GTEST_SKIP() << "VTK is not installed";

  EXPECT_EQ(rows->at("point u" + awkward), rows->at("point u"));
  EXPECT_EQ(rows->at("cell " + awkward), (std::vector<double>{0, 1, 0, 0, 0, 1}));
  EXPECT_EQ(rows->at("cell flux_set"), (std::vector<double>{1, 0, 0, 0, 0, 0}));
  EXPECT_EQ(rows->at("cell latin \u00e4 "), (std::vector<double>{0, 0, 1, 0, 0, 0}));
  EXPECT_EQ(rows->at("cell flux"),
            (std::vector<double>{1, 2, 0, 3, 4, 0, 5, 6, 0, 7, 8, 0, 9, 10, 0, 11, 12, 0}));
}

TEST_F(Vtu, RejectsArraysThatDoNotFit) {
  VtuFile file(dofs);
  const std::vector<double> values(6);
  file.add_cell_data("k", values);
  file.add_solution(sample_polynomials(dofs));
  expect_error<InputError>([&] { file.add_cell_data("q", values, 2); }, {"'q'", "6 cells"});
  expect_error<InputError>([&] { file.add_cell_data("q", {}, 0); }, {"'q'", "0 components"});
  expect_error<InputError>([&] { file.add_cell_data("k", values); }, {"already", "'k'"});
  expect_error<InputError>([&] { file.add_cell_data("", values); }, {"name"});
  expect_error<InputError>([&] { file.add_solution(sample_polynomials(dofs)); }, {"'u'"});
  const Dofs other(grid, {{"u", 2}});
  expect_error([&] { file.add_solution(sample_polynomials(other), "2"); }, {"solution"});
}

TEST_F(Vtu, AddsTheExtensionAndReplacesOldFilesThroughLinks) {
  put_file(path, "old");
  std::filesystem::create_symlink(path, folder.path() / "link.vtu");
  const VtuFile file(dofs);
  file.write(folder.path() / "link");
  EXPECT_EQ(file.write(folder.path() / "step.1"), folder.path() / "step.1.vtu");
  check_vtu_path(folder.path() / "probe");

  EXPECT_EQ(folder.list(), (std::vector<std::string>{"link.vtu", "result.vtu", "step.1.vtu"}));
  EXPECT_EQ(file_text(path), file_text(folder.path() / "step.1.vtu"));
}

TEST_F(Vtu, NamesWhatIsWrongWithAPath) {
  const VtuFile file(dofs);
  std::filesystem::create_directory(path);
  const auto lost = folder.path() / "absent" / "a.vtu";
  expect_error<InputError>([&] { file.write(lost); }, {"no folder", "absent"});
  expect_error<InputError>([&] { check_vtu_path(lost); }, {"no folder", "absent"});
  expect_error<InputError>([&] { file.write(path); }, {"result.vtu", "folder"});
  expect_error<InputError>([&] { file.write(folder.path() / ""); }, {"names no file"});
  EXPECT_EQ(folder.list(), std::vector<std::string>{"result.vtu"});
}

// A limit on file size stands in for a full disk. A small file fails only as it is closed.
TEST_F(Vtu, LeavesTheOldFileWhenSpaceRunsOut) {
  put_file(path, "old");
  for (const Index cells : {1, 5000}) {
    const VtuFile file(Dofs(generate_grid(context(), Shape::line, {cells}), {{"u"}}));
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{100, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    expect_error([&] { file.write(path); }, {"result.vtu", "free some space"});
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    EXPECT_EQ(folder.list(), std::vector<std::string>{"result.vtu"});
    EXPECT_EQ(file_text(path), "old");
  }
}

}  // namespace
}  // namespace cementite::test
