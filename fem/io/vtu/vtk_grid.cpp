// Copies a VtkPiece into VTK's own arrays.

#include "cementite/fem/io/vtu/vtk_grid.hpp"

#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>

#include <mutex>

namespace cementite::detail {
namespace {

vtkSmartPointer<vtkDataArray> copy_array(const VtkArray& from) {
  constexpr int types[] = {VTK_DOUBLE, VTK_FLOAT, VTK_UNSIGNED_CHAR, VTK_INT};
  auto array = vtkSmartPointer<vtkDataArray>::Take(
      vtkDataArray::CreateDataArray(types[static_cast<int>(from.type)]));
  array->SetName(from.name.c_str());
  array->SetNumberOfComponents(from.n_components);
  const vtkIdType n_tuples = std::ssize(from.values) / from.n_components;
  array->SetNumberOfTuples(n_tuples);
  for (vtkIdType k = 0; k < n_tuples; ++k) array->SetTuple(k, &from.values[k * from.n_components]);
  return array;
}

void copy_attributes(const VtkAttributes& from, vtkDataSetAttributes& to) {
  for (const VtkArray& array : from.arrays) to.AddArray(copy_array(array));
  for (int role = 0; role < vtkDataSetAttributes::NUM_ATTRIBUTES; ++role) {
    const auto active = from.active.find(vtkDataSetAttributes::GetAttributeTypeAsString(role));
    if (active != from.active.end()) to.SetActiveAttribute(active->second.c_str(), role);
  }
}

}  // namespace

vtkSmartPointer<vtkUnstructuredGrid> make_vtk_grid(const VtkPiece& piece) {
  static std::mutex mutex;  // VTK makes its factories on first use, with no lock
  const std::scoped_lock lock(mutex);
  auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
  const vtkNew<vtkPoints> points;
  points->SetData(copy_array(piece.points));
  grid->SetPoints(points);
  const auto& [connectivity, ends, types] = piece.cells;
  grid->AllocateExact(std::ssize(types), std::ssize(connectivity));
  std::vector<vtkIdType> ids;
  for (std::size_t cell = 0; cell < types.size(); ++cell) {
    ids.assign(connectivity.begin() + (cell > 0 ? ends[cell - 1] : 0),
               connectivity.begin() + ends[cell]);
    grid->InsertNextCell(types[cell], std::ssize(ids), ids.data());
  }
  copy_attributes(piece.point_data, *grid->GetPointData());
  copy_attributes(piece.cell_data, *grid->GetCellData());
  for (const VtkArray& array : piece.field_data) grid->GetFieldData()->AddArray(copy_array(array));
  return grid;
}

}  // namespace cementite::detail
