// Integrates over the cells' geometric maps, from a table of each kind's shape functions. It needs
// no dof handler.

#include "cementite/fem/grid/cell_volumes.hpp"

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/elements/quadrature.hpp"

namespace cementite {
namespace {

struct ShapeSample {
  double value;
  double gradient[3];
};

// Measures the cells of one kind. Either result may be null.
struct MeasureCells {
  GridView mesh;
  int kind, cell_dimension, n_nodes, n_points;
  const double* weights;       // [point]
  const ShapeSample* samples;  // [point][node]
  double* volumes;
  Vec<3>* centroids;

  [[nodiscard]] CEMENTITE_INLINE Vec<3> position(Index node) const {
    const double* x = mesh.coordinates + GlobalIndex{node} * mesh.dimension;
    return {x[0], mesh.dimension > 1 ? x[1] : 0, mesh.dimension > 2 ? x[2] : 0};
  }

  KOKKOS_FUNCTION void operator()(Index cell) const {
    if (mesh.kind_number(cell) != kind) return;
    const Index* nodes = mesh.nodes(cell);
    const Vec<3> origin = position(nodes[0]);  // offsets keep their digits far from the origin
    double volume = 0;
    Vec<3> moment{};
    for (int q = 0; q < n_points; ++q) {
      Vec<3> x{}, a{}, b{}, c{};
      for (int n = 1; n < n_nodes; ++n) {
        const Vec<3> offset = position(nodes[n]) - origin;
        const ShapeSample shape = samples[q * n_nodes + n];
        x += shape.value * offset;
        a += shape.gradient[0] * offset;
        b += shape.gradient[1] * offset;
        c += shape.gradient[2] * offset;
      }
      const Vec<3> span = cell_dimension == 1 ? a : cross(a, b);
      const double jacobian = cell_dimension == 3 ? dot(span, c) : detail::sqrt(dot(span, span));
      volume += weights[q] * jacobian;
      moment += weights[q] * jacobian * x;
    }
    if (volumes != nullptr) volumes[cell] = volume;
    if (centroids != nullptr) centroids[cell] = origin + moment / volume;
  }
};

void measure_cells(const GridBase& grid, double* volumes, Vec<3>* centroids) {
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::cell_volumes";
  for (int k = 0; k < std::ssize(grid.kinds()); ++k) {
    const Basis& basis = Basis::of(grid.kinds()[k]);
    std::vector<double> weights;
    std::vector<ShapeSample> samples;
    for (const auto& [x, weight] : detail::default_points(grid.kinds()[k].shape, basis.degree())) {
      weights.push_back(weight);
      const auto [values, gradients] = basis.evaluate({x[0], x[1], x[2]});
      for (int n = 0; n < basis.size(); ++n)
        samples.push_back({values[n], {gradients[n][0], gradients[n][1], gradients[n][2]}});
    }
    const auto device_weights = detail::to_device(space, label, weights);
    const auto device_samples = detail::to_device(space, label, samples);
    detail::for_each(space, label, grid.n_cells(),
                     MeasureCells{grid.view(), k, grid.cell_dimension(), basis.size(),
                                  static_cast<int>(weights.size()), device_weights.data(),
                                  device_samples.data(), volumes, centroids});
    space.fence();  // the kernel reads the tables
  }
}

}  // namespace

CellData<double> cell_volumes(const GridBase& grid) {
  CellData<double> volumes(grid);
  measure_cells(grid, volumes.view().values, nullptr);
  return volumes;
}

CellData<Vec<3>> cell_centroids(const GridBase& grid) {
  CellData<Vec<3>> centroids(grid);
  measure_cells(grid, nullptr, centroids.view().values);
  return centroids;
}

}  // namespace cementite
