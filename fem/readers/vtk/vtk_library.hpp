#pragma once

// Calls VTK's file readers, and copies their result into plain arrays. This header needs no VTK.

#include <string>
#include <vector>

#include "cementite/core/files/input_file.hpp"

namespace cementite::detail {

/// A data set as VTK read it, not yet checked.
struct VtkDataSet {
  std::string error;                       ///< if not empty, the read failed
  std::vector<double> points;              ///< [point][3]
  std::vector<GlobalIndex> cells;          ///< for each cell: its type, its point count, its points
  std::vector<GlobalIndex> group_by_cell;  ///< [cell]: group or material, or -1; may be empty
  std::vector<GlobalIndex> point_ids;      ///< [point]: from point_id_array; may be empty
};

bool have_vtk_library();

/// Reads a file whose `extension` is .vtu, .vtp or .vtk. This changes the global locale and VTK's
/// output window, and a damaged file may crash VTK, so call it only in a child process.
VtkDataSet read_with_vtk_library(InputFile& file, const std::string& extension);

}  // namespace cementite::detail
