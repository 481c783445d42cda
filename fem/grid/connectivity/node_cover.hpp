#pragma once

// The facets that a node set stands for: those all of whose nodes it holds.

#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/by_kind.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite::detail {

/// What is worked out once for all node sets of a grid. All parts call its functions together.
class NodeCover {
 public:
  explicit NodeCover(const GridBase& grid);
  NodeCover(const NodeCover&) = delete;
  NodeCover& operator=(const NodeCover&) = delete;
  ~NodeCover() = default;

  struct Covered {
    /// Whether the set is a part of the boundary. It then stands for nothing inside the body,
    /// though two of its nodes may be the ends of an edge that runs through it.
    bool on_boundary = false;

    /// Whether it is not, and holds whole cells but not all nodes, so that it names no surface.
    bool volume = false;

    /// Whether it is a part of the boundary that fills cells between opposite faces. It may then
    /// stand for those cells as well as for the faces.
    bool ambiguous = false;

    std::vector<FacetIndex> facets = {};  ///< sorted; an interior one from its lower-numbered cell
  };

  [[nodiscard]] Covered of(const std::vector<Index>& nodes);

  /// For a condition on dofs between the nodes: throws if the set is ambiguous.
  [[nodiscard]] Covered held_by(const std::string& set);

  [[nodiscard]] const Topology& topology() const { return topology_; }

 private:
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
