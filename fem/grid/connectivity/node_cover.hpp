#pragma once

// Interprets a node set as a set of facets. The set *covers* a facet if it holds all of the facet's
// nodes.

#include <cstdint>
#include <string>
#include <vector>

#include "cementite/fem/grid/connectivity/facet_lists.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite::detail {

/// Holds the topology that is needed to interpret any node set of one grid, on the device. Get it
/// from GridBase::node_cover. Its queries are collective, and their work grows with the set, not
/// with the grid.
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

    /// Sorted, with an interior one from its finer or lower-numbered cell. A volume has none.
    std::vector<FacetIndex> facets = {};
  };

  /// Classifies a sorted list of nodes, and finds the facets that it covers.
  [[nodiscard]] Covered of(const std::vector<Index>& nodes);

  /// `of` for a named set that constrains the dofs between its nodes. Throws an InputError if the
  /// set is ambiguous.
  [[nodiscard]] Covered of_constrained_set(const std::string& set);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const DeviceArray<FacetIndex>& boundary_facets() const { return boundary_facets_; }

 private:
  GridBase grid_;
  Incidence incidence_;
  Topology topology_;
  FacetNodeMasks on_facets_;
  DeviceArray<GlobalIndex> ids_;  // as GridState::global_cells gives them
  DeviceArray<FacetIndex> boundary_facets_;
  DeviceArray<std::uint8_t> places_;  // [node]: whether it is used, and where it lies
  GlobalIndex n_used_nodes_ = 0;
  GlobalIndex n_owned_boundary_nodes_ = 0;

  // [node]: what the latest query knows of it. Each query counts on from the last one's stamps, so
  // none has to clear them.
  DeviceArray<Index> stamps_;
  Index last_stamp_ = 0;
};

}  // namespace cementite::detail
