// Copies the bases of an edge or a face field to the device.

#include "cementite/fem/post/detail/piola_field.hpp"

#include "cementite/fem/elements/piola/vector_basis.hpp"

namespace cementite::detail {

PiolaField::PiolaField(const DofHandlerBase& dofs, const FieldInfo& field)
    : dofs_(dofs), geometries_(dofs.grid()) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::PiolaField";
  std::vector<VectorBasisView> views;
  for (const CellKind kind : dofs.grid().kinds()) {
    VectorBasisView& view = views.emplace_back();
    const VectorBasis* basis = vector_basis_on(dofs, field, kind);
    if (basis == nullptr) continue;
    std::vector<Vec<3>> coefficients;
    for (const auto& [x, y, z] : basis->coefficients()) coefficients.push_back({x, y, z});
    view = {static_cast<int>(basis->nodes().size()), static_cast<int>(basis->monomials().size()),
            monomials_.emplace_back(to_device(space, label, basis->monomials())).data(),
            coefficients_.emplace_back(to_device(space, label, coefficients)).data(),
            nodes_.emplace_back(to_device(space, label, basis->nodes())).data()};
  }
  bases_ = to_device(space, label, views);
  const Numbering& nodes = numbering(dofs);
  view_ = {dofs.grid().view(),
           geometries_.views(),
           bases_.data(),
           nodes.orientations.data(),
           nodes.cell_positions.data(),
           nodes.cell_nodes.data() + field.first_node,
           nodes.first_dofs.data(),
           nodes.nodes_per_cell,
           field.family == Family::nedelec};
}

}  // namespace cementite::detail
