#pragma once

// What the kernels of flux recovery share: the samples, the patch of cells around each vertex, and
// the coordinates in which a patch is round.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/grid/grid.hpp"
#include "cementite/fem/post/detail/moments.hpp"
#include "cementite/fem/post/recovery/recovery_rules.hpp"

namespace cementite::detail {

/// Kernels take this many components of the flux at a time, which bounds their storage.
inline constexpr int flux_batch = 3;
using FluxBatch = Vec<flux_batch>;

/// The weighted measure of a cell or a patch, and the mean and the covariance of its points.
struct Spread {
  double weight = 0;
  Vec<3> centre = {};
  Vec<6> covariance = {};  ///< xx, yy, zz, xy, yz, zx
};

/// The outer product of x with itself, in the order of Spread::covariance.
CEMENTITE_INLINE Vec<6> squares_of(const Vec<3>& x) {
  return {x[0] * x[0], x[1] * x[1], x[2] * x[2], x[0] * x[1], x[1] * x[2], x[2] * x[0]};
}

/// The rows of the result map offsets from a patch's centre to `cell_dim` coordinates of unit
/// covariance, so that stretched cells give well-conditioned fits. A surface or a line in space is
/// taken as a graph over the axes along which it extends most.
CEMENTITE_INLINE Tensor<3> patch_axes(const Vec<6>& c, int cell_dim, int space_dim) {
  Tensor<3> rest{Vec<3>{c[0], c[3], c[5]}, Vec<3>{c[3], c[1], c[4]}, Vec<3>{c[5], c[4], c[2]}};
  Tensor<3> candidates = identity<3>();
  Tensor<3> axes{};
  for (int k = 0; k < cell_dim; ++k) {
    int pivot = cell_dim < space_dim ? 0 : k;
    for (int j = 1; j < space_dim && cell_dim < space_dim; ++j) {
      if (rest[j][j] > 1.013 * rest[pivot][pivot]) pivot = j;  // rounding must not break a tie
    }
    if (!(rest[pivot][pivot] > 1e-14 * c[pivot])) continue;
    const double scale = 1 / sqrt(rest[pivot][pivot]);
    const Vec<3> column = scale * rest[pivot];
    axes[k] = scale * candidates[pivot];
    candidates -= outer(column, axes[k]);
    rest -= outer(column, column);
  }
  return axes;
}

/// A view for kernels. Positions have three coordinates in any dimension.
struct SampledFlux {
  GridView grid;  ///< with its nodes split between the materials
  int cell_dim;
  const RecoveryRule* rules;  ///< [kind number]
  const double* numbers;      ///< the arrays of the rules
  SampleTable samples;        ///< the weight times dV, and then the flux; 0 in a cell with no dofs
  Spread* spreads;            ///< [cell]

  const Index* offsets;  ///< [node + 1], in `around`
  const Index* around;   ///< the cells of each vertex's patch

  [[nodiscard]] CEMENTITE_INLINE int n_components() const { return samples.n_components - 1; }
  [[nodiscard]] CEMENTITE_INLINE int n_batches() const {
    return (n_components() + flux_batch - 1) / flux_batch;
  }
  [[nodiscard]] CEMENTITE_INLINE const RecoveryRule& rule(Index cell) const {
    return rules[grid.kind_number(cell)];
  }

  [[nodiscard]] CEMENTITE_INLINE double weight(Index cell, int sample) const {
    return samples.at(cell, sample)[0];
  }

  /// The last batch is padded with zeros.
  [[nodiscard]] CEMENTITE_INLINE FluxBatch value(Index cell, int sample, int batch) const {
    const double* first = samples.at(cell, sample) + 1 + batch * flux_batch;
    const int count = n_components() - batch * flux_batch;
    return {first[0], count > 1 ? first[1] : 0, count > 2 ? first[2] : 0};
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<3> position(Index node) const {
    const double* x = grid.coordinates + GlobalIndex{node} * grid.dimension;
    return {x[0], grid.dimension > 1 ? x[1] : 0, grid.dimension > 2 ? x[2] : 0};
  }

  /// The Spread of a vertex's patch, with its centre relative to the vertex.
  [[nodiscard]] CEMENTITE_INLINE Spread patch(Index vertex) const {
    const Vec<3> origin = position(vertex);
    Spread sum;
    for (Index k = offsets[vertex]; k < offsets[vertex + 1]; ++k) {
      const Spread& cell = spreads[around[k]];
      const Vec<3> offset = cell.centre - origin;
      sum.weight += cell.weight;
      sum.centre += cell.weight * offset;
      sum.covariance += cell.weight * (cell.covariance + squares_of(offset));
    }
    if (!(sum.weight > 0)) return {};
    const Vec<3> centre = sum.centre / sum.weight;
    return {sum.weight, centre, sum.covariance / sum.weight - squares_of(centre)};
  }

  /// Whether no other cell with a weight touches this one.
  [[nodiscard]] CEMENTITE_INLINE bool is_alone(Index cell) const {
    for (int v = 0; v < rule(cell).n_vertices; ++v) {
      const Index vertex = grid.nodes(cell)[v];
      for (Index k = offsets[vertex]; k < offsets[vertex + 1]; ++k) {
        if (around[k] != cell && spreads[around[k]].weight > 0) return false;
      }
    }
    return true;
  }
};

/// The geometry nodes of a cell, relative to the first.
class CellPlaces {
 public:
  CEMENTITE_INLINE CellPlaces(const SampledFlux& flux, Index cell)
      : size_(flux.rule(cell).n_geometry_nodes), origin_(flux.position(flux.grid.nodes(cell)[0])) {
    for (int n = 0; n < size_; ++n) offsets_[n] = flux.position(flux.grid.nodes(cell)[n]) - origin_;
  }

