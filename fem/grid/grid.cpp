// The construction of a grid from a mesh or from one part of a mesh, and its nodes and cells.

#include "cementite/fem/grid/grid.hpp"

#include <algorithm>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/checks/jacobians.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {

using detail::text;

namespace {

std::vector<Index> padded_cells(const MeshData& mesh, int width) {
  const detail::CellTable table = detail::cell_table(mesh);
  std::vector<Index> cells(
      detail::checked_index(GlobalIndex{table.n_cells()} * width, "cell-node pairs"), no_node);
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    std::ranges::copy(table[cell], &cells[static_cast<std::size_t>(cell) * width]);
  }
  return cells;
}

void check_mesh_and_jacobians(const MeshData& mesh) {
  detail::check_mesh(mesh);
  detail::refuse_tangled_cells(mesh, [&](Index cell) {
    return detail::describe_cell(cell, mesh.cell_tags, mesh.source, cell);
  });
}

/// Checks the mesh on rank 0, and returns this rank's part of it.
detail::MeshPart checked_part(const Communicator& ranks, MeshData mesh,
                              const PartitionOptions& options) {
  agree_on_errors(ranks, [&] {
    if (ranks.rank() == 0) check_mesh_and_jacobians(mesh);
  });
  return detail::distribute_mesh(ranks, std::move(mesh), options);
}

void take_mesh(detail::GridState& state, MeshData mesh) {
  const Index n_cells = mesh.n_cells();
  for (auto& [name, set] : mesh.cell_sets) detail::normalize_set("cell", name, set, n_cells);
  for (auto& [name, set] : mesh.facet_sets) detail::normalize_set(name, set, mesh.kinds, n_cells);
  for (auto& [name, set] : mesh.node_sets) detail::normalize_set("node", name, set, mesh.n_nodes());

  std::vector<CellKind> kinds;
  if (n_cells > 0) kinds = detail::distinct_kinds(mesh.kinds);
  kinds = detail::distinct_kinds(detail::gather_to_all(state.context.communicator(), kinds));
  if (kinds.empty()) kinds = detail::distinct_kinds(mesh.kinds);
  const auto& space = state.context.space();
  detail::DeviceMesh& own = state.mesh;
  own.kinds = kinds;
  own.dimension = mesh.dimension();
  if (kinds.size() > 1) {
    std::vector<std::uint8_t> numbers(n_cells);
    for (Index cell = 0; cell < n_cells; ++cell) numbers[cell] = own.kind_number(mesh.kind(cell));
    mesh.cells = padded_cells(mesh, own.nodes_per_cell());
    own.kind_numbers = detail::to_device(space, "Cementite::Grid::kind_numbers", numbers);
  }
  own.coordinates = detail::to_device(space, "Cementite::Grid::coordinates", mesh.coordinates);
  own.cells = detail::to_device(space, "Cementite::Grid::cells", mesh.cells);

  detail::GridLabels& labels = *state.labels;
  for (auto& [name, set] : mesh.cell_sets) labels.cell_sets.add(name, std::move(set));
  labels.facet_sets = std::move(mesh.facet_sets);
  labels.node_sets = std::move(mesh.node_sets);
  labels.cell_tags.assign(std::move(mesh.cell_tags));
  labels.cell_sections.assign(std::move(mesh.cell_sections));
  labels.source = std::move(mesh.source);
  labels.model = std::move(mesh.model);
}

}  // namespace

void detail::GridState::take_partition(std::optional<LocalPartition> own) {
  const Communicator& ranks = context.communicator();
  if (!own && ranks.size() > 1) {
    throw InputError(text("a grid from device arrays cannot be split over ", ranks.size(),
                          " parts; make it from a MeshData"));
  }
  cell_map.emplace(context, own ? own->n_owned : mesh.n_cells(),
                   own ? find_ghost_cells(ranks, *own) : std::vector<GlobalIndex>{});
  if (own) partition = std::make_shared<const LocalPartition>(std::move(*own));
}

