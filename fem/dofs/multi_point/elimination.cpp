// Cycle detection, substitution and pivoting for multi-point constraints, on the host.

#include "cementite/fem/dofs/multi_point/elimination.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

using Terms = std::vector<AffineTerm>;

// A sum of weights counts as 0 below this fraction of the sum of their magnitudes.
constexpr double rounding = 1e-11;

bool by_dof(const AffineTerm& a, const AffineTerm& b) { return a.dof < b.dof; }

// Sorts the terms by dof, sums those of the same dof, and drops those that cancel.
Terms combine_like_terms(Terms terms) {
  std::stable_sort(terms.begin(), terms.end(), by_dof);
  Terms result;
  for (auto at = terms.begin(); at != terms.end();) {
    AffineTerm sum{at->dof, 0};
    double size = 0;
    for (; at != terms.end() && at->dof == sum.dof; ++at) {
      sum.weight += at->weight;
      size += std::abs(at->weight);
    }
    if (std::abs(sum.weight) > rounding * size) result.push_back(sum);
  }
  return result;
}

// The rows of the dependent dofs. A row is rewritten in terms of independent dofs when it is
// needed, and the result is stored. Like path compression in a union-find, this keeps chains short.
class Substitution {
 public:
  void set_row(Index dof, Terms terms) { rows_[dof].terms = std::move(terms); }

  // Returns `terms` with all dependent dofs substituted.
  Terms expand(const Terms& terms) {
    // Use an explicit stack, since a chain can run through the whole mesh.
    std::vector<Row*> stack;
    push_stale(terms, stack);
    while (!stack.empty()) {
      Row& row = *stack.back();
      if (row.expanded_at == rows_.size()) {
        stack.pop_back();
      } else if (!push_stale(row.terms, stack)) {
        row = {substituted(row.terms), rows_.size()};
      }
    }
    return substituted(terms);
  }

  std::vector<MultiPointConstraint> mpcs() {
    std::vector<MultiPointConstraint> list;
    list.reserve(rows_.size());
    for (const auto& entry : rows_) list.push_back({entry.first, expand({{entry.first, 1}})});
    std::ranges::sort(list, {}, &MultiPointConstraint::dof);
    return list;
  }

 private:
  struct Row {
    Terms terms;
    std::size_t expanded_at = 0;  // the number of rows when this one was last expanded
  };

  // Pushes the rows of `terms` that may need expanding again, and returns whether there were any.
  bool push_stale(const Terms& terms, std::vector<Row*>& stack) {
    const std::size_t before = stack.size();
    for (const AffineTerm& term : terms) {
      const auto row = rows_.find(term.dof);
      if (row != rows_.end() && row->second.expanded_at != rows_.size()) {
        stack.push_back(&row->second);
      }
    }
    return stack.size() > before;
  }

  [[nodiscard]] Terms substituted(const Terms& terms) const {
    return substitute(terms, [&](Index dof) {
      const auto row = rows_.find(dof);
      return row == rows_.end() ? nullptr : &row->second.terms;
    });
  }

  std::unordered_map<Index, Row> rows_;
};

// Chooses the free dof for which to solve an equation, by threshold pivoting: a dof of the left
// side wins unless another weight is 100 times as large. The pivot's dof is -1 if no dof is free.
AffineTerm choose_pivot(const Terms& equation, const Terms& left, Index n_dofs,
                        const std::function<bool(Index)>& is_prescribed) {
  AffineTerm pivot{-1, 0};
  double best = 0;
  for (const AffineTerm& term : equation) {
    if (term.dof >= n_dofs || is_prescribed(term.dof)) continue;
    const bool on_left = std::binary_search(left.begin(), left.end(), term, by_dof);
    const double score = std::abs(term.weight) * (on_left ? 100 : 1);
    if (score <= best) continue;
    best = score;
    pivot = term;
  }
  return pivot;
}

void check_affine(const AffineConstraint& constraint, Index n_dofs) {
  const auto refuse = [&](const auto&... why) {
    throw InputError(text("the affine constraint on dof ", constraint.dof, " ", why...));
  };
  const auto check_dof = [&](Index dof) {
    if (dof < 0 || dof >= n_dofs) refuse("names dof ", dof, ", but the dofs are 0 to ", n_dofs - 1);
  };
  check_dof(constraint.dof);
  if (!std::isfinite(constraint.constant)) {
    refuse("has the constant ", constraint.constant, "; give a finite one");
  }
  for (const AffineTerm& term : constraint.masters) {
    check_dof(term.dof);
    if (!std::isfinite(term.weight)) {
      refuse("gives dof ", term.dof, " the weight ", term.weight, "; give a finite one");
    }
  }
}

}  // namespace

