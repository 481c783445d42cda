// Every part gathers both sides of each pair and matches them, so all parts get the same equations.

#include "cementite/fem/dofs/constraints/periodic_equations.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// The field's nodes on one set, gathered from all parts.
struct Side {
  Side(const FieldNodes& nodes, const std::string& set) {
    const auto list = nodes.on_sets({set});
    points = gather_to_all(nodes.ranks(), nodes.points(list));
    first_dofs = nodes.all_first_dofs(list);
    if (points.empty()) nodes.refuse(text("names '", set, "', which is empty; give it members"));
  }

  std::vector<HostPoint> points;
  std::vector<Index> first_dofs;
};

// Returns the point at which each node of the mirror expects its partner.
std::vector<HostPoint> targets(const FieldNodes& nodes, const PeriodicPair& pair,
                               const Side& mirror, const Side& image, int dim) {
  std::vector<HostPoint> result = mirror.points;
  if (pair.map.size == 0) {
    const BoundingBox from(mirror.points), to(image.points);
    for (HostPoint& x : result) {
      for (int d = 0; d < dim; ++d) x[d] += to.lower[d] - from.lower[d];
    }
    return result;
  }
  if (!pair.map.function || pair.map.takes_time || pair.map.size < dim ||
      pair.map.dimension < dim) {
    nodes.refuse(text("has a map from '", pair.mirror, "' that is no function from a Vec<", dim,
                      "> to a Vec<", dim, ">; give one, or none for a translation"));
  }
  const std::vector<double> mapped = nodes.evaluate(pair.map, mirror.points, 0);
  for (std::size_t i = 0; i < result.size(); ++i) {
    std::copy_n(&mapped[i * pair.map.size], dim, result[i].data());
  }
  return result;
}

// Returns, for each node of the mirror, the index of its partner in the image. Throws unless the
// matching is one-to-one.
std::vector<Index> match(const FieldNodes& nodes, const PeriodicPair& pair, const Side& mirror,
                         const Side& image, double tolerance, int dim) {
  BoundingBox box(mirror.points);
  box.include(image.points);
  const double reach = tolerance * box.diagonal();
  const std::vector<HostPoint> wanted = targets(nodes, pair, mirror, image, dim);
  const std::vector<Index> partners = match_points(wanted, image.points, reach);
  const char* remedy = "; mesh both sides alike, give the pair a map, or change the tolerance";
  std::vector<bool> taken(image.points.size());
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] < 0 || taken[partners[i]]) {
      nodes.refuse(text("finds no partner for the node at ", describe_point(mirror.points[i], dim),
                        " of '", pair.mirror, "': '", pair.image, "' has no ",
                        partners[i] < 0 ? "" : "second ", "node within ", reach, " of ",
                        describe_point(wanted[i], dim), remedy));
    }
    taken[partners[i]] = true;
  }
  if (const auto left = std::find(taken.begin(), taken.end(), false); left != taken.end()) {
    nodes.refuse(text("finds no partner in '", pair.mirror, "' for the node at ",
                      describe_point(image.points[left - taken.begin()], dim), " of '", pair.image,
                      "'", remedy));
  }
  return partners;
}

// Returns the pair's n x n rotation, row-major, or the identity. Entries at round-off level, such
// as cos(pi / 2), become exact zeros.
std::vector<double> checked_rotation(const FieldNodes& nodes, const PeriodicPair& pair, int n) {
  std::vector<double> R = pair.rotation.entries;
  if (R.empty()) {
    for (int k = 0; k < n * n; ++k) R.push_back(k / n == k % n ? 1 : 0);
  } else if (pair.rotation.size != n) {
    nodes.refuse(text("rotates ", n, " components by a Tensor<", pair.rotation.size,
                      ">; give a Tensor<", n, ">"));
  }
  for (double& entry : R) {
    if (!std::isfinite(entry)) nodes.refuse(text("has ", entry, " in its rotation"));
    if (std::abs(entry) < 1e-14) entry = 0;
  }
  return R;
}

void check(const FieldNodes& nodes, const Periodic& condition) {
  if (nodes.field().family == Family::discontinuous_lagrange) {
    nodes.refuse("would couple the nodes of a discontinuous field; use a continuous one");
  }
  if (condition.pairs.empty()) nodes.refuse("names no pair of sets; give one");
  if (!(condition.tolerance >= 0 && condition.tolerance < 1)) {
    nodes.refuse(text("has the tolerance ", condition.tolerance, "; give one from 0 to below 1"));
  }
  for (const PeriodicPair& pair : condition.pairs) {
    if (pair.mirror == pair.image && pair.map.size == 0) {
      nodes.refuse(text("pairs '", pair.mirror, "' with itself; name the opposite side"));
    }
  }
}

}  // namespace

PeriodicEquations periodic_equations(const FieldNodes& nodes, const Periodic& condition,
                                     int dimension, Index first_constant) {
  check(nodes, condition);
  const std::vector<int> components = nodes.checked_components(condition.components);
  const auto n = static_cast<int>(components.size());
  const PrescribedValue& jump = condition.jump;
  nodes.check_value(jump, n);

  PeriodicEquations result;
  // Registers a point at which the jump is needed, and returns the term number of its first value.
  const auto sample = [&](const HostPoint& x) {
    if (jump.size > 0) result.jump_points.push_back(x);
    return first_constant + static_cast<Index>(std::ssize(result.jump_points) - 1) * jump.size;
  };
  const auto column = [&](int k) { return jump.for_all_components ? 0 : k; };
  for (const PeriodicPair& pair : condition.pairs) {
    const std::vector<double> R = checked_rotation(nodes, pair, n);
    const Side mirror(nodes, pair.mirror), image(nodes, pair.image);
    const auto partners = match(nodes, pair, mirror, image, condition.tolerance, dimension);
    for (std::size_t i = 0; i < partners.size(); ++i) {
      const Index here = sample(mirror.points[i]);
      const Index there = sample(image.points[partners[i]]);
      for (int k = 0; k < n; ++k) {  // u(mirror) = h(mirror) + R (u(image) - h(image))
        MultiPointConstraint equation{mirror.first_dofs[i] + components[k], {}};
        if (jump.size > 0) equation.terms.push_back({here + column(k), 1});
        for (int l = 0; l < n; ++l) {
          const double weight = R[k * n + l];
          if (weight == 0) continue;
          equation.terms.push_back({image.first_dofs[partners[i]] + components[l], weight});
          if (jump.size > 0) equation.terms.push_back({there + column(l), -weight});
        }
        result.equations.push_back(std::move(equation));
      }
    }
  }
  return result;
}

}  // namespace cementite::detail
