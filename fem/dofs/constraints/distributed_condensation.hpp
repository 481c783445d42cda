#pragma once

// Condenses a distributed matrix, in which a dependent dof and its masters may be on different
// parts.

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite::detail {

/// Forming C^T K C adds the *condensation term* C(i,a) K(i,j) C(j,b) to entry (a,b), wherever i or
/// j is dependent. This class has the terms in which a belongs to another part than i, or in which
/// j is dependent and j or b does. They are listed once for a pattern, and their values are sent by
/// a halo exchange each time that a matrix is condensed.
class DistributedCondensation {
 public:
  /// Lists the terms for a pattern. `resolved` must cover all its columns. Collective.
  DistributedCondensation(const SparsityPattern& pattern, const ConstraintRows& resolved);

  /// Adds the terms to the matrix's `values`, and returns -1. If the pattern lacks the entry for a
  /// nonzero term, changes nothing and returns the first such row. Collective.
  template <class T>
  GlobalIndex add_to(T* values) const;

  /// Where a term comes from.
  struct Source {
    GlobalIndex position;  ///< of K(i,j) in the values
    double weight;         ///< C(i,a) C(j,b)
  };

  /// Where a term goes.
  struct Target {
    GlobalIndex position;  ///< of entry (a,b) in the values; -1 if the pattern lacks it
    Index row;             ///< a, as a global number
    Index term;            ///< the term's local number in `map_`
  };

 private:
  std::unique_ptr<const IndexMap> map_;  // of the terms; declared first, to keep Kokkos alive
  DeviceArray<Source> sources_;          // [owned term]
  DeviceArray<Target> targets_;          // sorted by position
  DeviceArray<double> term_values_;      // [local term]
};

}  // namespace cementite::detail