const MultiPointConstraint* find_mpc(const MpcList& list, Index dof) {
  const auto found = std::ranges::lower_bound(list, dof, {}, &MultiPointConstraint::dof);
  return found != list.end() && found->dof == dof ? &*found : nullptr;
}

MpcList checked_rows(const std::vector<AffineConstraint>& constraints, Index n_dofs) {
  MpcList rows;
  rows.reserve(constraints.size());
  for (const AffineConstraint& constraint : constraints) {
    check_affine(constraint, n_dofs);
    Terms terms = constraint.masters;
    terms.push_back({n_dofs, constraint.constant});
    rows.push_back({constraint.dof, combine_like_terms(std::move(terms))});
  }
  return rows;
}

// Runs a depth-first search from each new dependent dof that is also a master. Any new cycle passes
// through such a dof.
void AffineRows::refuse_cycles(const Rows& added, const MpcList& in_order) const {
  struct Step {
    Index dof;
    const Terms* terms;
    std::size_t next;
  };
  std::vector<Step> path;
  std::unordered_map<Index, bool> on_path;  // false once the dof's search has finished
  const auto enter = [&](Index dof) {
    const Rows& rows = added.contains(dof) ? added : rows_;
    const auto row = rows.find(dof);
    if (row == rows.end()) return;
    const auto [state, is_new] = on_path.try_emplace(dof, true);
    if (is_new) {
      path.push_back({dof, &row->second, 0});
    } else if (state->second) {
      throw InputError(text("the affine constraints form a cycle: dof ", path.back().dof,
                            " depends on dof ", dof,
                            ", which leads back to it; leave one out, or "
                            "solve it for another dof"));
    }
  };
  for (const MultiPointConstraint& mpc : in_order) {
    if (masters_.contains(mpc.dof)) enter(mpc.dof);
    while (!path.empty()) {
      Step& step = path.back();
      if (step.next < step.terms->size()) {
        enter((*step.terms)[step.next++].dof);
      } else {
        on_path[step.dof] = false;
        path.pop_back();
      }
    }
  }
}

void AffineRows::add(MpcList rows) {
  Rows added;
  for (MultiPointConstraint& row : rows) {
    for (const AffineTerm& term : row.terms) masters_.insert(term.dof);
    added[row.dof] = std::move(row.terms);
  }
  refuse_cycles(added, rows);
  for (auto& [dof, terms] : added) rows_[dof] = std::move(terms);
}

MpcList AffineRows::list() const {
  MpcList rows;
  rows.reserve(rows_.size());
  for (const auto& [dof, terms] : rows_) rows.push_back({dof, terms});
  std::ranges::sort(rows, {}, &MultiPointConstraint::dof);
  return rows;
}

Terms substitute(const Terms& terms, const std::function<const Terms*(Index)>& row_of) {
  Terms result;
  for (const AffineTerm& term : terms) {
    const Terms* row = row_of(term.dof);
    if (row == nullptr) {
      result.push_back(term);
      continue;
    }
    for (const AffineTerm& inner : *row) result.push_back({inner.dof, term.weight * inner.weight});
  }
  return combine_like_terms(std::move(result));
}

Elimination eliminate(MpcList affine, const MpcList& equations, Index n_dofs,
                      const std::function<bool(Index)>& is_prescribed) {
  Substitution rows;
  for (MultiPointConstraint& row : affine) rows.set_row(row.dof, std::move(row.terms));
  MpcList redundant;
  for (const MultiPointConstraint& equation : equations) {
    const Terms left = rows.expand({{equation.dof, -1}});
    Terms terms = rows.expand(equation.terms);
    terms.insert(terms.end(), left.begin(), left.end());
    terms = combine_like_terms(std::move(terms));  // the equation is now sum(terms) = 0
    const AffineTerm pivot = choose_pivot(terms, left, n_dofs, is_prescribed);
    if (pivot.dof >= 0) {
      std::erase_if(terms, [&](const AffineTerm& term) { return term.dof == pivot.dof; });
      for (AffineTerm& term : terms) term.weight /= -pivot.weight;
      rows.set_row(pivot.dof, std::move(terms));
    } else if (!terms.empty() && terms.front().dof >= n_dofs) {
      redundant.push_back({equation.dof, std::move(terms), equation.serial});
    }
  }
  return {rows.mpcs(), std::move(redundant)};
}

}  // namespace cementite::detail
