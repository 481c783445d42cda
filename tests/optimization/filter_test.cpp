// The filters against sums over all pairs of cells, an exact solution, and their own transposes.

#include <numbers>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

// Values from 0 to 1 that depend on the cell and the seed, but not on the parts.
CellData<double> scrambled_values(const GridBase& grid, int seed) {
  std::vector<double> values(grid.n_cells());
  for (Index cell = 0; cell < grid.n_cells(); ++cell)
    values[cell] = 0.5 + 0.5 * std::sin(seed + 1e3 * std::sqrt(grid.global_cell(cell) + seed));
  return {grid, values};
}

template <class T>
std::vector<T> of_all_parts(const CellData<T>& data) {
  std::vector<T> own = data.to_host();
  own.resize(data.grid().n_owned_cells());
  return data.grid().context().communicator().concatenate(own);
}

void expect_transpose_and_constants(const CellFilter& filter, double tolerance) {
  const GridBase& grid = filter.volumes().grid();
  const auto x = scrambled_values(grid, 1), y = scrambled_values(grid, 2);
  EXPECT_NEAR(dot(filter.apply(x), y) / dot(x, filter.apply_transpose(y)), 1, tolerance);
  const auto constant = filter.apply(CellData<double>(grid, 3));
  EXPECT_NEAR(minimum(constant), 3, 10 * tolerance);
  EXPECT_NEAR(maximum(constant), 3, 10 * tolerance);
}

// Ghost cells are compared too.
void expect_sums_over_pairs(const GridBase& grid, double radius) {
  const RadiusFilter filter(grid, radius);
  const auto x = scrambled_values(grid, 3);
  const auto centroids = cell_centroids(grid);
  const auto points = of_all_parts(centroids), own = centroids.to_host();
  const auto values = of_all_parts(x), volumes = of_all_parts(filter.volumes());
  const auto found = filter.apply(x).to_host();
  double error = 0;
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    double total = 0, weights = 0;
    for (std::size_t j = 0; j < points.size(); ++j) {
      const double weight = std::max(0.0, radius - norm(points[j] - own[cell])) * volumes[j];
      total += weight * values[j];
      weights += weight;
    }
    error += std::abs(found[cell] - total / weights);
  }
  EXPECT_LE(error, 1e-13 * grid.n_cells()) << "radius " << radius;
  expect_transpose_and_constants(filter, 1e-13);
}

TEST(CellVolumes, AddUpToTheBoxForEveryKind) {
  for (int s = 0; s <= static_cast<int>(Shape::pyramid); ++s) {
    for (const CellGeometry geometry : {CellGeometry::linear, CellGeometry::quadratic}) {
      const GridBase grid = generate_grid(context(), {Shape(s), geometry}, {2}, {1}, {4});
      EXPECT_NEAR(sum(cell_volumes(grid)), std::pow(3, grid.dimension()), 1e-12) << s;
      const auto volumes = of_all_parts(cell_volumes(grid));
      const auto centroids = of_all_parts(cell_centroids(grid));
      double moment = 0;
      for (std::size_t k = 0; k < volumes.size(); ++k)
        moment += volumes[k] * centroids[k][grid.dimension() - 1];
      EXPECT_NEAR(moment, 2.5 * std::pow(3, grid.dimension()), 1e-11) << s;
    }
  }
}

TEST(CellVolumes, GiveTheCentroidOfATrapezium) {
  const auto grid = generate_grid<Quadrilateral>(context(), {1, 1}, {0, 0}, {4, 0}, {3, 3}, {1, 3});
  EXPECT_NEAR(sum(cell_volumes(grid)), 9, 1e-14);
  EXPECT_NEAR(sum(cell_centroids(grid))[1], 4.0 / 3, 1e-14);
}

TEST(RadiusFilter, SumsOverAllPairsOnMixedAndCurvedMeshes) {
  on_one_and_three([](const Context& parts) {
    for (const char* name : {"hybrid-o2-complete-v41-bin.msh", "plate-tri6-v22-bin.msh"}) {
      for (const PartitionOptions& split : {PartitionOptions{}, scattered()}) {
        const GridBase grid = read_fixture(parts, name, split);
        const double size = std::pow(sum(cell_volumes(grid)), 1.0 / grid.dimension());
        for (const double fraction : {1e-9, 0.1, 0.35, 1e3})
          expect_sums_over_pairs(grid, fraction * size);
      }
    }
  });
}

