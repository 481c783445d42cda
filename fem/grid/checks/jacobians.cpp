#include "cementite/fem/grid/checks/jacobians.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "cementite/core/detail/chunks.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite::detail {
namespace {

constexpr int most_nodes = 27;

/// The derivatives of the geometry's functions at one point, without the zeros.
struct Sample {
  Sample(CellKind kind, const ReferencePoint& point) {
    const auto gradients = Basis::of(kind).evaluate(point).gradients;
    for (int n = 1; n < n_nodes(kind); ++n) {  // node 0 is the origin
      for (int d = 0; d < 3; ++d) {
        if (std::abs(gradients[n][d]) > 1e-12) terms[d].emplace_back(n, gradients[n][d]);
      }
    }
  }

  [[nodiscard]] Triple tangent(int direction, const Triple* x) const {
    Triple sum{};
    for (const auto& [node, slope] : terms[direction]) {
      for (int d = 0; d < 3; ++d) sum[d] += slope * x[node][d];
    }
    return sum;
  }

  std::vector<std::pair<int, double>> terms[3];
};

/// Evenly spaced points of a shape, its rim included.
std::vector<Sample> lattice(CellKind kind, int steps) {
  const ReferenceShape shape = reference_shape(kind.shape);
  const double low = std::min(shape.vertices[0][0], 0);
  std::vector<Sample> samples;
  for (int k = 0; k <= (shape.dim > 2 ? steps : 0); ++k) {
    for (int j = 0; j <= (shape.dim > 1 ? steps : 0); ++j) {
      for (int i = 0; i <= steps; ++i) {
        if (shape.simplex ? i + j + k > steps : kind.shape == Shape::wedge && i + j > steps) break;
        Triple point{1.0 * i, 1.0 * j, 1.0 * k};
        for (int d = 0; d < shape.dim; ++d) point[d] = low + (1 - low) * point[d] / steps;
        if (kind.shape == Shape::pyramid) {  // at the apex, the Jacobian depends on the way there
          point[2] *= 0.99;
          point = {point[0] * (1 - point[2]), point[1] * (1 - point[2]), point[2]};
        }
        samples.emplace_back(kind, point);
      }
    }
  }
  return samples;
}

struct Range {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
};

/// Looks at the Jacobian determinant in cells of one kind.
class Inspector {
 public:
  Inspector(CellKind kind, bool embedded)
      : kind_(kind),
        dim_(reference_shape(kind.shape).dim),
        embedded_(embedded),
        curved_(kind.geometry != CellGeometry::linear),
        affine_(!curved_ && n_nodes(kind) == dim_ + 1),
        centre_(kind, Basis::of(kind.shape, Family::discontinuous_lagrange, 0).nodes()[0].point),
        coarse_(affine_ ? std::vector{centre_} : lattice(kind, curved_ ? 2 : 1)) {}

  /// `x` holds the nodes, relative to the first. Nothing if the numbers overflow.
  std::optional<Range> range(const Triple* x) {
    // Without a determinant, an embedded cell is compared with its own centre.
    const Triple up = embedded_   ? measure(centre_, x)
                      : dim_ == 2 ? Triple{0, 0, 1}
                                  : Triple{1, 0, 0};
    const auto over = [&](const std::vector<Sample>& samples) -> std::optional<Range> {
      Range range;
      for (const Sample& sample : samples) {
        const double det = dot_product(measure(sample, x), dim_ == 3 ? sample.tangent(2, x) : up);
        if (!std::isfinite(det)) return std::nullopt;
        range = {std::min(range.least, det), std::max(range.most, det)};
      }
      return range;
    };
    const auto first = over(coarse_);
    // Only a determinant that varies much can change its sign between the nodes.
    if (!first || affine_ || (!curved_ && dim_ < 3) || first->least > 0.25 * first->most ||
        first->most < 0.25 * first->least) {
      return first;
    }
    if (fine_.empty()) fine_ = lattice(kind_, dim_ < 3 ? 12 : curved_ ? 6 : 4);
    return over(fine_);
  }

  /// Rounding tips a straight angle, or the tip of a quarter-point cell, either way.
  [[nodiscard]] bool changes_sign(const Range& range) const {
    return std::min(-range.least, range.most) >
           (curved_ ? 1e-4 : 1e-6) * std::max(-range.least, range.most);
  }

 private:
  /// A line's tangent, or the normal to the first two directions.
  [[nodiscard]] Triple measure(const Sample& sample, const Triple* x) const {
    return dim_ == 1 ? sample.tangent(0, x)
                     : cross_product(sample.tangent(0, x), sample.tangent(1, x));
  }

