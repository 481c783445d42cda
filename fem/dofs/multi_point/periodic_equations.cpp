// Writes the equations of the mirror nodes that this part owns, and numbers them through all parts.

#include "cementite/fem/dofs/multi_point/periodic_equations.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/dofs/multi_point/periodic_pairs.hpp"
#include "cementite/fem/grid/adaptivity/periodic_sides.hpp"

namespace cementite::detail {
namespace {

void check(const FieldNodes& nodes, const Periodic& condition) {
  if (nodes.field().family == Family::discontinuous_lagrange) {
    nodes.refuse("would couple the nodes of a discontinuous field; use a continuous one");
  }
  if (is_piola(nodes.field()) && !condition.components.empty()) {
    nodes.refuse("names components, but an edge or a face element has none; leave them out");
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

// [mirror node]: whether both it and its partner hang. The equations of their masters then tie
// them.
std::vector<bool> both_hang(const DofHandlerBase& dofs, const NodesInSpace& mirror,
                            const std::vector<MatchedNode>& partners) {
  std::vector<bool> result(partners.size());
  if (!has_hanging_dofs(dofs)) return result;
  const ExecutionSpace& space = dofs.context().space();
  const Numbering& nodes = numbering(dofs);
  const auto hanging = to_host(space, take_rows(space, nodes.first_dofs, 1, nodes.hanging->nodes));
  const auto hangs = [&](Index local) -> char {
    return std::ranges::binary_search(hanging, local) ? 1 : 0;
  };
  std::vector<Index> wanted(partners.size());
  std::ranges::transform(partners, wanted.begin(), &MatchedNode::first_dof);
  const OwnedRanges owners(dofs.context().communicator(), dofs.map()->n_owned());
  const OwnerLookup lookup(owners, wanted);
  const std::vector<char> answers = lookup.fetch<char>(hangs);
  for (std::size_t i = 0; i < partners.size(); ++i) {
    result[i] = answers[lookup.position(wanted[i])] != 0 &&
                hangs(static_cast<Index>(mirror.first_dofs[i] - owners.first())) != 0;
  }
  return result;
}

// u(mirror) = h(mirror) + R (u(image) - h(image)), for the jump h.
void add_nodal_equations(const FieldNodes& nodes, const Periodic& condition,
                         const PeriodicPair& pair, PeriodicEquations& result) {
  const std::vector<int> components = nodes.checked_components(condition.components);
  const auto n = static_cast<int>(components.size());
  const PrescribedValue& jump = condition.jump;
  const auto column = [&](int k) { return jump.for_all_components ? 0 : k; };
  const std::vector<double> R = checked_rotation(nodes, pair, n);
  // A node may hang on one side only, where a coarser cell touches that side in an edge.
  const auto side = [&](const std::string& set) {
    return side_of(nodes, set, nodes.on_sets({set}, FieldNodes::Replace::coincident));
  };
  const NodesInSpace mirror = side(pair.mirror);
  const NodesInSpace image = side(pair.image);
  const auto partners = match_sides(nodes, pair, mirror, image, condition.tolerance);
  const std::vector<bool> implied = both_hang(nodes.dofs(), mirror, partners);
  MatchedPoints& matched = result.matches.emplace_back(
      MatchedPoints{mirror.points, {}, reach_of(mirror, image, condition.tolerance)});
  for (std::size_t i = 0; i < partners.size(); ++i) {
    matched.image.push_back(partners[i].point);
    if (implied[i]) continue;
    const Index here = result.sample(mirror.points[i]);
    const Index there = result.sample(partners[i].point);
    for (int k = 0; k < n; ++k) {
      MultiPointConstraint equation{mirror.first_dofs[i] + components[k], {}, 0};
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

}  // namespace

PeriodicEquations periodic_equations(const FieldNodes& nodes, const Periodic& condition,
                                     GlobalIndex first_constant, GlobalIndex first_serial) {
  check(nodes, condition);
  const auto n_components = static_cast<int>(nodes.checked_components(condition.components).size());
  nodes.check_value(condition.jump, n_components);
  const Communicator& ranks = nodes.ranks();
  PeriodicEquations result{first_constant, condition.jump.size};
  for (const PeriodicPair& pair : condition.pairs) {
    const std::ptrdiff_t before = std::ssize(result.equations);
    (is_piola(nodes.field()) ? add_moment_equations : add_nodal_equations)(nodes, condition, pair,
                                                                           result);
    const GlobalIndex count = std::ssize(result.equations) - before;
    GlobalIndex serial = first_serial + ranks.sum_below(count);
    first_serial += ranks.sum(count);
    for (GlobalIndex k = 0; k < count; ++k) result.equations[before + k].serial = serial++;
  }
  // The values of the jump are numbered after the dofs, through all parts.
  const GlobalIndex n_dofs = nodes.dofs().ndofs();
  const GlobalIndex n_values = std::ssize(result.jump_points) * result.jump_size;
  checked_index(n_dofs + ranks.sum(first_constant - n_dofs + n_values),
                "dofs and values of periodic jumps");
  return result;
}

void remember_sides(const FieldNodes& nodes, const Periodic& condition,
                    const PeriodicEquations& found) {
  for (std::size_t k = 0; k < condition.pairs.size(); ++k) {
    const auto& [mirror, image, reach] = found.matches[k];
    remember_periodic_sides(nodes.dofs().grid(), condition.pairs[k].mirror,
                            condition.pairs[k].image, mirror, image, reach);
  }
}

}  // namespace cementite::detail
