// The state that copies of a grid share, its construction from a mesh or from one part of a mesh,
// and its sets.

#include "cementite/fem/grid/grid.hpp"

#include <algorithm>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/checks/jacobians.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/connectivity/facet_nodes.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {

using detail::text;

struct GridBase::State {
  explicit State(const Context& where) : context(where) {}

  Context context;  // declared first, so that it outlives the arrays
  DeviceArray<double> coordinates;
  DeviceArray<Index> cells;
  DeviceArray<std::uint8_t> kind_numbers;
  MeshData host;  // the sets, kinds and file data; its coordinates and cells stay empty
  std::vector<CellKind> kinds;
  int dimension = 0;
  int nodes_per_cell = 0;
  int coordinates_version = 0;
  std::optional<detail::LocalPartition> partition;
  std::optional<IndexMap> cell_map;
  std::optional<GridBase> unsplit;
  std::unique_ptr<detail::NodeCover> node_cover;  // declared last, since it refers to the rest
};

namespace {

template <class Sets>
std::string list_names(const Sets& sets) {
  constexpr std::size_t most = 100;
  std::string names;
  std::size_t listed = 0;
  for (const auto& set : sets) {
    if (listed++ == most) return text(names, " and ", sets.size() - most, " more");
    names += (names.empty() ? "'" : ", '") + set.first + "'";
  }
  return names.empty() ? "none" : names;
}

template <class Sets>
const typename Sets::mapped_type& find_set(const GridBase& grid, const Sets& sets,
                                           const std::string& kind, const std::string& name) {
  if (const auto found = sets.find(name); found != sets.end()) return found->second;
  const char* other = grid.facet_sets().contains(name)  ? "facet"
                      : grid.cell_sets().contains(name) ? "cell"
                      : grid.node_sets().contains(name) ? "node"
                                                        : nullptr;
  throw InputError(text("the grid has no ", kind, " set '", name, "'",
                        other != nullptr ? text(" (that is a ", other, " set)") : "", "; it has ",
                        grid.describe_sets()));
}

template <class Sets>
void insert_set(Sets& sets, const char* kind, const std::string& name,
                typename Sets::mapped_type members) {
  if (!sets.emplace(name, std::move(members)).second) {
    throw InputError(
        text("the grid has a ", kind, " set '", name, "' already; choose another name"));
  }
}

/// For each node, whether the test holds there.
std::vector<char> test_nodes(const GridBase& grid, const std::function<bool(const double*)>& test) {
  const auto coordinates = detail::to_host(grid.context().space(), grid.coordinates());
  const auto dim = static_cast<std::size_t>(grid.dimension());
  std::vector<char> inside(grid.n_nodes());
  for (std::size_t node = 0; node < inside.size(); ++node) {
    inside[node] = test(&coordinates[node * dim]) ? 1 : 0;
  }
  return inside;
}

/// Each kind once, in the order of first appearance.
std::vector<CellKind> distinct(const std::vector<CellKind>& all) {
  std::vector<CellKind> kinds;
  for (const CellKind kind : all) {
    if (std::find(kinds.begin(), kinds.end(), kind) == kinds.end()) kinds.push_back(kind);
  }
  return kinds;
}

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

}  // namespace

GridBase::GridBase(const Context& context, MeshData mesh, const PartitionOptions& options)
    : GridBase(context, checked_part(context.communicator(), std::move(mesh), options)) {}

GridBase::GridBase(const Context& context, detail::MeshPart part)
    : state_(std::make_shared<State>(context)) {
  take_mesh(std::move(part.mesh));
  take_partition(context.communicator().size() > 1 ? std::optional(std::move(part.partition))
                                                   : std::nullopt);
}

void GridBase::take_partition(std::optional<detail::LocalPartition> partition) {
  const Communicator& ranks = context().communicator();
  if (!partition && ranks.size() > 1) {
    throw InputError(text("a grid from device arrays cannot be split over ", ranks.size(),
                          " parts; make it from a MeshData"));
  }
  state_->cell_map.emplace(
      context(), partition ? partition->n_owned : n_cells(),
      partition ? detail::find_ghost_cells(ranks, *partition) : std::vector<GlobalIndex>{});
  state_->partition = std::move(partition);
}

