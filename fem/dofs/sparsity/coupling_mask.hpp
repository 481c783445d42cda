#pragma once

// Decides which matrix entries the masks of a Coupling keep. Components are numbered consecutively
// through all fields.

#include <cstdint>
#include <vector>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite::detail {

/// Combines the field mask and the component mask into one, [component][component], which keeps a
/// whole block if it keeps any entry of the block. Returns an empty list if nothing is dropped.
std::vector<std::uint8_t> component_mask(const DofHandlerBase& dofs, const Coupling& coupling,
                                         int block_size);

/// A view of a Mask, for kernels.
struct MaskView {
  const Index* classes;
  const std::uint8_t* table;
  int n_classes;
  int block_size;

  /// Whether the pattern keeps the block at (row, column), both counted in blocks.
  [[nodiscard]] CEMENTITE_INLINE bool keeps(Index row, Index column) const {
    return row == column ||
           table[classes[row * block_size] * n_classes + classes[column * block_size]] != 0;
  }
};

/// Sorts the dofs into classes, and says which pairs of classes are coupled. With n components, a
/// dof's class is its component c, or n + c if the dof is a master. Masters need separate classes
/// because they inherit the couplings of their dependent dofs, which may be of other components.
struct Mask {
  DeviceArray<Index> classes;       ///< [dof]
  DeviceArray<std::uint8_t> table;  ///< [class][class]
  int n_classes = 0;
  int block_size = 1;

  [[nodiscard]] MaskView view() const {
    return {classes.data(), table.data(), n_classes, block_size};
  }
};

/// Builds the mask for the local dofs of `columns` from the result of component_mask. `resolved`
/// may be null. Collective.
Mask make_mask(const DofHandlerBase& dofs, const IndexMap& columns,
               const std::vector<std::uint8_t>& by_component, int block_size,
               const ResolvedConstraints* resolved);

}  // namespace cementite::detail
