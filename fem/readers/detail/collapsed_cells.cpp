// Infers a collapsed cell's shape from its number of distinct vertices, and accepts that shape only
// if it has the same faces and the same nodes.

#include "cementite/fem/readers/detail/collapsed_cells.hpp"

#include <algorithm>
#include <set>

#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {
namespace {

using Nodes = std::vector<Index>;

/// The vertices round a face, without those that repeat the one before.
Nodes ring(const Nodes& nodes, const ShapeEntity& face) {
  Nodes result;
  for (int v = 0; v < face.size; ++v) {
    const Index node = nodes[face.vertices[v]];
    if (node != nodes[face.vertices[(v + face.size - 1) % face.size]]) result.push_back(node);
  }
  return result;
}

/// The keys of the faces that have not collapsed to a line or a point.
std::multiset<FacetKey> faces(const ReferenceShape& shape, const Nodes& nodes) {
  std::multiset<FacetKey> keys;
  for (int f = 0; f < shape.n_faces; ++f) {
    if (ring(nodes, shape.faces[f]).size() > 2) keys.insert(facet_key(nodes, shape.faces[f]));
  }
  return keys;
}

/// The number of the first edge that leads from `from` to a node that `fits`, or -1.
template <class Fits>
int find_edge(const ReferenceShape& shape, const Nodes& nodes, Index from, const Fits& fits) {
  for (int e = 0; e < shape.n_edges; ++e) {
    const Index a = nodes[shape.edges[e].vertices[0]];
    const Index b = nodes[shape.edges[e].vertices[1]];
    if ((a == from && fits(b)) || (b == from && fits(a))) return e;
  }
  return -1;
}

/// The cell's vertices in the order of the solid `target`: a base, and then the apex or the top
/// triangle. Empty if no such base and top are found.
Nodes solid_vertices(const ReferenceShape& shape, const Nodes& nodes, Shape target) {
  Nodes base;
  const std::size_t size = target == Shape::pyramid ? 4 : 3;
  for (int f = 0; f < shape.n_faces && base.size() != size; ++f) base = ring(nodes, shape.faces[f]);
  if (base.size() != size) return {};
  std::ranges::reverse(base);  // to face inward
  if (target == Shape::pyramid) std::swap(base[2], base[3]);
  Nodes vertices = base;
  for (int v = 0; v < (target == Shape::wedge ? 3 : 1); ++v) {
    const int e = find_edge(shape, nodes, base[v],
                            [&](Index node) { return std::ranges::count(base, node) == 0; });
    if (e < 0) return {};
    const Index first = nodes[shape.edges[e].vertices[0]];
    vertices.push_back(first != base[v] ? first : nodes[shape.edges[e].vertices[1]]);
  }
  return vertices;
}

}  // namespace

void reduce_collapsed(CellKind& kind, Nodes& nodes) {
  const ReferenceShape& shape = shape_of(kind);
  int distinct = 0;
  for (auto v = nodes.begin(); v != nodes.begin() + shape.n_vertices; ++v) {
    distinct += std::find(nodes.begin(), v, *v) == v ? 1 : 0;
  }
  if (distinct == shape.n_vertices || distinct <= shape.dim || distinct > 6) return;
  constexpr Shape by_vertices[] = {Shape::triangle, Shape::tetrahedron, Shape::pyramid,
                                   Shape::wedge};
  const bool curved = kind.geometry != CellGeometry::linear;
  const CellKind target(by_vertices[distinct - 3],
                        curved ? CellGeometry::serendipity : kind.geometry);
  const ReferenceShape& fewer = shape_of(target);
  Nodes kept =
      shape.dim == 2 ? ring(nodes, shape.faces[0]) : solid_vertices(shape, nodes, target.shape);
  if (std::ssize(kept) != distinct || faces(fewer, kept) != faces(shape, nodes)) return;
  for (int e = 0; curved && e < fewer.n_edges; ++e) {
    const Index to = kept[fewer.edges[e].vertices[1]];
    const int old = find_edge(shape, nodes, kept[fewer.edges[e].vertices[0]],
                              [&](Index node) { return node == to; });
    if (old < 0) return;
    kept.push_back(nodes[shape.n_vertices + old]);
  }
  // No node may be lost, such as the mid-side node of a collapsed edge at a crack tip.
  if (std::set(kept.begin(), kept.end()) != std::set(nodes.begin(), nodes.end())) return;
  kind = target;
  nodes = kept;
}

}  // namespace cementite::detail
