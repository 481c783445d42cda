#pragma once

// Builds VTK's grid in memory.

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include "cementite/fem/io/vtu/vtk_piece.hpp"

namespace cementite::detail {

vtkSmartPointer<vtkUnstructuredGrid> make_vtk_grid(const VtkPiece& piece);

}  // namespace cementite::detail
