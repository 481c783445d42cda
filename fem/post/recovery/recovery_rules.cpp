// Tabulates the rules of flux recovery on the host.

#include "cementite/fem/post/recovery/recovery_rules.hpp"

#include <cmath>
#include <utility>

#include "cementite/fem/elements/basis.hpp"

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
  std::vector<ReferencePoint> places = places_of(samples);
  places.insert(places.end(), nodes.begin(), nodes.end());
  const std::vector<double> table =
      degree == 0 ? std::vector<double>(places.size(), 1)
                  : values_at(Basis::of(simplex, Family::lagrange, degree), places);
  const std::size_t n_functions = table.size() / places.size();
  const auto product = [&](const std::vector<double>& f, const std::vector<double>& g) {
    double sum = 0;
    for (std::size_t s = 0; s < samples.size(); ++s) sum += samples[s].weight * f[s] * g[s];
    return sum;
  };

  std::vector<double> result(nodes.size() * samples.size());
  std::vector<std::vector<double>> orthogonal;
  for (std::size_t k = 0; k < n_functions; ++k) {
    std::vector<double> f(places.size());
    for (std::size_t p = 0; p < f.size(); ++p) f[p] = table[p * n_functions + k];
    for (const std::vector<double>& g : orthogonal) {
      const double share = product(f, g) / product(g, g);
      for (std::size_t p = 0; p < f.size(); ++p) f[p] -= share * g[p];
    }
    const double square = product(f, f);
    for (std::size_t entry = 0; entry < result.size(); ++entry) {
      const std::size_t s = entry % samples.size();
      result[entry] +=
          f[samples.size() + entry / samples.size()] * f[s] * samples[s].weight / square;
    }
    orthogonal.push_back(std::move(f));
  }
  return result;
}

}  // namespace

std::vector<QuadraturePoint> sample_points(Shape shape, int degree) {
  return default_points(shape,
                        recovered_order(shape, degree) - (reference_shape(shape).simplex ? 1 : 0));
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
  const std::vector<QuadraturePoint> checks = default_points(kind.shape, order);
  std::vector<ReferencePoint> nodes;
  std::vector<double> hats;
  for (const BasisNode& node : basis.nodes()) {
    nodes.push_back(node.point);
    for (int v = 0; v < shape.n_vertices; ++v) {
      hats.push_back(1.0 * node.weights[v] / BasisNode::total_weight);
    }
  }

  RecoveryRule rule{.simplex = shape.simplex,
                    .n_vertices = shape.n_vertices,
                    .n_geometry_nodes = n_nodes(kind),
                    .n_samples = static_cast<int>(samples.size()),
                    .n_nodes = basis.size(),
                    .n_checks = static_cast<int>(checks.size()),
                    .sample_geometry = append(values_at(Basis::of(kind), places_of(samples))),
                    .node_geometry = append(values_at(Basis::of(kind), nodes)),
                    .hats = append(hats),
                    .nodes_to_checks = append(values_at(basis, places_of(checks)))};
  if (!shape.simplex) return rule;
  rule.samples_to_nodes = append(extrapolation(kind.shape, order - 1, samples, nodes));
  std::vector<double> weights;
  weights.reserve(checks.size());
  for (const QuadraturePoint& check : checks) {
    weights.push_back(check.weight * (shape.dim == 2 ? 2 : 6));
  }
  rule.check_weights = append(weights);
  return rule;
}

}  // namespace cementite::detail
