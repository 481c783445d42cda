// Uses VTK to extract the outer surface, and to tessellate curved cells into flat triangles.

#include "cementite/fem/io/picture/scene.hpp"

#include <vtkCell.h>
#include <vtkCellData.h>
#include <vtkDataSetSurfaceFilter.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTriangleFilter.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/fem/io/vtu/vtk_grid.hpp"

namespace cementite::detail {
namespace {

std::vector<std::string> array_names(vtkDataSet& set) {
  std::vector<std::string> names;
  for (vtkFieldData* data : std::array<vtkFieldData*, 2>{set.GetPointData(), set.GetCellData()}) {
    for (int k = 0; k < data->GetNumberOfArrays(); ++k) names.emplace_back(data->GetArrayName(k));
  }
  return names;
}

// A point or cell array seen as one scalar for each tuple: its value, or its magnitude.
class Colouring {
 public:
  Colouring(vtkDataSet& set, const std::string& name)
      : on_points_(set.GetPointData()->HasArray(name.c_str()) != 0),
        array_(on_points_ ? set.GetPointData()->GetArray(name.c_str())
                          : set.GetCellData()->GetArray(name.c_str())) {
    if (array_ != nullptr) return;
    const std::string known = join_with(array_names(set), ", ");
    throw InputError(known.empty()
                         ? "a picture needs a file that has an array"
                         : text("the picture's file has no array '", name, "'; it has ", known));
  }

  [[nodiscard]] bool on_points() const { return on_points_; }
  [[nodiscard]] int n_components() const { return array_->GetNumberOfComponents(); }
  [[nodiscard]] vtkIdType size() const { return array_->GetNumberOfTuples(); }
  [[nodiscard]] double at(vtkIdType cell, vtkIdType point) const {
    return (*this)[on_points_ ? point : cell];
  }

  double operator[](vtkIdType k) const {
    if (n_components() == 1) return array_->GetComponent(k, 0);
    double length = 0;
    for (int c = 0; c < n_components(); ++c)
      length = std::hypot(length, array_->GetComponent(k, c));
    return length;
  }

 private:
  bool on_points_;
  vtkDataArray* array_;
};

// VTK 9.1 crashes if it subdivides a curved line more than once, so lines need a lower level.
bool has_lines(vtkUnstructuredGrid& grid) {
  for (vtkIdType cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
    if (grid.GetCell(cell)->GetCellDimension() == 1) return true;
  }
  return false;
}

vtkSmartPointer<vtkUnstructuredGrid> cells_reaching(vtkUnstructuredGrid& grid,
                                                    const Colouring& colouring, double threshold) {
  auto kept = vtkSmartPointer<vtkUnstructuredGrid>::New();
  kept->SetPoints(grid.GetPoints());
  kept->GetPointData()->ShallowCopy(grid.GetPointData());
  kept->GetCellData()->CopyAllocate(grid.GetCellData());
  kept->Allocate();
  const vtkNew<vtkIdList> points;
  for (vtkIdType cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
    if (colouring[cell] < threshold) continue;
    grid.GetCellPoints(cell, points);
    const vtkIdType number = kept->InsertNextCell(grid.GetCellType(cell), points);
    kept->GetCellData()->CopyData(grid.GetCellData(), cell, number);
  }
  return kept;
}

void add_surface(vtkUnstructuredGrid& grid, const std::string& array, const std::string& warp,
                 Scene& scene) {
  const vtkNew<vtkDataSetSurfaceFilter> outside;
  outside->SetInputData(&grid);
  outside->SetNonlinearSubdivisionLevel(grid.GetNumberOfCells() < 20000 && !has_lines(grid) ? 2
                                                                                            : 1);
  const vtkNew<vtkTriangleFilter> flat;
  flat->SetInputConnection(outside->GetOutputPort());
  flat->Update();
  vtkPolyData& surface = *flat->GetOutput();
  const Colouring colouring(surface, array);
  vtkDataArray* displacements =
      warp.empty() ? nullptr : surface.GetPointData()->GetArray(warp.c_str());
  const vtkNew<vtkIdList> points;
  for (vtkIdType cell = 0; cell < surface.GetNumberOfCells(); ++cell) {
    surface.GetCellPoints(cell, points);
    if (points->GetNumberOfIds() < 2) continue;
    for (const vtkIdType point : *points) {
      SceneVertex vertex{{}, {}, colouring.at(cell, point)};
      surface.GetPoint(point, vertex.position.data());
      if (displacements != nullptr) displacements->GetTuple(point, vertex.displacement.data());
      (points->GetNumberOfIds() == 3 ? scene.triangles : scene.segments).push_back(vertex);
    }
  }
}

}  // namespace

Scene make_scene(const VtkPiece& piece, const PictureOptions& options) {
  static std::mutex mutex;  // logical devices are threads
  const std::scoped_lock lock(mutex);
  const auto grid = make_vtk_grid(piece);
  Scene scene;
  if (grid->GetNumberOfCells() == 0) return scene;
  const std::vector<std::string> names = array_names(*grid);
  const std::string array = options.array.empty() && !names.empty() ? names[0] : options.array;
  const Colouring colouring(*grid, array);
  if (!options.warp.empty()) {
    vtkDataArray* displacements = grid->GetPointData()->GetArray(options.warp.c_str());
    if (displacements == nullptr || displacements->GetNumberOfComponents() != 3) {
      throw InputError(
          text("the picture's file has no vector '", options.warp, "' at its points to warp by"));
    }
  }
  scene.title = colouring.n_components() == 1 ? array : text('|', array, '|');
  for (vtkIdType k = 0; k < colouring.size(); ++k) {
    if (const double value = colouring[k]; std::isfinite(value)) {
      scene.lowest = std::min(scene.lowest, value);
      scene.highest = std::max(scene.highest, value);
    }
  }
  if (options.threshold && colouring.on_points()) {
    throw InputError(text("a picture's threshold is for cell data, but '", array,
                          "' has its values at the points"));
  }
  const auto drawn =
      options.threshold ? cells_reaching(*grid, colouring, *options.threshold) : grid;
  if (drawn->GetNumberOfCells() > 0) add_surface(*drawn, array, options.warp, scene);
  return scene;
}

}  // namespace cementite::detail
