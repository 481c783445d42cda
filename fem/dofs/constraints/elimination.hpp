#pragma once

// Reduces affine constraints and periodic equations by sparse Gaussian elimination, until each
// dependent dof is expressed by independent dofs alone. This header needs no Kokkos.
//
// Constants are represented as terms too, so that they can change with time without a new
// elimination. In a system of n dofs, a term with the number n + k stands for constant k. Constant
// 0 is always 1.

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cementite/fem/dofs/affine.hpp"

namespace cementite::detail {

/// u[dof] = the sum of the terms, in global numbers. Variables of this type are called `mpc`.
struct MultiPointConstraint {
  Index dof = 0;
  std::vector<AffineTerm> terms;
};

/// The affine constraints in force, which never form a cycle.
class AffineRows {
 public:
  explicit AffineRows(Index n_dofs) : n_dofs_(n_dofs) {}

  /// Adds constraints, which replace earlier ones on the same dofs. Throws an InputError, and adds
  /// none, if one is invalid or closes a cycle.
  void add(const std::vector<AffineConstraint>& constraints);

  void erase(Index dof) { rows_.erase(dof); }
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  struct Solution {
    std::vector<MultiPointConstraint> mpcs;  ///< ascending by dof; no master is itself dependent

    /// The equations in which all dofs cancel. Only constants remain, and these must sum to 0.
    std::vector<MultiPointConstraint> redundant;
  };

  /// Substitutes chains of affine constraints, and solves each periodic equation for one of its
  /// free dofs, preferably the one on its left side. An equation among prescribed dofs alone is
  /// dropped, so those dofs keep their values. `prescribed` is [global dof].
  [[nodiscard]] Solution solve(const std::vector<MultiPointConstraint>& equations,
                               const std::vector<bool>& prescribed) const;

  /// Returns the dof of the first redundant equation that `constants` violate, or -1.
  [[nodiscard]] Index contradiction(const std::vector<MultiPointConstraint>& redundant,
                                    const std::vector<double>& constants) const;

 private:
  using Rows = std::unordered_map<Index, std::vector<AffineTerm>>;

  void check(const AffineConstraint& constraint) const;
  void refuse_cycles(const Rows& added, const std::vector<AffineConstraint>& constraints) const;

  Index n_dofs_;
  Rows rows_;
  std::unordered_set<Index> masters_;  ///< every dof that is, or has been, a master
};

}  // namespace cementite::detail
