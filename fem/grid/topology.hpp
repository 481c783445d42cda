#pragma once

// The neighbours of cells across their facets, and the boundary facets and nodes that follow from
// them.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite {

namespace detail {
struct Incidence;
}

/// The neighbour across a boundary facet.
inline constexpr Index no_cell = -1;

/// The view of a Topology, which a kernel holds by value. It is valid while the Topology lives.
class TopologyView {
 public:
  TopologyView() = default;
  TopologyView(const Index* neighbors, int n_facets, const std::int8_t* levels = nullptr)
      : neighbors_(neighbors), levels_(levels), n_facets_(n_facets) {}

  /// The cell across a facet, and that cell's local number for the facet. On the boundary, the cell
  /// is `no_cell`. Where several finer cells share the facet, it is one of them.
  CEMENTITE_INLINE FacetIndex neighbor(Index cell, int facet) const {
    const Index other = neighbors_[cell * n_facets_ + facet];
    if (other < 0) return {no_cell, 0};
    return {other / n_facets_, other % n_facets_};
  }

  /// 1 if the cells across a facet are finer, -1 if the facet is a part of a coarser cell's, and
  /// otherwise 0. Only a grid with hanging nodes has such facets.
  CEMENTITE_INLINE int level_difference(Index cell, int facet) const {
    return levels_ != nullptr ? levels_[cell * n_facets_ + facet] : 0;
  }

 private:
  const Index* neighbors_ = nullptr;
  const std::int8_t* levels_ = nullptr;
  int n_facets_ = 0;
};

/// The neighbour of each cell across each facet, found on the device. Where more than two cells
/// meet at a facet, the neighbour of each is the lowest-numbered of the others. A ghost cell has no
/// neighbour where this part does not hold that cell.
class Topology {
 public:
  explicit Topology(const GridBase& grid);

  /// For the library's own use: takes the grid's vertex_incidence in place of building it.
  Topology(const GridBase& grid, const detail::Incidence& incidence);

  [[nodiscard]] TopologyView view() const { return {neighbors_.data(), n_facets_, levels_.data()}; }

  /// The largest number of facets that any cell has.
  [[nodiscard]] int facets_per_cell() const { return n_facets_; }

  /// The neighbours on the host, as [cell][facets_per_cell()]. The entries past a cell's own facets
  /// have `no_cell`.
  [[nodiscard]] std::vector<FacetIndex> to_host() const;

  /// The facets that have no neighbour, sorted.
  [[nodiscard]] std::vector<FacetIndex> boundary_facets() const;

  /// Each facet once, as its lowest-numbered cell sees it, sorted. Where the cells differ in level,
  /// the list has the facets of the finer ones.
  [[nodiscard]] std::vector<FacetIndex> facet_skeleton() const;

 private:
  GridBase grid_;  // declared first, since it keeps Kokkos alive for the array
  int n_facets_;
  DeviceArray<Index> neighbors_;     ///< [cell][facet], as cell * n_facets + facet, or negative
  DeviceArray<std::int8_t> levels_;  ///< [cell][facet]; empty without hanging facets
};

/// The facet set of that name or, if there is none, the facets that the node set of that name
/// covers. Throws an InputError if there is no such set, if it gives no facets, or if the node set
/// describes a volume. The call is collective.
std::vector<FacetIndex> named_facets(const GridBase& grid, const std::string& set);

/// The same as named_facets, but returns nothing where that throws. The call is collective.
std::optional<std::vector<FacetIndex>> find_named_facets(const GridBase& grid,
                                                         const std::string& set);

/// Throws an InputError unless the name is that of a facet set, or of a node set that is clear
/// about the dofs between its nodes. One that holds both faces of a wall one cell thick is not.
/// Call it before `refine`, which takes such a set for the faces. The call is collective.
void check_constrained_set(const GridBase& grid, const std::string& set);

/// All nodes on these facets, sorted. Throws an InputError if the grid lacks one of the facets.
std::vector<Index> facet_nodes(const GridBase& grid, const std::vector<FacetIndex>& facets);

/// All nodes on facets that have no neighbour, sorted.
std::vector<Index> boundary_nodes(const GridBase& grid);

/// Adds the set of the boundary nodes at which the predicate holds. The predicate runs on the host.
template <class... Cells>
void add_boundary_node_set(Grid<Cells...>& grid, const std::string& name,
                           const typename Grid<Cells...>::Predicate& inside) {
  constexpr int dim = Grid<Cells...>::dim;
  const std::vector<Index> boundary = boundary_nodes(grid);
  const std::vector<double> coordinates = grid.coordinates_of(boundary);
  std::vector<Index> nodes;
  for (std::size_t k = 0; k < boundary.size(); ++k) {
    Vec<dim> x{};
    for (int d = 0; d < dim; ++d) x[d] = coordinates[k * dim + d];
    if (inside(x)) nodes.push_back(boundary[k]);
  }
  grid.add_node_set(name, std::move(nodes));
}

}  // namespace cementite
