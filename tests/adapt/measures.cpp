#include "adapt/measures.hpp"

#include "cementite/core/detail/noise.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/triple.hpp"
#include "dofs/meshes.hpp"
#include "support/fields.hpp"

namespace cementite::test {
namespace {

/// A quadrature point in a reference cell, with the tangents of the cell or of one of its facets.
struct Sample {
  Basis::Values basis;
  std::array<ReferencePoint, 3> tangents;
  double weight;
};

std::vector<Sample> samples_of(CellKind kind, int facet) {
  const ReferenceShape shape = reference_shape(kind.shape);
  const Basis& basis = Basis::of(kind);
  std::vector<Sample> samples;
  if (facet < 0) {
    for (const auto& [point, weight] : collapsed_gauss_points(kind.shape, 4))
      samples.push_back(
          {basis.evaluate(std::to_array(point)), {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, weight});
    return samples;
  }
  const ShapeEntity& entity = shape.facets[facet];
  if (entity.size == 1) return {{basis.evaluate({2.0 * facet - 1}), {}, 2.0 * facet - 1}};
  const Shape side =
      std::array{Shape::line, Shape::triangle, Shape::quadrilateral}[entity.size - 2];
  for (const auto& [point, weight] : collapsed_gauss_points(side, 4)) {
    const Basis::Values linear = Basis::of(side).evaluate(std::to_array(point));
    ReferencePoint x{};
    std::array<ReferencePoint, 3> tangents{};
    for (int k = 0; k < 3 * entity.size; ++k) {
      const int coordinate = shape.vertices[entity.vertices[k / 3]][k % 3];
      x[k % 3] += linear.values[k / 3] * coordinate;
      for (int t = 0; t < 2; ++t) tangents[t][k % 3] += linear.gradients[k / 3][t] * coordinate;
    }
    samples.push_back({basis.evaluate(x), tangents, weight});
  }
  return samples;
}

class Measurer {
 public:
  explicit Measurer(const GridBase& grid)
      : mesh_(grid.to_host()), table_(detail::cell_table(mesh_)) {}

  double operator()(Index cell, int facet = -1) {
    const CellKind kind = mesh_.kind(cell);
    auto& samples = samples_[{name(kind), facet}];
    if (samples.empty()) samples = samples_of(kind, facet);
    const int dim = mesh_.dimension(), n_tangents = facet < 0 ? dim : dim - 1;
    double sum = 0;
    for (const Sample& sample : samples) {
      // The rows are the position, for a facet, and the tangents.
      Tensor<3> rows{};
      for (int d = dim; d < 3; ++d) rows[d][d] = 1;
      for (int k = 0; k < dim * n_nodes(kind); ++k) {
        const double x = mesh_.coordinates[table_[cell][k / dim] * dim + k % dim];
        if (facet >= 0) rows[0][k % dim] += x * sample.basis.values[k / dim];
        for (int t = 0; t < n_tangents; ++t) {
          rows[dim - n_tangents + t][k % dim] +=
              x * detail::dot_product(sample.basis.gradients[k / dim], sample.tangents[t]);
        }
      }
      if (facet < 0 && !(det(rows) > 0)) ADD_FAILURE() << "a tangled " << name(kind);
      sum += sample.weight * det(rows);
    }
    return sum;
  }

 private:
  MeshData mesh_;
  detail::CellTable table_;
  std::map<std::pair<std::string, int>, std::vector<Sample>> samples_;
};

MeshData with_sets(MeshData mesh) {
  GridBase grid(context(), std::move(mesh));
  const std::vector<FacetIndex> boundary = Topology(grid).boundary_facets();
  grid.add_facet_set("boundary", boundary);
  grid.add_facet_set("patch", {boundary.begin(), boundary.begin() + std::ssize(boundary) / 2});
  grid.add_cell_set("some", {0, grid.n_cells() / 2});
  grid.add_node_set("skin", boundary_nodes(grid));
  return grid.to_host();
}

}  // namespace

Figures set_measures(const GridBase& grid) {
  Measurer measure(grid);
  std::vector<double> volumes(grid.n_cells());
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) volumes[cell] = measure(cell);
  Figures figures{{"volume", std::accumulate(volumes.begin(), volumes.end(), 0.0)}};
  for (const auto& [name, cells] : grid.cell_sets()) {
    double& sum = figures["cells " + name];
    for (const Index cell : cells) sum += volumes[cell];
  }
  for (const auto& [name, facets] : grid.facet_sets()) {
    double& sum = figures["facets " + name];
    for (const auto [cell, facet] : facets)
      sum += cell < grid.n_owned_cells() ? measure(cell, facet) : 0;
  }
  for (auto& entry : figures) entry.second = grid.context().communicator().sum(entry.second);
  return figures;
}

void expect_same_figures(const Figures& found, const Figures& expected, double rtol) {
  EXPECT_EQ(found.size(), expected.size());
  double largest = 0;
  for (const auto& entry : expected) largest = std::max(largest, std::abs(entry.second));
  for (const auto& [name, value] : expected)
    EXPECT_NEAR(found.at(name), value, rtol * largest) << name;
}

CellData<Mark> random_marks(const GridBase& grid, int seed, double refined, double coarsened) {
  std::vector<Mark> marks(grid.n_cells());
  const auto below = [&](GlobalIndex key, double share) {
    return detail::noise(key * 1000 + seed) < 2 * share - 1;
  };
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    const GlobalIndex id = grid.global_cell(cell);
    marks[cell] = below(-1 - id / 64, coarsened) ? Mark::coarsen
                  : below(id, refined)           ? Mark::refine
                                                 : Mark::keep;
  }
  return {grid, marks};
}

CellData<Mark> marks_where(const GridBase& grid, const std::function<bool(const double*)>& inside) {
  const MeshData mesh = grid.to_host();
  const detail::CellTable table = detail::cell_table(mesh);
  std::vector<Mark> marks(grid.n_cells());
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    for (const GlobalIndex node : table[cell]) {
      if (inside(&mesh.coordinates[node * mesh.dimension()])) marks[cell] = Mark::refine;
    }
  }
  return {grid, marks};
}

std::vector<MeshData> varied_meshes() {
  std::vector<MeshData> meshes;
  for (const CellKind kind : all_cell_kinds()) {
    const int dim = reference_shape(kind.shape).dim;
    const GridBase box = generate_grid(context(), kind.shape, {dim == 3 ? 2 : 4});
    const GridBase curved = with_geometry({context(), scrambled(box.to_host())}, kind.geometry);
    meshes.push_back(with_sets(distorted(curved.to_host(), 0.01)));
  }
  for (const char* file : {"hybrid-o1-v41.msh", "hybrid-o2-incomplete-v22.msh",
                           "plate-tri6-v22-bin.msh", "rod-tet4-v41.msh"}) {
    meshes.push_back(with_sets(read_mesh(data_path("meshes/") / file)));
  }
  return meshes;
}

}  // namespace cementite::test
