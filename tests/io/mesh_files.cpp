#include "io/mesh_files.hpp"

#include <cmath>
#include <numeric>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/elements/quadrature.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"

namespace cementite::test {
namespace {

using Tangents = std::array<Point, 3>;

Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

void add(Point& sum, double factor, const Point& term) {
  for (int d = 0; d < 3; ++d) sum[d] += factor * term[d];
}

/// A quadrature point of a cell or a facet: the cell's functions, and the reference directions.
struct Probe {
  double weight = 0;
  Basis::Values basis;
  Tangents along = {};
};

/// Facet -1 is the cell itself.
std::vector<Probe> make_probes(CellKind kind, int facet) {
  std::vector<Probe> probes;
  const ReferenceShape shape = reference_shape(kind.shape);
  const ShapeEntity entity = shape.facets[std::max(facet, 0)];
  const Shape own = facet < 0 ? kind.shape : static_cast<Shape>(entity.size - 2);
  for (const auto& [p, weight] : collapsed_gauss_points(own, facet < 0 ? 5 : 8)) {
    Point point{p[0], p[1], p[2]};
    Tangents along{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (facet >= 0) {
      const auto linear = Basis::of(own).evaluate(point);
      point = {};
      along = {};
      for (int v = 0; v < entity.size; ++v) {
        const int* at = shape.vertices[entity.vertices[v]];
        const Point vertex{1.0 * at[0], 1.0 * at[1], 1.0 * at[2]};
        add(point, linear.values[v], vertex);
        for (int k = 0; k < 2; ++k) add(along[k], linear.gradients[v][k], vertex);
      }
    }
    probes.push_back({weight, Basis::of(kind).evaluate(point), along});
  }
  return probes;
}

Moments integrate(const MeshData& mesh, const std::vector<FacetIndex>& pieces) {
  static std::map<std::tuple<Shape, CellGeometry, int>, std::vector<Probe>> known;
  const detail::CellTable table = detail::cell_table(mesh);
  const int dim = mesh.dimension();
  const int cell_dim = mesh.cell_dimension();
  Moments sums;
  for (const auto& [cell, facet] : pieces) {
    const CellKind kind = mesh.kind(cell);
    auto& probes = known[{kind.shape, kind.geometry, facet}];
    if (probes.empty()) probes = make_probes(kind, facet);
    for (const Probe& probe : probes) {
      Point x{};
      Tangents t{};
      for (int n = 0; n < n_nodes(kind); ++n) {
        Point node{};
        std::copy_n(&mesh.coordinates[table[cell][n] * dim], dim, node.begin());
        add(x, probe.basis.values[n], node);
        for (int k = 0; k < 3; ++k) add(t[k], dot(probe.basis.gradients[n], probe.along[k]), node);
      }
      const int own_dim = facet < 0 ? cell_dim : cell_dim - 1;
      const Point normal = cross(t[0], own_dim == 1 ? Point{0, 0, 1} : t[1]);
      const Point& span = own_dim == 1 ? t[0] : normal;
      const double size = own_dim < dim ? std::sqrt(dot(span, span))
                          : dim == 3    ? dot(normal, t[2])
                                        : span[dim == 2 ? 2 : 0];
      sums.measure += probe.weight * size;
      add(sums.centroid, probe.weight * size, x);
      add(sums.normal, probe.weight, normal);
    }
  }
  for (int d = 0; d < 3; ++d) {
    sums.centroid[d] /= sums.measure;
    sums.normal[d] /= sums.measure;
  }
  return sums;
}

}  // namespace

std::filesystem::path mesh_path(const std::string& name) { return data_path("meshes/" + name); }

std::string mesh_text(const std::string& name) { return file_text(mesh_path(name)); }

std::string replaced(std::string content, const std::string& from, const std::string& to) {
  return content.replace(content.find(from), from.size(), to);
}

Moments measure_cells(const MeshData& mesh, const std::vector<Index>& cells) {
  std::vector<FacetIndex> pieces;
  pieces.reserve(cells.size());
  for (const Index cell : cells) pieces.push_back({cell, -1});
  return integrate(mesh, pieces);
}

Moments measure_mesh(const MeshData& mesh) {
  std::vector<Index> cells(mesh.n_cells());
  std::iota(cells.begin(), cells.end(), 0);
  return measure_cells(mesh, cells);
}

Moments measure_facets(const MeshData& mesh, const std::vector<FacetIndex>& facets) {
  return integrate(mesh, facets);
}

void expect_near(const Point& a, const Point& b, double tolerance) {
  for (int d = 0; d < 3; ++d) EXPECT_NEAR(a[d], b[d], tolerance) << "along axis " << d;
}

void expect_same(const MeshData& a, const MeshData& b) {
  EXPECT_TRUE(a.kinds == b.kinds && a.embedding_dimension == b.embedding_dimension);
  EXPECT_EQ(a.coordinates, b.coordinates);
  EXPECT_EQ(a.cells, b.cells);
  EXPECT_EQ(a.cell_sets, b.cell_sets);
  EXPECT_TRUE(a.facet_sets == b.facet_sets);
  EXPECT_EQ(a.node_sets, b.node_sets);
}

MeshData MeshFileTest::read(const std::string& content, const std::string& name) {
  std::filesystem::remove(folder / name);  // to truncate it instead would wait for the disk
  put_file(folder / name, content);
  return read_mesh(folder / name);
}

void MeshFileTest::expect_refusal(const std::string& content,
                                  const std::vector<std::string>& parts) {
  expect_error<InputError>([&] { read(content); }, parts);
}

}  // namespace cementite::test
