// Ties are solved in the order of addition. A dof cannot become dependent if it is constrained
// already, or if the tie's masters depend on it. The mortar conditions are then shared among the
// other nodes, as is usual at the cross points of interfaces.

#include "cementite/fem/dofs/ties/tied_surfaces.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/multi_point/constraint_rows.hpp"
#include "cementite/fem/grid/overlap/facet_overlap.hpp"
#include "cementite/fem/grid/overlap/facet_tree.hpp"

namespace cementite::detail {
namespace {

// Interpolates at the nearest point of the surface. The row is empty if none is within reach.
TieRow interpolation_row(Index node, const TieSurface& surface, const FacetTree& tree,
                         const std::vector<Triple>& positions) {
  const Triple& x = positions[node];
  Index best = -1;
  FacetPlace best_point{};
  double least = std::numeric_limits<double>::infinity();
  for (const Index k : tree.near(x, 0)) {
    const SurfaceFacet& facet = surface.facets[k];
    const FacetPlace at = project_onto(facet, x);
    const double gap = length(difference(facet.position(at), x));
    if (!(gap < least && gap <= facet.reach + 1e-9 * facet.diameter())) continue;
    least = gap;
    best = k;
    best_point = at;
  }
  TieRow row{node};
  if (best < 0) return row;
  const FacetTrace& trace = surface.traces[best];
  const NodeWeights weights = trace.basis.values(best_point);
  for (int k = 0; k < trace.basis.n_nodes; ++k) {
    if (std::abs(weights[k]) > 1e-14) row.terms.push_back({trace.nodes[k], weights[k]});
  }
  bridge_gap(row, trace, positions);
  return row;
}

std::vector<TieRow> interpolation_rows(const TiedSurfaces& tied) {
  if (tied.set_nodes.empty()) return {};
  std::vector<bool> covered(tied.positions.size());
  for (std::size_t k = 0; k < tied.integrals.size(); ++k) {
    if (tied.integrals[k].own_share < 1e-4) continue;
    for (const Index node : tied.integrals[k].columns) covered[node] = true;
  }
  TieSurface surface = tied.primary;
  for (SurfaceFacet& facet : surface.facets) facet.reach *= 2;  // a node has none of its own
  const FacetTree tree(surface.facets);
  std::vector<TieRow> rows;
  for (const Index node : tied.set_nodes) {
    if (covered[node]) continue;
    TieRow row = interpolation_row(node, surface, tree, tied.positions);
    if (!row.terms.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

// The rows of all ties, on part 0.
class TieSolver {
 public:
  TieSolver(MpcList affine, std::unordered_set<Index> prescribed)
      : prescribed_(std::move(prescribed)) {
    for (MultiPointConstraint& row : affine) rows_[row.dof] = std::move(row.terms);
  }

  void add(const TiedSurfaces& tied) {
    const MortarProblem problem{tied.secondary, tied.primary, tied.integrals, tied.positions,
                                tied.tie.axisymmetric};
    std::vector<bool> blocked;
    MortarRows found;
    for (const int component : tied.tie.components) {
      const std::size_t before = added_.size();
      std::vector<bool> now = blocked_nodes(tied, problem, component);
      if (now != blocked) found = mortar_rows(problem, now);
      blocked = std::move(now);
      for (const TieRow& row : found.rows) store(tied, row, component);
      if (!found.left_over.empty()) add_reversed(tied, found.left_over, component);
      add_interpolated(tied, component);
      if (added_.size() == before) require_held_otherwise(tied, component);
    }
  }

  MpcList take_rows() {
    MpcList list;
    list.reserve(added_.size());
    std::ranges::sort(added_);
    for (const Index dof : added_) list.push_back({dof, std::move(rows_[dof])});
    return list;
  }

 private:
  // A dof cannot become dependent if the masters need it, or if something else determines it.
  [[nodiscard]] bool is_blocked(Index dof, const std::unordered_set<Index>& needed) const {
    return needed.contains(dof) || prescribed_.contains(dof) || rows_.contains(dof);
  }

  // Where the secondary surface cannot depend on the primary one, the primary one depends on it.
  void add_reversed(const TiedSurfaces& tied, const std::vector<Index>& facets, int component) {
    const TieSurface masters = tied.secondary.subset(facets);
    const auto integrals = mortar_integrals(tied.primary, masters, tied.tie.axisymmetric);
    const MortarProblem problem{tied.primary,          masters, integrals, tied.positions,
                                tied.tie.axisymmetric, true};
    const MortarRows found = mortar_rows(problem, blocked_nodes(tied, problem, component));
    for (const TieRow& row : found.rows) store(tied, row, component);
  }

  void add_interpolated(const TiedSurfaces& tied, int component) {
    std::vector<Index> masters;
    for (const TieRow& row : tied.interpolated) {
      for (const AffineTerm& term : row.terms) {
        masters.push_back(tied.first_dofs[term.dof] + component);
      }
    }
    const std::unordered_set<Index> needed = with_masters(std::move(masters));
    for (const TieRow& row : tied.interpolated) {
      const Index dof = tied.first_dofs[row.node] + component;
      if (!is_blocked(dof, needed)) store(tied, row, component);
    }
  }

  // A tie without rows is right if both sides are prescribed, or other constraints connect them.
  void require_held_otherwise(const TiedSurfaces& tied, int component) const {
    std::vector<Index> sides[2];
    const auto note = [&](int side, Index node) {
      sides[side].push_back(tied.first_dofs[node] + component);
    };
    for (std::size_t k = 0; k < tied.integrals.size(); ++k) {
      const MortarIntegrals& sums = tied.integrals[k];
      for (int c = 0; c < std::ssize(sums.columns) && !sums.partners.empty(); ++c) {
        note(c < tied.secondary.traces[k].basis.n_nodes ? 0 : 1, sums.columns[c]);
      }
    }
    for (const TieRow& row : tied.interpolated) {
      note(0, row.node);
      for (const AffineTerm& term : row.terms) note(1, term.dof);
    }
    const auto is_prescribed = [&](Index dof) { return prescribed_.contains(dof); };
    if (std::ranges::all_of(sides[0], is_prescribed) &&
        std::ranges::all_of(sides[1], is_prescribed))
      return;
    const std::unordered_set<Index> needed = with_masters(sides[1]);
    if (std::ranges::any_of(with_masters(sides[0]),
                            [&](Index dof) { return needed.contains(dof); }))
      return;
    throw InputError(
        text("the tie of '", tied.tie.field, "' between '", tied.tie.secondary, "' and '",
             tied.tie.primary, "' ties nothing in component ", component,
             ", since other constraints have taken its dofs; free one of the surfaces"));
  }

  void store(const TiedSurfaces& tied, const TieRow& row, int component) {
    added_.push_back(tied.first_dofs[row.node] + component);
    std::vector<AffineTerm>& terms = rows_[added_.back()] = row.terms;
    for (AffineTerm& term : terms) term.dof = tied.first_dofs[term.dof] + component;
  }

  // These dofs, and all on which they depend.
  [[nodiscard]] std::unordered_set<Index> with_masters(std::vector<Index> stack) const {
    std::unordered_set<Index> seen;
    while (!stack.empty()) {
      const Index dof = stack.back();
      stack.pop_back();
      const auto row = seen.insert(dof).second ? rows_.find(dof) : rows_.end();
      if (row == rows_.end()) continue;
      for (const AffineTerm& term : row->second) stack.push_back(term.dof);
    }
    return seen;
  }

  [[nodiscard]] std::vector<bool> blocked_nodes(const TiedSurfaces& tied,
                                                const MortarProblem& problem, int component) const {
    std::vector<bool> blocked(tied.first_dofs.size());
    for (std::size_t k = 0; k < problem.integrals.size(); ++k) {
      const MortarIntegrals& sums = problem.integrals[k];
      for (int c = 0; c < std::ssize(sums.columns) && !sums.partners.empty(); ++c) {
        const Index node = sums.columns[c];
        if (c >= problem.secondary.traces[k].basis.n_nodes ||
            rows_.contains(tied.first_dofs[node] + component))
          blocked[node] = true;
      }
      for (const Index partner : sums.partners) {
        const FacetTrace& trace = problem.primary.traces[partner];
        for (int v = 0; v < trace.n_cell_vertices && sums.gap; ++v) {
          blocked[trace.cell_vertices[v]] = true;
        }
      }
    }
    std::vector<Index> masters;
    for (std::size_t node = 0; node < blocked.size(); ++node) {
      if (blocked[node]) masters.push_back(tied.first_dofs[node] + component);
    }
    const std::unordered_set<Index> needed = with_masters(std::move(masters));
    for (std::size_t node = 0; node < blocked.size(); ++node) {
      const Index dof = tied.first_dofs[node] + component;
      blocked[node] = is_blocked(dof, needed);
    }
    return blocked;
  }

  std::unordered_set<Index> prescribed_;
  std::unordered_map<Index, std::vector<AffineTerm>> rows_;
  std::vector<Index> added_;
};

// Returns the rows of the `wanted` dofs, of their masters, and so on. Collective.
MpcList fetch_chains(const OwnedRanges& dofs, const MpcList& affine, std::vector<Index> wanted) {
  MpcList all;
  if (!on_any_rank(dofs.ranks(), !affine.empty())) return all;
  std::unordered_set<Index> seen(wanted.begin(), wanted.end());
  while (on_any_rank(dofs.ranks(), !wanted.empty())) {
    for (MultiPointConstraint& row : fetch_mpcs(dofs, affine, std::exchange(wanted, {}))) {
      for (const AffineTerm& term : row.terms) {
        if (term.dof < dofs.total() && seen.insert(term.dof).second) wanted.push_back(term.dof);
      }
      all.push_back(std::move(row));
    }
  }
  return all;
}

}  // namespace

bool TiedSurfaces::integrate() {
  integrals = mortar_integrals(secondary, primary, tie.axisymmetric);
  interpolated = interpolation_rows(*this);
  double own = 0, other = 0, most = 0;  // the tied area, counted in each side's facets
  for (const MortarIntegrals& sums : integrals) {
    own += sums.own_share;
    other += sums.partner_share;
    most = std::max({most, sums.own_share, sums.partner_share});
  }
  // Each secondary node gives one condition, and too few of them would leave a hinge.
  if (interpolated.empty() && other > (own < 4 ? 1.5 : 10) * own) {
    std::swap(secondary, primary);
    integrals = mortar_integrals(secondary, primary, tie.axisymmetric);
  }
  return most > 2e-3 || !interpolated.empty();
}

MpcList tie_rows(const OwnedRanges& dofs, const std::vector<TiedSurfaces>& ties,
                 const MpcList& affine, const std::vector<bool>& prescribed) {
  std::vector<Index> wanted;
  for (const TiedSurfaces& tied : ties) {
    for (const Index first : tied.first_dofs) {
      for (const int component : tied.tie.components) wanted.push_back(first + component);
    }
  }
  const OwnerLookup lookup(dofs, std::move(wanted));
  const auto flags = lookup.fetch<int>([&](Index local) { return prescribed[local] ? 1 : 0; });
  std::unordered_set<Index> given;
  for (std::size_t k = 0; k < flags.size(); ++k) {
    if (flags[k] != 0) given.insert(lookup.numbers()[k]);
  }
  TieSolver solver(fetch_chains(dofs, affine, lookup.numbers()), std::move(given));
  agree_on_errors(dofs.ranks(), [&] {
    for (const TiedSurfaces& tied : ties) solver.add(tied);
  });
  return send_to_owners(dofs, solver.take_rows());
}

}  // namespace cementite::detail
