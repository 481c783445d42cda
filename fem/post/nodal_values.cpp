// Checks the fields whose nodal values are mapped, and finds a field's largest value.

#include "cementite/fem/post/nodal_values.hpp"

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite {
namespace {

void require_one_field(const DofHandlerBase& dofs, const Vector<double>& values, int n_components) {
  detail::require_same_map(dofs.map(), values.map(), "the field's dof handler and its values");
  if (dofs.fields().size() > 1) {
    throw InputError(detail::text("the dof handler has ", dofs.fields().size(),
                                  " fields, but nodal values need one; project that field first"));
  }
  detail::FieldNodes(dofs, dofs.fields()[0].name, "a function of the values of").require_nodal();
  if (const FieldInfo& field = dofs.fields()[0]; field.n_components != n_components) {
    throw InputError(detail::text("the field '", field.name, "' has ", field.n_components,
                                  " components, but its type of value has ", n_components));
  }
}

}  // namespace

Projected<double> detail::field_on_same_nodes(const DofHandlerBase& dofs,
                                              const Vector<double>& values, int n_arguments,
                                              int n_results) {
  require_one_field(dofs, values, n_arguments);
  const DofHandlerBase result = DofHandlerAccess::with_components(dofs, n_results);
  return {result, Vector<double>(result.map())};
}

NodalMaximum nodal_maximum(const Projected<double>& field) {
  require_one_field(field.dofs, field.values, 1);
  const IndexMap& map = *field.dofs.map();
  const double largest = maximum(field.values);
  const bool is_nan = std::isnan(largest);
  const double* values = field.values.values().data();
  const GlobalIndex peak = detail::first_where(
      map, "Cementite::nodal_maximum", KOKKOS_LAMBDA(Index i) {
        return is_nan ? !(values[i] <= detail::infinity) : values[i] == largest;
      });
  const int dim = field.dofs.grid().dimension();
  std::vector<double> position(dim);
  if (const auto& coordinates = detail::numbering(field.dofs).coordinates; map.owns(peak)) {
    const GlobalIndex first = (peak - map.first_owned()) * dim;
    position =
        detail::to_host(map.context().space(), detail::subarray(coordinates, first, first + dim));
  }
  map.communicator().sum(position);
  return {largest, position};
}

}  // namespace cementite