const std::vector<CellKind>& detail::GridState::cell_kinds() {
  if (mesh.kinds.size() == 1) return mesh.kinds;
  std::call_once(cell_kinds_made_, [this] {
    for (const std::uint8_t number : to_host(context.space(), mesh.kind_numbers))
      cell_kinds_.push_back(mesh.kinds[number]);
    if (cell_kinds_.empty()) cell_kinds_ = {mesh.kinds[0]};
  });
  return cell_kinds_;
}

DeviceArray<GlobalIndex> detail::GridState::global_cells() const {
  if (!partition) return {};
  return to_device(context.space(), "Cementite::Grid::global_cells", partition->ids);
}

GridBase::GridBase(const Context& context, detail::MeshPart part)
    : state_(std::make_shared<detail::GridState>(context)) {
  take_mesh(*state_, std::move(part.mesh));
  state_->take_partition(
      context.communicator().size() > 1 ? std::optional(std::move(part.partition)) : std::nullopt);
}

GridBase::GridBase(const Context& context, CellKind kind, DeviceArray<double> coordinates,
                   DeviceArray<Index> cells, std::optional<detail::LocalPartition> partition)
    : state_(std::make_shared<detail::GridState>(context)) {
  state_->mesh = {
      {kind}, reference_shape(kind.shape).dim, std::move(coordinates), std::move(cells)};
  state_->take_partition(std::move(partition));
}

GridBase::GridBase(const Context& context, MeshData mesh, const PartitionOptions& options)
    : GridBase(context, checked_part(context.communicator(), std::move(mesh), options)) {}

GridBase::GridBase(const Context& context, CellKind kind, DeviceArray<double> coordinates,
                   DeviceArray<Index> cells)
    : GridBase(context, kind, std::move(coordinates), std::move(cells), std::nullopt) {
  check_mesh_and_jacobians(to_host());
}

const ModelData& GridBase::model() const { return state_->labels->model; }
const std::vector<Index>& GridBase::cell_sections() const {
  return state_->labels->cell_sections.on_host(context().space());
}

const GridBase& GridBase::unsplit() const { return state_->unsplit ? *state_->unsplit : *this; }

detail::NodeCover& GridBase::node_cover() const {
  if (!state_->node_cover) {
    // The cover's copy of the grid must not own the state that owns the cover.
    const GridBase borrowed(
        std::shared_ptr<detail::GridState>(std::shared_ptr<void>(), state_.get()));
    state_->node_cover = std::make_unique<detail::NodeCover>(borrowed);
  }
  return *state_->node_cover;
}

const Context& GridBase::context() const { return state_->context; }
int GridBase::dimension() const { return state_->mesh.dimension; }
int GridBase::cell_dimension() const { return reference_shape(kinds()[0].shape).dim; }
const std::vector<CellKind>& GridBase::kinds() const { return state_->mesh.kinds; }
CellKind GridBase::kind(Index cell) const {
  return kinds().size() == 1 ? kinds()[0] : state_->cell_kinds()[cell];
}
int GridBase::nodes_per_cell() const { return state_->mesh.nodes_per_cell(); }
const DeviceArray<double>& GridBase::coordinates() const { return state_->mesh.coordinates; }
const DeviceArray<Index>& GridBase::cells() const { return state_->mesh.cells; }
int GridBase::coordinates_version() const { return state_->coordinates_version; }

Index GridBase::n_cells() const { return cell_map().n_local(); }
Index GridBase::n_nodes() const { return state_->mesh.n_nodes(); }

const IndexMap& GridBase::cell_map() const { return *state_->cell_map; }
const detail::LocalPartition* GridBase::local_partition() const { return state_->partition.get(); }
Index GridBase::n_owned_cells() const { return cell_map().n_owned(); }
GlobalIndex GridBase::n_global_cells() const { return cell_map().n_global(); }