TEST(RadiusFilter, ReachesBeyondTheGhostsOfTinyCellsFarAway) {
  on_one_and_three([](const Context& parts) {
    auto grid = generate_grid<Hexahedron>(parts, {18, 5, 4}, {0, 0, 0}, {18, 5, 4});
    grid.transform_coordinates([](const Vec<3>& x) {
      return Vec<3>{50 + 1e-6 * x[0] * (1 + x[0] / 9), 1e-6 * (x[1] + x[0]) - 20, 1e-6 * x[2]};
    });
    for (const double radius : {1.5e-6, 4e-6, 25e-6}) expect_sums_over_pairs(grid, radius);
    expect_sums_over_pairs(generate_grid<Line>(parts, {40}), 0.9);
  });
}

TEST(RadiusFilter, KeepsSensitivitiesThatAreUniformPerVolume) {
  on_one_and_three([](const Context& parts) {
    const GridBase grid = read_fixture(parts, "plate-tri6-v22-bin.msh");
    const RadiusFilter filter(grid, std::sqrt(sum(cell_volumes(grid))) / 4);
    const auto smooth = filter.smooth_sensitivities(CellData<double>(grid, 0.3), filter.volumes());
    const auto found = smooth.to_host(), volumes = filter.volumes().to_host();
    for (Index cell = 0; cell < grid.n_cells(); ++cell)
      EXPECT_NEAR(found[cell] / volumes[cell], 1, 1e-13);
  });
}

TEST(RadiusFilter, RefusesBadInput) {
  auto grid = generate_grid<Quadrilateral>(context(), {4, 4});
  for (const double radius : {0.0, -1.0, std::nan(""), HUGE_VAL})
    expect_error<InputError>([&] { const RadiusFilter filter(grid, radius); }, {"radius"});
  const RadiusFilter filter(grid, 1);
  const CellData<double> own(grid), other(generate_grid<Quadrilateral>(context(), {4, 4}));
  expect_error<InputError>([&] { return filter.apply(other); }, {"another grid"});
  grid.transform_coordinates([](const Vec<2>& x) { return 2.0 * x; });
  expect_error<InputError>([&] { return filter.apply(own); }, {"moved"});
}

using PlaneGrid = Grid<AnyCell<2>>;

// cos(k x) has no flux at the ends, and is damped by 1 + (k r)² / 12.
TEST(PdeFilter, DampsACosine) {
  on_one_and_three([](const Context& parts) {
    const double length = 1e-6, radius = 0.8 * length, k = std::numbers::pi / length;
    const PlaneGrid grid(generate_grid(parts, Shape::triangle, {80, 3}, {0}, {length, 4e-8}));
    std::vector<double> wave;
    for (const Vec<3>& x : cell_centroids(grid).to_host()) wave.push_back(std::cos(k * x[0]));
    const auto found = PdeFilter(grid, radius).apply({grid, wave}).to_host();
    for (Index cell = 0; cell < grid.n_cells(); ++cell)
      EXPECT_NEAR(found[cell], wave[cell] / (1 + std::pow(k * radius, 2) / 12), 1e-3);
  });
}

TEST(PdeFilter, HasATransposeAndKeepsTheIntegralWithHangingNodes) {
  on_one_and_three([](const Context& parts) {
    const PlaneGrid coarse(read_fixture(parts, "plate-quad8-v41.msh"));
    std::vector<Mark> marks(coarse.n_cells(), Mark::keep);
    for (Index cell = 0; cell < coarse.n_cells(); ++cell) {
      if (coarse.global_cell(cell) % 3 == 0) marks[cell] = Mark::refine;
    }
    const PlaneGrid grid(adapt(coarse, CellData<Mark>(coarse, marks)));
    const PdeFilter filter(grid, std::sqrt(sum(cell_volumes(grid))) / 3);
    expect_transpose_and_constants(filter, 1e-8);
    const auto x = scrambled_values(grid, 4);
    EXPECT_NEAR(dot(filter.apply(x), filter.volumes()) / dot(x, filter.volumes()), 1, 1e-9);
  });
}

}  // namespace
}  // namespace cementite::test