void GridBase::take_mesh(MeshData mesh) {
  const Index n_cells = mesh.n_cells();
  for (auto& [name, set] : mesh.cell_sets) detail::normalize_set("cell", name, set, n_cells);
  for (auto& [name, set] : mesh.facet_sets) detail::normalize_set(name, set, mesh.kinds, n_cells);
  for (auto& [name, set] : mesh.node_sets) detail::normalize_set("node", name, set, mesh.n_nodes());

  auto& kinds = state_->kinds;
  if (n_cells > 0) kinds = distinct(mesh.kinds);
  kinds = distinct(detail::gather_to_all(context().communicator(), kinds));
  if (kinds.empty()) kinds = distinct(mesh.kinds);
  for (const CellKind kind : kinds) {
    state_->nodes_per_cell = std::max(state_->nodes_per_cell, cementite::n_nodes(kind));
  }
  const auto& space = context().space();
  if (kinds.size() == 1) {
    mesh.kinds = kinds;
  } else {
    std::vector<std::uint8_t> numbers(n_cells);
    for (Index cell = 0; cell < n_cells; ++cell) {
      numbers[cell] = std::find(kinds.begin(), kinds.end(), mesh.kind(cell)) - kinds.begin();
    }
    mesh.cells = padded_cells(mesh, state_->nodes_per_cell);
    state_->kind_numbers = detail::to_device(space, "Cementite::Grid::kind_numbers", numbers);
  }
  state_->coordinates =
      detail::to_device(space, "Cementite::Grid::coordinates", std::exchange(mesh.coordinates, {}));
  state_->cells = detail::to_device(space, "Cementite::Grid::cells", std::exchange(mesh.cells, {}));
  state_->dimension = mesh.dimension();
  state_->host = std::move(mesh);
}

GridBase::GridBase(const Context& context, CellKind kind, DeviceArray<double> coordinates,
                   DeviceArray<Index> cells, std::optional<detail::LocalPartition> partition)
    : state_(std::make_shared<State>(context)) {
  state_->coordinates = std::move(coordinates);
  state_->cells = std::move(cells);
  state_->host.kinds = state_->kinds = {kind};
  state_->dimension = state_->host.dimension();
  state_->nodes_per_cell = cementite::n_nodes(kind);
  take_partition(std::move(partition));
}

GridBase::GridBase(const Context& context, CellKind kind, DeviceArray<double> coordinates,
                   DeviceArray<Index> cells)
    : GridBase(context, kind, std::move(coordinates), std::move(cells), std::nullopt) {
  check_mesh_and_jacobians(to_host());
}

const ModelData& GridBase::model() const { return state_->host.model; }
const std::vector<Index>& GridBase::cell_sections() const { return state_->host.cell_sections; }

const GridBase& GridBase::unsplit() const { return state_->unsplit ? *state_->unsplit : *this; }
void GridBase::set_unsplit(const GridBase& grid) { state_->unsplit = grid.unsplit(); }

detail::NodeCover& GridBase::node_cover() const {
  if (!state_->node_cover) {
    // The cover's copy of the grid must not own the state that owns the cover.
    GridBase borrowed = *this;
    borrowed.state_ = {std::shared_ptr<State>(), state_.get()};
    state_->node_cover = std::make_unique<detail::NodeCover>(borrowed);
  }
  return *state_->node_cover;
}

const Context& GridBase::context() const { return state_->context; }
int GridBase::dimension() const { return state_->dimension; }
int GridBase::cell_dimension() const { return state_->host.cell_dimension(); }
const std::vector<CellKind>& GridBase::kinds() const { return state_->kinds; }
CellKind GridBase::kind(Index cell) const { return state_->host.kind(cell); }
int GridBase::nodes_per_cell() const { return state_->nodes_per_cell; }
const DeviceArray<double>& GridBase::coordinates() const { return state_->coordinates; }
const DeviceArray<Index>& GridBase::cells() const { return state_->cells; }
int GridBase::coordinates_version() const { return state_->coordinates_version; }

Index GridBase::n_cells() const { return static_cast<Index>(cells().size() / nodes_per_cell()); }
Index GridBase::n_nodes() const { return static_cast<Index>(coordinates().size() / dimension()); }

const IndexMap& GridBase::cell_map() const { return *state_->cell_map; }
const detail::LocalPartition* GridBase::local_partition() const {
  return state_->partition ? &*state_->partition : nullptr;
}
Index GridBase::n_owned_cells() const { return cell_map().n_owned(); }
GlobalIndex GridBase::n_global_cells() const { return cell_map().n_global(); }

GlobalIndex GridBase::global_cell(Index cell) const {
  return state_->partition ? state_->partition->ids.at(cell) : cell;
}

GlobalIndex GridBase::count(const std::vector<Index>& cells) const {
  return context().communicator().sum(GlobalIndex{std::count_if(
      cells.begin(), cells.end(), [n = n_owned_cells()](Index cell) { return cell < n; })});
}

GlobalIndex GridBase::count(const std::vector<FacetIndex>& facets) const {
  std::vector<Index> cells(facets.size());
  std::transform(facets.begin(), facets.end(), cells.begin(),
                 [](const FacetIndex& facet) { return facet.cell; });
  return count(cells);
}

Shape GridBase::shape() const {
  for (const CellKind other : kinds()) {
    if (other.shape == kinds()[0].shape) continue;
    throw InputError(text("the grid has no one shape, but both ", name(kinds()[0]), " and ",
                          name(other), " cells; ask for kind(cell)"));
  }
  return kinds()[0].shape;
}

GridView GridBase::view() const {
  return {coordinates().data(), cells().data(),
          kinds().size() > 1 ? state_->kind_numbers.data() : nullptr, dimension(),
          nodes_per_cell()};
}