GlobalIndex GridBase::global_cell(Index cell) const {
  return state_->partition ? state_->partition->ids.at(cell) : cell;
}

Shape GridBase::shape() const {
  for (const CellKind other : kinds()) {
    if (other.shape == kinds()[0].shape) continue;
    throw InputError(text("the grid has no one shape, but both ", name(kinds()[0]), " and ",
                          name(other), " cells; ask for kind(cell)"));
  }
  return kinds()[0].shape;
}

GridView GridBase::view() const { return state_->mesh.view(); }

std::vector<double> GridBase::coordinates_of(const std::vector<Index>& nodes) const {
  const Index count = n_nodes();
  for (const Index node : nodes) {
    if (node >= 0 && node < count) continue;
    throw InputError(text("the list holds node ", node, ", but the grid has ", count,
                          " nodes, numbered from 0"));
  }
  const auto& space = context().space();
  const auto rows = detail::to_device(space, "Cementite::Grid::nodes", nodes);
  return detail::to_host(space, detail::take_rows(space, coordinates(), dimension(), rows));
}

MeshData GridBase::to_host() const {
  const auto& space = context().space();
  detail::GridLabels& labels = *state_->labels;
  MeshData mesh{.kinds = state_->cell_kinds(),
                .coordinates = detail::to_host(space, coordinates()),
                .cells = detail::to_host(space, cells()),
                .cell_sets = cell_sets(),
                .facet_sets = facet_sets(),
                .node_sets = node_sets(),
                .source = labels.source,
                .cell_tags = labels.cell_tags.on_host(space),
                .embedding_dimension = dimension() > cell_dimension() ? dimension() : 0,
                .model = model(),
                .cell_sections = cell_sections()};
  if (kinds().size() > 1) std::erase(mesh.cells, +no_node);
  return mesh;
}

std::string GridBase::describe_cell(Index cell) const {
  detail::GridLabels& labels = *state_->labels;
  const bool known = cell >= 0 && cell < n_cells();
  std::vector<GlobalIndex> tag;
  if (known && !labels.cell_tags.empty()) tag = {labels.cell_tags.at(context().space(), cell)};
  return detail::describe_cell(0, tag, labels.source, known ? global_cell(cell) : cell);
}

void GridBase::move_nodes(const std::function<void(double*)>& move) {
  detail::refuse_hanging_nodes(*this, "move its nodes");
  const auto& space = context().space();
  MeshData mesh = to_host();
  std::vector<double>& x = mesh.coordinates;
  for (std::size_t i = 0; i < x.size(); i += dimension()) move(&x[i]);
  agree_on_errors(context().communicator(), [&] {
    detail::check_coordinates(x, dimension(), "");
    detail::refuse_tangled_cells(mesh,
                                 [&](Index cell) { return "once moved, " + describe_cell(cell); });
  });
  // In place, so that views of the coordinates stay valid.
  detail::copy_array(space, coordinates(), detail::HostSpan<const double>(x.data(), x.size()));
  space.fence();  // the source is freed on return
  state_->note_moved_nodes(kinds());
}

void GridBase::require_cells(int dim,
                             std::initializer_list<std::optional<CellKind>> allowed) const {
  std::string wanted;
  bool any = false;
  for (const auto& one : allowed) {
    any = any || !one;
    if (one) wanted += text(wanted.empty() ? "" : " or ", name(*one));
  }
  for (const CellKind own : kinds()) {
    const bool listed = std::any_of(allowed.begin(), allowed.end(),
                                    [&](const auto& one) { return one && *one == own; });
    if (dim == dimension() && (any || listed)) continue;
    const std::string& source = state_->labels->source;
    throw InputError(text(source.empty() ? "the grid" : source, " has ", name(own), " cells in ",
                          dimension(), "D, but this program takes ", any ? "" : wanted + " ",
                          "cells in ", dim, "D; use such a mesh, or AnyGrid<", dimension(),
                          "> in the program"));
  }
}

}  // namespace cementite
