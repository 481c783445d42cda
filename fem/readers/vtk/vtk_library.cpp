// Runs VTK's readers, with checks for damage that VTK itself overlooks. A build without VTK gets
// stubs.

#include "cementite/fem/readers/vtk/vtk_library.hpp"

#ifndef CEMENTITE_HAVE_VTK

namespace cementite::detail {

bool have_vtk_library() { return false; }

VtkDataSet read_with_vtk_library(InputFile&, const std::string&) { return {}; }

}  // namespace cementite::detail

#else

#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkDataSetReader.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkOutputWindow.h>
#include <vtkPointData.h>
#include <vtkSmartPointer.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>
#include <vtkXMLPolyDataReader.h>
#include <vtkXMLUnstructuredGridReader.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <locale>
#include <sstream>

#include "cementite/core/error.hpp"
#include "cementite/fem/readers/vtk/grid_mark.hpp"

namespace cementite::detail {
namespace {

/// Turns VTK's first error or warning into an exception. VTK would otherwise go on with partial
/// data.
class ThrowingOutputWindow : public vtkOutputWindow {
 public:
  void DisplayText(const char* message) override {
    std::string cause = message;
    if (cause.find("with older reader version") != std::string::npos) return;
    // Drop the message's preamble: a location in VTK's source, then an object's class and address.
    cause.erase(0, cause.find('\n') + 1);
    if (const auto end = cause.find("): "); end != std::string::npos && cause.starts_with("vtk")) {
      cause.erase(0, end + 3);
    }
    throw InputError(text("VTK reports: ", printable(trimmed(cause), 300),
                          "; the file is truncated or damaged, so copy or export it again"));
  }
};

/// Refuses a file of several pieces, or with counts that are too large for its size in bytes.
void check_pieces(vtkXMLReader& reader, std::size_t bytes) {
  vtkXMLDataElement* root = reader.GetXMLParser()->GetRootElement();
  constexpr double best_compression = 2000;
  const double most =
      (root->GetAttribute("compressor") != nullptr ? best_compression : 1.0) * bytes;
  vtkXMLDataElement* set = root->FindNestedElementWithName(root->GetAttribute("type"));
  int pieces = 0;
  for (int i = 0; set != nullptr && i < set->GetNumberOfNestedElements(); ++i) {
    vtkXMLDataElement* piece = set->GetNestedElement(i);
    if (std::string_view(piece->GetName()) != "Piece") continue;
    if (++pieces > 1) {
      throw InputError(
          "the file has several pieces, which share no nodes; "
          "join them, as ParaView's Clean to Grid does");
    }
    for (const char* count :
         {"NumberOfPoints", "NumberOfCells", "NumberOfPolys", "NumberOfLines"}) {
      if (double value = 0; piece->GetScalarAttribute(count, value) != 0 && value > most) {
        throw InputError(text(count, " is ", printable(piece->GetAttribute(count)),
                              ", but the file has only ", bytes,
                              " bytes; it is truncated or damaged, so copy or export it again"));
      }
    }
  }
}

/// Refuses a file whose arrays hold more cells than its piece announces. VTK would silently drop
/// those cells.
void check_no_cells_left(vtkXMLDataParser& parser, InputFile& file) {
  std::ifstream plain(file.name(), std::ios::binary);
  std::istringstream decoded(
      std::string(file.has_byte_order_mark() ? file.ahead(file.left()) : ""));
  parser.SetStream(file.has_byte_order_mark() ? static_cast<std::istream*>(&decoded) : &plain);
  vtkXMLDataElement* piece = parser.GetRootElement()->LookupElementWithName("Piece");
  if (piece == nullptr) return;
  for (const char* list : {"Cells", "Polys", "Lines", "Verts", "Strips"}) {
    vtkXMLDataElement* cells = piece->FindNestedElementWithName(list);
    if (cells == nullptr) continue;
    vtkXMLDataElement* ends =
        cells->FindNestedElementWithNameAndAttribute("DataArray", "Name", "offsets");
    const std::string attribute = text("NumberOf", list);
    long long count = 0;
    int type = 0;
    piece->GetScalarAttribute(attribute.c_str(), count);
    if (count <= 0 || ends == nullptr || ends->GetWordTypeAttribute("type", type) == 0) continue;
    std::int64_t last[2];
    long long offset = 0;
    const char* format = ends->GetAttribute("format");
    const bool ascii = format == nullptr || std::string_view(format) != "binary";
    const std::size_t found =
        ends->GetScalarAttribute("offset", offset) != 0
            ? parser.ReadAppendedData(offset, last, count - 1, 2, type)
            : parser.ReadInlineData(ends, ascii ? 1 : 0, last, count - 1, 2, type);
    if (found < 2) continue;
    throw InputError(text(attribute, " is ", count,
                          ", but the file holds more; it is damaged, so export it again"));
  }
}

/// VTK knows no byte order marks, so it gets such a file as a string.
template <class Reader>
void give_file(Reader& reader, InputFile& file) {
  if (!file.has_byte_order_mark()) return reader.SetFileName(file.name().c_str());
  reader.ReadFromInputStringOn();
  reader.SetInputString(std::string(file.ahead(file.left())));
}

template <class Reader>
vtkSmartPointer<vtkDataSet> read_xml(InputFile& file) {
  Reader* reader = Reader::New();  // never freed, since the child process exits after the read
  give_file(*reader, file);
  reader->UpdateInformation();
  check_pieces(*reader, file.left());
  reader->Update();
  check_no_cells_left(*reader->GetXMLParser(), file);
  return reader->GetOutputAsDataSet();
}

vtkSmartPointer<vtkDataSet> read_legacy(InputFile& file) {
  vtkDataSetReader* reader = vtkDataSetReader::New();
  give_file(*reader, file);
  reader->ReadAllScalarsOn();
  reader->Update();
  return reader->GetOutput();
}

/// The array as integers. Empty unless it holds one whole number for each of `count` tuples.
std::vector<GlobalIndex> whole_numbers(vtkDataArray* array, vtkIdType count) {
  if (array == nullptr || array->GetNumberOfComponents() != 1 ||
      array->GetNumberOfTuples() != count)
    return {};
  std::vector<GlobalIndex> numbers(count);
  for (vtkIdType k = 0; k < count; ++k) {
    const double value = array->GetComponent(k, 0);
    if (value != std::round(value) || std::abs(value) > 1e15) return {};
    numbers[k] = std::llround(value);
  }
  return numbers;
}

/// Each cell's group, from the first of the customary arrays that assigns any cell to a group.
std::vector<GlobalIndex> find_groups(vtkCellData& data, vtkIdType n_cells) {
  constexpr std::string_view names[] = {"cellentityids", "gmsh:physical", "material", "materialid",
                                        "materialids",   "material_id",   "mat_id",   "attribute"};
  for (const std::string_view& name : names) {
    for (int k = 0; k < data.GetNumberOfArrays(); ++k) {
      if (data.GetArrayName(k) == nullptr || lower_case(data.GetArrayName(k)) != name) continue;
      std::vector<GlobalIndex> groups = whole_numbers(data.GetArray(k), n_cells);
      if (&name < names + 2) std::ranges::replace(groups, 0, -1);  // to Gmsh, 0 is no group
      if (std::ranges::any_of(groups, [](GlobalIndex group) { return group >= 0; })) return groups;
    }
  }
  return {};
}

VtkDataSet copy_arrays(vtkDataSet& set) {
  VtkDataSet result;
  result.points.resize(3 * set.GetNumberOfPoints());
  for (vtkIdType i = 0; i < set.GetNumberOfPoints(); ++i) set.GetPoint(i, &result.points[3 * i]);
  const vtkIdType n_cells = set.GetNumberOfCells();
  result.group_by_cell = find_groups(*set.GetCellData(), n_cells);
  result.point_ids =
      whole_numbers(set.GetPointData()->GetArray(point_id_array), set.GetNumberOfPoints());
  const vtkNew<vtkIdList> points;
  for (vtkIdType cell = 0; cell < n_cells; ++cell) {
    set.GetCellPoints(cell, points);
    result.cells.insert(result.cells.end(), {set.GetCellType(cell), points->GetNumberOfIds()});
    result.cells.insert(result.cells.end(), points->begin(), points->end());
  }
  return result;
}

}  // namespace

bool have_vtk_library() { return true; }

VtkDataSet read_with_vtk_library(InputFile& file, const std::string& extension) {
  std::locale::global(std::locale::classic());
  vtkObject::GlobalWarningDisplayOn();
  vtkOutputWindow::SetInstance(new ThrowingOutputWindow);
  VtkDataSet failed;
  try {
    const auto set = extension == ".vtu"   ? read_xml<vtkXMLUnstructuredGridReader>(file)
                     : extension == ".vtp" ? read_xml<vtkXMLPolyDataReader>(file)
                                           : read_legacy(file);
    if (set != nullptr) return copy_arrays(*set);
    failed.error = "VTK finds no mesh in the file; export one as an unstructured grid";
  } catch (const InputError& error) {
    failed.error = error.what();
  }
  return failed;
}

}  // namespace cementite::detail

#endif
