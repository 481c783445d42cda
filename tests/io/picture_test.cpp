// Pictures, as VTK's PNG reader sees them, and the grid in memory.

#include "cementite/fem/io/picture.hpp"

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/dofs/field_dofs.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "support/files.hpp"
#include "support/test.hpp"

#ifdef CEMENTITE_HAVE_VTK
#include <vtkCellData.h>
#include <vtkIdList.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPNGReader.h>
#include <vtkPointData.h>
#include <vtkXMLUnstructuredGridReader.h>

#include "cementite/fem/io/vtk_grid.hpp"
#endif

namespace cementite::test {
namespace {

template <int Dim>
VtuFile x_on(const GridBase& grid, int order = 1) {
  const DofHandler dofs(Grid<AnyCell<Dim>>(grid),
                        Field{"x", AnyInterpolation<1>{Family::lagrange, order}});
  auto u = allocate_vector(dofs);
  interpolate(
      dofs, "x", [](const Vec<3>& x) { return x[0]; }, u);
  VtuFile file(dofs);
  file.add_solution(u);
  return file;
}

#ifndef CEMENTITE_HAVE_VTK

TEST(Pictures, AreRefusedByName) {
  const VtuFile file = x_on<1>(generate_grid(context(), Shape::line, {2}));
  expect_error<InputError>([&] { write_picture("none", file); }, {"libvtk9-dev"});
  GTEST_SKIP() << "drawing needs libvtk9-dev";
}

#else

using Pixel = std::array<int, 3>;

const PictureOptions small{.width = 481, .height = 400};

class Png {
 public:
  explicit Png(const std::filesystem::path& path) {
    reader_->SetFileName(path.c_str());
    reader_->Update();
  }

  [[nodiscard]] Pixel at(int x, int y) const {
    const auto* pixel =
        static_cast<unsigned char*>(reader_->GetOutput()->GetScalarPointer(x, y, 0));
    return {pixel[0], pixel[1], pixel[2]};
  }

  /// In the columns from `left` to before `right`.
  template <class Test>
  [[nodiscard]] int count(int left, int right, const Test& test) const {
    int found = 0;
    for (int x = left; x < right; ++x) {
      for (int y = 0; y < small.height; ++y) found += test(at(x, y), x, y) ? 1 : 0;
    }
    return found;
  }

