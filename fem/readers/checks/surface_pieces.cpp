// The geometry of flat surface pieces, and the subdivision of curved and warped facets into them.

#include "cementite/fem/readers/checks/surface_pieces.hpp"

#include <algorithm>
#include <limits>

#include "cementite/fem/readers/checks/facet_matching.hpp"

namespace cementite::detail {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

/// The local node in the middle of the edge between two vertices of a second-order cell.
int middle_node(const ReferenceShape& shape, int a, int b) {
  const auto joins = [&](const ShapeEntity& edge) {
    return std::minmax(edge.vertices[0], edge.vertices[1]) == std::minmax(a, b);
  };
  return shape.n_vertices +
         static_cast<int>(std::ranges::find_if(shape.edges, joins) - shape.edges);
}

Triple normal_of(const Triple* x, int n_vertices) {
  if (n_vertices == 2) return unit({x[1][1] - x[0][1], x[0][0] - x[1][0], 0});
  return unit(cross_product(difference(x[2], x[0]), difference(x[n_vertices - 1], x[1])));
}

/// The thickness of a cell normal to one of its facets, at most its shortest edge. It is measured
/// along the edges that leave the facet, since a thin cell that is bent reaches far from the
/// facet's plane.
double thickness_behind(const ReferenceShape& shape, const ShapeEntity& facet, const Triple* x,
                        const Triple& normal) {
  unsigned on_facet = 0;
  for (int v = 0; v < facet.size; ++v) on_facet |= 1U << facet.vertices[v];
  double extent = 0;
  double shortest = infinite;
  for (int e = 0; e < shape.n_edges; ++e) {
    const int a = shape.edges[e].vertices[0];
    const int b = shape.edges[e].vertices[1];
    const Triple edge = difference(x[a], x[b]);
    shortest = std::min(shortest, dot_product(edge, edge));
    if (((on_facet >> a ^ on_facet >> b) & 1U) == 0) continue;
    extent = std::max(extent, std::abs(dot_product(edge, normal)));
  }
  return std::min(extent, std::sqrt(shortest));
}

}  // namespace

Triple position(const MeshData& mesh, Index node) {
  const int dim =
      mesh.embedding_dimension > 0 ? mesh.embedding_dimension : shape_of(mesh.kinds[0]).dim;
  const double* x = &mesh.coordinates[static_cast<std::size_t>(node) * dim];
  return {x[0], dim > 1 ? x[1] : 0, dim > 2 ? x[2] : 0};
}

double coincidence_tolerance(double thickness, const Triple& x) {
  return std::min(1e-2 * thickness, 1e-4 * thickness + 1e-5 * length(x));
}

double shortest_edge(const MeshData& mesh, Index cell, std::span<const Index> nodes) {
  const ReferenceShape& shape = shape_of(mesh.kind(cell));
  double shortest = infinite;
  for (const ShapeEntity& edge : std::span(shape.edges, shape.n_edges)) {
    shortest = std::min(shortest, length(difference(position(mesh, nodes[edge.vertices[0]]),
                                                    position(mesh, nodes[edge.vertices[1]]))));
  }
  return shortest;
}

Triple SurfacePiece::centre() const {
  Triple sum{};
  for (const Triple& vertex : vertices()) sum = plus_times(sum, 1.0 / n_vertices, vertex);
  return sum;
}

double SurfacePiece::curved_height(const Triple& point) const {
  if (n_vertices == 2) {
    const Triple edge = difference(x[1], x[0]);
    const double t = dot_product(difference(point, x[0]), edge) / dot_product(edge, edge);
    return height(point) - 4 * t * (1 - t) * bulges[0];
  }
  const auto area = [&](const Triple& apex, int side) {
    return dot_product(
        normal, cross_product(difference(x[side], apex), difference(x[(side + 1) % 3], apex)));
  };
  Triple share{};  // barycentric
  for (int v = 0; v < 3; ++v) share[v] = area(point, (v + 1) % 3) / area(x[2], 0);
  double bulge = 0;
  for (int v = 0; v < 3; ++v) bulge += 4 * share[v] * share[(v + 1) % 3] * bulges[v];
  return height(point) - bulge;
}

double SurfacePiece::depth(std::span<const Triple> points) const {
  double least = infinite;
  for (int side = 0; side < n_vertices && n_vertices > 1; ++side) {
    const Triple edge = difference(x[(side + 1) % n_vertices], x[side]);
    const Triple inward = unit(n_vertices == 2 ? edge : cross_product(normal, edge));
    double deepest = -infinite;
    for (const Triple& point : points) {
      deepest = std::max(deepest, dot_product(inward, difference(point, x[side])));
    }
    least = std::min(least, deepest);
  }
  return least;
}

bool SurfacePiece::is_near(const Triple& point, double reach) const {
  const double distance =
      n_vertices == 2 ? length(cross_product(unit(difference(x[1], x[0])), difference(point, x[0])))
                      : std::abs(height(point));
  return distance <= reach && depth({&point, 1}) >= -reach;
}

void add_pieces(const MeshData& mesh, const CellTable& table, FacetIndex at, Index owner,
                std::vector<SurfacePiece>& pieces) {
  const CellKind kind = mesh.kind(at.cell);
  const ReferenceShape& shape = shape_of(kind);
  const auto nodes = table[at.cell];
  const ShapeEntity& ring = at.facet >= 0    ? shape.facets[at.facet]
                            : shape.dim == 2 ? shape.faces[0]
                                             : shape.edges[0];
  const int n = ring.size;
  Triple cell[8];
  for (int v = 0; v < shape.n_vertices; ++v) cell[v] = position(mesh, nodes[v]);
  Triple x[4] = {};
  for (int v = 0; v < n; ++v) x[v] = cell[ring.vertices[v]];

  SurfacePiece piece{.n_vertices = std::min(n, 3), .owner = owner};
  piece.normal = n == 1 ? Triple{2.0 * at.facet - 1, 0, 0} : normal_of(x, n);
  piece.thickness = at.facet >= 0 ? thickness_behind(shape, ring, cell, piece.normal)
                                  : shortest_edge(mesh, at.cell, nodes);
  piece.tolerance = coincidence_tolerance(piece.thickness, x[0]);

  Triple middles[4];
  Triple bends[4] = {};  // [edge]: each half's sagitta vector, a quarter of the whole edge's
  double sagitta = 0;
  for (int v = 0; kind.geometry != CellGeometry::linear && v < (n > 2 ? n : n - 1); ++v) {
    const int w = (v + 1) % n;
    middles[v] = position(mesh, nodes[middle_node(shape, ring.vertices[v], ring.vertices[w])]);
    bends[v] = plus_times({}, 0.25, plus_times(plus_times(middles[v], -0.5, x[v]), -0.5, x[w]));
    sagitta = std::max(
        sagitta, length(cross_product(unit(difference(x[w], x[v])), difference(middles[v], x[v]))));
  }
  const bool curved = sagitta > piece.tolerance;
  const double warp = n == 4 ? std::abs(dot_product(piece.normal, difference(x[1], x[0]))) / 2 : 0;
  piece.curved = curved;
  piece.chordal_error = (curved ? sagitta / 4 : 0) + warp;

  const auto add = [&](const Triple& a, const Triple& b, const Triple& c,
                       const std::array<Triple, 3>& offsets = {}) {
    SurfacePiece& added = pieces.emplace_back(piece);
    added.x[0] = a;
    added.x[1] = b;
    added.x[2] = c;
    if (piece.chordal_error > 0) added.normal = normal_of(added.x, added.n_vertices);
    for (int v = 0; v < 3 && curved; ++v) added.bulges[v] = dot_product(added.normal, offsets[v]);
  };
  if (!curved && warp <= piece.tolerance) {
    add(x[0], n > 1 ? x[1] : x[0], n > 2 ? x[2] : x[0]);
    if (n == 4) add(x[0], x[2], x[3]);
  } else if (n == 2) {
    add(x[0], middles[0], x[0], {bends[0]});
    add(middles[0], x[1], x[0], {bends[0]});
  } else if (n == 3) {
    for (int v = 0; v < 3; ++v)
      add(x[v], middles[v], middles[(v + 2) % 3],
          {bends[v], bends[(v + 1) % 3], bends[(v + 2) % 3]});
    add(middles[0], middles[1], middles[2], {bends[2], bends[0], bends[1]});
  } else {  // a fan round the centre, so that the cells on both sides get the same triangles
    Triple centre{};
    for (int v = 0; v < 4; ++v) {
      centre = curved ? plus_times(plus_times(centre, 0.5, middles[v]), -0.25, x[v])
                      : plus_times(centre, 0.25, x[v]);
    }
    for (int v = 0; v < 4; ++v) {
      const int w = (v + 1) % 4;
      if (!curved) {
        add(x[v], x[w], centre);
        continue;
      }
      const Triple across = plus_times(plus_times({}, 0.5, bends[w]), 0.5, bends[(v + 3) % 4]);
      const Triple along = plus_times(plus_times({}, 0.5, bends[v]), 0.5, bends[(v + 2) % 4]);
      const Triple both = plus_times(across, 1, along);
      const Triple twist =
          plus_times(difference(x[v], x[w]), 1, difference(x[(v + 2) % 4], x[(v + 3) % 4]));
      add(x[v], middles[v], centre, {bends[v], across, plus_times(both, -1.0 / 16, twist)});
      add(middles[v], x[w], centre, {bends[v], plus_times(both, 1.0 / 16, twist), across});
    }
  }
}

}  // namespace cementite::detail
