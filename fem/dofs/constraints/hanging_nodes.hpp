#pragma once

// The nodes of a dof handler that hang, with the weights that keep its fields continuous.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {

/// A node *hangs* if it lies on an edge or a face of a coarser cell and is no node of that cell.
/// Each of its components is then a weighted sum of the same component at its *masters*, which are
/// the coarse cell's nodes on that edge or face, and do not hang. Nodes have their local numbers.
/// The lists of owned nodes, and the masters of the nodes of computed cells, are complete.
struct HangingNodes {
  DeviceArray<Index> offsets;   ///< [node + 1]: its terms, of which it has none unless it hangs
  DeviceArray<Index> nodes;     ///< [term]: the node that hangs
  DeviceArray<Index> masters;   ///< [term]
  DeviceArray<double> weights;  ///< [term]
  Incidence by_master;          ///< the terms in which each node is the master
};

/// HangingNodes, for kernels.
struct HangingView {
  const Index* offsets;
  const Index* nodes;
  const Index* masters;
  const double* weights;
  const Index* master_offsets;
  const Index* master_terms;
  const Index* first_dofs;

  [[nodiscard]] KOKKOS_FUNCTION bool hangs(Index node) const {
    return offsets[node + 1] > offsets[node];
  }

  /// Calls `take(master, weight)` for the masters of a node.
  template <class Take>
  KOKKOS_FUNCTION void for_each_master(Index node, const Take& take) const {
    for (Index k = offsets[node]; k < offsets[node + 1]; ++k) take(masters[k], weights[k]);
  }

  /// Calls `take(hanging node, weight)` for the nodes that hang on a master.
  template <class Take>
  KOKKOS_FUNCTION void for_each_dependent(Index master, const Take& take) const {
    for (Index k = master_offsets[master]; k < master_offsets[master + 1]; ++k)
      take(nodes[master_terms[k]], weights[master_terms[k]]);
  }
};

/// Returns what Numbering::hanging is to hold. Collective.
std::shared_ptr<const HangingNodes> find_hanging_nodes(const GridBase& grid,
                                                       const std::vector<FieldInfo>& fields,
                                                       const Numbering& numbering);

/// Whether a node hangs on any part.
inline bool has_hanging_dofs(const DofHandlerBase& dofs) {
  return numbering(dofs).hanging != nullptr;
}

/// The handler must have hanging dofs.
HangingView hanging_view(const DofHandlerBase& dofs);

/// Throws an InputError that ends in `cure` if `map` is that of a handler with hanging dofs.
void refuse_hanging_dofs(const std::shared_ptr<const IndexMap>& map, const char* cure);

/// Sets the hanging dofs of `values`, [local dof], from their masters, and updates the ghosts. With
/// a `field`, the other fields keep their values. Does nothing without hanging dofs. Collective.
template <class T>
void distribute_hanging(const DofHandlerBase& dofs, const DeviceArray<T>& values,
                        const FieldInfo* field = nullptr);

/// The transpose, for forces: adds those on hanging dofs to their masters, and zeroes them. The
/// ghosts are left out of date. Collective.
template <class T>
void condense_hanging(const DofHandlerBase& dofs, const DeviceArray<T>& values);

}  // namespace cementite::detail
