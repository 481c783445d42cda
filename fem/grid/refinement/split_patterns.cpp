// Derives the split patterns, with all nodes of curved children, from lists of the children's
// vertices.

#include "cementite/fem/grid/refinement/split_patterns.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "cementite/fem/elements/basis.hpp"

namespace cementite::detail {
namespace {

/// Each vertex of a child is the midpoint of two of its parent's vertices, written as two digits.
/// "00 01 02" is the child at vertex 0 of a triangle.
struct Child {
  Shape shape;
  std::string vertices;
};

/// The children of regular refinement: a half-size copy of the parent at each vertex, and then the
/// cells that fill the rest.
std::vector<Child> halved(Shape shape) {
  const int n_vertices = reference_shape(shape).n_vertices;
  std::vector<Child> children(n_vertices, {shape, ""});
  for (int v = 0; v < n_vertices; ++v) {
    for (int w = 0; w < n_vertices; ++w) {
      children[v].vertices += {static_cast<char>('0' + v), static_cast<char>('0' + w), ' '};
    }
  }
  const auto add = [&](Shape of_child, std::initializer_list<const char*> lists) {
    for (const char* vertices : lists) children.push_back({of_child, vertices});
  };
  if (shape == Shape::triangle) add(shape, {"12 20 01"});
  if (shape == Shape::wedge) add(shape, {"12 20 01 15 23 04", "15 23 04 45 53 34"});
  if (shape == Shape::tetrahedron) {
    add(shape, {"01 23 13 12", "01 23 12 02", "01 23 02 03", "01 23 03 13"});
  }
  if (shape == Shape::pyramid) {
    add(shape, {"04 24 14 34 03"});
    add(Shape::tetrahedron, {"01 03 04 14", "13 03 14 34", "32 03 34 24", "20 03 24 04"});
  }
  return children;
}

class PatternMaker {
 public:
  explicit PatternMaker(CellKind parent) : parent_(parent), shape_(reference_shape(parent.shape)) {
    pattern_.facets.resize(shape_.n_facets);
    for (const BasisNode& node : Basis::of(parent).nodes()) find_point(node.point);
  }

  void add_child(CellKind kind, const std::string& vertices) {
    const ReferenceShape shape = reference_shape(kind.shape);
    const std::size_t first = pattern_.cells.size();
    for (const BasisNode& node : Basis::of(kind).nodes()) {
      ReferencePoint x{};
      for (int v = 0; v < shape.n_vertices; ++v) {
        const int* a = shape_.vertices[vertices[3 * v] - '0'];
        const int* b = shape_.vertices[vertices[3 * v + 1] - '0'];
        for (int d = 0; d < 3; ++d) {
          x[d] += 0.5 * (a[d] + b[d]) * node.weights[v] / BasisNode::total_weight;
        }
      }
      pattern_.cells.push_back(find_point(x));
    }
    for (int outer = 0; outer < shape_.n_facets; ++outer) {
      const auto on_outer = [&](int v) {
        return nodes_[pattern_.cells[first + v]].lies_on(shape_.facets[outer]);
      };
      for (int facet = 0; facet < shape.n_facets; ++facet) {
        const ShapeEntity& entity = shape.facets[facet];
        if (!std::all_of(entity.vertices, entity.vertices + entity.size, on_outer)) continue;
        pattern_.facets[outer].push_back({static_cast<Index>(pattern_.kinds.size()), facet});
      }
    }
    pattern_.kinds.push_back(kind);
  }

  [[nodiscard]] const SplitPattern& pattern() const { return pattern_; }

 private:
  /// The number of the pattern's point at x, which is added if it is new.
  int find_point(const ReferencePoint& x) {
    const auto size = static_cast<int>(nodes_.size());
    for (int p = 0; p < size; ++p) {
      if (nodes_[p].point == x) return p;  // exact: all are multiples of 1/4
    }
    BasisNode& node = nodes_.emplace_back(BasisNode{0, 0, x});
    SplitPoint& point = pattern_.points.emplace_back();
    const auto linear = Basis::of(parent_.shape).evaluate(x).values;
    for (int v = 0; v < shape_.n_vertices; ++v) {
      node.weights[v] = static_cast<int>(std::lround(linear[v] * BasisNode::total_weight));
      if (node.weights[v] != 0) point.vertices.emplace_back(v, node.weights[v]);
    }
    point.on_cell_boundary =
        std::any_of(shape_.facets, shape_.facets + shape_.n_facets,
                    [&](const ShapeEntity& facet) { return node.lies_on(facet); });
    const Basis& basis = Basis::of(parent_);
    if (size < basis.size()) {
      point.support = 1U << size;
      return size;
    }
    const auto values = basis.evaluate(x).values;
    for (int n = 0; n < basis.size(); ++n) {
      if (std::abs(values[n]) > 1e-12) point.shape_values.emplace_back(n, values[n]);
      int weight = 0;
      for (const auto& vertex : point.vertices) weight += basis.nodes()[n].weights[vertex.first];
      if (weight == BasisNode::total_weight) point.support |= 1U << n;
    }
    return size;
  }

  CellKind parent_;
  ReferenceShape shape_;
  SplitPattern pattern_;
  std::vector<BasisNode> nodes_;  ///< [point]
};

}  // namespace

SplitPattern refinement_pattern(CellKind kind, int variant) {
  PatternMaker maker(kind);
  for (auto& [shape, vertices] : halved(kind.shape)) {
    // A cyclic shift of the vertices 1 to 3 picks another diagonal and preserves the orientation.
    for (char& v : vertices) {
      if (variant > 0 && v > '0') v = static_cast<char>('1' + (v - '1' + variant) % 3);
    }
    maker.add_child({shape, kind.geometry}, vertices);
  }
  return maker.pattern();
}

SplitPattern geometry_pattern(CellKind kind, CellGeometry geometry) {
  PatternMaker maker(kind);
  maker.add_child({kind.shape, geometry}, "00 11 22 33 44 55 66 77");
  return maker.pattern();
}

}  // namespace cementite::detail
