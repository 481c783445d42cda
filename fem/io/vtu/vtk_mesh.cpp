// Numbers the points of a VTU file, either shared between cells or separate for each cell.

#include "cementite/fem/io/vtu/vtk_mesh.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

// Caches the interpolation weights at VTK's points for each kind of cell, computed on first use.
class Weights {
 public:
  template <class BasisOf>
  const std::vector<WeightedNode>& at(CellKind kind, const VtkCell& cell, int point,
                                      const BasisOf& basis_of) {
    auto& rows = tables_[static_cast<int>(kind.shape)][static_cast<int>(kind.geometry)];
    if (rows.empty()) rows = vtk_interpolation(cell, basis_of(kind));
    return rows[point];
  }

 private:
  std::vector<std::vector<WeightedNode>> tables_[7][3];
};

const Basis& geometry_of(CellKind kind) { return Basis::of(kind); }

}  // namespace

std::vector<double> take_components(std::vector<double> values, int width,
                                    const std::vector<int>& chosen) {
  if (std::ssize(chosen) == width && std::is_sorted(chosen.begin(), chosen.end())) return values;
  std::vector<double> result;
  result.reserve(values.size() / width * chosen.size());
  for (std::size_t first = 0; first < values.size(); first += width) {
    for (const int c : chosen) result.push_back(c < 0 ? 0 : values[first + c]);
  }
  return result;
}

bool VtkMesh::needs_numbers(const VtkLayout& layout, const std::vector<CellKind>& kinds) {
  return layout.shared && std::any_of(kinds.begin(), kinds.end(), [&](CellKind kind) {
           return vtk_cell(kind.shape, layout).basis->size() != n_nodes(kind);
         });
}

VtkMesh::VtkMesh(MeshData mesh, const VtkLayout& layout, const CellTable& numbers)
    : mesh_(std::move(mesh)), nodes_(cell_table(mesh_)) {
  std::size_t size = 0;
  for (Index cell = 0; cell < mesh_.n_cells(); ++cell) {
    const Shape shape = mesh_.kind(cell).shape;
    if (vtk_cell_of(cell).nodes.empty()) cells_[static_cast<int>(shape)] = vtk_cell(shape, layout);
    size += vtk_cell_of(cell).nodes.size();
  }
  if (!layout.shared && size > std::numeric_limits<Index>::max()) {
    throw InputError(text("the VTU file would have ", size, " points, and holds at most ",
                          std::numeric_limits<Index>::max(), "; write fields of a lower order"));
  }
  connectivity_.reserve(size);
  if (layout.shared) {
    share_points(numbers.nodes.empty() ? nodes_ : numbers);
  } else {
    // A pyramid written as a collapsed hexahedron repeats its apex, which stays a single point.
    origins_.reserve(size);
    std::vector<Index> points;
    for (Index cell = 0; cell < mesh_.n_cells(); ++cell) {
      const VtkCell& vtk = vtk_cell_of(cell);
      points.assign(vtk.basis->size(), -1);
      for (int k = 0; k < std::ssize(vtk.nodes); ++k) {
        Index& point = points[vtk.nodes[k]];
        if (point < 0) {
          point = static_cast<Index>(origins_.size());
          origins_.push_back({cell, k});
        }
        connectivity_.push_back(point);
      }
    }
  }
  if (!layout.shared || !numbers.nodes.empty()) find_point_ids();
}

CellGeometry VtkMesh::geometry() const {
  CellGeometry least = CellGeometry::linear;
  for (const CellKind kind : mesh_.kinds) {
    if (n_nodes(kind) > n_nodes({kind.shape, CellGeometry::serendipity}))
      return CellGeometry::quadratic;
    if (kind.geometry != CellGeometry::linear) least = CellGeometry::serendipity;
  }
  return least;
}

