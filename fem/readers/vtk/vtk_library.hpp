#pragma once

// Meshes from VTK's readers. This header needs no VTK.

#include <cstdint>
#include <string>
#include <vector>

#include "cementite/core/files/input_file.hpp"

namespace cementite::detail {

/// A data set as VTK gave it, unchecked.
struct VtkDataSet {
  std::string complaint;           ///< if there is one, the rest is void
  std::vector<double> points;      ///< [point][3]
  std::vector<GlobalIndex> cells;  ///< for each cell: its type, its size, its points
  std::vector<GlobalIndex>
      group_by_cell;                   ///< groups or materials, if the file has them; -1 is none
  std::vector<GlobalIndex> point_ids;  ///< our own array of that name, if the file has it
};

bool have_vtk_library();

/// `extension` is .vtu, .vtp or .vtk. It changes the state of the process, and may crash it.
VtkDataSet read_with_vtk_library(InputFile& file, const std::string& extension);

}  // namespace cementite::detail
