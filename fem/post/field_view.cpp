// Puts the tables of a FieldView on the device, and keeps what they point to alive.

#include "cementite/fem/post/field_view.hpp"

#include "cementite/fem/linalg/operator.hpp"

namespace cementite::detail {

HeldFieldTables make_field_tables(const DofHandlerBase& dofs,
                                  const std::shared_ptr<const IndexMap>& map,
                                  const FieldInfo& field, int n_components, Piola piola) {
  require_same_map(dofs.map(), map, "the dof handler and the vector of a FieldView");
  if (const Piola own = piola_of(field.family); own != piola) {
    throw InputError(text("the field '", field.name, "' is ", name(field.family), "; view it with ",
                          own == Piola::none        ? ""
                          : own == Piola::covariant ? "Edge"
                                                    : "Face",
                          "FieldView"));
  }
  if (field.n_components != n_components) {
    throw InputError(text("the field '", field.name, "' has ", field.n_components,
                          " components; view it with FieldView<", field.n_components, ">"));
  }
  struct Referenced {
    DofHandlerBase dofs;
    std::optional<DeviceBases> bases = {};
    std::optional<PiolaField> vectors = {};
  };
  const auto kept = std::make_shared<Referenced>(Referenced{dofs});
  const BasisView* bases = nullptr;
  PiolaFieldView vectors;
  if (is_piola(field)) {
    vectors = kept->vectors.emplace(dofs, field).view();
  } else {
    bases = kept->bases.emplace(dofs.grid(), field.family, field.order).views();
  }
  const Numbering& nodes = numbering(dofs);
  const std::vector<FieldTables> tables{{dofs.grid().view(), bases, nodes.cell_positions.data(),
                                         nodes.cell_nodes.data() + field.first_node,
                                         nodes.first_dofs.data(), nodes.nodes_per_cell, vectors}};
  const ExecutionSpace& space = kept->dofs.context().space();
  const ViewedArray<FieldTables, GridBase> array(
      Owner::field, std::shared_ptr<const GridBase>(kept, &kept->dofs.grid()), space,
      to_device(space, "Cementite::FieldView::tables", tables));
  return {array.values().data(), array.hold()};
}

}  // namespace cementite::detail
