// VTK reads the files of several parts as one grid.

#include <numeric>
#include <set>

#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

double plane(const Vec<3>& x) { return 1 + x[0] - 2 * x[1] + 3 * x[2]; }

void expect_whole_grid(const VtkRows& rows, int n_parts) {
  const auto& points = rows.at("points");
  const auto& values = rows.at("point u");
  EXPECT_EQ(points.size(), 3 * values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    EXPECT_NEAR(values[k], plane({points[3 * k], points[3 * k + 1], points[3 * k + 2]}), 1e-12);
  }
  std::vector<double> numbers = rows.at("cell <number>");
  std::sort(numbers.begin(), numbers.end());
  std::vector<double> each_once(146);
  std::iota(each_once.begin(), each_once.end(), 0);
  EXPECT_EQ(numbers, each_once);
  const auto& hexes = rows.at("cell hexes");
  EXPECT_EQ(std::count(hexes.begin(), hexes.end(), 1), 8);
  const auto& part = rows.at("cell part");
  EXPECT_EQ(std::ssize(std::set(part.begin(), part.end())), n_parts > 2 ? n_parts - 1 : n_parts);
}

VtuFile numbered_plane(const GridBase& grid, int order) {
  const ScalarDofs dofs = any_dofs<3>(grid, order);
  auto u = allocate_vector(dofs);
  interpolate(dofs, "u", plane, u);
  std::vector<double> numbers(grid.n_cells());
  for (Index cell = 0; cell < grid.n_cells(); ++cell)
    numbers[cell] = static_cast<double>(grid.global_cell(cell));
  VtuFile file(dofs);
  file.add_solution(u);
  file.add_cell_data("<number>", numbers);
  file.add_cell_sets();
  return file;
}

TEST(SplitOutput, HoldsEachCellOnce) {
  if (!read_all_with_vtk({})) GTEST_SKIP() << "needs python3-vtk9";
  on_parts(4, [](const Context& parts) {
    const SharedFolder folder(parts);
    const GridBase grid = read_fixture(parts, "hybrid-o1-v41.msh", scattered());
    VtuSeries series(folder / "series", has_zlib() ? Compression::zlib : Compression::none);
    for (const int order : {1, 2}) {
      const VtuFile file = numbered_plane(grid, order);
      EXPECT_EQ(file.write(folder / "a&b.vtu"), folder / "a&b.pvtu");
      series.write_in_background(order, file);
    }
    series.wait();
    folder.on_first([&] {
      const auto files = read_all_with_vtk({folder / "a&b.pvtu", folder / "series.pvd"})
                             .value_or(std::vector<VtkRows>{});
      EXPECT_EQ(files.size(), 3U);
      for (const VtkRows& rows : files) expect_whole_grid(rows, parts.communicator().size());
    });
  });
}

bool can_read_back_vtkhdf() {
  if (!has_hdf5()) return false;
  const ScratchFolder folder;
  const Context alone{Communicator()};
  const GridBase grid = generate_grid(alone, Shape::line, {1});
  return read_with_vtk(write_vtu(folder.path() / "probe.vtkhdf", grid)).has_value();
}

// Part 1 has no cells. The series begins on one part, and continues on all.
TEST(SplitOutput, VtkhdfHoldsAllPartsInOneGrid) {
  if (!can_read_back_vtkhdf())
    GTEST_SKIP() << "needs libhdf5-dev, and the VTK that scripts/test installs";
  on_parts(3, [](const Context& parts) {
    const SharedFolder folder(parts);
    const auto compression = has_zlib() ? Compression::zlib : Compression::none;
    const auto single = folder / "one.vtkhdf", steps = folder / "steps.vtkhdf";
    folder.on_first([&] {
      const Context alone{Communicator()};
      VtuSeries(steps, compression)
          .write(0, numbered_plane(read_fixture(alone, "hybrid-o1-v41.msh"), 1));
    });
    const GridBase grid = read_fixture(parts, "hybrid-o1-v41.msh", scattered());
    VtuSeries series(steps, compression);
    for (const int step : {1, 2, 3})
      series.write_in_background(step, numbered_plane(grid, step > 1 ? 2 : 1));
    expect_error<InputError>([&] { series.write(4, VtuFile(grid)); }, {"'u'", "missing"});
    expect_error<InputError>([&] { write_vtu(folder / "absent/a.vtkhdf", grid); }, {"no folder"});
    EXPECT_EQ(numbered_plane(grid, 2).write(single), single);
    folder.on_first([&] {
      const auto files = read_all_with_vtk({steps, single});
      ASSERT_TRUE(files);
      EXPECT_EQ(files->size(), 5U);
      for (const VtkRows& rows : *files) {
        expect_whole_grid(rows, &rows == files->data() ? 1 : parts.communicator().size());
        const auto& measures = rows.at("measures");
        EXPECT_NEAR(std::accumulate(measures.begin(), measures.end(), 0.0), 3, 1e-9);
      }
    });
  });
}

// Each part sends several buffers, which straddle the file's chunks.
TEST(SplitOutput, VtkhdfTakesLargeArraysInPieces) {
  if (!can_read_back_vtkhdf())
    GTEST_SKIP() << "needs libhdf5-dev, and the VTK that scripts/test installs";
  on_parts(2, [](const Context& parts) {
    const SharedFolder folder(parts);
    const GridBase grid = generate_grid(parts, Shape::line, {15});
    constexpr int width = 40001;
    const auto first = static_cast<double>(parts.communicator().sum_below(grid.n_owned_cells()));
    std::vector<double> wide(std::size_t{width} * grid.n_cells());
    std::iota(wide.begin(), wide.end(), first * width);
    VtuFile file(grid);
    file.add_cell_data("wide", wide, width);
    const auto path = file.write(folder / "wide.vtkhdf");
    folder.on_first([&] {
      const auto rows = read_with_vtk(path);
      std::vector<double> expected(std::size_t{15} * width);
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_TRUE(rows && rows->at("cell wide") == expected);
    });
  });
}

TEST(SplitOutput, APieceThatCannotBeWrittenLeavesTheOthersAsTheyWere) {
  on_parts(2, [](const Context& parts) {
    const SharedFolder folder(parts);
    write_vtu(folder / "box", generate_grid(parts, Shape::line, {14}));
    const std::string before = file_text(folder / "box_parts/0.vtu");
    EXPECT_FALSE(before.empty());
    folder.on_first([&] {
      std::filesystem::remove(folder / "box_parts/1.vtu");
      std::filesystem::create_directory(folder / "box_parts/1.vtu");
    });
    const GridBase finer = generate_grid(parts, Shape::line, {28});
    expect_error<InputError>([&] { write_vtu(folder / "box", finer); }, {"box_parts/1.vtu"});
    expect_error<InputError>([&] { write_vtu(folder / "absent/box", finer); }, {"no folder"});
    EXPECT_EQ(file_text(folder / "box_parts/0.vtu"), before);
  });
}

}  // namespace
}  // namespace cementite::test
