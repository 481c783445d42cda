#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include <string>

namespace cementite::detail {

/// Going through the file's own text keeps one definition of cells, point orders and arrays.
vtkSmartPointer<vtkUnstructuredGrid> parse_vtu(const std::string& vtu);

}  // namespace cementite::detail
