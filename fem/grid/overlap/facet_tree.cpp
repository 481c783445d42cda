#include "cementite/fem/grid/overlap/facet_tree.hpp"

#include <algorithm>

namespace cementite::detail {

FacetTree::FacetTree(const std::vector<SurfaceFacet>& facets) {
  std::vector<Node> leaves;
  leaves.reserve(facets.size());
  for (Index k = 0; k < std::ssize(facets); ++k) leaves.push_back({box_of(facets[k]), 0, k});
  nodes_.reserve(2 * leaves.size());
  if (!leaves.empty()) build(leaves.data(), leaves.data() + leaves.size());
}

FacetTree::Box FacetTree::box_of(const SurfaceFacet& facet) {
  Box box{facet.x[0], facet.x[0]};
  const double margin = facet.reach + facet.bulge();
  for (int k = 0; k < facet.basis.n_nodes; ++k) {
    for (int d = 0; d < 3; ++d) {
      box.lower[d] = std::min(box.lower[d], facet.x[k][d] - margin);
      box.upper[d] = std::max(box.upper[d], facet.x[k][d] + margin);
    }
  }
  return box;
}

// Splits the leaves at the median along the longest side of their box.
void FacetTree::build(Node* first, Node* last) {
  const std::size_t at = nodes_.size();
  nodes_.push_back(*first);
  if (last - first > 1) {
    Box box = first->box;
    for (const Node* leaf = first; leaf != last; ++leaf) {
      for (int d = 0; d < 3; ++d) {
        box.lower[d] = std::min(box.lower[d], leaf->box.lower[d]);
        box.upper[d] = std::max(box.upper[d], leaf->box.upper[d]);
      }
    }
    nodes_[at] = {box};
    const Triple sides = difference(box.upper, box.lower);
    const auto axis = std::ranges::max_element(sides) - sides.begin();
    Node* middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, [axis](const Node& a, const Node& b) {
      return a.box.lower[axis] + a.box.upper[axis] < b.box.lower[axis] + b.box.upper[axis];
    });
    build(first, middle);
    build(middle, last);
  }
  nodes_[at].end = static_cast<Index>(nodes_.size());
}

std::vector<Index> FacetTree::meeting(const Box& box) const {
  std::vector<Index> found;
  for (Index at = 0; at < std::ssize(nodes_);) {
    const Node& node = nodes_[at];
    bool meets = true;
    for (int d = 0; d < 3; ++d) {
      meets = meets && node.box.lower[d] <= box.upper[d] && box.lower[d] <= node.box.upper[d];
    }
    if (meets && node.facet >= 0) found.push_back(node.facet);
    at = meets ? at + 1 : node.end;
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Index> FacetTree::near(const SurfaceFacet& facet) const {
  return meeting(box_of(facet));
}

std::vector<Index> FacetTree::near(const Triple& x, double reach) const {
  return meeting({plus_times(x, -reach, {1, 1, 1}), plus_times(x, reach, {1, 1, 1})});
}

}  // namespace cementite::detail