  CellKind kind_;
  int dim_;
  bool embedded_;
  bool curved_;
  bool affine_;
  Sample centre_;
  std::vector<Sample> coarse_;
  std::vector<Sample> fine_;
};

/// A short way for the cells that the largest meshes consist of.
bool is_sound_tetrahedron(const Index* nodes, const double* coordinates) {
  const double* origin = coordinates + std::size_t{3} * nodes[0];
  const auto edge = [&](int n) {
    const double* x = coordinates + std::size_t{3} * nodes[n];
    return Triple{x[0] - origin[0], x[1] - origin[1], x[2] - origin[2]};
  };
  const double det = dot_product(cross_product(edge(1), edge(2)), edge(3));
  return det > 0 && std::isfinite(det) && nodes[1] != nodes[2] && nodes[1] != nodes[3] &&
         nodes[2] != nodes[3];
}

/// Without `strict`, only tangled cells are an error.
std::vector<Index> inspect_range(const MeshData& mesh, const Index* nodes, Index begin, Index end,
                                 const DescribeCell& describe, bool strict) {
  std::vector<Index> inverted;
  const std::size_t dim = mesh.dimension();
  const bool embedded = mesh.embedding_dimension > 0;
  std::optional<Inspector> inspectors[7][3];  // by shape and geometry
  Triple x[most_nodes] = {};
  std::size_t fetched = nodes - mesh.cells.data();
  for (Index cell = begin; cell < end; ++cell) {
    // A cell's nodes lie anywhere in memory, and to wait for each would take most of the time.
    const auto ahead = std::min<std::size_t>(nodes - mesh.cells.data() + 64, mesh.cells.size());
    for (; fetched < ahead; ++fetched) {
      const double* node = &mesh.coordinates[dim * mesh.cells[fetched]];
      __builtin_prefetch(node);
      __builtin_prefetch(node + dim - 1);
    }
    const CellKind kind = mesh.kind(cell);
    if (kind == CellKind(Shape::tetrahedron) &&
        is_sound_tetrahedron(nodes, mesh.coordinates.data())) {
      nodes += 4;
      continue;
    }
    const auto fail = [&](const char* why) { throw InputError(describe(cell) + why); };
    const int size = n_nodes(kind);
    bool collapsed = false;
    for (int n = 1; n < size; ++n) {
      for (int other = 0; other < n; ++other) collapsed |= nodes[other] == nodes[n];
      for (std::size_t d = 0; d < dim; ++d) {
        x[n][d] = mesh.coordinates[dim * nodes[n] + d] - mesh.coordinates[dim * nodes[0] + d];
      }
    }
    if (collapsed) fail(" lists a node twice, so it is degenerate; remesh without collapsed cells");
    auto& inspector = inspectors[static_cast<int>(kind.shape)][static_cast<int>(kind.geometry)];
    if (!inspector) inspector.emplace(kind, embedded);
    const auto range = inspector->range(x);
    if (strict && !range)
      fail(" is so large that its Jacobian overflows; mend its nodes' coordinates");
    if (strict && range->least == 0 && range->most == 0) {
      fail(" is degenerate: its Jacobian is 0; mend its nodes, or mesh again");
    }
    if (range && inspector->changes_sign(*range)) {
      fail(kind.geometry == CellGeometry::linear
               ? " is tangled or not convex, so its Jacobian changes sign; refine or smooth the "
                 "mesh there"
               : " is tangled, so its Jacobian changes sign; refine the mesh there, or optimize "
                 "it, as gmsh -optimize_ho does");
    }
    if (range && -range->least > range->most) inverted.push_back(cell);
    nodes += size;
  }
  return inverted;
}

std::vector<Index> inspect_cells(const MeshData& mesh, const DescribeCell& describe, bool strict) {
  const CellTable table = cell_table(mesh);
  return join_chunks(table.n_cells(), [&](Index begin, Index end) {
    return inspect_range(mesh, begin > 0 ? table[begin].data() : mesh.cells.data(), begin, end,
                         describe, strict);
  });
}

}  // namespace

void refuse_tangled_cells(const MeshData& mesh, const DescribeCell& describe) {
  const auto is_affine = [dim = mesh.cell_dimension()](CellKind kind) {
    return kind.geometry == CellGeometry::linear && n_nodes(kind) == dim + 1;
  };
  if (!std::ranges::all_of(mesh.kinds, is_affine)) inspect_cells(mesh, describe, false);
}

std::vector<Index> inverted_cells(const MeshData& mesh, const DescribeCell& describe) {
  return inspect_cells(mesh, describe, true);
}

}  // namespace cementite::detail
