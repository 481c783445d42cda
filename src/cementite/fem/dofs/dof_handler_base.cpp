#include "cementite/fem/dofs/dof_handler_base.hpp"

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/detail/numbering.hpp"
#include "cementite/fem/elements/detail/lagrange_nodes.hpp"

namespace cementite {
namespace {

std::vector<FieldInfo> complete(Shape shape, std::vector<FieldInfo> fields) {
  int nodes = 0;
  int dofs = 0;
  for (FieldInfo& field : fields) {
    for (const FieldInfo* other = fields.data(); other != &field; ++other) {
      if (other->name == field.name) {
        throw InputError(detail::text("two fields are named '", field.name, "'; rename one"));
      }
    }
    field.n_nodes = detail::lagrange_nodes(shape, field.order).size;
    field.first_node = nodes;
    field.first_dof = dofs;
    nodes += field.n_nodes;
    dofs += field.n_nodes * field.n_components;
  }
  return fields;
}

}  // namespace

struct DofHandlerBase::State {
  GridBase grid;  // first: it keeps Kokkos alive for the rest
  std::vector<FieldInfo> fields;
  detail::Numbering numbering;
  int coordinates_version;
  std::shared_ptr<const IndexMap> map;
  std::vector<std::weak_ptr<const SparsityPattern>> patterns;
};

DofHandlerBase::DofHandlerBase(const GridBase& grid, std::vector<FieldInfo> fields,
                               DofOrder order) {
  fields = complete(grid.shape(), std::move(fields));
  const auto numbering = detail::number_dofs(grid, fields, order);
  const Index n_dofs =
      detail::read(grid.context().space(), numbering.first_dofs, numbering.n_nodes);
  state_ = std::make_shared<State>(State{grid,
                                         fields,
                                         numbering,
                                         grid.coordinates_version(),
                                         std::make_shared<IndexMap>(grid.context(), n_dofs),
                                         {}});
}

const GridBase& DofHandlerBase::grid() const { return state_->grid; }

const std::shared_ptr<const IndexMap>& DofHandlerBase::map() const { return state_->map; }

int DofHandlerBase::ndofs_per_cell() const { return state_->numbering.dofs_per_cell; }

const std::vector<FieldInfo>& DofHandlerBase::fields() const { return state_->fields; }

const FieldInfo& DofHandlerBase::field(const std::string& name) const {
  std::string known;
  for (const FieldInfo& field : fields()) {
    if (field.name == name) return field;
    known += detail::text(known.empty() ? "'" : ", '", field.name, "'");
  }
  throw InputError(detail::text("there is no field '", name, "'; the fields are ", known));
}

std::vector<Index> DofHandlerBase::cell_dofs() const {
  const auto& numbering = state_->numbering;
  const auto nodes = detail::to_host(context().space(), numbering.cell_nodes);
  const auto first_dofs = detail::to_host(context().space(), numbering.first_dofs);
  std::vector<Index> dofs;
  dofs.reserve(static_cast<std::size_t>(grid().n_cells()) * numbering.dofs_per_cell);
  for (const Index position : detail::to_host(context().space(), numbering.cell_positions)) {
    for (int k = 0; k < numbering.nodes_per_cell; ++k) {
      const Index node = nodes[position * numbering.nodes_per_cell + k];
      for (Index dof = first_dofs[node]; dof < first_dofs[node + 1]; ++dof) dofs.push_back(dof);
    }
  }
  return dofs;
}

std::vector<double> DofHandlerBase::dof_coordinates() const {
  const auto& numbering = detail::numbering(*this);
  const auto points = detail::to_host(context().space(), numbering.coordinates);
  const auto first_dofs = detail::to_host(context().space(), numbering.first_dofs);
  const std::ptrdiff_t dim = grid().dimension();
  std::vector<double> coordinates;
  coordinates.reserve(first_dofs.back() * dim);
  for (Index node = 0; node < numbering.n_nodes; ++node) {
    const auto point = points.begin() + node * dim;
    for (Index dof = first_dofs[node]; dof < first_dofs[node + 1]; ++dof) {
      coordinates.insert(coordinates.end(), point, point + dim);
    }
  }
  return coordinates;
}

const detail::Numbering& detail::DofHandlerAccess::numbering(const DofHandlerBase& dofs) {
  auto& state = *dofs.state_;
  if (state.coordinates_version != state.grid.coordinates_version()) {
    update_coordinates(state.grid, state.fields, state.numbering);
    state.coordinates_version = state.grid.coordinates_version();
  }
  return state.numbering;
}

std::vector<std::weak_ptr<const SparsityPattern>>& detail::DofHandlerAccess::patterns(
    const DofHandlerBase& dofs) {
  return dofs.state_->patterns;
}

}  // namespace cementite
