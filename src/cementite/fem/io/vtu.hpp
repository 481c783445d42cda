#pragma once

// Output for ParaView, as a binary VTK unstructured grid.

#include <filesystem>
#include <span>
#include <string>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/io/detail/vtk_piece.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// Collects arrays on the host, and writes them with the mesh. Cells keep the grid's order and
/// have the highest order among the fields. Data of two components is padded to three, which
/// ParaView then takes for a vector.
class VtuFile {
 public:
  explicit VtuFile(const DofHandlerBase& dofs);

  /// Adds a point array for each field, named as the field with `suffix` appended.
  template <class T>
  void add_solution(const Vector<T>& u, const std::string& suffix = "");

  /// Adds values laid out as [cell][component].
  void add_cell_data(const std::string& name, std::span<const double> values, int n_components = 1);

  /// Adds an array for each cell set, 1 inside it and 0 outside. It takes the set's name, with
  /// "_set" appended if other cell data has that name already.
  void add_cell_sets();

  /// Writes the whole file or, on an error, leaves all as it was. Appends ".vtu" if the path does
  /// not end so, and returns the path that it wrote.
  std::filesystem::path write(const std::filesystem::path& path) const;

 private:
  DofHandlerBase dofs_;
  detail::VtkPiece piece_;
};

/// Throws now what writing to `path` would throw after a long solve. Leaves nothing behind.
void check_vtu_path(const std::filesystem::path& path);

/// Writes the mesh and all fields of a solution.
template <class T>
std::filesystem::path write_vtu(const std::filesystem::path& path, const DofHandlerBase& dofs,
                                const Vector<T>& u) {
  VtuFile file(dofs);
  file.add_solution(u);
  return file.write(path);
}

}  // namespace cementite
