#pragma once

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite::detail {

/// What C^T K C has beyond K's own free entries, where a dof may follow one of another part. A
/// *gain* is a multiple of one entry of K that goes to another entry, perhaps elsewhere.
class DistributedCondensation {
 public:
  /// All parts make it, and use it, together.
  DistributedCondensation(const SparsityPattern& pattern, const ResolvedConstraints& ties);

  /// Returns -1 or, having changed nothing, the first row that has no room for a gain.
  template <class T>
  GlobalIndex add_to(T* values) const;

  struct Source {
    GlobalIndex place;
    double weight;
  };

  struct Target {
    GlobalIndex place;  ///< -1 if the pattern lacks it
    Index row;
    Index gain;
  };

 private:
  std::unique_ptr<const IndexMap> map_;  // of gains. First: it keeps Kokkos alive for the arrays
  DeviceArray<Source> sources_;          // [owned gain]
  DeviceArray<Target> targets_;          // by place
  DeviceArray<double> gains_;
};

}  // namespace cementite::detail
