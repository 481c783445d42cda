// Sorts terms by their targets, and sums them.

#include "cementite/fem/adjoint/detail/keyed_sums.hpp"

namespace cementite::detail {
namespace {

KeyedSums sort_cell_dofs(const DofHandlerBase& dofs) {
  const Numbering& nodes = numbering(dofs);
  const Index n_cells = dofs.grid().n_owned_cells(), n_dofs = dofs.map()->n_local();
  const int width = nodes.dofs_per_cell, nodes_per_cell = nodes.nodes_per_cell;
  const ExecutionSpace& space = dofs.context().space();
  PairSorter pairs(space, checked_index(GlobalIndex{n_cells} * width, "dofs of all cells"));
  const Index *cell_nodes = nodes.cell_nodes.data(), *positions = nodes.cell_positions.data();
  const Index* first_dofs = nodes.first_dofs.data();
  std::uint32_t* keys = pairs.keys().data();
  Index* places = pairs.values().data();
  for (const FieldInfo& field : dofs.fields()) {
    const int n = field.n_components, count = field.n_nodes * n;
    const int first_node = field.first_node, first_dof = field.first_dof;
    for_each(
        space, "Cementite::CellToDofSums::keys", GlobalIndex{n_cells} * count,
        KOKKOS_LAMBDA(GlobalIndex k) {
          const Index cell = k / count, local = k % count, place = cell * width + first_dof + local;
          const Index node =
              cell_nodes[GlobalIndex{positions[cell]} * nodes_per_cell + first_node + local / n];
          keys[place] = node == no_node ? n_dofs : first_dofs[node] + local % n;
          places[place] = place;
        });
  }
  return {dofs.context(), pairs, n_dofs};
}

}  // namespace

KeyedSums::KeyedSums(const Context& context, PairSorter& pairs, Index n_targets)
    : context_(context) {
  pairs.sort(GlobalIndex{n_targets} + 1);
  offsets_ = pairs.key_offsets(n_targets + 1);
  positions_ = pairs.values();
}

void KeyedSums::add(const double* terms, double* targets) const {
  const Index *offsets = offsets_.data(), *positions = positions_.data();
  for_each(
      context_.space(), "Cementite::KeyedSums::add", offsets_.extent_int(0) - 2,
      KOKKOS_LAMBDA(GlobalIndex target) {
        double sum = targets[target];
        for (Index k = offsets[target]; k < offsets[target + 1]; ++k) sum += terms[positions[k]];
        targets[target] = sum;
      });
}

CellToDofSums::CellToDofSums(const DofHandlerBase& dofs)
    : map_(dofs.map()), sums_(sort_cell_dofs(dofs)) {}

Vector<double> CellToDofSums::sum(const DeviceArray<double>& table) const {
  Vector<double> result(map_);
  sums_.add(table.data(), result.view().data);
  map_->accumulate(result.values());
  return result;
}

}  // namespace cementite::detail