void VtkMesh::find_point_ids() {
  Weights weights;
  std::vector<bool> seen(mesh_.n_nodes());
  Index next = mesh_.n_nodes();
  bool repeated = false;
  for (const auto [cell, point] : origins_) {
    const auto& row = weights.at(mesh_.kind(cell), vtk_cell_of(cell), point, geometry_of);
    const Index id = point_ids_.emplace_back(row.size() == 1 ? nodes_[cell][row[0].node] : next++);
    if (row.size() > 1) continue;
    repeated = repeated || seen[id];
    seen[id] = true;
  }
  if (!repeated) point_ids_ = {};
}

void VtkMesh::share_points(const CellTable& numbers) {
  std::vector<Index> points(numbers.n_nodes, -1);
  const auto point_at = [&](Origin origin) {
    Index& point = points[numbers[origin.cell][vtk_cell_of(origin.cell).nodes[origin.point]]];
    if (point < 0) {
      point = static_cast<Index>(origins_.size());
      origins_.push_back(origin);
    }
    return point;
  };
  const auto for_each_origin = [&](const auto& visit) {
    for (Index cell = 0, n_cells = mesh_.n_cells(); cell < n_cells; ++cell) {
      for (int k = 0; k < std::ssize(vtk_cell_of(cell).nodes); ++k) visit(Origin{cell, k});
    }
  };

  // The grid's nodes come first, in the grid's order.
  std::vector<Origin> of_node(mesh_.n_nodes(), {-1, 0});
  Weights weights;
  for_each_origin([&](Origin at) {
    const auto& row = weights.at(mesh_.kind(at.cell), vtk_cell_of(at.cell), at.point, geometry_of);
    if (row.size() == 1) of_node[nodes_[at.cell][row[0].node]] = at;
  });
  for (const Origin origin : of_node) {
    if (origin.cell >= 0) point_at(origin);
  }
  for_each_origin([&](Origin origin) { connectivity_.push_back(point_at(origin)); });
}

std::vector<double> VtkMesh::from_nodes(std::span<const double> values, int n_components) const {
  const std::size_t width = n_components;
  std::vector<double> result(n_points() * width);
  Weights weights;
  for (std::size_t p = 0; p < n_points(); ++p) {
    const auto [cell, point] = origins_[p];
    for (const auto& term : weights.at(mesh_.kind(cell), vtk_cell_of(cell), point, geometry_of)) {
      const double* value = &values[nodes_[cell][term.node] * width];
      for (std::size_t c = 0; c < width; ++c) result[p * width + c] += term.weight * value[c];
    }
  }
  return result;
}

std::vector<double> VtkMesh::from_dofs(const Field& field, const CellTable& dofs,
                                       std::span<const double> u) const {
  const std::size_t width = field.n_components;
  std::vector<double> result(n_points() * width);
  const auto basis_of = [&](CellKind kind) -> const Basis& {
    return Basis::of(kind.shape, field.family, field.order);
  };
  Weights weights;
  for (std::size_t p = 0; p < n_points(); ++p) {
    const auto [cell, point] = origins_[p];
    const auto own = dofs[cell].subspan(field.first_dof);
    if (own[0] < 0) continue;
    for (const auto& term : weights.at(mesh_.kind(cell), vtk_cell_of(cell), point, basis_of)) {
      const double* value = &u[own[term.node * width]];
      for (std::size_t c = 0; c < width; ++c) result[p * width + c] += term.weight * value[c];
    }
  }
  return result;
}

VtkArray VtkMesh::points() const {
  const int dim = mesh_.dimension();
  const std::vector<int> axes = {0, dim > 1 ? 1 : -1, dim > 2 ? 2 : -1};
  return {"Points", VtkArray::Type::float64, 3,
          take_components(from_nodes(mesh_.coordinates, dim), dim, axes)};
}

VtkCells VtkMesh::cells() const {
  VtkCells cells{connectivity_, std::vector<std::int64_t>(n_cells()),
                 std::vector<std::uint8_t>(n_cells())};
  for (Index cell = 0; cell < std::ssize(cells.ends); ++cell) {
    cells.ends[cell] = (cell > 0 ? cells.ends[cell - 1] : 0) + std::ssize(vtk_cell_of(cell).nodes);
    cells.types[cell] = vtk_cell_of(cell).type;
  }
  return cells;
}

}  // namespace cementite::detail
