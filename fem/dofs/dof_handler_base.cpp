// DofHandlerBase: its shared state, renumbering, and host copies of the numbering.

#include "cementite/fem/dofs/dof_handler_base.hpp"

#include <algorithm>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/dofs/numbering/blocks.hpp"
#include "cementite/fem/dofs/numbering/numbering.hpp"
#include "cementite/fem/elements/piola/vector_basis.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

// Checks a permutation of the owned dofs, and returns the old node numbers in their new order.
std::vector<Index> node_order(const std::vector<Index>& permutation,
                              const std::vector<Index>& first_dofs) {
  using detail::text;
  const Index n = first_dofs.back();
  if (std::ssize(permutation) != n) {
    throw InputError(text("the permutation has ", permutation.size(), " entries for ", n,
                          " dofs; give the new number of each dof"));
  }
  constexpr Index unused = -1, later_component = -2;
  std::vector<Index> order(n, unused);
  for (Index node = 0, dof = 0; dof < n; ++dof) {
    if (dof == first_dofs[node + 1]) ++node;
    const Index to = permutation[dof];
    if (to < 0 || to >= n || order[to] != unused) {
      throw InputError(text("the permutation takes dof ", dof, " to ", to,
                            ", but must hold each number from 0 to ", n - 1, " once"));
    }
    if (dof > first_dofs[node] && to != permutation[dof - 1] + 1) {
      throw InputError(text("the permutation separates dofs ", dof - 1, " and ", dof,
                            ", which are components of one node; keep them adjacent, in order"));
    }
    order[to] = dof == first_dofs[node] ? node : later_component;
  }
  std::erase(order, later_component);
  return order;
}

// Builds the index map of the dofs from the owned and ghost nodes.
IndexMap map_dofs(const Context& context, const detail::Numbering& nodes) {
  const auto firsts = detail::to_host(
      context.space(), detail::subarray(nodes.first_dofs, nodes.n_owned_nodes, nodes.n_nodes + 1));
  std::vector<GlobalIndex> ghosts;
  for (std::size_t k = 0; k < nodes.ghost_nodes.size(); ++k) {
    for (int c = 0; c < firsts[k + 1] - firsts[k]; ++c) ghosts.push_back(nodes.ghost_nodes[k] + c);
  }
  return {context, firsts[0], std::move(ghosts)};
}

DeviceArray<Index> multiples(const ExecutionSpace& space, Index count, int step) {
  const auto values = detail::allocate<Index>(space, "Cementite::Numbering::first_dofs", count);
  detail::for_each(
      space, "Cementite::Numbering::first_dofs", count,
      KOKKOS_LAMBDA(Index k) { values(k) = k * step; });
  return values;
}

}  // namespace

// The state derives from IndexMap so that handler_of can recover the handler from a vector's map.
struct DofHandlerBase::State : IndexMap {
  State(GridBase own_grid, std::vector<FieldInfo> own_fields, detail::Numbering nodes)
      : IndexMap(map_dofs(own_grid.context(), nodes)),
        grid(std::move(own_grid)),
        fields(std::move(own_fields)),
        numbering(std::move(nodes)),
        coordinates_version(grid.coordinates_version()) {}

  GridBase grid;
  std::vector<FieldInfo> fields;
  detail::Numbering numbering;
  int coordinates_version;
  std::vector<std::weak_ptr<const SparsityPattern>> patterns;
  std::optional<bool> facet_connected;
  std::vector<DofHandlerBase> auxiliaries;

  // The dof order and the version of the coordinates from which it was computed, for same_layout.
  // Unset after a renumbering.
  std::optional<std::pair<DofOrder, int>> ordering;
};

DofHandlerBase::DofHandlerBase(std::shared_ptr<State> state)
    : state_(std::move(state)), map_(state_) {}

DofHandlerBase::DofHandlerBase(const GridBase& grid, std::vector<FieldInfo> fields,
                               DofOrder order) {
  detail::Numbering numbering = detail::find_blocks(grid, fields);
  detail::number_dofs(grid, fields, order, numbering);
  numbering.hanging = detail::find_hanging_nodes(grid, fields, numbering);
  map_ = state_ = std::make_shared<State>(grid, fields, numbering);
  state_->ordering = {order, order == DofOrder::first_visit ? 0 : grid.coordinates_version()};
}

void DofHandlerBase::renumber(const std::vector<Index>& permutation) {
  const auto& space = context().space();
  detail::Numbering numbering = detail::numbering(*this);
  const auto owned = detail::subarray(numbering.first_dofs, 0, numbering.n_owned_nodes + 1);
  std::vector<Index> order;
  agree_on_errors(context().communicator(),
                  [&] { order = node_order(permutation, detail::to_host(space, owned)); });
  while (std::ssize(order) < numbering.n_nodes) order.push_back(static_cast<Index>(order.size()));
  detail::renumber(grid(), fields(), detail::to_device(space, "Cementite::Numbering::order", order),
                   numbering);
  numbering.hanging = detail::find_hanging_nodes(grid(), fields(), numbering);
  map_ = state_ = std::make_shared<State>(grid(), fields(), numbering);
}

