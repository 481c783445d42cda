// Copies a VtkPiece that is on the host into VTK's own arrays.

#include "cementite/fem/io/vtu/vtk_grid.hpp"

#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>

#include <cstdint>
#include <cstring>
#include <mutex>

namespace cementite::detail {
namespace {

vtkSmartPointer<vtkDataArray> copy_array(const VtkArray& from) {
  constexpr int types[] = {VTK_DOUBLE, VTK_FLOAT, VTK_UNSIGNED_CHAR, VTK_INT, VTK_LONG_LONG};
  auto array = vtkSmartPointer<vtkDataArray>::Take(
      vtkDataArray::CreateDataArray(types[static_cast<int>(from.type)]));
  array->SetName(from.name.c_str());
  array->SetNumberOfComponents(from.n_components);
  array->SetNumberOfTuples(static_cast<vtkIdType>(from.n_tuples));
  if (from.n_tuples > 0)
    std::memcpy(array->GetVoidPointer(0), from.values.get(), from.bytes().size());
  return array;
}

void copy_attributes(const std::vector<VtkArray>& from, vtkDataSetAttributes& to) {
  for (const VtkArray& array : from) {
    to.AddArray(copy_array(array));
    for (int role = 0; role < vtkDataSetAttributes::NUM_ATTRIBUTES; ++role) {
      if (array.role == vtkDataSetAttributes::GetAttributeTypeAsString(role))
        to.SetActiveAttribute(array.name.c_str(), role);
    }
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
  const auto* connectivity = static_cast<const std::int32_t*>(piece.connectivity.values.get());
  const auto* ends = static_cast<const std::int64_t*>(piece.offsets.values.get());
  const auto* types = static_cast<const std::uint8_t*>(piece.types.values.get());
  grid->AllocateExact(static_cast<vtkIdType>(piece.types.n_tuples),
                      static_cast<vtkIdType>(piece.connectivity.n_tuples));
  std::vector<vtkIdType> ids;
  for (std::size_t cell = 0; cell < piece.types.n_tuples; ++cell) {
    ids.assign(connectivity + (cell > 0 ? ends[cell - 1] : 0), connectivity + ends[cell]);
    grid->InsertNextCell(types[cell], std::ssize(ids), ids.data());
  }
  copy_attributes(piece.point_data, *grid->GetPointData());
  if (piece.point_ids) grid->GetPointData()->AddArray(copy_array(*piece.point_ids));
  copy_attributes(piece.cell_data, *grid->GetCellData());
  for (const VtkArray& array : piece.field_data) grid->GetFieldData()->AddArray(copy_array(array));
  return grid;
}

}  // namespace cementite::detail
