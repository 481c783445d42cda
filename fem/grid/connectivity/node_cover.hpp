#pragma once

// Interprets a node set as a set of facets. The set *covers* a facet if it holds all of the facet's
// nodes.

#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/by_kind.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite::detail {

/// Holds the topology that is needed to interpret any node set of one grid. Get it from
/// GridBase::node_cover. Its queries are collective.
class NodeCover {
 public:
  explicit NodeCover(const GridBase& grid);
  NodeCover(const NodeCover&) = delete;
  NodeCover& operator=(const NodeCover&) = delete;
  ~NodeCover() = default;

  struct Covered {
    /// Whether the set is a part of the boundary. It then covers nothing inside the body, even if
    /// two of its nodes are the ends of an interior edge.
    bool on_boundary = false;

    /// Whether the set describes a volume and no surface: it is not a part of the boundary, and it
    /// holds all nodes of some cells but not of the whole grid.
    bool volume = false;

    /// Whether the set is a part of the boundary that holds both faces of a wall one cell thick. It
    /// could then mean either the faces or the cells between them.
    bool ambiguous = false;

    std::vector<FacetIndex> facets = {};  ///< sorted; an interior one from its lower-numbered cell
  };

  /// Classifies a sorted list of nodes, and finds the facets that it covers.
  [[nodiscard]] Covered of(const std::vector<Index>& nodes);

  /// `of` for a named set that constrains the dofs between its nodes. Throws an InputError if the
  /// set is ambiguous.
  [[nodiscard]] Covered of_constrained_set(const std::string& set);

  [[nodiscard]] const Topology& topology() const { return topology_; }

 private:
  /// Whether one of the `filled` cells touches two `outer` facets with nearly opposite normals.
  [[nodiscard]] bool spans_a_wall(const std::vector<Index>& filled,
                                  const std::vector<FacetIndex>& outer) const;

  GridBase grid_;
  Topology topology_;
  std::vector<FacetIndex> neighbors_;
  MeshData mesh_;
  CellTable table_;  // borrows from mesh_
  CellsByNode cells_at_;
  ByKind<std::vector<std::vector<int>>> local_nodes_;
  std::vector<bool> on_boundary_;  // [node]
  std::vector<Index> owned_boundary_nodes_;
};

}  // namespace cementite::detail
