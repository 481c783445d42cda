// Constraints that share no dof can be eliminated apart. Each connected group of them therefore
// goes to the owner of its lowest dof, which runs the serial elimination on it.
//
// An affine constraint whose dof no other constraint names is a *leaf*. It has no effect on the
// others, so it stays with its owner, which substitutes the results into it. Otherwise the ties of
// a whole interface, whose masters overlap, would form one group.

#include "cementite/fem/dofs/multi_point/distributed_elimination.hpp"

#include <cmath>
#include <iterator>
#include <limits>
#include <unordered_map>

#include "cementite/fem/dofs/multi_point/components.hpp"

namespace cementite::detail {
namespace {

// Removes the leaves from this part's `affine` rows, and returns them.
MpcList take_leaves(const OwnedRanges& dofs, MpcList& affine, const MpcList& equations) {
  if (!on_any_rank(dofs.ranks(), !affine.empty())) return {};
  std::vector<Index> remote;
  list_remote_dofs(dofs, affine, remote);
  list_remote_dofs(dofs, equations, remote);
  const OwnerLookup lookup(dofs, std::move(remote));

  std::vector<bool> named(affine.empty() ? 0 : affine.back().dof - dofs.first() + 1);
  const auto name = [&](GlobalIndex local) {
    if (local >= 0 && local < std::ssize(named)) named[local] = true;
  };
  for (const Index local : joined(lookup.asked())) name(local);
  for (const MultiPointConstraint& row : affine) {
    for (const AffineTerm& term : row.terms) name(term.dof - dofs.first());
  }
  for (const MultiPointConstraint& equation : equations) {
    name(equation.dof - dofs.first());
    for (const AffineTerm& term : equation.terms) name(term.dof - dofs.first());
  }
  MpcList leaves, rest;
  for (MultiPointConstraint& row : affine) {
    (named[row.dof - dofs.first()] ? rest : leaves).push_back(std::move(row));
  }
  affine = std::move(rest);
  return leaves;
}

// Replaces this part's rows and equations by those of the groups that it eliminates.
void gather_groups(const OwnedRanges& dofs, MpcList& affine, MpcList& equations) {
  const Communicator& ranks = dofs.ranks();
  if (ranks.size() == 1) return;
  std::vector<std::pair<Index, Index>> edges;
  std::vector<Index> left_sides;
  for (const MpcList* list : {&affine, &equations}) {
    for (const MultiPointConstraint& mpc : *list) {
      left_sides.push_back(mpc.dof);
      for (const AffineTerm& term : mpc.terms) {
        if (term.dof < dofs.total()) edges.emplace_back(mpc.dof, term.dof);
      }
    }
  }
  const std::vector<Index> lowest = lowest_connected(dofs, std::move(edges), left_sides);
  auto next = lowest.begin();
  for (MpcList* list : {&affine, &equations}) {
    std::vector<MpcList> outgoing(ranks.size());
    for (MultiPointConstraint& mpc : *list) outgoing[dofs.owner(*next++)].push_back(std::move(mpc));
    *list = exchange_mpcs(ranks, std::move(outgoing));
  }
  std::ranges::sort(equations, {}, &MultiPointConstraint::serial);
}

// Drops the rows on dofs for which a higher part has one too. Parts are often all given the same
// constraints, of which an owner would otherwise receive a copy from each.
void drop_overruled(const OwnedRanges& dofs, MpcList& rows) {
  std::vector<Index> dependent;
  dependent.reserve(rows.size());
  for (const MultiPointConstraint& row : rows) dependent.push_back(row.dof);
  const OwnerLookup lookup(dofs, std::move(dependent));
  std::unordered_map<Index, int> highest;
  for (int part = 0; part < dofs.ranks().size(); ++part) {
    for (const Index local : lookup.asked()[part]) highest[local] = part;
  }
  const auto winners = lookup.fetch<int>([&](Index local) { return highest.at(local); });
  std::erase_if(rows, [&](const MultiPointConstraint& row) {
    return winners[lookup.position(row.dof)] != dofs.ranks().rank();
  });
}

}  // namespace

void add_on_owners(const OwnedRanges& dofs, const std::vector<AffineConstraint>& given,
                   AffineRows& own) {
  const Communicator& ranks = dofs.ranks();
  MpcList rows;
  agree_on_errors(ranks, [&] { rows = checked_rows(given, static_cast<Index>(dofs.total())); });
  drop_overruled(dofs, rows);
  rows = send_to_owners(dofs, std::move(rows));
  AffineRows extended = own;
  agree_on_errors(ranks, [&] { extended.add(std::move(rows)); });

  // A cycle that runs through several parts lies within one group.
  MpcList chained = extended.list(), no_equations;
  take_leaves(dofs, chained, no_equations);
  gather_groups(dofs, chained, no_equations);
  agree_on_errors(ranks, [&] { AffineRows().add(std::move(chained)); });
  own = std::move(extended);
}

RedundantEquations::RedundantEquations(MpcList equations, const OwnedRanges& constants,
                                       Index n_dofs)
    : equations_(std::move(equations)),
      constants_(look_up_constants(constants, equations_, n_dofs)),
      n_dofs_(n_dofs) {}

Index RedundantEquations::contradiction(const std::vector<double>& constants) const {
  const Communicator& ranks = constants_.ranks();
  double scale = 0;
  for (std::size_t k = 1; k < constants.size(); ++k)
    scale = std::max(scale, std::abs(constants[k]));
  scale = ranks.max(scale);
  const auto values = constants_.fetch<double>([&](Index local) { return constants[local]; });
  const auto violated = std::ranges::find_if(equations_, [&](const MultiPointConstraint& equation) {
    double sum = 0;
    for (const AffineTerm& term : equation.terms) {
      sum += term.weight * values[constants_.position(term.dof - n_dofs_)];
    }
    return std::abs(sum) > 1e-6 * scale;
  });
  const bool found = violated != equations_.end();
  const auto serials =
      ranks.all_gather(found ? violated->serial : std::numeric_limits<GlobalIndex>::max());
  const auto dofs = ranks.all_gather(found ? violated->dof : -1);
  return static_cast<Index>(dofs[std::ranges::min_element(serials) - serials.begin()]);
}

EliminatedShare eliminate_across_parts(const OwnedRanges& dofs, const OwnedRanges& constants,
                                       MpcList affine, MpcList equations,
                                       const std::vector<bool>& prescribed) {
  const auto n_dofs = static_cast<Index>(dofs.total());
  // Affine rows name only constant 0, which is 1 on every part and so keeps its number.
  for (MultiPointConstraint& equation : equations) {
    for (AffineTerm& term : equation.terms) {
      if (term.dof > n_dofs) term.dof += static_cast<Index>(constants.first());
    }
  }
  MpcList leaves = take_leaves(dofs, affine, equations);
  gather_groups(dofs, affine, equations);

  std::vector<Index> remote;
  list_remote_dofs(dofs, affine, remote);
  list_remote_dofs(dofs, equations, remote);
  const PrescribedSet given(dofs, prescribed, std::move(remote));
  Elimination result = eliminate(std::move(affine), equations, n_dofs,
                                 [&](Index dof) { return given.contains(dof); });
  MpcList own = send_to_owners(dofs, std::move(result.mpcs));
  if (!std::ranges::is_sorted(own, {}, &MultiPointConstraint::dof)) {
    std::ranges::sort(own, {}, &MultiPointConstraint::dof);
  }

  std::vector<Index> masters;
  list_remote_dofs(dofs, leaves, masters);
  const MpcList fetched = fetch_mpcs(dofs, own, std::move(masters));
  for (MultiPointConstraint& leaf : leaves) {
    leaf.terms = substitute(leaf.terms, [&](Index dof) {
      const MultiPointConstraint* mpc = find_mpc(dofs.owns(dof) ? own : fetched, dof);
      return mpc != nullptr ? &mpc->terms : nullptr;
    });
  }
  const std::ptrdiff_t n_solved = std::ssize(own);
  std::ranges::move(leaves, std::back_inserter(own));
  std::ranges::inplace_merge(own, own.begin() + n_solved, {}, &MultiPointConstraint::dof);
  return {std::move(own), {std::move(result.redundant), constants, n_dofs}};
}

}  // namespace cementite::detail
