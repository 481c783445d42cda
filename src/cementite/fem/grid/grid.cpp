#include "cementite/fem/grid/grid.hpp"

#include <algorithm>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/mesh_checks.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite {

using detail::text;

struct GridBase::State {
  explicit State(const Context& where) : context(where) {}

  Context context;  // first, so that the arrays end before it does
  DeviceArray<double> coordinates;
  DeviceArray<Index> cells;
  MeshData host;  // all but its coordinates and cells, which stay empty
  ReferenceShape reference;
  int coordinates_version = 0;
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
  if (!sets.try_emplace(name, std::move(members)).second) {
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

}  // namespace

GridBase::GridBase(const Context& context, MeshData mesh)
    : state_(std::make_shared<State>(context)) {
  const ReferenceShape reference = reference_shape(mesh.shape);
  const Index n_nodes =
      detail::checked_index(std::ssize(mesh.coordinates) / reference.dim, "nodes");
  const Index n_cells =
      detail::checked_index(std::ssize(mesh.cells), "cell-node pairs") / reference.n_vertices;
  detail::check_mesh(mesh);
  for (auto& [name, set] : mesh.cell_sets) detail::normalize_set("cell", name, set, n_cells);
  for (auto& [name, set] : mesh.facet_sets) detail::normalize_set(name, set, mesh.shape, n_cells);
  for (auto& [name, set] : mesh.node_sets) detail::normalize_set("node", name, set, n_nodes);

  const auto& space = context.space();
  state_->coordinates =
      detail::to_device(space, "Cementite::Grid::coordinates", std::exchange(mesh.coordinates, {}));
  state_->cells = detail::to_device(space, "Cementite::Grid::cells", std::exchange(mesh.cells, {}));
  state_->host = std::move(mesh);
  state_->reference = reference;
}

GridBase::GridBase(const Context& context, Shape shape, DeviceArray<double> coordinates,
                   DeviceArray<Index> cells)
    : state_(std::make_shared<State>(context)) {
  state_->coordinates = std::move(coordinates);
  state_->cells = std::move(cells);
  state_->host.shape = shape;
  state_->reference = reference_shape(shape);
}

const Context& GridBase::context() const { return state_->context; }
Shape GridBase::shape() const { return state_->host.shape; }
int GridBase::dimension() const { return state_->reference.dim; }
const DeviceArray<double>& GridBase::coordinates() const { return state_->coordinates; }
const DeviceArray<Index>& GridBase::cells() const { return state_->cells; }
int GridBase::coordinates_version() const { return state_->coordinates_version; }

Index GridBase::n_cells() const {
  return static_cast<Index>(cells().size() / state_->reference.n_vertices);
}

Index GridBase::n_nodes() const { return static_cast<Index>(coordinates().size() / dimension()); }

MeshData GridBase::to_host() const {
  MeshData mesh = state_->host;
  mesh.coordinates = detail::to_host(context().space(), coordinates());
  mesh.cells = detail::to_host(context().space(), cells());
  return mesh;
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
  detail::normalize_set(name, facets, shape(), n_cells());
  insert_set(state_->host.facet_sets, "facet", name, std::move(facets));
}

void GridBase::add_node_set(const std::string& name, std::vector<Index> nodes) {
  detail::normalize_set("node", name, nodes, n_nodes());
  insert_set(state_->host.node_sets, "node", name, std::move(nodes));
}

std::string GridBase::describe_cell(Index cell) const {
  return detail::describe_cell(cell, state_->host.cell_tags, state_->host.source);
}

std::string GridBase::describe_sets() const {
  return text("facet sets: ", list_names(facet_sets()), "; cell sets: ", list_names(cell_sets()),
              "; node sets: ", list_names(node_sets()));
}

std::vector<Index> GridBase::cells_where(const NodeTest& test) const {
  const auto inside = test_nodes(*this, test);
  const auto nodes = detail::to_host(context().space(), cells());
  const int n_vertices = state_->reference.n_vertices;
  std::vector<Index> found;
  for (Index cell = 0, end = n_cells(); cell < end; ++cell) {
    const Index* first = &nodes[cell * n_vertices];
    if (std::all_of(first, first + n_vertices, [&](Index node) { return inside[node]; })) {
      found.push_back(cell);
    }
  }
  return found;
}

std::vector<FacetIndex> GridBase::facets_where(const NodeTest& test, bool boundary_only) const {
  const auto inside = test_nodes(*this, test);
  const auto nodes = detail::to_host(context().space(), cells());
  const auto neighbors = Topology(*this).to_host();
  const ReferenceShape& reference = state_->reference;
  std::vector<FacetIndex> found;
  for (Index cell = 0, end = n_cells(); cell < end; ++cell) {
    const auto is_inside = [&](int vertex) {
      return inside[nodes[cell * reference.n_vertices + vertex]];
    };
    for (int facet = 0; facet < reference.n_facets; ++facet) {
      const Index neighbor = neighbors[cell * reference.n_facets + facet].cell;
      if (neighbor != no_cell && (boundary_only || neighbor < cell)) continue;
      const Entity& entity = reference.facets[facet];
      if (std::all_of(entity.vertices, entity.vertices + entity.size, is_inside)) {
        found.push_back({cell, facet});
      }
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
  MeshData moved;
  moved.shape = shape();
  moved.coordinates = detail::to_host(space, coordinates());
  auto& x = moved.coordinates;
  for (std::size_t i = 0; i < x.size(); i += dimension()) move(&x[i]);
  detail::check_mesh(moved);
  // In place, so that views of the coordinates stay valid.
  Kokkos::deep_copy(space, coordinates(), detail::HostSpan<const double>(x.data(), x.size()));
  space.fence();  // the source is freed on return
  ++state_->coordinates_version;
}

void GridBase::require_shape(std::initializer_list<Shape> shapes) const {
  if (std::find(shapes.begin(), shapes.end(), shape()) != shapes.end()) return;
  std::string wanted;
  for (const Shape allowed : shapes) wanted += text(wanted.empty() ? "" : " or ", name(allowed));
  const std::string& source = state_->host.source;
  throw InputError(text(source.empty() ? "the grid" : source, " has ", name(shape()),
                        " cells, but this program takes ", wanted,
                        " cells; use such a mesh, or AnyGrid<", dimension(), "> in the program"));
}

}  // namespace cementite
