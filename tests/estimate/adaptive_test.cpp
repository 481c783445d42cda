// The loop of solving, estimating, marking and refining, for -Laplace u = 1 at re-entrant corners.

#include <cmath>

#include "estimate/diffusion.hpp"
#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

/// The square or the cube [-1, 1]^d without one of its 2^d corners: the L-shape, which lacks x > 0,
/// y < 0, or Fichera's corner.
GridBase reentrant_corner(const Context& parts, Shape shape) {
  const MeshData box = generate_grid(context(), shape, {2}).to_host();
  const int dim = box.dimension();
  MeshData mesh{{shape}, box.coordinates};
  for (const auto& nodes : nodes_by_cell(box)) {
    bool removed = true;
    for (const Index node : nodes) {
      const double* x = &box.coordinates[node * dim];
      removed = removed && x[0] >= 0 && x[1] <= 0 && (dim == 2 || x[2] <= 0);
    }
    if (!removed) mesh.cells.insert(mesh.cells.end(), nodes.begin(), nodes.end());
  }
  return with_outside(GridBase(parts, mesh));
}

struct Cycle {
  GlobalIndex n_cells;
  double n_free;
  double work;
  double estimate;
};

std::vector<Cycle> adapt_until(const Context& parts, Shape shape, int order, GlobalIndex n_free) {
  std::vector<Cycle> cycles;
  for (GridBase grid = reentrant_corner(parts, shape);;) {
    const Diffusion solution = diffuse(
        grid, order, [](const Vec<3>&) { return 0.0; }, 1);
    const ErrorEstimate estimate = estimate_of(solution);
    cycles.push_back({grid.n_global_cells(), static_cast<double>(solution.n_free), solution.work,
                      estimate.absolute});
    if (solution.n_free >= n_free) return cycles;
    grid = adapt(grid, mark_bulk(estimate.squared));
  }
}

/// The slope of log error against log N, by least squares.
double rate_of(const std::vector<Cycle>& cycles, const std::function<double(const Cycle&)>& error) {
  double sx = 0, sy = 0, sxx = 0, sxy = 0;
  for (const Cycle& cycle : cycles) {
    const double x = std::log(cycle.n_free), y = std::log(error(cycle));
    sx += x;
    sy += y;
    sxx += x * x;
    sxy += x * y;
  }
  const auto n = static_cast<double>(cycles.size());
  return (n * sxy - sx * sy) / (n * sxx - sx * sx);
}

/// Checks the effectivity and the rate from 1000 free dofs on, and returns the last error.
double expect_rate(std::vector<Cycle> cycles, double energy, double slowest, double fastest) {
  std::erase_if(cycles, [](const Cycle& cycle) { return cycle.n_free < 1000; });
  EXPECT_GE(cycles.size(), 3U);
  const auto error = [&](const Cycle& cycle) { return std::sqrt(energy - cycle.work); };
  for (const Cycle& cycle : cycles) {
    EXPECT_GT(cycle.estimate, error(cycle) / 2) << cycle.n_free;
    EXPECT_LT(cycle.estimate, error(cycle) * 2) << cycle.n_free;
  }
  EXPECT_LT(rate_of(cycles, error), -slowest);
  EXPECT_GT(rate_of(cycles, error), -fastest);
  return error(cycles.back());
}

constexpr double l_shape_energy = 0.2140758026865;

// The constants are those of bisection with the residual estimator. Uniform meshes have the rate
// 1/3.
TEST(LShape, TrianglesReachTheOptimalRatesAndConstants) {
  for (const auto& [order, constant] : {std::pair(1, 1.08), {2, 5.4}, {3, 64.0}}) {
    SCOPED_TRACE(order);
    const auto cycles = adapt_until(context(), Shape::triangle, order, 12000);
    const double rate = order / 2.0;
    const double error = expect_rate(cycles, l_shape_energy, 0.93 * rate, 1.2 * rate);
    EXPECT_LT(error * std::pow(cycles.back().n_free, rate), 1.15 * constant);
  }
}

TEST(LShape, QuadrilateralsReachTheOptimalRates) {
  for (const int order : {1, 2, 3}) {
    SCOPED_TRACE(order);
    const double rate = order / 2.0;
    expect_rate(adapt_until(context(), Shape::quadrilateral, order, 8000), l_shape_energy,
                0.93 * rate, 1.35 * rate);
  }
}

// No energy is published. This one is extrapolated from adapted hexahedra of order 3, which reach
// 0.3979637 with 322,429 dofs. Uniform meshes tend to the rate 2/9 at any order.
constexpr double fichera_energy = 0.39797;

TEST(Fichera, ErrorsFallAtNearlyTheRatesOfSmoothSolutions) {
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron}) {
    SCOPED_TRACE(name(shape));
    expect_rate(adapt_until(context(), shape, 1, 25000), fichera_energy, 0.29, 0.4);
    expect_rate(adapt_until(context(), shape, 2, 30000), fichera_energy, 0.52, 0.75);
  }
}

TEST(AdaptOnParts, GivesTheMeshesOfOnePart) {
  for (const Shape shape : {Shape::triangle, Shape::quadrilateral, Shape::tetrahedron}) {
    const std::vector<Cycle> whole = adapt_until(context(), shape, 2, 600);
    on_parts(3, [&](const Context& parts) {
      const std::vector<Cycle> split = adapt_until(parts, shape, 2, 600);
      EXPECT_EQ(split.size(), whole.size());
      for (std::size_t k = 0; k < std::min(split.size(), whole.size()); ++k) {
        EXPECT_EQ(split[k].n_cells, whole[k].n_cells) << name(shape) << ", cycle " << k;
        EXPECT_NEAR(split[k].estimate, whole[k].estimate, 1e-6 * whole[k].estimate);
      }
    });
  }
}

}  // namespace
}  // namespace cementite::test
