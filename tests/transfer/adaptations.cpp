#include "transfer/adaptations.hpp"

#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "dofs/meshes.hpp"

namespace cementite::test {
namespace {

double uniform_at(GlobalIndex number, unsigned seed) {
  std::uint64_t bits = (static_cast<std::uint64_t>(number) * 64 + seed + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 32U) * 0xBF58476D1CE4E5B9U;
  return static_cast<double>(bits >> 32U) / 4294967296.0;
}

}  // namespace

MeshData crooked_box(CellKind kind) {
  const int dim = reference_shape(kind.shape).dim;
  const Index count = dim == 3 ? 2 : dim == 2 ? 4 : 9;
  MeshData mesh =
      distorted(scrambled(generate_grid(context(), kind.shape, {count}).to_host()), 0.03);
  if (kind.geometry != CellGeometry::linear)
    mesh = distorted(with_geometry(GridBase(context(), mesh), kind.geometry).to_host(), 0.01);
  for (Index cell = 0; cell < mesh.n_cells(); cell += 2) mesh.cell_sets["half"].push_back(cell);
  return mesh;
}

MeshData hybrid_mesh() { return read_fixture(context(), "hybrid-o1-v41.msh").to_host(); }

std::vector<double> inner_points(const MeshData& mesh) {
  std::vector<double> points;
  const std::size_t dim = mesh.dimension();
  const Index* nodes = mesh.cells.data();
  for (Index cell = 0; cell < mesh.n_cells(); nodes += n_nodes(mesh.kind(cell++))) {
    for (unsigned k = 0; k < 4; ++k) {
      std::vector<double> x(dim);
      double total = 0;
      for (int v = 0; v < n_nodes(mesh.kind(cell).shape); ++v) {
        const double weight = 0.15 + std::pow(uniform_at(8 * cell + v, k), 3);
        for (std::size_t d = 0; d < dim; ++d) x[d] += weight * mesh.coordinates[nodes[v] * dim + d];
        total += weight;
      }
      for (const double coordinate : x) points.push_back(coordinate / total);
    }
  }
  return points;
}

std::vector<Round> random_rounds(const GridBase& grid) {
  std::vector<Round> rounds;
  for (unsigned round = 0; round < 5; ++round) {
    const GridBase before = rounds.empty() ? grid : rounds.back().after;
    const auto levels = refinement_levels(before).to_host();
    std::vector<Mark> marks(before.n_cells(), round < 2 ? Mark::keep : Mark::coarsen);
    for (Index cell = 0; cell < before.n_cells() && round < 3; ++cell) {
      const double share = round == 0 ? 0.4 : round == 1 ? 0.1 : levels[cell] < 2 ? 0.03 : 0;
      if (uniform_at(before.global_cell(cell), round) < share) marks[cell] = Mark::refine;
    }
    rounds.push_back({before, adapt(before, CellData<Mark>(before, marks)), round < 2});
  }
  EXPECT_GT(rounds[1].after.n_global_cells(), grid.n_global_cells());
  EXPECT_LT(rounds[4].after.n_global_cells(), rounds[2].after.n_global_cells());
  return rounds;
}

Vector<double> random_solution(const DofHandlerBase& dofs) {
  std::vector<double> values(dofs.map()->n_owned());
  for (Index k = 0; k < std::ssize(values); ++k)
    values[k] = 1 + uniform_at(dofs.map()->global(k), 9);
  Vector<double> u(dofs.map(), values);
  detail::distribute_hanging(dofs, u.values());
  return u;
}

double largest_gap(const std::vector<double>& a, const std::vector<double>& b) {
  EXPECT_EQ(a.size(), b.size());
  double gap = 0;
  for (std::size_t k = 0; k < std::min(a.size(), b.size()); ++k) {
    const double difference = std::abs(a[k] - b[k]);
    if (std::isnan(difference)) return difference;
    gap = std::max(gap, difference);
  }
  return gap;
}

}  // namespace cementite::test
