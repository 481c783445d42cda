// Converts the points and cells that VTK has read to a FileMesh.

#include "cementite/fem/readers/vtk/vtk_reader.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/readers/detail/collapsed_cells.hpp"
#include "cementite/fem/readers/detail/file_mesh.hpp"
#include "cementite/fem/readers/detail/node_order.hpp"
#include "cementite/fem/readers/detail/tag_table.hpp"
#include "cementite/fem/readers/vtk/grid_mark.hpp"
#include "cementite/fem/readers/vtk/vtk_library.hpp"

namespace cementite::detail {
namespace {

struct VtkType {
  CellKind kind;
  std::vector<int> order;
};

/// The supported cell types, keyed by VTK's type code and the number of points.
std::map<std::pair<GlobalIndex, GlobalIndex>, VtkType> list_vtk_types() {
  // [shape]: the codes of its linear, serendipity, quadratic, Lagrange, and polyline or polygon
  // type.
  constexpr int numbers[7][5] = {{3, 21, 21, 68, 4},   {5, 22, 22, 69, 7},   {9, 23, 28, 70, 7},
                                 {10, 24, 24, 71, 10}, {12, 25, 29, 72, 12}, {13, 26, 32, 73, 13},
                                 {14, 27, 27, 74, 14}};
  std::map<std::pair<GlobalIndex, GlobalIndex>, VtkType> types;
  for (int s = 0; s < 7; ++s) {
    const auto add = [&](int column, CellGeometry geometry) {
      const CellKind kind(static_cast<Shape>(s), geometry);
      types[{numbers[s][column], n_nodes(kind)}] = {kind, vtk_node_order(kind)};
    };
    for (const int column : {0, 3, 4}) add(column, CellGeometry::linear);
    add(1, CellGeometry::serendipity);
    if (static_cast<Shape>(s) == Shape::pyramid) continue;  // VTK has none of 14 nodes
    for (const int column : {2, 3}) add(column, CellGeometry::quadratic);
  }
  types[{8, 4}] = {Shape::quadrilateral, node_order(Shape::quadrilateral, "0 1 3 2")};  // a pixel
  types[{11, 8}] = {Shape::hexahedron,
                    node_order(Shape::hexahedron, "0 1 3 2 4 5 7 6")};  // a voxel
  return types;
}

std::string refuse_type(GlobalIndex type, GlobalIndex size) {
  const char* what = type == 4                  ? "a polyline"
                     : type == 6                ? "a triangle strip"
                     : type == 7                ? "a polygon"
                     : type == 42               ? "a polyhedron"
                     : type >= 68 && type <= 74 ? "a Lagrange cell of third or higher order"
                                                : "a cell";
  return text(" is ", what, " (VTK's type ", type, ") with ", size,
              " points, which is not supported; export cells of first or second order, or split "
              "them with ParaView's Tetrahedralize");
}

/// Maps each point to the first point that has the same id.
std::vector<Index> first_with_id(const std::vector<GlobalIndex>& ids) {
  TagTable numbers;
  std::vector<Index> firsts;
  std::vector<Index> same(ids.size());
  for (Index point = 0; point < std::ssize(ids); ++point) {
    const GlobalIndex id = std::max<GlobalIndex>(ids[point], 0);
    if (numbers.add(id)) firsts.push_back(point);
    same[point] = firsts[numbers.find(id)];
  }
  return same;
}

/// Our writer uses Lagrange cells of order 3 to 5 for fields of those orders. If the grid was
/// linear, they are read back by their vertices alone.
void add_straight_types(std::map<std::pair<GlobalIndex, GlobalIndex>, VtkType>& types) {
  for (const Shape shape : {Shape::line, Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                            Shape::hexahedron}) {
    const GlobalIndex type = 68 + static_cast<int>(shape);
    for (int order = 3; order <= Basis::max_order(shape, Family::lagrange); ++order) {
      types[{type, Basis::of(shape, Family::lagrange, order).size()}] = {shape,
                                                                         vtk_node_order(shape)};
    }
  }
}

/// Our writer may complete serendipity cells with face nodes, as it does beside wedges. This makes
/// the types read them back as serendipity cells.
void drop_face_nodes(std::map<std::pair<GlobalIndex, GlobalIndex>, VtkType>& types) {
  for (auto& [key, type] : types) {
    if (type.kind.geometry != CellGeometry::quadratic) continue;
    type.kind = {type.kind.shape, CellGeometry::serendipity};
    type.order.resize(n_nodes(type.kind));
  }
}

}  // namespace

MeshData read_vtk(InputFile& file, const std::string& extension, const ReadOptions& options) {
  if (!have_vtk_library()) {
    cannot_read(file.name(),
                "this build of Cementite lacks the VTK library; "
                "install libvtk9-dev and build again, or convert the mesh to Gmsh's .msh");
  }
  const std::string head(file.ahead(256).substr(0, 256));
  VtkDataSet set = read_with_vtk_library(file, extension);
  FileMesh mesh;
  auto types = list_vtk_types();
  for (const auto geometry :
       {CellGeometry::linear, CellGeometry::serendipity, CellGeometry::quadratic}) {
    if (head.find(grid_mark(geometry)) == std::string::npos) continue;
    mesh.from_grid = true;
    if (geometry == CellGeometry::linear) add_straight_types(types);
    if (geometry == CellGeometry::serendipity) drop_face_nodes(types);
  }
  if (mesh.from_grid) mesh.same_nodes = first_with_id(set.point_ids);
  mesh.source = file.name();
  const auto n_points = std::ssize(set.points) / 3;
  if (std::max<std::size_t>(n_points, set.cells.size()) > max_mesh_entries) {
    cannot_read(mesh.source, "it is more than 32 bits can number; use a coarser mesh");
  }
  check_coordinates(set.points, 3, mesh.source);
  mesh.coordinates = std::move(set.points);
  const VtkType vertex{{}, {0}};
  GlobalIndex cell = 0;
  std::vector<Index> nodes;
  for (auto at = set.cells.begin(); at != set.cells.end(); at += 2 + at[1], ++cell) {
    const bool is_vertex = at[0] == 1 && at[1] == 1;
    const auto found = types.find({at[0], at[1]});
    if (!is_vertex && found == types.end()) {
      throw InputError(text(mesh.source, ": element ", cell, refuse_type(at[0], at[1])));
    }
    const VtkType& type = is_vertex ? vertex : found->second;
    FileElements& elements = mesh.elements[is_vertex ? 0 : shape_of(type.kind).dim];
    nodes.clear();
    for (const int n : type.order) {
      if (at[2 + n] < 0 || at[2 + n] >= n_points) {
        throw InputError(text(mesh.source, ": element ", cell, " refers to point ", at[2 + n],
                              ", but there are ", n_points,
                              "; the file is damaged, so export it again"));
      }
      nodes.push_back(static_cast<Index>(at[2 + n]));
    }
    if (!is_vertex) reduce_collapsed(elements.kinds.emplace_back(type.kind), nodes);
    elements.nodes.insert(elements.nodes.end(), nodes.begin(), nodes.end());
    if (!set.group_by_cell.empty() && set.group_by_cell[cell] >= 0) {
      elements.sets[std::string("#").append(std::to_string(set.group_by_cell[cell]))].push_back(
          elements.size());
    }
    elements.tags.push_back(cell);
  }
  return make_mesh(std::move(mesh), options);
}

}  // namespace cementite::detail
