#pragma once

// Turns affine constraints and periodic equations into dofs that follow free ones. Needs no Kokkos.
//
// Constants are terms too, so that they can change with time: in a system of n dofs, a term's
// number n + k stands for constant k, and constant 0 is 1.

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cementite/fem/dofs/affine.hpp"

namespace cementite::detail {

/// u[dof] = the sum of the terms.
struct Tie {
  Index dof = 0;
  std::vector<AffineTerm> terms;
};

/// The affine constraints in force, which never form a cycle.
class AffineRows {
 public:
  explicit AffineRows(Index n_dofs) : n_dofs_(n_dofs) {}

  /// Replaces earlier ones on the same dofs. If one is refused, none is added.
  void add(const std::vector<AffineConstraint>& constraints);

  void erase(Index dof) { rows_.erase(dof); }
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  struct Solution {
    std::vector<Tie> ties;  ///< ascending; no term is a dof that is tied itself

    /// The equations that the others leave no dof of. Their terms must add up to 0.
    std::vector<Tie> repeated;
  };

  /// Follows chains to their ends, and solves each equation for one of its free dofs: the one on
  /// its left if it can. An equation among prescribed dofs alone yields to their values.
  [[nodiscard]] Solution solve(const std::vector<Tie>& equations,
                               const std::vector<bool>& prescribed) const;

  /// The dof of the first repeated equation that these constants break, or -1.
  [[nodiscard]] Index contradiction(const std::vector<Tie>& repeated,
                                    const std::vector<double>& constants) const;

 private:
  using Rows = std::unordered_map<Index, std::vector<AffineTerm>>;

  void check(const AffineConstraint& constraint) const;
  void refuse_cycles(const Rows& added, const std::vector<AffineConstraint>& constraints) const;

  Index n_dofs_;
  Rows rows_;
  std::unordered_set<Index> masters_;  ///< now or earlier
};

}  // namespace cementite::detail
