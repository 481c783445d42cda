#pragma once

// Adds many terms into fewer targets in a fixed order, so that the sums are repeatable.

#include "cementite/core/device/sort.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

class KeyedSums {
 public:
  /// Each pair has a target as its key, and a term's position as its value. The key `n_targets`
  /// leaves a term out.
  KeyedSums(const Context& context, PairSorter& pairs, Index n_targets);

  /// Adds the terms to `targets`, which has an entry for each.
  void add(const double* terms, double* targets) const;

 private:
  Context context_;
  DeviceArray<Index> offsets_, positions_;
};

/// Sums a table [owned cell][local dof] into a vector of a dof handler.
class CellToDofSums {
 public:
  explicit CellToDofSums(const DofHandlerBase& dofs);

  /// Collective.
  [[nodiscard]] Vector<double> sum(const DeviceArray<double>& table) const;

 private:
  std::shared_ptr<const IndexMap> map_;
  KeyedSums sums_;
};

}  // namespace cementite::detail
