// VTKHDF files and series, as the current VTK reads them.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <numeric>

#include "cementite/fem/io/vtu_series.hpp"
#include "cementite/fem/readers/read_grid.hpp"
#include "io/output_checks.hpp"

namespace cementite::test {
namespace {

constexpr const char* no_reader = "needs the current VTK, which scripts/test installs";

class Vtkhdf : public Vtu {
 protected:
  void SetUp() override {
    path.replace_extension(".vtkhdf");
    if (has_hdf5()) return;
    expect_error<InputError>([&] { check_vtu_path(path); }, {"libhdf5-dev"});
    expect_error<InputError>([&] { write_vtu(path, grid); }, {"libhdf5-dev"});
    expect_error<InputError>([&] { const VtuSeries series(path); }, {"libhdf5-dev"});
    GTEST_SKIP() << "needs libhdf5-dev";
  }
  void TearDown() override { detail::has_restarted(context()) = false; }

  // A step in which u is `value` everywhere.
  [[nodiscard]] VtuFile constant(double value) const {
    Vector<double> u(dofs.map());
    u.fill(value);
    VtuFile file(dofs);
    file.add_solution(u);
    return file;
  }

  void expect_steps(const Numbers& times, const Numbers& values) const {
    const auto files = read_all_with_vtk({path});
    if (!files) GTEST_SKIP() << no_reader;
    ASSERT_EQ(files->size(), times.size());
    for (std::size_t k = 0; k < times.size(); ++k) {
      EXPECT_EQ(files->at(k).at("file"), Numbers{times[k]});
      EXPECT_EQ(files->at(k).at("point u"), Numbers(12, values[k]));
      EXPECT_NEAR(total_measure(files->at(k)), 4, 1e-11);
    }
  }

