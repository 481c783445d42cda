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
std::vector<double> take_components(std::vector<double> values, int width,
                                    const std::vector<int>& chosen);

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
  [[nodiscard]] std::size_t n_cells() const { return mesh_.n_cells(); }

  /// The lowest geometry that represents all cells.
  [[nodiscard]] CellGeometry geometry() const;

  /// For each point, the grid node at that point, or else a unique number above the nodes'. Empty
  /// if no node is duplicated into several points.
  [[nodiscard]] const std::vector<Index>& point_ids() const { return point_ids_; }

  /// Interpolates values of shape [grid node][component] to [point][component].
  [[nodiscard]] std::vector<double> from_nodes(std::span<const double> values,
                                               int n_components) const;

  struct Field {
    Family family;
    int order;
    int n_components;
    int first_dof;  ///< in a row of the dof table
  };

  /// Evaluates a field of the solution `u` as [point][component], with 0 in cells that lack it.
  [[nodiscard]] std::vector<double> from_dofs(const Field& field, const CellTable& dofs,
                                              std::span<const double> u) const;

  [[nodiscard]] VtkArray points() const;
  [[nodiscard]] VtkCells cells() const;

 private:
  struct Origin {
    Index cell;
    int point;  // in VTK's order
  };

  [[nodiscard]] const VtkCell& vtk_cell_of(Index cell) const {
    return cells_[static_cast<int>(mesh_.kind(cell).shape)];
  }
  void share_points(const CellTable& numbers);
  void find_point_ids();

  MeshData mesh_;
  CellTable nodes_;  // borrows from mesh_
  std::array<VtkCell, 7> cells_;
  std::vector<Origin> origins_;  // [point]: the cell and local point at which it is evaluated
  std::vector<Index> connectivity_;
  std::vector<Index> point_ids_;
};

}  // namespace cementite::detail
