// The functions of GridBase that look up, add, count and describe its sets.

#include <algorithm>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"

namespace cementite {
namespace {

std::string list_names(const std::vector<std::string>& all) {
  constexpr std::size_t most = 100;
  std::string names;
  std::size_t listed = 0;
  for (const std::string& name : all) {
    if (listed++ == most) return detail::text(names, " and ", all.size() - most, " more");
    names += (names.empty() ? "'" : ", '") + name + "'";
  }
  return names.empty() ? "none" : names;
}

template <class Member>
std::string list_names(const std::map<std::string, std::vector<Member>>& sets) {
  std::vector<std::string> names;
  names.reserve(sets.size());
  for (const auto& set : sets) names.push_back(set.first);
  return list_names(names);
}

template <class Sets>
void require_set(const GridBase& grid, const Sets& sets, const char* kind,
                 const std::string& name) {
  if (sets.contains(name)) return;
  const char* other = grid.facet_sets().contains(name)  ? "facet"
                      : grid.has_cell_set(name)         ? "cell"
                      : grid.node_sets().contains(name) ? "node"
                                                        : nullptr;
  throw InputError(
      detail::text("the grid has no ", kind, " set '", name, "'",
                   other != nullptr ? detail::text(" (that is a ", other, " set)") : "",
                   "; it has ", grid.describe_sets()));
}

template <class Sets>
void require_new_name(const Sets& sets, const char* kind, const std::string& name) {
  if (!sets.contains(name)) return;
  throw InputError(
      detail::text("the grid has a ", kind, " set '", name, "' already; choose another name"));
}

}  // namespace

const std::vector<Index>& GridBase::cell_set(const std::string& name) const {
  require_set(*this, state_->labels->cell_sets, "cell", name);
  return state_->labels->cell_sets.on_host(context().space(), name);
}

DeviceArray<Index> GridBase::device_cell_set(const std::string& name) const {
  require_set(*this, state_->labels->cell_sets, "cell", name);
  return state_->labels->cell_sets.on_device(context().space(), name);
}

const std::vector<FacetIndex>& GridBase::facet_set(const std::string& name) const {
  require_set(*this, facet_sets(), "facet", name);
  return facet_sets().at(name);
}

const std::vector<Index>& GridBase::node_set(const std::string& name) const {
  require_set(*this, node_sets(), "node", name);
  return node_sets().at(name);
}

std::vector<std::string> GridBase::cell_set_names() const {
  return state_->labels->cell_sets.names();
}

bool GridBase::has_cell_set(const std::string& name) const {
  return state_->labels->cell_sets.contains(name);
}

const std::map<std::string, std::vector<Index>>& GridBase::cell_sets() const {
  return state_->labels->cell_sets.all_on_host(context().space());
}

const std::map<std::string, std::vector<FacetIndex>>& GridBase::facet_sets() const {
  return state_->labels->facet_sets;
}

const std::map<std::string, std::vector<Index>>& GridBase::node_sets() const {
  return state_->labels->node_sets;
}

void GridBase::add_cell_set(const std::string& name, std::vector<Index> cells) {
  detail::normalize_set("cell", name, cells, n_cells());
  require_new_name(state_->labels->cell_sets, "cell", name);
  state_->labels->cell_sets.add(name, std::move(cells));
}

void GridBase::add_facet_set(const std::string& name, std::vector<FacetIndex> facets) {
  detail::normalize_set(name, facets, state_->cell_kinds(), n_cells());
  require_new_name(facet_sets(), "facet", name);
  state_->labels->facet_sets[name] = std::move(facets);
}

void GridBase::add_node_set(const std::string& name, std::vector<Index> nodes) {
  detail::normalize_set("node", name, nodes, n_nodes());
  require_new_name(node_sets(), "node", name);
  state_->labels->node_sets[name] = std::move(nodes);
}

void GridBase::check_facets(const std::vector<FacetIndex>& facets) const {
  detail::check_facets("the list", facets, state_->cell_kinds(), n_cells());
}

GlobalIndex GridBase::count(const std::vector<Index>& cells) const {
  return context().communicator().sum(GlobalIndex{std::count_if(
      cells.begin(), cells.end(), [n = n_owned_cells()](Index cell) { return cell < n; })});
}

GlobalIndex GridBase::count(const std::vector<FacetIndex>& facets) const {
  return context().communicator().sum(GlobalIndex{std::count_if(
      facets.begin(), facets.end(), [n = n_owned_cells()](FacetIndex at) { return at.cell < n; })});
}

GlobalIndex GridBase::count(const DeviceArray<Index>& cells) const {
  const auto size = static_cast<GlobalIndex>(cells.size());
  const Index n_owned = n_owned_cells();
  GlobalIndex owned = 0;
  {
    CEMENTITE_GUARD_LAUNCH(context().space(), size);
    Kokkos::parallel_reduce(
        "Cementite::Grid::count", detail::Range(context().space(), 0, size),
        KOKKOS_LAMBDA(GlobalIndex k, GlobalIndex & sum) { sum += cells(k) < n_owned ? 1 : 0; },
        owned);
  }
  return context().communicator().sum(owned);
}

std::string GridBase::describe_sets() const {
  return detail::text("facet sets: ", list_names(facet_sets()),
                      "; cell sets: ", list_names(cell_set_names()),
                      "; node sets: ", list_names(node_sets()));
}

}  // namespace cementite