const GridBase& DofHandlerBase::grid() const { return state_->grid; }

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
    for (const FieldInfo& field : fields()) {
      for (int k = field.first_node; k < field.first_node + field.n_nodes; ++k) {
        const Index node = nodes[position * numbering.nodes_per_cell + k];
        for (int c = 0; c < field.n_components; ++c) {
          dofs.push_back(node == no_node ? -1 : first_dofs[node] + c);
        }
      }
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

std::optional<DofHandlerBase> detail::DofHandlerAccess::handler_of(
    const std::shared_ptr<const IndexMap>& map) {
  auto state = std::dynamic_pointer_cast<const DofHandlerBase::State>(map);
  if (!state) return std::nullopt;
  return DofHandlerBase(std::const_pointer_cast<DofHandlerBase::State>(state));
}

bool detail::DofHandlerAccess::same_layout(const DofHandlerBase& a, const DofHandlerBase& b) {
  const auto alike = [](const FieldInfo& x, const FieldInfo& y) {
    return x.family == y.family && x.order == y.order && x.n_components == y.n_components &&
           x.cell_set == y.cell_set;
  };
  return a == b ||
         (a.grid() == b.grid() && a.state_->ordering && a.state_->ordering == b.state_->ordering &&
          std::ranges::equal(a.fields(), b.fields(), alike));
}

DofHandlerBase detail::DofHandlerAccess::with_components(const DofHandlerBase& dofs,
                                                         int n_components) {
  std::vector<FieldInfo> fields = dofs.fields();
  const int before = std::exchange(fields[0].n_components, n_components);
  if (before == n_components) return dofs;
  Numbering nodes = numbering(dofs);
  agree_on_errors(dofs.context().communicator(),
                  [&] { checked_index(GlobalIndex{nodes.n_nodes} * n_components, "dofs"); });
  for (CellBlock& block : nodes.blocks) block.fields[0].n_components = n_components;
  for (GlobalIndex& first : nodes.ghost_nodes) first = first / before * n_components;
  nodes.dofs_per_cell = count_dofs(fields);
  nodes.first_dofs = multiples(dofs.context().space(), nodes.n_nodes + 1, n_components);
  const auto state = std::make_shared<DofHandlerBase::State>(dofs.grid(), fields, nodes);
  state->ordering = dofs.state_->ordering;
  return DofHandlerBase(state);
}

DofHandlerBase detail::DofHandlerAccess::joined(const DofHandlerBase& first,
                                                const DofHandlerBase& second) {
  if (!(first.grid() == second.grid())) {
    throw InputError("the two dof handlers have different grids; make both from the same grid");
  }
  std::vector<FieldInfo> fields;
  for (const DofHandlerBase* dofs : {&first, &second}) {
    for (const FieldInfo& field : dofs->fields()) {
      fields.push_back({text(fields.size(), ": ", field.name), field.family, field.order,
                        field.n_components, field.cell_set});
    }
  }
  return {first.grid(), fields, DofOrder::local};
}

DofHandlerBase detail::DofHandlerAccess::auxiliary(const DofHandlerBase& dofs,
                                                   const FieldInfo& field, Family family,
                                                   int order) {
  for (const DofHandlerBase& known : dofs.state_->auxiliaries) {
    const FieldInfo& own = known.fields()[0];
    if (own.family == family && own.order == order && own.cell_set == field.cell_set) return known;
  }
  const DofHandlerBase made(dofs.grid(), {{"auxiliary", family, order, 1, field.cell_set}},
                            DofOrder::local);
  return dofs.state_->auxiliaries.emplace_back(made);
}

bool detail::lives_on(const DofHandlerBase& dofs, const FieldInfo& field, CellKind kind) {
  const auto number = &dofs.field(field.name) - dofs.fields().data();
  return std::ranges::any_of(numbering(dofs).blocks, [&](const CellBlock& block) {
    return block.kind == kind && block.fields[number].n_nodes > 0;
  });
}

const detail::VectorBasis* detail::vector_basis_on(const DofHandlerBase& dofs,
                                                   const FieldInfo& field, CellKind kind) {
  if (!lives_on(dofs, field, kind)) return nullptr;
  return &VectorBasis::of(kind.shape, field.family, field.order);
}

std::optional<bool>& detail::DofHandlerAccess::facet_connected(const DofHandlerBase& dofs) {
  return dofs.state_->facet_connected;
}

std::vector<std::weak_ptr<const SparsityPattern>>& detail::DofHandlerAccess::patterns(
    const DofHandlerBase& dofs) {
  return dofs.state_->patterns;
}

}  // namespace cementite
