// The program that runs VTK's readers, with checks for damage that VTK itself overlooks. Its
// arguments are the file's extension, the file, and the file for the VtkDataSet that it replies.

#include <sys/resource.h>
#include <unistd.h>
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
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/fem/readers/vtk/grid_mark.hpp"
#include "cementite/fem/readers/vtk/vtk_data_set.hpp"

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
    cause = cause.substr(0, cause.find(" for file: "));  // VTK knows only the copy in memory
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
void check_no_cells_left(vtkXMLDataParser& parser, const char* path) {
  std::ifstream file(path, std::ios::binary);
  parser.SetStream(&file);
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

template <class Reader>
vtkSmartPointer<vtkDataSet> read_xml(const char* path) {
  Reader* reader = Reader::New();  // never freed, since an exception may leave it half updated
  reader->SetFileName(path);
  reader->UpdateInformation();
  check_pieces(*reader, std::filesystem::file_size(path));
  reader->Update();
  check_no_cells_left(*reader->GetXMLParser(), path);
  return reader->GetOutputAsDataSet();
}

vtkSmartPointer<vtkDataSet> read_legacy(const char* path) {
  vtkDataSetReader* reader = vtkDataSetReader::New();
  reader->SetFileName(path);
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

VtkDataSet read_data_set(std::string_view extension, const char* path) {
  vtkOutputWindow::SetInstance(new ThrowingOutputWindow);
  VtkDataSet failed;
  try {
    const auto set = extension == ".vtu"   ? read_xml<vtkXMLUnstructuredGridReader>(path)
                     : extension == ".vtp" ? read_xml<vtkXMLPolyDataReader>(path)
                                           : read_legacy(path);
    if (set != nullptr) return copy_arrays(*set);
    failed.error = "VTK finds no mesh in the file; export one as an unstructured grid";
  } catch (const InputError& error) {
    failed.error = error.what();
  }
  return failed;
}

template <class Resource>
void lower_limit(Resource resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

/// A wrong count must not take the machine's time and memory, nor a crash leave a core file.
void limit_resources(std::size_t file_bytes) {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  lower_limit(RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + (1U << 30) + 1000 * file_bytes);
  lower_limit(RLIMIT_CPU, 10 + file_bytes / 100'000);
  lower_limit(RLIMIT_CORE, 0);
}

void write_reply(VtkDataSet set, const char* path) {
  std::ofstream reply(path, std::ios::binary);
  set.transfer_all([&](const auto& array) {
    const std::size_t size = array.size();
    reply.write(reinterpret_cast<const char*>(&size), sizeof size);
    return reply.write(reinterpret_cast<const char*>(array.data()), size * sizeof(array[0])).good();
  });
}

}  // namespace
}  // namespace cementite::detail

// Any other exception ends the program without a reply, as a crash does.
// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  using namespace cementite::detail;
  // The streams are the driver's, which must not show VTK's log or a crash.
  if (argc != 4 || std::freopen("/dev/null", "w", stdout) == nullptr ||
      std::freopen("/dev/null", "w", stderr) == nullptr)
    return EXIT_FAILURE;
  limit_resources(std::filesystem::file_size(argv[2]));
  write_reply(read_data_set(argv[1], argv[2]), argv[3]);
  std::_Exit(EXIT_SUCCESS);  // without VTK's clean-up, or a sanitizer's search for leaks
}
