#pragma once

// Passes results to a VTK pipeline of your own. Link to the target VTK::CommonDataModel of the same
// VTK that Cementite was built with.

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include "cementite/fem/io/vtu.hpp"
#include "cementite/fem/io/vtu/vtk_grid.hpp"

namespace cementite {

/// Returns the mesh and arrays of `file` as a VTK grid in memory. Collective: each part gets its
/// own cells, without the array "part".
inline vtkSmartPointer<vtkUnstructuredGrid> to_vtk(const VtuFile& file) {
  return detail::make_vtk_grid(detail::vtk_piece(file));
}

}  // namespace cementite
