#include "cementite/fem/io/vtu.hpp"

#include <cstdlib>
#include <random>
#include <set>

#include "cementite/core/symmetric_tensor.hpp"
#include "cementite/fem/io/vtu_series.hpp"
#include "cementite/fem/readers/read_grid.hpp"
#include "io/output_checks.hpp"

namespace cementite::test {
namespace {

TEST_F(Vtu, HoldsEveryInterpolationOnEveryKindOfCell) {
  std::vector<Dofs> cases;
  std::vector<std::string> paths;
  for (const CellKind kind : all_cell_kinds()) {
    for (const int dim : std::set{reference_shape(kind.shape).dim, 3}) {
      const GridBase cell = one_cell(kind, dim);
      for (const FieldInfo& field : all_fields(kind.shape, 2)) {
        const Dofs& one = cases.emplace_back(cell, std::vector{field});
        paths.push_back(
            write_vtu(folder.path() / std::to_string(cases.size()), one, sample_polynomials(one)));
      }
    }
  }
  const auto files = read_all_with_vtk(paths);
  if (!files) GTEST_SKIP() << "VTK is not installed";

  for (std::size_t k = 0; k < cases.size(); ++k) {
    const FieldInfo& field = cases[k].fields()[0];
    SCOPED_TRACE(detail::text(name(cases[k].grid().kind(0)), ' ', name(field.family), field.order));
    expect_points_where_vtk_puts_them(files->at(k));
    expect_polynomials(files->at(k), cases[k], 1e-10);
    total_measure(files->at(k));
  }
}

TEST_F(Vtu, SharesThePointsOfContinuousFieldsOfSeveralOrders) {
  std::vector<Dofs> cases;
  std::vector<std::string> paths;
  std::mt19937 random(7);
  for (const Shape shape : {Shape::line, Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                            Shape::hexahedron}) {
    MeshData mesh = generate_grid(context(), shape, {2}, {0}, {1}).to_host();
    for (double& x : mesh.coordinates) {
      if (x == 0.5) x += std::uniform_real_distribution(-0.05, 0.05)(random);
    }
    for (int order = 1; order <= Basis::max_order(shape, Family::lagrange); ++order) {
      const Dofs mixed(GridBase(context(), mesh),
                       {{"full", Family::lagrange, order},
                        {"linear", Family::lagrange, 1, 2},
                        {"lower", Family::lagrange, std::max(order - 1, 1), 3}});
      cases.push_back(mixed);
      paths.push_back(write_vtu(folder.path() / std::to_string(cases.size()), mixed,
                                sample_polynomials(mixed)));
    }
  }
  const auto files = read_all_with_vtk(paths);
  if (!files) GTEST_SKIP() << "VTK is not installed";

  for (std::size_t k = 0; k < cases.size(); ++k) {
    const GridBase& box = cases[k].grid();
    const int order = cases[k].fields()[0].order;
    SCOPED_TRACE(detail::text(name(box.shape()), ' ', order));
    EXPECT_EQ(files->at(k).at("points").size(), 3 * std::pow(2 * order + 1, box.dimension()));
    expect_points_where_vtk_puts_them(files->at(k));
    expect_polynomials(files->at(k), cases[k], 1e-10);
    EXPECT_NEAR(total_measure(files->at(k)), 1, 1e-11);
  }
}

TEST_F(Vtu, LetsVtkMeasureEveryFixture) {
  std::vector<std::filesystem::path> sources = {data_path("meshes")};
  if (const char* corpus = std::getenv("CEMENTITE_MESH_CORPUS")) sources.emplace_back(corpus);
  std::vector<std::string> names, paths;
  Numbers measures;
  for (const auto& source : sources) {
    for (const auto& row : read_table(std::filesystem::absolute(source / "expected.tsv"))) {
      // Third-order cells are refused.
      if (row[4].starts_with("tri10") || (row[0].ends_with(".vtu") && !can_read_vtk())) continue;
      names.push_back(row[0]);
      measures.push_back(std::stod(row[5]));
      paths.push_back(
          write_vtu(folder.path() / std::to_string(names.size()),
                    read_grid(context(), source / row[0], {.bodies = ReadOptions::Bodies::apart})));
    }
  }
  const auto files = read_all_with_vtk(paths);
  if (!files) GTEST_SKIP() << "VTK is not installed";

  for (std::size_t k = 0; k < names.size(); ++k) {
    SCOPED_TRACE(names[k]);
    EXPECT_NEAR(total_measure(files->at(k)) / measures[k], 1, 1e-9);
  }
}

// The cells are straight, and hold every kind of second-order solid, as read and as raised in
// order.
TEST_F(Vtu, Trap9MidEdgeNodesLieWhereVtkAssignsThem) {
  std::vector<Dofs> cases;
  std::vector<std::string> paths;
  for (const auto& [mesh, family] : {std::pair("hybrid-o2-complete-v41-bin.msh", Family::lagrange),
                                     {"hybrid-o2-incomplete-v22.msh", Family::serendipity},
                                     {"hybrid-o1-v41.msh", Family::lagrange},
                                     {"hybrid-o1-v41.msh", Family::serendipity}}) {
    cases.push_back({read_grid(context(), data_path("meshes") / mesh), {{"u", family, 2}}});
    paths.push_back(write_vtu(folder.path() / std::to_string(cases.size()), cases.back(),
                              sample_polynomials(cases.back(), 1)));
  }
  const auto files = read_all_with_vtk(paths);
  if (!files) GTEST_SKIP() << "VTK is not installed";

  for (std::size_t k = 0; k < cases.size(); ++k) {
    const VtkRows& rows = files->at(k);
    const std::set<double> types(rows.at("types").begin(), rows.at("types").end());
    EXPECT_EQ(types, (std::set<double>{24, 25, 29, 32}));
    EXPECT_EQ(rows.at("points").size(), 3 * 504);
    ASSERT_EQ(rows.at("edge bends").size(), 106 * 6 + 8 * 12 + 28 * 9 + 4 * 8);
    for (const double bend : rows.at("edge bends")) ASSERT_LT(bend, 1e-9);
    expect_polynomials(rows, cases[k], 1e-10, 1);
    EXPECT_NEAR(total_measure(rows), 3, 1e-9);
  }
}

// The bubble, and the square of the rotated element, which no sampled polynomial holds.
TEST_F(Vtu, HoldsFunctionsBeyondAnElementsOrder) {
  for (const auto& [shape, family] : {std::pair(Shape::triangle, Family::bubble_enriched_lagrange),
                                      {Shape::quadrilateral, Family::rannacher_turek}}) {
    const Dofs one(one_cell(shape, 2), {{"u", family}});
    Numbers values(4);
    values[one.cell_dofs()[3]] = 1;
    const auto rows = read_with_vtk(write_vtu(path, one, Vector<double>(one.map(), values)));
    if (!rows) GTEST_SKIP() << "VTK is not installed";

    const double x = rows->at("samples")[0], y = rows->at("samples")[1];
    const double r = (x - 0.2 * y) / 0.98, s = (y - 0.1 * x) / 0.98;
    EXPECT_NEAR(
        rows->at("sampled u")[0],
        shape == Shape::triangle ? 27 * r * s * (1 - r - s) : (1 - 2 * r + r * r - s * s) / 4,
        1e-13);
  }
}

TEST_F(Vtu, KeepsJumpsAndWritesZeroWhereAFieldIsAbsent) {
  GridBase line = generate_grid(context(), Shape::line, {3}, {0}, {3});
  line.add_cell_set("right", {1, 2});
  const Dofs broken(line, {{"jumps", Family::discontinuous_lagrange}});
  const Dofs parts(line, {{"part", Family::lagrange, 1, 1, "right"},
                          {"constant", Family::discontinuous_lagrange, 0, 2, "right"}});
  const auto numbered = [](const Dofs& some) {
    Numbers values(some.ndofs());
    double next = 0;
    for (const Index dof : some.cell_dofs()) {
      if (dof >= 0 && values[dof] == 0) values[dof] = ++next;
    }
    return Vector<double>(some.map(), values);
  };
  const auto files = read_all_with_vtk({write_vtu(folder.path() / "a", broken, numbered(broken)),
                                        write_vtu(folder.path() / "b", parts, numbered(parts))});
  if (!files) GTEST_SKIP() << "VTK is not installed";

  EXPECT_EQ(files->at(0).at("point jumps"), (Numbers{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(files->at(1).at("point part"), (Numbers{0, 0, 1, 2, 2, 5}));
  EXPECT_EQ(files->at(1).at("cell constant"), (Numbers{0, 0, 0, 3, 4, 0, 6, 7, 0}));
}

TEST_F(Vtu, JoinsHandlersAndNodeData) {
  const Dofs cubic(grid, {{"v", Family::lagrange, 3, 2}});
  const Numbers x = grid.to_host().coordinates;
  Numbers by_node;
  for (std::size_t k = 0; k < x.size(); k += 2) by_node.push_back(polynomial(&x[k], 2, 1, 0));
  VtuFile file(grid);
  file.add_solution(dofs, sample_polynomials(dofs));
  file.add_node_data("w", by_node);
  file.add_solution(cubic, sample_polynomials(cubic));

  const auto rows = read_with_vtk(file.write(path));
  if (!rows) GTEST_SKIP() << "VTK is not installed";

  for (const Dofs& some : {dofs, cubic, Dofs(grid, {{"w"}})})
    expect_polynomials(*rows, some, 1e-12);
}

TEST_F(Vtu, WritesTensorsInVtksOrder) {
  const GridBase cell = one_cell(Shape::line, 1);
  const Dofs three(cell, {{"s", Family::lagrange, 1, 3}});
  const Tensor<3> full{{{11, 12, 13}, {12, 22, 23}, {13, 23, 33}}};
  VtuFile file(cell);
  file.add_cell_data("s3", std::vector{to_symmetric(full)});
  file.add_cell_data("s2", std::vector{SymmetricTensor<2>{{11, 22, 12}}});
  file.add_cell_data("t2", std::vector{Tensor<2>{{{11, 12}, {21, 22}}}});
  file.add_cell_data("t3", std::vector{Tensor<3>{{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}}});
  file.add_node_data("v", std::vector<Vec<2, float>>{{1, 2}, {3, 4}});
  file.add_projection("s", Projected<SymmetricTensor<2>>{
                               three, Vector<double>(three.map(), Numbers{1, 2, 3, 1, 2, 3})});

  const auto rows = read_with_vtk(file.write(path));
  if (!rows) GTEST_SKIP() << "VTK is not installed";

  EXPECT_EQ(rows->at("cell tensors"), (Numbers{11, 22, 33, 12, 23, 13}));
  EXPECT_EQ(rows->at("cell s2"), (Numbers{11, 22, 0, 12, 0, 0}));
  EXPECT_EQ(rows->at("cell t2"), (Numbers{11, 12, 0, 21, 22, 0, 0, 0, 0}));
  EXPECT_EQ(rows->at("cell t3"), (Numbers{1, 2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(rows->at("point v"), (Numbers{1, 2, 0, 3, 4, 0}));
  EXPECT_EQ(rows->at("point tensors"), (Numbers{1, 2, 0, 3, 0, 0, 1, 2, 0, 3, 0, 0}));
}

TEST_F(Vtu, DoesNotPresentPlainDataAsATensor) {
  VtuFile file(one_cell(Shape::line, 1));
  const Numbers six = {1, 2, 3, 4, 5, 6};
  file.add_cell_data("list", six, 6);
  const auto plain = file.write(folder.path() / "plain");
  file.add_cell_data("stress", six, 6, ValueKind::symmetric_tensor);
  const auto files = read_all_with_vtk({plain, file.write(path)});
  if (!files) GTEST_SKIP() << "VTK is not installed";

  EXPECT_EQ(files->at(0).at("cell list"), six);
  EXPECT_FALSE(files->at(0).contains("cell tensors"));
  EXPECT_EQ(files->at(1).at("cell tensors"), (Numbers{1, 2, 3, 6, 4, 5}));
}

TEST_F(Vtu, CopiesDeviceDataAsTheyAreAdded) {
  const GridBase two = generate_grid(context(), Shape::line, {2});
  const Dofs both(two, {{"u"}, {"p", Family::discontinuous_lagrange, 0}});
  Vector<double> u(both.map());
  u.fill(7);
  CellData<int> numbers(two, std::vector{3, 4});
  const CellData<Vec<2, float>> vectors(two, std::vector<Vec<2, float>>{{1, 2}, {3, 4}});
  const CellData<SymmetricTensor<3>> stresses(two, SymmetricTensor<3>{{11, 22, 33, 23, 13, 12}});
  VtuFile file(both);
  file.add_solution(u);
  file.add_cell_data("n", numbers);
  file.add_cell_data("v", vectors);
  file.add_cell_data("s", stresses);
  file.add_cell_data("t", CellData<Tensor<2>>(two, Tensor<2>{{{1, 2}, {3, 4}}}));
  u.fill(0);
  numbers.fill(0);
  expect_error<InputError>([&] { file.add_cell_data("far", CellData<double>(grid)); },
                           {"'far'", "another grid"});

  const auto rows = read_with_vtk(file.write(path));
  if (!rows) GTEST_SKIP() << "VTK is not installed";

  EXPECT_EQ(rows->at("point u"), Numbers(3, 7));
  EXPECT_EQ(rows->at("cell p"), Numbers(2, 7));
  EXPECT_EQ(rows->at("cell n"), (Numbers{3, 4}));
  EXPECT_EQ(rows->at("cell v"), (Numbers{1, 2, 0, 3, 4, 0}));
  EXPECT_EQ(rows->at("cell tensors"), (Numbers{11, 22, 33, 12, 23, 13, 11, 22, 33, 12, 23, 13}));
  EXPECT_EQ(rows->at("cell t"), (Numbers{1, 2, 0, 3, 4, 0, 0, 0, 0, 1, 2, 0, 3, 4, 0, 0, 0, 0}));
}

// This needs no VTK, so it checks the copies from a GPU wherever there is one.
TEST_F(Vtu, HoldsTheBytesOfAnArrayOfManyBuffers) {
  Numbers wide(std::size_t{6} * 150001);
  std::iota(wide.begin(), wide.end(), 0);
  VtuFile file(grid);
  file.add_cell_data("wide", wide, 150001);
  const std::string written = file_text(file.write(path));
  const std::string_view bytes(reinterpret_cast<const char*>(wide.data()), 8 * wide.size());
  const std::size_t start = written.find(bytes.substr(0, 64));
  ASSERT_NE(start, std::string::npos);
  EXPECT_TRUE(written.compare(start, bytes.size(), bytes) == 0);
}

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

// One array ends inside a compressed block, and the other where a block does.
TEST_F(Vtu, HoldsArraysOfManyBlocksWithAndWithoutCompression) {
  const Dofs many(generate_grid(context(), Shape::line, {1024}), {{"u", Family::lagrange, 3}});
  VtuFile file(many);
  file.add_solution(sample_polynomials(many));
  for (const int width : {64, 41}) {
    Numbers wide(std::size_t{1024} * width);
    std::iota(wide.begin(), wide.end(), 0);
    file.add_cell_data(std::to_string(width), wide, width);
  }
  if (!has_zlib()) {
    expect_error<InputError>([&] { file.write(path, Compression::zlib); }, {"zlib1g-dev"});
    GTEST_SKIP() << "this build has no zlib";
  }
  const auto small = file.write(folder.path() / "small", Compression::zlib);
  const auto files = read_all_with_vtk({file.write(path), small});
  if (!files) GTEST_SKIP() << "VTK is not installed";

  expect_polynomials(files->at(0), many, 1e-13);
  EXPECT_EQ(files->at(0).at("cell 64").back(), 65535);
  EXPECT_TRUE(files->at(0) == files->at(1));
  EXPECT_LT(2 * std::filesystem::file_size(small), std::filesystem::file_size(path));
}

TEST_F(Vtu, SeriesIsWholeAfterEveryStepAndFollowsTheMesh) {
  const auto from = folder.path() / "from", to = folder.path() / "to";
  std::filesystem::create_directory(from);
  VtuSeries series(from / "a&b <\"\u00e9\">", has_zlib() ? Compression::zlib : Compression::none);
  const Dofs quadratic(grid, {{"u", Family::lagrange, 2}});
  const std::vector<Dofs> steps = {dofs, dofs, quadratic, quadratic};
  const Numbers times = {-1, 0.1 + 0.2, 1, 1e21};
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (k == 3) Grid<Quadrilateral>(grid).transform_coordinates([](Vec<2> x) { return 2 * x; });
    series.write(times[k], steps[k], sample_polynomials(steps[k], static_cast<int>(k)));
    EXPECT_TRUE(file_text(series.path()).ends_with("</VTKFile>\n"));
    EXPECT_NE(file_text(series.path()).find(detail::text("_000", k, ".vtu")), std::string::npos);
  }
  std::filesystem::rename(from, to);

  const auto files = read_all_with_vtk({to / series.path().filename()});
  if (!files) GTEST_SKIP() << "VTK is not installed";

  ASSERT_EQ(files->size(), steps.size());
  for (std::size_t k = 0; k < steps.size(); ++k) {
    EXPECT_EQ(files->at(k).at("file"), Numbers{times[k]});
    expect_polynomials(files->at(k), steps[k], 1e-13, static_cast<int>(k));
    EXPECT_NEAR(total_measure(files->at(k)), k == 3 ? 16 : 4, 1e-11);
  }
}

TEST_F(Vtu, SeriesRefusesBadTimesAndPathsAndLosesNothing) {
  expect_error<InputError>([&] { VtuSeries(folder.path() / "absent" / "a"); }, {"no folder"});
  expect_error<InputError>([&] { VtuSeries(folder.path() / "latin \xe4"); }, {"UTF-8"});
  VtuSeries series(folder.path() / "run.pvd");
  const VtuFile step(grid);
  expect_error<InputError>([&] { series.write(std::nan(""), step); }, {"nan", "finite"});
  series.write(0.5, step);
  const std::string before = file_text(series.path());
  expect_error<InputError>([&] { series.write(0.5, step); }, {"step 1", "0.5", "increase"});
  EXPECT_EQ(file_text(series.path()), before);
  EXPECT_EQ(folder.list(), (std::vector<std::string>{"run.pvd", "run_0000.vtu"}));
}

// The grid is large enough for several blocks, and for arrays that do not fit a Download's buffer.
TEST_F(Vtu, IsTheSameFileOnAnyNumberOfThreads) {
  const GridBase box = generate_grid(context(), Shape::tetrahedron, {15});
  const char* chosen = std::getenv("OMP_NUM_THREADS");
  const std::string usual = chosen != nullptr ? chosen : "";
  for (const Family family : {Family::lagrange, Family::discontinuous_lagrange}) {
    const Dofs many(box, {{"u", family, 2, 2}});
    VtuFile file(many);
    file.add_solution(sample_polynomials(many));
    const auto compression =
        family == Family::lagrange && has_zlib() ? Compression::zlib : Compression::none;
    std::set<std::string> contents;
    for (const char* threads : {"1", "5"}) {
      setenv("OMP_NUM_THREADS", threads, 1);
      contents.insert(file_text(file.write(path, compression)));
    }
    EXPECT_EQ(contents.size(), 1U);
  }
  if (chosen != nullptr) {
    setenv("OMP_NUM_THREADS", usual.c_str(), 1);
  } else {
    unsetenv("OMP_NUM_THREADS");
  }
}

TEST_F(Vtu, SeriesWritesTheSameStepsInTheBackground) {
  const auto late = folder.path() / "late", prompt = folder.path() / "prompt";
  for (const auto& place : {late, prompt}) {
    std::filesystem::create_directory(place);
    VtuSeries series(place / "run");
    for (int k = 0; k < 9; ++k) {
      const Dofs own(grid, {{"u", Family::lagrange, 1 + k / 4}});
      VtuFile step(own);
      step.add_solution(sample_polynomials(own, k % 4));
      if (place == late && k != 1) {
        series.write_in_background(k, step);
      } else {
        series.write(k, step);
      }
    }
  }
  for (int k = -1; k < 9; ++k) {
    const std::string name = k < 0 ? "run.pvd" : detail::text("run_000", k, ".vtu");
    EXPECT_FALSE(file_text(late / name).empty()) << name;
    EXPECT_EQ(file_text(late / name), file_text(prompt / name)) << name;
  }
}

TEST_F(Vtu, SeriesThrowsAFailedStepAndDropsThoseAfterIt) {
  const VtuFile step(generate_grid(context(), Shape::line, {5000}));
  VtuSeries series(folder.path() / "run");
  series.write(0, step);
  const std::string before = file_text(series.path());
  {
    const FullDisk full;
    series.write_in_background(1, step);
    expect_error([&] { series.wait(); }, {"run_0001.vtu", "free some space"});
    series.write_in_background(1, step);
    const auto write_small_steps = [&] {
      for (int k = 2; k < 6; ++k) series.write_in_background(k, VtuFile(grid));
    };
    expect_error(write_small_steps, {"run_0001.vtu"});
  }
  EXPECT_EQ(file_text(series.path()), before);
  EXPECT_EQ(folder.list(), (std::vector<std::string>{"run.pvd", "run_0000.vtu"}));
  EXPECT_EQ(series.write(1, step), series.step_path(1));
}

TEST_F(Vtu, SeriesThatLosesItsLastStepFailsTheProgram) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto lose_step = [&] {
    {
      const FullDisk full;
      VtuSeries series(folder.path() / "run");
      series.write_in_background(0, VtuFile(generate_grid(context(), Shape::line, {5000})));
    }
    std::filesystem::remove_all(folder.path());  // the child process has a folder of its own
    std::exit(0);
  };
  EXPECT_EXIT(lose_step(), testing::ExitedWithCode(1), "is lost.*run_0000.vtu");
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
  expect_error<InputError>([&] { file.add_node_data("q", values); }, {"'q'", "12 nodes"});
  expect_error<InputError>([&] { file.add_node_data("q", Numbers(24), 2, ValueKind::tensor); },
                           {"'q'", "1, 4 or 9"});
  expect_error<InputError>([&] { VtuFile(grid).add_solution(sample_polynomials(dofs)); },
                           {"add_solution(dof_handler, u)"});
  const Dofs far(one_cell(Shape::line, 1), {{"far"}});
  expect_error<InputError>([&] { file.add_solution(far, sample_polynomials(far)); },
                           {"another grid"});
  const Dofs other(grid, {{"u", Family::lagrange, 2}});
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

// A small file fails only as it is flushed.
TEST_F(Vtu, LeavesTheOldFileWhenSpaceRunsOut) {
  put_file(path, "old");
  for (const Index cells : {1, 5000}) {
    const VtuFile file(Dofs(generate_grid(context(), Shape::line, {cells}), {{"u"}}));
    {
      const FullDisk full(100);
      expect_error([&] { file.write(path); }, {"result.vtu", "free some space"});
    }

    EXPECT_EQ(folder.list(), std::vector<std::string>{"result.vtu"});
    EXPECT_EQ(file_text(path), "old");
  }
}

}  // namespace
}  // namespace cementite::test