  [[nodiscard]] CEMENTITE_INLINE const Vec<3>& origin() const { return origin_; }
  [[nodiscard]] CEMENTITE_INLINE const Vec<3>& offset(int node) const { return offsets_[node]; }

  /// The offset of the point in a row of RecoveryRule::sample_geometry or node_geometry.
  [[nodiscard]] CEMENTITE_INLINE Vec<3> offset(const double* table, int row) const {
    Vec<3> x{};
    for (int n = 1; n < size_; ++n) x += table[row * size_ + n] * offsets_[n];
    return x;
  }

 private:
  int size_;
  Vec<3> origin_;
  Vec<3> offsets_[27];
};

/// The integral over a cell of the squared difference between the samples and the flux that has
/// these values at the nodes. It overwrites them.
CEMENTITE_INLINE double squared_difference(const SampledFlux& flux, Index cell, int batch,
                                           FluxBatch* nodal) {
  const RecoveryRule& rule = flux.rule(cell);
  const int n_nodes = rule.n_nodes;
  double sum = 0;
  for (int s = 0; s < rule.n_samples; ++s) {
    FluxBatch value = flux.value(cell, s, batch);
    if (rule.simplex) {
      const double* shares = flux.numbers + rule.samples_to_nodes + s;
      for (int n = 0; n < n_nodes; ++n) nodal[n] -= shares[n * rule.n_samples] * value;
    } else {
      const double* functions = flux.numbers + rule.nodes_to_samples + s * n_nodes;
      for (int n = 0; n < n_nodes; ++n) value -= functions[n] * nodal[n];
      sum += flux.weight(cell, s) * dot(value, value);
    }
  }
  for (int row = 0; row < n_nodes && rule.simplex; ++row) {
    const double* factor = flux.numbers + rule.mass_factor + row * n_nodes;
    FluxBatch product{};
    for (int n = row; n < n_nodes; ++n) product += factor[n] * nodal[n];
    sum += flux.spreads[cell].weight * dot(product, product);
  }
  return sum;
}

/// Both fill `flux.spreads`, recover the flux, and write each owned cell's squared error.
void compare_with_linear_fits(const GridBase& grid, const SampledFlux& flux, double* squared);
void compare_with_polynomial_fits(const GridBase& grid, const SampledFlux& flux, int degree,
                                  double* squared);

/// The Spread of a cell. `visit(sample, offset)` gets each sample's offset from the cell's origin.
template <class Visit>
CEMENTITE_INLINE Spread spread_of(const SampledFlux& flux, Index cell, const CellPlaces& places,
                                  const Visit& visit) {
  const RecoveryRule& rule = flux.rule(cell);
  Spread sum;
  for (int s = 0; s < rule.n_samples; ++s) {
    const Vec<3> x = places.offset(flux.numbers + rule.sample_geometry, s);
    visit(s, x);
    const double weight = flux.weight(cell, s);
    sum.weight += weight;
    sum.centre += weight * x;
    if (!rule.simplex) sum.covariance += weight * squares_of(x);
  }
  if (!(sum.weight > 0)) return {0, places.origin()};
  const Vec<3> centre = sum.centre * (1 / sum.weight);
  if (!rule.simplex) {
    return {sum.weight, places.origin() + centre,
            sum.covariance * (1 / sum.weight) - squares_of(centre)};
  }
  // A simplex may have a single sample, but its vertices give the covariance.
  const int n = rule.n_vertices;
  for (int v = 0; v < n; ++v) sum.covariance += squares_of(places.offset(v) - centre);
  return {sum.weight, places.origin() + centre, sum.covariance * (1.0 / (n * (n + 1)))};
}

}  // namespace cementite::detail
