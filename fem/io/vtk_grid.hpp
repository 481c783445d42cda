#pragma once

// For a VTK pipeline of your own. Link to VTK::CommonDataModel, of the VTK that the build has
// found.

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include "cementite/fem/io/picture/parse_vtu.hpp"
#include "cementite/fem/io/vtu.hpp"

namespace cementite {

/// The file's mesh and arrays, in memory. On several parts, all call it together and each gets its
/// own cells, with no array `part`.
inline vtkSmartPointer<vtkUnstructuredGrid> to_vtk(const VtuFile& file) {
  return detail::parse_vtu(detail::vtu_text(file));
}

}  // namespace cementite