 private:
  vtkNew<vtkPNGReader> reader_;
};

bool is_blue(Pixel p, int = 0, int = 0) { return p[2] > p[0] + 60; }
bool is_red(Pixel p, int = 0, int = 0) { return p[0] > p[2] + 60; }

// The square fills 90% of its 400 columns, and the bar rows 80 to 320.
TEST(Pictures, AFlatMeshHasTheColoursOfItsBar) {
  const ScratchFolder folder;
  const auto path = write_picture(folder.path() / "x",
                                  x_on<2>(generate_grid(context(), Shape::triangle, {5})), small);
  EXPECT_EQ(folder.list(), std::vector<std::string>{"x.png"});
  const Png png(path);
  EXPECT_EQ(png.at(5, 200), (Pixel{255, 255, 255}));
  for (const double share : {0.05, 0.3, 0.5, 0.95}) {
    const Pixel body = png.at(static_cast<int>(400 * (0.05 + 0.9 * share)), 170);
    const Pixel bar = png.at(409, static_cast<int>(80 + 240 * share));
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(body[c], bar[c], 4) << share;
  }
  EXPECT_TRUE(is_blue(png.at(409, 81)) && is_red(png.at(409, 319)));
  EXPECT_GT(png.count(419, 481, [](Pixel p, int, int) { return p[0] < 128; }), 30) << "the labels";
}

TEST(Pictures, ShowEveryShapeAndTheSideThatFacesTheEye) {
  const ScratchFolder folder;
  for (const Shape shape :
       {Shape::line, Shape::tetrahedron, Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    for (const int order : {1, 2, 3}) {
      if (order == 3 && shape >= Shape::wedge) continue;
      SCOPED_TRACE(detail::text(name(shape), ", order ", order));
      const GridBase grid = generate_grid(context(), shape, {2});
      const VtuFile file = shape == Shape::line ? x_on<1>(grid, order) : x_on<3>(grid, order);
      const Png png(write_picture(folder.path() / "x", file, small));
      EXPECT_GT(png.count(0, 200, is_blue), 300);
      EXPECT_GT(png.count(200, 400, is_red), 300);
      if (shape == Shape::line) continue;
      PictureOptions from_left = small;
      from_left.view = {-1, 0, 0};
      EXPECT_GT(Png(write_picture(folder.path() / "x", file, from_left)).count(0, 400, is_blue),
                345 * 345);
    }
  }
}

TEST(Pictures, LeaveOutTheCellsBelowAThreshold) {
  const ScratchFolder folder;
  const GridBase grid = generate_grid(context(), Shape::hexahedron, {3, 1, 1});
  VtuFile file = x_on<3>(grid);
  file.add_cell_data("density", std::vector<double>{1, 0, 1});
  PictureOptions options = small;
  options.array = "density";
  const auto draw = [&] { return Png(write_picture(folder.path() / "x", file, options)); };
  EXPECT_GT(draw().count(0, 400, is_blue), 300);
  options.threshold = 0.5;
  EXPECT_EQ(draw().count(0, 400, is_blue), 0);
  EXPECT_GT(draw().count(0, 400, is_red), 300);
  options.threshold = 2;
  expect_error<InputError>(draw, {"no cell reaches"});
  options.array = "x";
  expect_error<InputError>(draw, {"cell data"});
}

TEST(Pictures, DoNotShowTheParts) {
  const ScratchFolder folder;
  const auto draw = [&](const Context& where, const char* name) {
    write_picture(folder.path() / name, x_on<3>(generate_grid(where, Shape::hexahedron, {4})),
                  small);
  };
  draw(context(), "one");
  on_devices({.devices = {0, 0, 0}}, [&](Context& part) { draw(part, "three"); });
  const Png one(folder.path() / "one.png");
  const auto differs = [&](Pixel p, int x, int y) { return std::abs(p[1] - one.at(x, y)[1]) > 3; };
  EXPECT_LT(Png(folder.path() / "three.png").count(0, small.width, differs), 10);
}

TEST(Pictures, BadRequestsNameTheirCauseAndLeaveNoFile) {
  const ScratchFolder folder;
  VtuFile file = x_on<2>(generate_grid(context(), Shape::quadrilateral, {1}));
  file.add_cell_data("$broken^", std::vector<double>{NAN});
  const auto refused = [&](const PictureOptions& options, const char* words) {
    expect_error<InputError>([&] { write_picture(folder.path() / "x", file, options); }, {words});
  };
  refused({.array = "y"}, "no array 'y'; it has x, $broken^");
  refused({.warp = "x"}, "no vector 'x'");
  refused({.view = {{0, 0, 0}}}, "not zero");
  refused({.width = 1'000'000}, "200 to 4000");
  expect_error([&] { write_picture(folder.path() / "absent/x", file); }, {"absent/x.png"});
  EXPECT_TRUE(folder.list().empty());
  EXPECT_EQ(Png(write_picture(folder.path() / "x", file, {.array = "$broken^"})).at(500, 400),
            (Pixel{255, 255, 0}));
}

TEST(VtkGrid, HoldsTheCellsAndTheFieldAtItsPoints) {
  const auto grid = to_vtk(x_on<3>(generate_grid(context(), Shape::hexahedron, {2}), 2));
  EXPECT_EQ(grid->GetNumberOfCells(), 8);
  EXPECT_EQ(grid->GetCellType(0), VTK_TRIQUADRATIC_HEXAHEDRON);
  ASSERT_EQ(grid->GetNumberOfPoints(), 125);
  for (vtkIdType point = 0; point < 125; ++point) {
    EXPECT_NEAR(grid->GetPointData()->GetArray("x")->GetTuple1(point), grid->GetPoint(point)[0],
                1e-14);
  }
}

/// Each array's name, type and role.
std::string describe_arrays(vtkFieldData& data) {
  std::string all;
  auto* attributes = vtkDataSetAttributes::SafeDownCast(&data);
  for (int k = 0; k < data.GetNumberOfArrays(); ++k) {
    vtkDataArray& array = *data.GetArray(k);
    all += detail::text(array.GetName(), ' ', array.GetDataTypeAsString(), ' ',
                        array.GetNumberOfTuples(), 'x', array.GetNumberOfComponents(), ' ',
                        attributes != nullptr ? attributes->IsArrayAnAttribute(k) : -1, '\n');
  }
  return all;
}

/// Cell by cell, so that the numbering of the points does not matter.
std::vector<double> contents(vtkUnstructuredGrid& grid) {
  std::vector<double> all;
  const auto add = [&](vtkDataArray& array, vtkIdType k) {
    for (int c = 0; c < array.GetNumberOfComponents(); ++c) all.push_back(array.GetComponent(k, c));
  };
  const vtkNew<vtkIdList> points;
  for (vtkIdType cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
    all.push_back(grid.GetCellType(cell));
    for (int k = 0; k < grid.GetCellData()->GetNumberOfArrays(); ++k)
      add(*grid.GetCellData()->GetArray(k), cell);
    grid.GetCellPoints(cell, points);
    for (const vtkIdType point : *points) {
      add(*grid.GetPoints()->GetData(), point);
      add(*grid.GetPointData()->GetArray("x"), point);
    }
  }
  return all;
}

TEST(VtkGrid, IsWhatVtkReadsFromTheFile) {
  const ScratchFolder folder;
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    for (const int order : {1, 2, 3}) {
      if (order == 3 && shape >= Shape::wedge) continue;
      SCOPED_TRACE(detail::text(name(shape), ", order ", order));
      GridBase grid = generate_grid(context(), shape, {2});
      for (int k = 0; k < 20 * order; ++k) grid.add_cell_set(detail::text("\xe4", k), {k % 8});
      VtuFile file = x_on<3>(grid, order);
      file.add_cell_data("v", std::vector<Vec<2>>(grid.n_cells(), {1, 2}));
      file.add_cell_sets();
      const vtkNew<vtkXMLUnstructuredGridReader> reader;
      reader->SetFileName(file.write(folder.path() / "x").c_str());
      reader->Update();
      vtkUnstructuredGrid& read = *reader->GetOutput();
      const auto built = to_vtk(file);
      EXPECT_EQ(describe_arrays(*built->GetPointData()), describe_arrays(*read.GetPointData()));
      EXPECT_EQ(describe_arrays(*built->GetCellData()), describe_arrays(*read.GetCellData()));
      EXPECT_EQ(describe_arrays(*built->GetFieldData()), describe_arrays(*read.GetFieldData()));
      EXPECT_EQ(contents(*built), contents(read));
    }
  }
}

#endif

}  // namespace
}  // namespace cementite::test
