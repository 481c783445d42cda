#pragma once

// A bounding volume hierarchy over facets, whose boxes include their reaches. This header needs no
// Kokkos.

#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/grid/overlap/surface_facet.hpp"

namespace cementite::detail {

class FacetTree {
 public:
  explicit FacetTree(const std::vector<SurfaceFacet>& facets);

  /// The facets that may be within reach of another facet, or of a point, in ascending order.
  [[nodiscard]] std::vector<Index> near(const SurfaceFacet& facet) const;
  [[nodiscard]] std::vector<Index> near(const Triple& x, double reach) const;

 private:
  struct Box {
    Triple lower, upper;
  };

  /// Nodes are in depth-first order, so a search skips a subtree by going on at its `end`.
  struct Node {
    Box box = {};
    Index end = 0;
    Index facet = -1;  ///< of a leaf
  };

  static Box box_of(const SurfaceFacet& facet);
  void build(Node* first, Node* last);
  [[nodiscard]] std::vector<Index> meeting(const Box& box) const;

  std::vector<Node> nodes_;
};

}  // namespace cementite::detail
