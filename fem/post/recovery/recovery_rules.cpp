// Tabulates the rules of flux recovery on the host.

#include "cementite/fem/post/recovery/recovery_rules.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/post/detail/point_fit.hpp"

namespace cementite::detail {
namespace {

int recovered_order(Shape shape, int degree) {
  return std::min(degree, Basis::max_order(shape, Family::lagrange));
}

std::vector<ReferencePoint> places_of(const std::vector<QuadraturePoint>& rule) {
  std::vector<ReferencePoint> places;
  places.reserve(rule.size());
  for (const auto& [x, weight] : rule) places.push_back({x[0], x[1], x[2]});
  return places;
}

/// [place][function]
std::vector<double> values_at(const Basis& basis, const std::vector<ReferencePoint>& places) {
  std::vector<double> table;
  for (const ReferencePoint& place : places) {
    const std::vector<double> values = basis.evaluate(place).values;
    table.insert(table.end(), values.begin(), values.end());
  }
  return table;
}

/// [node][sample]: the L2 projection of the samples onto the polynomials of a degree, at the nodes.
std::vector<double> extrapolation(Shape simplex, int degree,
                                  const std::vector<QuadraturePoint>& samples,
                                  const std::vector<ReferencePoint>& nodes) {
  const PointFit fit = fit_of_degree(simplex, degree, samples);
  std::vector<double> table;
  for (const ReferencePoint& node : nodes)
    std::ranges::copy(fit.weights_at(node), std::back_inserter(table));
  return table;
}

/// See RecoveryRule::mass_factor.
std::vector<double> unit_mass_factor(const Basis& basis, const std::vector<QuadraturePoint>& rule) {
  const std::size_t n = basis.size();
  const std::vector<double> values = values_at(basis, places_of(rule));
  double volume = 0;
  for (const QuadraturePoint& point : rule) volume += point.weight;
  std::vector<double> R(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = i; j < n; ++j) {
      double entry = 0;
      for (std::size_t q = 0; q < rule.size(); ++q)
        entry += rule[q].weight / volume * values[q * n + i] * values[q * n + j];
      for (std::size_t k = 0; k < i; ++k) entry -= R[k * n + i] * R[k * n + j];
      R[i * n + j] = i == j ? std::sqrt(entry) : entry / R[i * n + i];
    }
  }
  return R;
}

/// Irons's rule for the cube has degree 5, like the Gauss rule of twice as many points.
std::vector<QuadraturePoint> irons_points() {
  std::vector<QuadraturePoint> rule(14);
  for (int k = 0; k < 6; ++k) {
    rule[k].coordinates[k / 2] = (k % 2 == 0 ? -1 : 1) * std::sqrt(19.0 / 30);
    rule[k].weight = 320.0 / 361;
  }
  for (int k = 0; k < 8; ++k) {
    for (int d = 0; d < 3; ++d)
      rule[6 + k].coordinates[d] = ((k >> d) % 2 == 0 ? -1 : 1) * std::sqrt(19.0 / 33);
    rule[6 + k].weight = 121.0 / 361;
  }
  return rule;
}

}  // namespace

std::vector<QuadraturePoint> sample_points(Shape shape, int degree) {
  if (shape == Shape::hexahedron && degree == 2) return irons_points();
  return default_points(shape,
                        recovered_order(shape, degree) - (reference_shape(shape).simplex ? 1 : 0));
}

// Cubic quadrilaterals and hexahedra hold so many terms of higher degree that a cubic fit would be
// worse than their flux, and would double the estimate beside a singularity.
int fit_degree(const std::vector<CellKind>& kinds, int degree) {
  const bool boxes = std::ranges::all_of(kinds, [](CellKind kind) {
    return kind.shape == Shape::quadrilateral || kind.shape == Shape::hexahedron;
  });
  return boxes && degree == 3 ? 4 : degree;
}

RecoveryRule make_recovery_rule(CellKind kind, int degree, std::vector<double>& numbers) {
  const auto append = [&](const std::vector<double>& table) {
    numbers.insert(numbers.end(), table.begin(), table.end());
    return static_cast<int>(numbers.size() - table.size());
  };
  const ReferenceShape shape = reference_shape(kind.shape);
  const int order = recovered_order(kind.shape, degree);
  const Basis& basis = Basis::of(kind.shape, Family::lagrange, order);
  const std::vector<QuadraturePoint> samples = sample_points(kind.shape, degree);
  std::vector<ReferencePoint> nodes;
  std::vector<double> hats;
  for (const BasisNode& node : basis.nodes()) {
    nodes.push_back(node.point);
    for (int v = 0; v < shape.n_vertices; ++v) {
      hats.push_back(1.0 * node.weights[v] / BasisNode::total_weight);
    }
  }

  RecoveryRule rule{.simplex = shape.simplex,
                    .sampled_degree = shape.simplex ? order - 1 : order,
                    .n_vertices = shape.n_vertices,
                    .n_geometry_nodes = n_nodes(kind),
                    .n_samples = static_cast<int>(samples.size()),
                    .n_nodes = basis.size(),
                    .sample_geometry = append(values_at(Basis::of(kind), places_of(samples))),
                    .node_geometry = append(values_at(Basis::of(kind), nodes)),
                    .hats = append(hats)};
  if (shape.simplex) {
    rule.samples_to_nodes = append(extrapolation(kind.shape, order - 1, samples, nodes));
    rule.mass_factor = append(unit_mass_factor(basis, default_points(kind.shape, order)));
  } else {
    rule.nodes_to_samples = append(values_at(basis, places_of(samples)));
  }
  return rule;
}

}  // namespace cementite::detail