  Compression small = has_zlib() ? Compression::zlib : Compression::none;
};

TEST_F(Vtkhdf, HoldsEveryOrderOnEveryShapeAndMixedMeshes) {
  std::vector<Dofs> cases;
  for (const Shape shape : {Shape::line, Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                            Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    for (int order = 1; order <= std::min(Basis::max_order(shape, Family::lagrange), 4); ++order)
      cases.push_back({one_cell(shape, 3), {{"u", Family::lagrange, order, 2}}});
  }
  const std::size_t n_single = cases.size();
  for (const Family family : {Family::lagrange, Family::discontinuous_lagrange}) {
    cases.push_back(
        {read_grid(context(), data_path("meshes/hybrid-o2-incomplete-v22.msh")), {{"u", family}}});
  }
  std::vector<std::string> paths;
  paths.reserve(cases.size());
  for (const Dofs& one : cases) {
    paths.push_back(write_vtu(folder.path() / detail::text(paths.size(), ".vtkhdf"), one,
                              sample_polynomials(one)));
  }
  const auto files = read_all_with_vtk(paths);
  if (!files) GTEST_SKIP() << no_reader;

  for (std::size_t k = 0; k < cases.size(); ++k) {
    SCOPED_TRACE(detail::text(name(cases[k].grid().kind(0)), ' ', cases[k].fields()[0].order));
    expect_polynomials(files->at(k), cases[k], 1e-10);
    const double measure = total_measure(files->at(k));
    if (k < n_single) {
      expect_points_where_vtk_puts_them(files->at(k));
    } else {
      EXPECT_NEAR(measure, 3, 1e-9);
    }
  }
}

TEST_F(Vtkhdf, HoldsArraysOfManyChunksUnderAnyName) {
  Numbers wide(std::size_t{6} * 50001);
  std::iota(wide.begin(), wide.end(), 0);
  VtuFile file(dofs);
  file.add_solution(sample_polynomials<float>(dofs));
  file.add_cell_data("wide", wide, 50001);
  file.add_cell_data("stress", Numbers(18, 1), 3, ValueKind::symmetric_tensor);
  const std::vector<std::pair<std::string, std::string>> names = {
      {"W/m", "W_m_"}, {"W_m", "W_m"}, {"a.b", "a.b"}, {".", "._"}, {"/", "_"}, {"\xe4", "\u00e4"}};
  for (std::size_t k = 0; k < names.size(); ++k) file.add_cell_data(names[k].first, Numbers(6, k));
  const auto packed = file.write(folder.path() / "packed.vtkhdf", small);
  const auto files = read_all_with_vtk({file.write(path), packed});
  if (!files) GTEST_SKIP() << no_reader;

  const VtkRows& rows = files->at(0);
  expect_polynomials(rows, dofs, 1e-6);
  EXPECT_TRUE(rows.at("cell wide") == wide);
  EXPECT_EQ(rows.at("cell tensors"), rows.at("cell stress"));
  for (std::size_t k = 0; k < names.size(); ++k)
    EXPECT_EQ(rows.at("cell " + names[k].second), Numbers(6, k));
  EXPECT_TRUE(rows == files->at(1));
  EXPECT_LT(std::filesystem::file_size(path), 8 * wide.size() + 100000);
  EXPECT_EQ(file_text(path), file_text(file.write(folder.path() / "again.vtkhdf")));
}

// Set k holds the cells whose bits are set in k.
TEST_F(Vtkhdf, ListsManySetsInFieldData) {
  const auto set_name = [](int k) { return k == 5 ? "Time" : detail::text("s", k); };
  for (int k = 1; k < 40; ++k) {
    std::vector<Index> cells;
    for (Index cell = 0; cell < 6; ++cell) {
      if ((k >> cell & 1) != 0) cells.push_back(cell);
    }
    grid.add_cell_set(set_name(k), cells);
  }
  VtuSeries series(folder.path() / "steps.vtkhdf");
  for (const int time : {0, 1}) {
    VtuFile step(grid);
    step.add_cell_sets();
    series.write(time, step);
  }
  const auto files = read_all_with_vtk(
      {series.path(), write_vtu(path, grid), write_vtu(folder.path() / "plain.vtu", grid)});
  if (!files) GTEST_SKIP() << no_reader;

  ASSERT_EQ(files->size(), 4U);
  for (std::size_t file = 0; file < 4; ++file) {
    const VtkRows& rows = files->at(file);
    for (int k = 1; k < 40; ++k) {
      const Numbers& classes =
          rows.at(detail::text("field ", set_name(k), k == 5 && file < 2 ? "_" : ""));
      for (Index cell = 0; cell < 6; ++cell)
        EXPECT_EQ(std::ranges::count(classes, rows.at("cell cell_sets")[cell]), k >> cell & 1);
    }
  }
}

TEST_F(Vtkhdf, SeriesFollowsTheMesh) {
  const Dofs cubic(generate_grid(context(), Shape::hexahedron, {2}), {{"u", Family::lagrange, 3}});
  const Dofs quadratic(grid, {{"u", Family::lagrange, 2}});
  const std::vector<Dofs> steps = {dofs, dofs, cubic, cubic, quadratic, quadratic, quadratic};
  VtuSeries series(path, small);
  EXPECT_EQ(series.step_path(3), path);
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (k == 6) Grid<Quadrilateral>(grid).transform_coordinates([](Vec<2> x) { return 2 * x; });
    VtuFile step(steps[k]);
    step.add_solution(sample_polynomials(steps[k], static_cast<int>(k % 4)));
    series.write_in_background(0.1 * k, step);
  }
  series.wait();
  EXPECT_EQ(folder.list(), std::vector<std::string>{"result.vtkhdf"});
  const auto files = read_all_with_vtk({path});
  if (!files) GTEST_SKIP() << no_reader;

  ASSERT_EQ(files->size(), steps.size());
  for (std::size_t k = 0; k < steps.size(); ++k) {
    EXPECT_EQ(files->at(k).at("file"), Numbers{0.1 * k});
    expect_polynomials(files->at(k), steps[k], 1e-11, static_cast<int>(k % 4));
    EXPECT_NEAR(total_measure(files->at(k)), k == 6 ? 16 : k / 2 == 1 ? 8 : 4, 1e-10);
  }
}

TEST_F(Vtkhdf, SeriesStoresItsMeshOnce) {
  const Dofs many(generate_grid(context(), Shape::hexahedron, {20}), {{"u"}});
  const Vector<double> u(many.map());
  VtuSeries series(path);
  series.write(0, many, u);
  const auto first = std::filesystem::file_size(path);
  for (int k = 1; k <= 5; ++k) series.write(k, many, u);
  EXPECT_NEAR(std::filesystem::file_size(path) - first, 5.0 * 8 * many.ndofs(), 10000);
}

TEST_F(Vtkhdf, SeriesIsContinuedOrReplaced) {
  const auto run = [&](const Numbers& times, double value, Compression compression) {
    VtuSeries series(path, compression);
    for (const double time : times) series.write(time, constant(value));
  };
  put_file(path, "no HDF5");
  run({7, 8}, 0, small);
  run({0, 1, 2}, 1, small);
  run({3, 4}, 2, Compression::none);
  expect_steps({0, 1, 2, 3, 4}, {1, 1, 1, 2, 2});
  detail::has_restarted(context()) = true;
  run({2, 2.5}, 3, small);
  expect_steps({0, 1, 2, 2.5}, {1, 1, 3, 3});

  const std::string damaged = file_text(path).substr(0, 5000);
  put_file(path, damaged);
  expect_error<InputError>([&] { run({2}, 4, small); }, {"cannot continue", "result.vtkhdf"});
  EXPECT_EQ(file_text(path), damaged);
}

TEST_F(Vtkhdf, SeriesRefusesOtherArraysAndLosesNothing) {
  VtuSeries series(path);
  series.write(0, constant(1));
  const std::string before = file_text(path);
  VtuFile more = constant(2);
  more.add_cell_data("k", Numbers(6));
  expect_error<InputError>([&] { series.write(1, more); }, {"'k'", "not in the earlier", ".pvd"});
  expect_error<InputError>([&] { series.write(1, VtuFile(grid)); }, {"'u'", "missing"});
  expect_error<InputError>([&] { series.write(1, dofs, sample_polynomials<float>(dofs)); },
                           {"'u'", "precision"});
  {
    const FullDisk full(before.size() + 1000);
    expect_error([&] { series.write(1, constant(2)); }, {"result.vtkhdf", "free some space"});
  }
  for (const rlim_t room : {100, 4000}) {
    const FullDisk full(room);
    expect_error([&] { VtuSeries(path).write(0, more); }, {"result.vtkhdf", "free some space"});
    expect_error([&] { more.write(path); }, {"result.vtkhdf", "free some space"});
  }
  EXPECT_EQ(folder.list(), std::vector<std::string>{"result.vtkhdf"});
  EXPECT_EQ(file_text(path), before);

  const int viewer = open(path.c_str(), O_RDONLY);
  EXPECT_EQ(flock(viewer, LOCK_SH | LOCK_NB), 0);  // as HDF5 does in ParaView
  series.write(1, constant(3));
  close(viewer);
  expect_steps({0, 1}, {1, 3});

  more.write(path);
  expect_error<InputError>([&] { series.write(2, constant(3)); }, {"replaced its earlier steps"});
}

TEST_F(Vtkhdf, NeverReplacesTheMeshFile) {
  const auto mesh = folder.path() / "mesh.msh";
  std::filesystem::copy_file(data_path("meshes/hybrid-o1-v41.msh"), mesh);
  std::filesystem::create_symlink(mesh, path);
  const GridBase read = read_grid(context(), mesh);
  expect_error<InputError>([&] { write_vtu(path, read); }, {"replace the mesh"});
  expect_error<InputError>([&] { VtuSeries(path).write(0, VtuFile(read)); }, {"replace the mesh"});
}

}  // namespace
}  // namespace cementite::test
