// Samples the Jacobian determinant of each cell on a coarse lattice, and on a fine one where it
// varies strongly. Sampling is a heuristic: it can miss a change of sign between the points.

#include "cementite/fem/grid/checks/jacobians.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/core/host/chunks.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite::detail {
namespace {

constexpr int most_nodes = 27;

/// The nonzero derivatives of the geometry's shape functions at one point, as pairs of a node and a
/// derivative for each reference direction.
struct Sample {
  Sample(CellKind kind, const ReferencePoint& point) {
    const auto gradients = Basis::of(kind).evaluate(point).gradients;
    // Positions are relative to node 0, so that node adds nothing.
    for (int n = 1; n < n_nodes(kind); ++n) {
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

/// Samples at evenly spaced points of a shape, including its boundary.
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
        if (kind.shape == Shape::pyramid) {  // avoid the apex, where the Jacobian has no limit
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

/// Estimates the range of the Jacobian determinant in cells of one kind.
class JacobianSampler {
 public:
  JacobianSampler(CellKind kind, bool embedded)
      : kind_(kind),
        dim_(reference_shape(kind.shape).dim),
        embedded_(embedded),
        curved_(kind.geometry != CellGeometry::linear),
        affine_(!curved_ && n_nodes(kind) == dim_ + 1),
        centre_(kind, Basis::of(kind.shape, Family::discontinuous_lagrange, 0).nodes()[0].point),
        coarse_(affine_ ? std::vector{centre_} : lattice(kind, curved_ ? 2 : 1)) {}

  /// The range over a cell whose nodes, relative to the first, are `x`. It is empty on overflow.
  std::optional<Range> range(const Triple* x) {
    // An embedded cell has no determinant, so its normal or tangent is projected on that at its
    // centre.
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
    // The coarse samples suffice if the determinant is linear, or varies by less than a factor of
    // 4.
    if (!first || affine_ || (!curved_ && dim_ < 3) || first->least > 0.25 * first->most ||
        first->most < 0.25 * first->least) {
      return first;
    }
    if (fine_.empty()) fine_ = lattice(kind_, dim_ < 3 ? 12 : curved_ ? 6 : 4);
    return over(fine_);
  }

  /// The tolerance admits a determinant that is 0 up to rounding, as at an angle of 180 degrees or
  /// at the tip of a quarter-point cell.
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

/// A fast path for linear tetrahedra, of which the largest meshes consist.
bool is_positive_tetrahedron(const Index* nodes, const double* coordinates) {
  const double* origin = coordinates + std::size_t{3} * nodes[0];
  const auto edge = [&](int n) {
    const double* x = coordinates + std::size_t{3} * nodes[n];
    return Triple{x[0] - origin[0], x[1] - origin[1], x[2] - origin[2]};
  };
  const double det = dot_product(cross_product(edge(1), edge(2)), edge(3));
  return det > 0 && std::isfinite(det) && nodes[1] != nodes[2] && nodes[1] != nodes[3] &&
         nodes[2] != nodes[3];
}

/// Returns the inverted cells from `begin` to `end`, whose nodes start at `nodes`. Collapsed and
/// tangled cells always throw. With `strict`, so do flat cells and those whose Jacobian overflows.
std::vector<Index> check_cell_range(const MeshData& mesh, const Index* nodes, Index begin,
                                    Index end, const DescribeCell& describe, bool strict) {
  std::vector<Index> inverted;
  const std::size_t dim = mesh.dimension();
  const bool embedded = mesh.embedding_dimension > 0;
  std::optional<JacobianSampler> samplers[7][3];  // by shape and geometry
  Triple x[most_nodes] = {};
  std::size_t fetched = nodes - mesh.cells.data();
  for (Index cell = begin; cell < end; ++cell) {
    // The coordinates are gathered from all over memory, so cache misses dominate without
    // prefetching.
    const auto ahead = std::min<std::size_t>(nodes - mesh.cells.data() + 64, mesh.cells.size());
    for (; fetched < ahead; ++fetched) {
      const double* node = &mesh.coordinates[dim * mesh.cells[fetched]];
      __builtin_prefetch(node);
      __builtin_prefetch(node + dim - 1);
    }
    const CellKind kind = mesh.kind(cell);
    if (kind == CellKind(Shape::tetrahedron) &&
        is_positive_tetrahedron(nodes, mesh.coordinates.data())) {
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
    auto& sampler = samplers[static_cast<int>(kind.shape)][static_cast<int>(kind.geometry)];
    if (!sampler) sampler.emplace(kind, embedded);
    const auto range = sampler->range(x);
    if (strict && !range)
      fail(" is so large that its Jacobian overflows; mend its nodes' coordinates");
    if (strict && range->least == 0 && range->most == 0) {
      fail(" is degenerate: its Jacobian is 0; mend its nodes, or mesh again");
    }
    if (range && sampler->changes_sign(*range)) {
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

std::vector<Index> check_jacobians(const MeshData& mesh, const DescribeCell& describe,
                                   bool strict) {
  const CellTable table = cell_table(mesh);
  return join_chunks(table.n_cells(), [&](Index begin, Index end) {
    return check_cell_range(mesh, begin > 0 ? table[begin].data() : mesh.cells.data(), begin, end,
                            describe, strict);
  });
}

}  // namespace

bool can_tangle(const std::vector<CellKind>& kinds) {
  const int n_simplex_nodes = reference_shape(kinds.at(0).shape).dim + 1;
  return std::ranges::any_of(kinds,
                             [&](CellKind kind) { return n_nodes(kind) != n_simplex_nodes; });
}

void refuse_tangled_cells(const MeshData& mesh, const DescribeCell& describe) {
  if (can_tangle(mesh.kinds)) check_jacobians(mesh, describe, false);
}

std::vector<Index> inverted_cells(const MeshData& mesh, const DescribeCell& describe) {
  return check_jacobians(mesh, describe, true);
}

}  // namespace cementite::detail
