// Each part finds the partners of the mirror nodes that it owns, and writes their equations.

#include "cementite/fem/dofs/multi_point/periodic_equations.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/multi_point/node_matching.hpp"

namespace cementite::detail {
namespace {

// Returns the field's owned nodes on one set.
NodesInSpace side_of(const FieldNodes& nodes, const std::string& set) {
  const auto list = nodes.on_sets({set});
  std::vector<HostPoint> points = nodes.points(list);
  const auto box = common_box(nodes.ranks(), points);
  if (!box) nodes.refuse(text("names '", set, "', which is empty; give it members"));
  return {std::move(points), nodes.global_first_dofs(list), *box};
}

// Refuses on all parts, with the first `complaint` of any part that is not empty.
void refuse_if_any(const FieldNodes& nodes, const std::string& complaint) {
  const auto lengths = nodes.ranks().all_gather(std::ssize(complaint));
  const auto first = std::ranges::find_if(lengths, [](GlobalIndex n) { return n > 0; });
  if (first == lengths.end()) return;
  const bool speaks = first - lengths.begin() == nodes.ranks().rank();
  nodes.refuse(nodes.ranks().concatenate(speaks ? complaint : std::string()));
}

// Returns the point at which each node of the mirror expects its partner.
std::vector<HostPoint> targets(const FieldNodes& nodes, const PeriodicPair& pair,
                               const NodesInSpace& mirror, const NodesInSpace& image, int dim) {
  std::vector<HostPoint> result = mirror.points;
  if (pair.map.size == 0) {
    for (HostPoint& x : result) {
      for (int d = 0; d < dim; ++d) x[d] += image.box.lower[d] - mirror.box.lower[d];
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

// Returns the partner of each owned node of the mirror. Throws unless the matching is one-to-one.
std::vector<MatchedNode> match(const FieldNodes& nodes, const PeriodicPair& pair,
                               const NodesInSpace& mirror, const NodesInSpace& image,
                               double tolerance) {
  const int dim = nodes.dofs().grid().dimension();
  BoundingBox box = mirror.box;
  box.include({image.box.lower, image.box.upper});
  const double reach = tolerance * box.diagonal();
  const std::vector<HostPoint> wanted = targets(nodes, pair, mirror, image, dim);
  std::vector<MatchedNode> partners = nearest_nodes(nodes.ranks(), wanted, image, reach);
  const MatchingFaults faults =
      find_faults(OwnedRanges(nodes.ranks(), nodes.dofs().map()->n_owned()), partners, image);
  const char* remedy = "; mesh both sides alike, give the pair a map, or change the tolerance";
  std::string complaint;
  for (std::size_t i = 0; i < partners.size() && complaint.empty(); ++i) {
    if (partners[i].first_dof >= 0 && !faults.repeated[i]) continue;
    complaint =
        text("finds no partner for the node at ", describe_point(mirror.points[i], dim), " of '",
             pair.mirror, "': '", pair.image, "' has no ", faults.repeated[i] ? "second " : "",
             "node within ", reach, " of ", describe_point(wanted[i], dim), remedy);
  }
  refuse_if_any(nodes, complaint);
  for (std::size_t i = 0; i < image.points.size() && complaint.empty(); ++i) {
    if (!faults.left_out[i]) continue;
    complaint = text("finds no partner in '", pair.mirror, "' for the node at ",
                     describe_point(image.points[i], dim), " of '", pair.image, "'", remedy);
  }
  refuse_if_any(nodes, complaint);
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
                                     GlobalIndex first_constant, GlobalIndex first_serial) {
  check(nodes, condition);
  const std::vector<int> components = nodes.checked_components(condition.components);
  const auto n = static_cast<int>(components.size());
  const PrescribedValue& jump = condition.jump;
  nodes.check_value(jump, n);

  const GlobalIndex n_dofs = nodes.dofs().ndofs();
  const GlobalIndex n_numbers = n_dofs + nodes.ranks().sum(first_constant - n_dofs);
  GlobalIndex n_jump_values = 0;
  PeriodicEquations result;
  // Registers a point at which the jump is needed, and returns the term number of its first value.
  const auto sample = [&](const HostPoint& x) {
    if (jump.size > 0) result.jump_points.push_back(x);
    return static_cast<Index>(first_constant + (std::ssize(result.jump_points) - 1) * jump.size);
  };
  const auto column = [&](int k) { return jump.for_all_components ? 0 : k; };
  for (const PeriodicPair& pair : condition.pairs) {
    const std::vector<double> R = checked_rotation(nodes, pair, n);
    const NodesInSpace mirror = side_of(nodes, pair.mirror), image = side_of(nodes, pair.image);
    const auto partners = match(nodes, pair, mirror, image, condition.tolerance);
    const GlobalIndex count = std::ssize(partners) * n;
    GlobalIndex serial = first_serial + nodes.ranks().sum_below(count);
    first_serial += nodes.ranks().sum(count);
    // The values of the jump are numbered after the dofs, through all parts.
    n_jump_values += nodes.ranks().sum(2 * std::ssize(partners) * jump.size);
    checked_index(n_numbers + n_jump_values, "dofs and values of periodic jumps");
    for (std::size_t i = 0; i < partners.size(); ++i) {
      const Index here = sample(mirror.points[i]);
      const Index there = sample(partners[i].point);
      for (int k = 0; k < n; ++k) {  // u(mirror) = h(mirror) + R (u(image) - h(image))
        MultiPointConstraint equation{mirror.first_dofs[i] + components[k], {}, serial++};
        if (jump.size > 0) equation.terms.push_back({here + column(k), 1});
        for (int l = 0; l < n; ++l) {
          const double weight = R[k * n + l];
          if (weight == 0) continue;
          equation.terms.push_back({partners[i].first_dof + components[l], weight});
          if (jump.size > 0) equation.terms.push_back({there + column(l), -weight});
        }
        result.equations.push_back(std::move(equation));
      }
    }
  }
  return result;
}

}  // namespace cementite::detail
