// Implements field_dofs.hpp on top of FieldNodes, except for `resultant`.

#include "cementite/fem/dofs/field_dofs.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/linalg/operator.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

constexpr const char* search = "the search for dofs of";

// Converts the first dofs of nodes to the dofs of one component. An entry of -1 stays -1.
std::vector<Index> of_component(const detail::FieldNodes& nodes, std::vector<Index> first_dofs,
                                int component) {
  const int shift = nodes.checked_components({component})[0];
  for (Index& dof : first_dofs) dof += dof < 0 ? 0 : shift;
  return first_dofs;
}

}  // namespace

template <class T>
void interpolate(const DofHandlerBase& dofs, const std::string& field,
                 const detail::PrescribedValue& value, Vector<T>& u,
                 const std::optional<std::string>& cell_set) {
  detail::require_same_map(dofs.map(), u.map(), "the field and u");
  const detail::FieldNodes nodes(dofs, field, "the value to interpolate for");
  nodes.check_value(value, nodes.field().n_components);
  if (value.size == 0) nodes.refuse("is missing; give a number, a Vec or a function");
  const auto* cells = cell_set ? &dofs.grid().cell_set(*cell_set) : nullptr;
  detail::NodalValues values{nodes.in_cells(cells), nodes.checked_components({}), value};
  if (cells != nullptr && dofs.grid().count(*cells) > 0 &&
      !detail::on_any_rank(nodes.ranks(), values.nodes.size() > 0)) {
    nodes.refuse("is for the cell set '" + *cell_set + "', where the field does not live");
  }
  if (nodes.projects(value)) {
    values.projected = true;
    values.table = detail::to_device(dofs.context().space(), "Cementite::interpolate::values",
                                     nodes.project(value, values.nodes));
  } else if (value.function) {
    values.table = detail::to_device(dofs.context().space(), "Cementite::interpolate::values",
                                     nodes.evaluate(value, nodes.points(values.nodes), 0));
  }
  values.write(dofs, u.view().data, nullptr);
  detail::distribute_hanging(dofs, u.values(), &nodes.field());
}

std::vector<Index> set_dofs(const DofHandlerBase& dofs, const std::string& field,
                            const detail::SetNames& sets, int component) {
  const detail::FieldNodes nodes(dofs, field, search);
  const std::vector<Index> own = nodes.global_first_dofs(nodes.on_sets(sets.names));
  return of_component(nodes, detail::gather_to_all(nodes.ranks(), own), component);
}

std::vector<Index> node_dofs(const DofHandlerBase& dofs, const std::string& field, int component) {
  const detail::FieldNodes nodes(dofs, field, search);
  return of_component(nodes, nodes.dofs_by_grid_node(), component);
}

Index detail::dof_at(const DofHandlerBase& dofs, const std::string& field, const HostPoint& x,
                     int component) {
  const FieldNodes nodes(dofs, field, search);
  nodes.require_nodal();
  require_dofs_fit_index(*dofs.map());
  const auto all = nodes.in_cells(nullptr);
  std::vector<HostPoint> points = nodes.points(all);
  const auto closer = [&](const HostPoint& a, const HostPoint& b) {
    return distance(a, x) < distance(b, x);
  };
  std::vector<HostPoint> corners, best;  // each part's bounding box and nearest node
  std::vector<Index> best_dofs;
  if (!points.empty()) {
    const BoundingBox box(points);
    const auto nearest = std::min_element(points.begin(), points.end(), closer);
    corners = {box.lower, box.upper};
    best = {*nearest};
    best_dofs = {global_dof(*dofs.map(), nodes.first_dofs(all)[nearest - points.begin()])};
  }
  corners = gather_to_all(nodes.ranks(), corners);
  best = gather_to_all(nodes.ranks(), best);
  best_dofs = gather_to_all(nodes.ranks(), best_dofs);
  if (best.empty()) nodes.refuse("finds no node, since the grid has no cells");
  const auto nearest = std::min_element(best.begin(), best.end(), closer);
  const int dim = dofs.grid().dimension();
  if (!(distance(*nearest, x) <= 1e-6 * BoundingBox(corners).diagonal())) {
    nodes.refuse(text("finds no node at ", describe_point(x, dim), "; the nearest lies at ",
                      describe_point(*nearest, dim)));
  }
  return of_component(nodes, {best_dofs[nearest - best.begin()]}, component)[0];
}

#define CEMENTITE_INSTANTIATE(T)                                        \
  template void interpolate(const DofHandlerBase&, const std::string&,  \
                            const detail::PrescribedValue&, Vector<T>&, \
                            const std::optional<std::string>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite
