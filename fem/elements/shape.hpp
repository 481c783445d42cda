#pragma once

// The reference shapes and the kinds of cell. Vertices, edges and faces are numbered as in
// Ferrite.jl, but from 0. This header needs no Kokkos.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace cementite {

/// The shape of a cell, whatever its number of nodes.
enum class Shape : std::uint8_t {
  line,
  triangle,
  quadrilateral,
  tetrahedron,
  hexahedron,
  wedge,
  pyramid,
};

/// An edge, a face or a facet of a reference shape, as its local vertices.
struct ShapeEntity {
  int size = 0;
  int vertices[4] = {};
};

/// The vertices and the topology of a shape, as plain data. Kernels take it by value, or evaluate
/// it at compile time.
struct ReferenceShape {
  int dim = 0;
  bool simplex = false;
  int n_vertices = 0;
  int n_edges = 0;
  int n_faces = 0;
  int n_facets = 0;
  int vertices[8][3] = {};  ///< [vertex][axis]: reference coordinates
  ShapeEntity edges[12] = {};
  ShapeEntity faces[6] = {};   ///< anticlockwise, seen from outside
  ShapeEntity facets[6] = {};  ///< the vertices in 1D, the edges in 2D, the faces in 3D
};

namespace detail {

/// Each edge and face is a string with one digit for each of its vertices.
constexpr ReferenceShape make_shape(int dim, bool simplex,
                                    std::initializer_list<std::array<int, 3>> vertices,
                                    std::initializer_list<std::string_view> edges,
                                    std::initializer_list<std::string_view> faces) {
  const auto entity = [](std::string_view digits) {
    ShapeEntity result;
    for (const char digit : digits) result.vertices[result.size++] = digit - '0';
    return result;
  };
  ReferenceShape shape{dim, simplex};
  for (const auto& vertex : vertices) {
    for (int d = 0; d < 3; ++d) shape.vertices[shape.n_vertices][d] = vertex[d];
    ++shape.n_vertices;
  }
  for (const auto edge : edges) shape.edges[shape.n_edges++] = entity(edge);
  for (const auto face : faces) shape.faces[shape.n_faces++] = entity(face);
  shape.n_facets = dim == 1 ? 2 : dim == 2 ? shape.n_edges : shape.n_faces;
  for (int f = 0; f < shape.n_facets; ++f) {
    shape.facets[f] = dim == 1 ? ShapeEntity{1, {f}} : dim == 2 ? shape.edges[f] : shape.faces[f];
  }
  return shape;
}

}  // namespace detail

/// The reference cell of a shape. Lines, quadrilaterals and hexahedra span [-1, 1] along each axis,
/// and the other shapes [0, 1].
constexpr ReferenceShape reference_shape(Shape shape) {
  using detail::make_shape;
  switch (shape) {
    case Shape::line:
      return make_shape(1, false, {{-1}, {1}}, {"01"}, {});
    case Shape::triangle:
      return make_shape(2, true, {{1, 0}, {0, 1}, {0, 0}}, {"01", "12", "20"}, {"012"});
    case Shape::quadrilateral:
      return make_shape(2, false, {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}, {"01", "12", "23", "30"},
                        {"0123"});
    case Shape::tetrahedron:
      return make_shape(3, true, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        {"01", "12", "20", "03", "13", "23"}, {"021", "013", "123", "032"});
    case Shape::wedge:
      return make_shape(3, false,
                        {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
                        {"10", "02", "03", "21", "14", "25", "34", "35", "54"},
                        {"021", "0143", "2035", "1254", "345"});
    case Shape::pyramid:
      return make_shape(3, false, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}},
                        {"01", "02", "04", "13", "14", "32", "24", "34"},
                        {"0231", "014", "042", "134", "243"});
    case Shape::hexahedron:
      break;
  }
  // clang-format off
  return make_shape(3, false,
      {{-1, -1, -1}, {1, -1, -1}, {1, 1, -1}, {-1, 1, -1},
       {-1, -1, 1}, {1, -1, 1}, {1, 1, 1}, {-1, 1, 1}},
      {"01", "12", "23", "30", "45", "56", "67", "74", "04", "15", "26", "37"},
      {"0321", "0154", "1265", "2376", "0473", "4567"});
  // clang-format on
}

constexpr std::string_view name(Shape shape) {
  constexpr std::string_view names[] = {"line",       "triangle", "quadrilateral", "tetrahedron",
                                        "hexahedron", "wedge",    "pyramid"};
  return names[static_cast<int>(shape)];
}

/// Which nodes define a cell's geometric map. A cell lists them in the order of the shape functions
/// of the matching interpolation.
enum class CellGeometry : std::uint8_t {
  linear,       ///< the vertices
  quadratic,    ///< those of Lagrange<2>: also edges, quadrilateral faces, a hexahedron's centre
  serendipity,  ///< those of Serendipity<2>: vertices and edges
};

/// A kind of cell, known at run time. On lines and simplices, serendipity geometry is the same as
/// quadratic geometry, and is stored as that.
struct CellKind {
  constexpr CellKind(Shape s = Shape::line, CellGeometry g = CellGeometry::linear)
      : shape(s),
        geometry(g == CellGeometry::serendipity && s != Shape::quadrilateral &&
                         s < Shape::hexahedron
                     ? CellGeometry::quadratic
                     : g) {}

  Shape shape;
  CellGeometry geometry;

  friend constexpr bool operator==(const CellKind& a, const CellKind& b) {
    return a.shape == b.shape && a.geometry == b.geometry;
  }
};

/// The number of nodes that a cell of this kind has in a grid.
constexpr int n_nodes(CellKind kind) {
  constexpr int counts[][3] = {{2, 3, 3},   {3, 6, 6},   {4, 9, 8},  {4, 10, 10},
                               {8, 27, 20}, {6, 18, 15}, {5, 14, 13}};
  return counts[static_cast<int>(kind.shape)][static_cast<int>(kind.geometry)];
}

/// The name of a kind for messages: "hexahedron", or for a curved one "20-node hexahedron".
inline std::string name(CellKind kind) {
  const bool linear = kind.geometry == CellGeometry::linear;
  return (linear ? "" : std::to_string(n_nodes(kind)) + "-node ") + std::string(name(kind.shape));
}

namespace detail {

/// A kind of cell, known at compile time, in a space of its own dimension.
template <Shape S, CellGeometry G = CellGeometry::linear>
struct CellType {
  static constexpr Shape shape = S;
  static constexpr CellGeometry geometry = G;
  static constexpr int dim = reference_shape(S).dim;
  static constexpr bool simplex = reference_shape(S).simplex;
  static constexpr int n_vertices = reference_shape(S).n_vertices;
  static constexpr int n_facets = reference_shape(S).n_facets;
};

}  // namespace detail

using Line = detail::CellType<Shape::line>;
using Triangle = detail::CellType<Shape::triangle>;
using Quadrilateral = detail::CellType<Shape::quadrilateral>;
using Tetrahedron = detail::CellType<Shape::tetrahedron>;
using Hexahedron = detail::CellType<Shape::hexahedron>;
using Wedge = detail::CellType<Shape::wedge>;
using Pyramid = detail::CellType<Shape::pyramid>;

using QuadraticLine = detail::CellType<Shape::line, CellGeometry::quadratic>;
using QuadraticTriangle = detail::CellType<Shape::triangle, CellGeometry::quadratic>;
using QuadraticQuadrilateral = detail::CellType<Shape::quadrilateral, CellGeometry::quadratic>;
using QuadraticTetrahedron = detail::CellType<Shape::tetrahedron, CellGeometry::quadratic>;
using QuadraticHexahedron = detail::CellType<Shape::hexahedron, CellGeometry::quadratic>;
using QuadraticWedge = detail::CellType<Shape::wedge, CellGeometry::quadratic>;
using QuadraticPyramid = detail::CellType<Shape::pyramid, CellGeometry::quadratic>;

using SerendipityQuadrilateral = detail::CellType<Shape::quadrilateral, CellGeometry::serendipity>;
using SerendipityHexahedron = detail::CellType<Shape::hexahedron, CellGeometry::serendipity>;
using SerendipityWedge = detail::CellType<Shape::wedge, CellGeometry::serendipity>;
using SerendipityPyramid = detail::CellType<Shape::pyramid, CellGeometry::serendipity>;

/// Stands for every kind of cell in a space of Dim dimensions, surfaces and lines included.
template <int Dim>
struct AnyCell {
  static_assert(Dim >= 1 && Dim <= 3, "space has 1 to 3 dimensions");
  static constexpr int dim = Dim;
};

}  // namespace cementite
