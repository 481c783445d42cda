#pragma once

// The points and cells of a VTU file, and interpolation of fields to those points. This header
// needs no Kokkos.

#include <span>
#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/io/vtu/vtk_cells.hpp"
#include "cementite/fem/io/vtu/vtk_piece.hpp"

namespace cementite::detail {

/// Selects columns: returns [row][chosen.size()] from `values` of shape [row][width]. A `chosen`
/// entry of -1 gives a column of zeros.
BulkVector<double> take_components(std::span<const double> values, int width,
                                   const std::vector<int>& chosen);

/// A host copy of the arrays of a dof handler's Numbering that lead from a cell to its dofs.
struct HostNumbering {
  BulkVector<Index> cell_positions;
  BulkVector<Index> cell_nodes;
  BulkVector<Index> first_dofs;
  int nodes_per_cell = 0;

  /// The cell's nodes, field after field. They are negative for a field that the cell lacks.
  [[nodiscard]] const Index* nodes(Index cell) const {
    return cell_nodes.data() + static_cast<std::size_t>(cell_positions[cell]) * nodes_per_cell;
  }

  /// The nodes [first, first + count) of every cell, as [cell][count].
  [[nodiscard]] BulkVector<Index> node_table(int first, int count) const;
};

class VtkMesh {
 public:
  /// Whether the layout has shared points other than the nodes of these kinds of cell. The
  /// constructor then needs a numbering of the points.
  static bool needs_numbers(const VtkLayout& layout, const std::vector<CellKind>& kinds);

  /// `numbers` is [cell][node of the layout's interpolation], and equal numbers mean one shared
  /// point. If it is empty, the mesh's own connectivity is used. Pass it if `needs_numbers` says
  /// so, or if some neighbours must not share points.
  VtkMesh(MeshData mesh, const VtkLayout& layout, const CellTable& numbers);
  VtkMesh(const VtkMesh&) = delete;
  VtkMesh& operator=(const VtkMesh&) = delete;
  ~VtkMesh() = default;

  [[nodiscard]] std::size_t n_points() const { return origins_.size(); }
  [[nodiscard]] std::size_t n_cells() const { return cells_.types.size(); }

  /// The lowest geometry that represents all cells.
  [[nodiscard]] CellGeometry geometry() const;

  /// For each point, the grid node at that point, or else a unique number above the nodes'. Empty
  /// if no node is duplicated into several points.
  [[nodiscard]] const BulkVector<Index>& point_ids() const { return point_ids_; }

  /// Interpolates values of shape [grid node][width] to the points. Here and below, the result has
  /// the `chosen` components, as in take_components.
  [[nodiscard]] BulkVector<double> from_nodes(std::span<const double> values, int width,
                                              const std::vector<int>& chosen) const;

  struct Field {
    Family family;
    int order;
    int first_node;  ///< among a cell's nodes in the numbering
  };

  /// Evaluates a field of the solution `u` at the points, or on the cells if its order is 0. It is
  /// 0 in cells that lack it.
  [[nodiscard]] BulkVector<double> from_dofs(const Field& field, const HostNumbering& numbering,
                                             std::span<const double> u,
                                             const std::vector<int>& chosen) const;

  /// The coordinates, as [point][3].
  [[nodiscard]] BulkVector<double> points() const;
  [[nodiscard]] const VtkCells& cells() const { return cells_; }

 private:
  struct Origin {
    Index cell;
    int point;  // in VTK's order
  };

  [[nodiscard]] const VtkCell& vtk_cell_of(Index cell) const {
    return shapes_[static_cast<int>(mesh_.kind(cell).shape)];
  }
  [[nodiscard]] Index* points_of(Index cell) {
    return cells_.connectivity.data() + (cell > 0 ? cells_.ends[cell - 1] : 0);
  }
  void share_points(const CellTable& numbers);
  void separate_points();
  void find_point_ids();

  /// `value_at(cell, node)` points to the components at a node of `basis_of(kind)`, or is null.
  template <class BasisOf, class ValueAt>
  BulkVector<double> interpolate(const BasisOf& basis_of, const ValueAt& value_at,
                                 const std::vector<int>& chosen) const;

  MeshData mesh_;
  CellTable nodes_;  // borrows from mesh_
  std::array<VtkCell, 7> shapes_;
  BulkVector<Origin> origins_;  // [point]: the cell and local point at which it is evaluated
  VtkCells cells_;
  BulkVector<Index> point_ids_;
};

}  // namespace cementite::detail
