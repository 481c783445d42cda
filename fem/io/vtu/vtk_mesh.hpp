#pragma once

// The points and cells of a VTU file, and fields at those points. This header needs no Kokkos.

#include <span>
#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/io/vtu/vtk_cells.hpp"

namespace cementite::detail {

class VtkWriter;

class VtkMesh {
 public:
  /// Whether the layout shares points that are not the nodes of these kinds of cell.
  static bool needs_numbers(const VtkLayout& layout, const std::vector<CellKind>& kinds);

  /// If it needs them, or if some neighbours are to share no points, `numbers` holds a number for
  /// each node of the layout's interpolation, in a row for each cell.
  VtkMesh(MeshData mesh, const VtkLayout& layout, const CellTable& numbers);
  VtkMesh(const VtkMesh&) = delete;
  VtkMesh& operator=(const VtkMesh&) = delete;
  ~VtkMesh() = default;

  [[nodiscard]] std::size_t n_points() const { return origins_.size(); }
  [[nodiscard]] std::size_t n_cells() const { return mesh_.n_cells(); }

  /// The least that holds all cells.
  [[nodiscard]] CellGeometry geometry() const;

  /// For each point the grid's node there, or else a number of its own. Empty if no node has
  /// several points.
  [[nodiscard]] const std::vector<Index>& point_ids() const { return point_ids_; }

  /// [point][component] from [grid node][component].
  [[nodiscard]] std::vector<double> from_nodes(std::span<const double> values,
                                               int n_components) const;

  struct Field {
    Family family;
    int order;
    int n_components;
    int first_dof;  ///< in a row of the dof table
  };

  /// [point][component] from a solution, with 0 in the cells that lack the field.
  [[nodiscard]] std::vector<double> from_dofs(const Field& field, const CellTable& dofs,
                                              std::span<const double> u) const;

  /// The elements Points and Cells.
  void write(VtkWriter& writer) const;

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
  std::vector<Origin> origins_;  // [point]: where its values are taken
  std::vector<Index> connectivity_;
  std::vector<Index> point_ids_;
};

}  // namespace cementite::detail
