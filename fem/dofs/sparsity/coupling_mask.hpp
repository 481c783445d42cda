#pragma once

// Which entries a Coupling's masks keep. Components are counted through all fields.

#include <cstdint>
#include <vector>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite::detail {

/// Both masks as one, [component][component], widened to whole blocks. Empty if it drops nothing.
std::vector<std::uint8_t> component_mask(const DofHandlerBase& dofs, const Coupling& coupling,
                                         int block_size);

struct MaskView {
  const Index* classes;
  const std::uint8_t* table;
  int n_classes;
  int block_size;

  /// For a row and a column of blocks.
  [[nodiscard]] CEMENTITE_INLINE bool keeps(Index row, Index column) const {
    return row == column ||
           table[classes[row * block_size] * n_classes + classes[column * block_size]] != 0;
  }
};

/// A dof's class is its component. Masters have classes of their own, after those, as they take on
/// the couplings of their followers, which may be of other components.
struct Mask {
  DeviceArray<Index> classes;       ///< [dof]
  DeviceArray<std::uint8_t> table;  ///< [class][class]
  int n_classes = 0;
  int block_size = 1;

  [[nodiscard]] MaskView view() const {
    return {classes.data(), table.data(), n_classes, block_size};
  }
};

/// `ties` may be null.
Mask make_mask(const DofHandlerBase& dofs, const IndexMap& columns,
               const std::vector<std::uint8_t>& by_component, int block_size,
               const ResolvedConstraints* ties);

}  // namespace cementite::detail
