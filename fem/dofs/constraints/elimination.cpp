// Cycle detection, substitution and pivoting for multi-point constraints, on the host.

#include "cementite/fem/dofs/constraints/elimination.hpp"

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
    std::sort(
        list.begin(), list.end(),
        [](const MultiPointConstraint& a, const MultiPointConstraint& b) { return a.dof < b.dof; });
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
    Terms result;
    for (const AffineTerm& term : terms) {
      const auto row = rows_.find(term.dof);
      if (row == rows_.end()) {
        result.push_back(term);
        continue;
      }
      for (const AffineTerm& inner : row->second.terms) {
        result.push_back({inner.dof, term.weight * inner.weight});
      }
    }
    return combine_like_terms(std::move(result));
  }

  std::unordered_map<Index, Row> rows_;
};

// Chooses the free dof for which to solve an equation, by threshold pivoting: a dof of the left
// side wins unless another weight is 100 times as large. The pivot's dof is -1 if no dof is free.
AffineTerm choose_pivot(const Terms& equation, const Terms& left,
                        const std::vector<bool>& prescribed) {
  AffineTerm pivot{-1, 0};
  double best = 0;
  for (const AffineTerm& term : equation) {
    if (term.dof >= std::ssize(prescribed) || prescribed[term.dof]) continue;
    const bool on_left = std::binary_search(left.begin(), left.end(), term, by_dof);
    const double score = std::abs(term.weight) * (on_left ? 100 : 1);
    if (score <= best) continue;
    best = score;
    pivot = term;
  }
  return pivot;
}

}  // namespace

void AffineRows::check(const AffineConstraint& constraint) const {
  const auto refuse = [&](const auto&... why) {
    throw InputError(text("the affine constraint on dof ", constraint.dof, " ", why...));
  };
  const auto check_dof = [&](Index dof) {
    if (dof < 0 || dof >= n_dofs_)
      refuse("names dof ", dof, ", but the dofs are 0 to ", n_dofs_ - 1);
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

// Runs a depth-first search from each new dependent dof that is also a master. Any new cycle passes
// through such a dof.
void AffineRows::refuse_cycles(const Rows& added,
                               const std::vector<AffineConstraint>& constraints) const {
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
  for (const AffineConstraint& constraint : constraints) {
    if (masters_.contains(constraint.dof)) enter(constraint.dof);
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

void AffineRows::add(const std::vector<AffineConstraint>& constraints) {
  Rows added;
  for (const AffineConstraint& constraint : constraints) {
    check(constraint);
    Terms terms = constraint.masters;
    for (const AffineTerm& term : terms) masters_.insert(term.dof);
    terms.push_back({n_dofs_, constraint.constant});
    added[constraint.dof] = combine_like_terms(std::move(terms));
  }
  refuse_cycles(added, constraints);
  for (auto& [dof, terms] : added) rows_[dof] = std::move(terms);
}

AffineRows::Solution AffineRows::solve(const std::vector<MultiPointConstraint>& equations,
                                       const std::vector<bool>& prescribed) const {
  Substitution rows;
  for (const auto& [dof, terms] : rows_) rows.set_row(dof, terms);
  std::vector<MultiPointConstraint> redundant;
  for (const MultiPointConstraint& equation : equations) {
    const Terms left = rows.expand({{equation.dof, -1}});
    Terms terms = rows.expand(equation.terms);
    terms.insert(terms.end(), left.begin(), left.end());
    terms = combine_like_terms(std::move(terms));  // the equation is now sum(terms) = 0
    const AffineTerm pivot = choose_pivot(terms, left, prescribed);
    if (pivot.dof >= 0) {
      std::erase_if(terms, [&](const AffineTerm& term) { return term.dof == pivot.dof; });
      for (AffineTerm& term : terms) term.weight /= -pivot.weight;
      rows.set_row(pivot.dof, std::move(terms));
    } else if (!terms.empty() && terms.front().dof >= n_dofs_) {
      redundant.push_back({equation.dof, std::move(terms)});
    }
  }
  return {rows.mpcs(), std::move(redundant)};
}

Index AffineRows::contradiction(const std::vector<MultiPointConstraint>& redundant,
                                const std::vector<double>& constants) const {
  double scale = 0;
  for (std::size_t k = 1; k < constants.size(); ++k) {
    scale = std::max(scale, std::abs(constants[k]));
  }
  for (const MultiPointConstraint& equation : redundant) {
    double sum = 0;
    for (const AffineTerm& term : equation.terms)
      sum += term.weight * constants[term.dof - n_dofs_];
    if (std::abs(sum) > 1e-6 * scale) return equation.dof;
  }
  return -1;
}

}  // namespace cementite::detail