MeshData GridBase::to_host() const {
  MeshData mesh = state_->host;
  mesh.coordinates = detail::to_host(context().space(), coordinates());
  mesh.cells = detail::to_host(context().space(), cells());
  if (kinds().size() > 1) std::erase(mesh.cells, +no_node);
  return mesh;
}

void GridBase::check_facets(const std::vector<FacetIndex>& facets) const {
  detail::check_facets("the list", facets, state_->host.kinds, n_cells());
}

const std::vector<Index>& GridBase::cell_set(const std::string& name) const {
  return find_set(*this, cell_sets(), "cell", name);
}

const std::vector<FacetIndex>& GridBase::facet_set(const std::string& name) const {
  return find_set(*this, facet_sets(), "facet", name);
}

const std::vector<Index>& GridBase::node_set(const std::string& name) const {
  return find_set(*this, node_sets(), "node", name);
}

const std::map<std::string, std::vector<Index>>& GridBase::cell_sets() const {
  return state_->host.cell_sets;
}

const std::map<std::string, std::vector<FacetIndex>>& GridBase::facet_sets() const {
  return state_->host.facet_sets;
}

const std::map<std::string, std::vector<Index>>& GridBase::node_sets() const {
  return state_->host.node_sets;
}

void GridBase::add_cell_set(const std::string& name, std::vector<Index> cells) {
  detail::normalize_set("cell", name, cells, n_cells());
  insert_set(state_->host.cell_sets, "cell", name, std::move(cells));
}

void GridBase::add_facet_set(const std::string& name, std::vector<FacetIndex> facets) {
  detail::normalize_set(name, facets, state_->host.kinds, n_cells());
  insert_set(state_->host.facet_sets, "facet", name, std::move(facets));
}

void GridBase::add_node_set(const std::string& name, std::vector<Index> nodes) {
  detail::normalize_set("node", name, nodes, n_nodes());
  insert_set(state_->host.node_sets, "node", name, std::move(nodes));
}

std::string GridBase::describe_cell(Index cell) const {
  return detail::describe_cell(cell, state_->host.cell_tags, state_->host.source,
                               cell >= 0 && cell < n_cells() ? global_cell(cell) : cell);
}

std::string GridBase::describe_sets() const {
  return text("facet sets: ", list_names(facet_sets()), "; cell sets: ", list_names(cell_sets()),
              "; node sets: ", list_names(node_sets()));
}

std::vector<Index> GridBase::cells_where(const NodeTest& test) const {
  const auto inside = test_nodes(*this, test);
  const auto nodes = detail::to_host(context().space(), cells());
  const auto passes = [&](Index node) { return node == no_node || inside[node] != 0; };
  std::vector<Index> found;
  for (Index cell = 0, end = n_cells(); cell < end; ++cell) {
    const Index* first = &nodes[static_cast<std::size_t>(cell) * nodes_per_cell()];
    if (std::all_of(first, first + nodes_per_cell(), passes)) found.push_back(cell);
  }
  return found;
}

std::vector<FacetIndex> GridBase::facets_where(const NodeTest& test, bool boundary_only) const {
  const auto inside = test_nodes(*this, test);
  const auto nodes = detail::to_host(context().space(), cells());
  const Topology topology(*this);
  const auto neighbors = topology.to_host();
  std::vector<std::vector<std::vector<int>>> locals;
  for (const CellKind one : kinds()) locals.push_back(detail::local_facet_nodes(one));
  std::vector<FacetIndex> found;
  for (Index cell = 0, end = n_cells(); cell < end; ++cell) {
    const auto is_inside = [&](int local) {
      return inside[nodes[cell * nodes_per_cell() + local]];
    };
    const auto& facets =
        locals[std::find(kinds().begin(), kinds().end(), kind(cell)) - kinds().begin()];
    for (int facet = 0; facet < std::ssize(facets); ++facet) {
      const Index neighbor = neighbors[cell * topology.facets_per_cell() + facet].cell;
      if (neighbor != no_cell && (boundary_only || global_cell(neighbor) < global_cell(cell)))
        continue;
      if (std::ranges::all_of(facets[facet], is_inside)) found.push_back({cell, facet});
    }
  }
  return found;
}

std::vector<Index> GridBase::nodes_where(const NodeTest& test) const {
  const auto inside = test_nodes(*this, test);
  std::vector<Index> found;
  for (Index node = 0; node < std::ssize(inside); ++node) {
    if (inside[node] != 0) found.push_back(node);
  }
  return found;
}

void GridBase::move_nodes(const std::function<void(double*)>& move) {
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
  ++state_->coordinates_version;
  state_->node_cover.reset();  // it judges walls by their normals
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
    const std::string& source = state_->host.source;
    throw InputError(text(source.empty() ? "the grid" : source, " has ", name(own), " cells in ",
                          dimension(), "D, but this program takes ", any ? "" : wanted + " ",
                          "cells in ", dim, "D; use such a mesh, or AnyGrid<", dimension(),
                          "> in the program"));
  }
}

}  // namespace cementite
