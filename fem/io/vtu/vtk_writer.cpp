// Lays out a .vtu file, and escapes names for XML.

#include "cementite/fem/io/vtu/vtk_writer.hpp"

#include <algorithm>
#include <bit>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/fem/io/vtu/deflate.hpp"
#include "cementite/fem/readers/vtk/grid_mark.hpp"

namespace cementite::detail {
namespace {

// An array as it lies in the file: a header of sizes, and then its bytes or its compressed blocks.
struct AppendedArray {
  const VtkArray* array;
  std::vector<std::uint64_t> header;
  std::shared_ptr<DeflatedOnce> deflated;
  std::size_t size;
};

// With compression, the header holds the number of blocks, their plain size, that of the last if it
// is shorter, and then each compressed size.
AppendedArray append_array(const VtkArray& array, bool compress, const Download& download) {
  const std::size_t plain = array.bytes().size();
  if (!compress) return {&array, {plain}, nullptr, sizeof(std::uint64_t) + plain};
  constexpr std::size_t block_size = 1 << 18;
  const auto once = array.deflated ? array.deflated : std::make_shared<DeflatedOnce>();
  const std::scoped_lock lock(once->mutex);
  if (!once->blocks) once->blocks = deflate_blocks(array.bytes(), block_size, &download);
  AppendedArray appended{&array, {once->blocks->size(), block_size, plain % block_size}, once, 0};
  for (const auto& block : *once->blocks) {
    appended.header.push_back(block.size());
    appended.size += block.size();
  }
  appended.size += std::span(appended.header).size_bytes();
  return appended;
}

std::string array_attributes(const VtkArray& array) {
  constexpr const char* types[] = {"Float64", "Float32", "UInt8", "Int32", "Int64"};
  std::string xml = text(" type=\"", types[static_cast<int>(array.type)], "\" Name=\"",
                         xml_escape(array.name), '"');
  if (array.n_components > 1)
    xml += text(" NumberOfComponents=\"", std::to_string(array.n_components), '"');
  // ParaView would call unnamed components XX, YY and so on.
  for (int c = 0; array.mimics_tensor && c < array.n_components; ++c)
    xml += text(" ComponentName", c, "=\"", c, '"');
  return xml;
}

std::string role_attributes(const std::vector<VtkArray>& arrays) {
  std::string xml;
  for (const char* role : {"Scalars", "Tensors", "Vectors"}) {
    const auto found = std::ranges::find(arrays, role, &VtkArray::role);
    if (found != arrays.end()) xml += text(' ', role, "=\"", xml_escape(found->name), '"');
  }
  return xml;
}

struct XmlElement {
  std::string name;
  std::string attributes = {};
  std::vector<AppendedArray> arrays = {};
};

// The XML before the appended data, in which the first array of the XML lies last, and ends at
// `end`. The file version is 1.0, because meshio reads no later one. The point order of a Lagrange
// hexahedron depends on this version; see vtk_cell.
std::string document_xml(const VtkPiece& piece, const std::vector<XmlElement>& elements,
                         bool compress, std::size_t end) {
  std::string xml = text(
      "<?xml version=\"1.0\"?>\n", R"(<VTKFile type="UnstructuredGrid" version="1.0" byte_order=")",
      std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
      compress ? R"(" compressor="vtkZLibDataCompressor)" : "", "\" header_type=\"UInt64\">\n",
      grid_mark(piece.geometry), "\n<UnstructuredGrid>\n");
  for (const XmlElement& element : elements) {
    if (element.name == "PointData") {
      xml += text("<Piece NumberOfPoints=\"", std::to_string(piece.points.n_tuples),
                  "\" NumberOfCells=\"", std::to_string(piece.types.n_tuples), "\">\n");
    }
    xml += text('<', element.name, element.attributes, ">\n");
    for (const AppendedArray& appended : element.arrays) {
      end -= appended.size;
      xml += text("<DataArray", array_attributes(*appended.array));
      // In field data, nothing else gives an array's length.
      if (element.name == "FieldData")
        xml += text(" NumberOfTuples=\"", std::to_string(appended.array->n_tuples), '"');
      xml += text(R"( format="appended" offset=")", std::to_string(end), "\"/>\n");
    }
    xml += text("</", element.name, ">\n");
  }
  return xml + "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_";
}

}  // namespace

std::string xml_name(std::string_view name) {
  std::string held = to_utf8(name, "UTF-8") ? std::string(name) : *to_utf8(name, "ISO-8859-1");
  // XML has no way to spell most control characters.
  std::ranges::replace_if(
      held, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return held;
}

std::string xml_escape(std::string_view name) {
  std::string escaped;
  for (const char c : xml_name(name)) {
    const bool markup = c == '<' || c == '>' || c == '&' || c == '"';
    escaped += markup ? text("&#", int{c}, ';') : std::string(1, c);
  }
  return escaped;
}

void require_xml_name(const std::filesystem::path& path) {
  if (const std::string name = path.filename().string(); xml_name(name) == name) return;
  throw InputError(text("cannot write '", path.string(), "': XML cannot hold this file name; ",
                        "choose one in UTF-8, without control characters"));
}

// The point ids are not declared, since only some pieces may have them.
std::string pvtu_declarations(const VtkPiece& piece) {
  const auto declare = [](const char* element, const std::vector<VtkArray>& arrays) {
    std::string xml = text('<', element, role_attributes(arrays), ">\n");
    for (const VtkArray& array : arrays)
      xml += text("<PDataArray", array_attributes(array), "/>\n");
    return text(xml, "</", element, ">\n");
  };
  return declare("PPointData", piece.point_data) + declare("PCellData", piece.cell_data);
}

// The arrays are stored in the reverse of their order in the XML. meshio walks through the data,
// takes the first element with the offset at hand, and overwrites that element's offset. In any
// other order, an overwritten offset could equal a later one, and meshio would mix up the arrays.
void write_vtu_piece(const VtkPiece& piece, bool compress, Download& download, AtomicFile& file) {
  std::vector<XmlElement> elements;
  std::size_t size = 0;
  const auto add = [&](const VtkArray& array) {
    size += elements.back().arrays.emplace_back(append_array(array, compress, download)).size;
  };
  if (!piece.field_data.empty()) elements.push_back({"FieldData"});
  std::ranges::for_each(piece.field_data, add);
  elements.push_back({"PointData", role_attributes(piece.point_data)});
  std::ranges::for_each(piece.point_data, add);
  if (piece.point_ids) add(*piece.point_ids);
  elements.push_back({"CellData", role_attributes(piece.cell_data)});
  std::ranges::for_each(piece.cell_data, add);
  elements.push_back({"Points"});
  add(piece.points);
  elements.push_back({"Cells"});
  for (const VtkArray* array : {&piece.connectivity, &piece.offsets, &piece.types}) add(*array);

  const std::string head = document_xml(piece, elements, compress, size);
  constexpr std::string_view tail = "\n</AppendedData>\n</VTKFile>\n";
  file.reserve(head.size() + size + tail.size());
  file.write(head);
  const auto write = [&](Download::Bytes bytes) {
    file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  for (auto element = elements.rbegin(); element != elements.rend(); ++element) {
    for (auto at = element->arrays.rbegin(); at != element->arrays.rend(); ++at) {
      write(std::as_bytes(std::span(at->header)));
      if (at->deflated) {
        for (const auto& block : *at->deflated->blocks) write(block);
      } else {
        download.stream(at->array->bytes(), write);
      }
    }
  }
  file.write(tail);
}

}  // namespace cementite::detail
