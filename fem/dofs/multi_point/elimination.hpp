#pragma once

// Reduces affine constraints and periodic equations by sparse Gaussian elimination, until each
// dependent dof is expressed by independent dofs alone. This header needs no Kokkos.
//
// Constants are represented as terms too, so that they can change with time without a new
// elimination. In a system of n dofs, a term with the number n + k stands for constant k. Constant
// 0 is always 1.

#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cementite/fem/dofs/affine.hpp"

namespace cementite::detail {

/// u[dof] = the sum of the terms, in global numbers. Variables of this type are called `mpc`.
struct MultiPointConstraint {
  Index dof = 0;
  std::vector<AffineTerm> terms;
  GlobalIndex serial = 0;  ///< of a periodic equation: its place among those of all parts
};

using MpcList = std::vector<MultiPointConstraint>;

/// Returns the constraint on `dof` in a list that is ascending by dof, or null.
const MultiPointConstraint* find_mpc(const MpcList& list, Index dof);

/// Converts a user's constraints. Throws an InputError if one is invalid.
MpcList checked_rows(const std::vector<AffineConstraint>& constraints, Index n_dofs);

/// Affine constraints that form no cycle.
class AffineRows {
 public:
  /// Adds rows, which replace earlier ones on the same dofs. Throws an InputError, and adds none,
  /// if one closes a cycle.
  void add(MpcList rows);

  void erase(Index dof) { rows_.erase(dof); }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  /// Returns the rows, ascending by dof.
  [[nodiscard]] MpcList list() const;

 private:
  using Rows = std::unordered_map<Index, std::vector<AffineTerm>>;

  void refuse_cycles(const Rows& added, const MpcList& in_order) const;

  Rows rows_;
  std::unordered_set<Index> masters_;  ///< every dof that is, or has been, a master
};

/// Returns `terms` with each dof replaced by `row_of(dof)`, unless that is null.
std::vector<AffineTerm> substitute(
    const std::vector<AffineTerm>& terms,
    const std::function<const std::vector<AffineTerm>*(Index)>& row_of);

struct Elimination {
  MpcList mpcs;  ///< ascending by dof; no master is itself dependent

  /// The equations in which all dofs cancel. Only constants remain, and these must sum to 0.
  MpcList redundant;
};

/// Substitutes chains of `affine` rows, which must form no cycle, and solves each periodic equation
/// for one of its free dofs, preferably the one on its left side. An equation among prescribed dofs
/// alone is dropped, so those dofs keep their values.
Elimination eliminate(MpcList affine, const MpcList& equations, Index n_dofs,
                      const std::function<bool(Index)>& is_prescribed);

}  // namespace cementite::detail
