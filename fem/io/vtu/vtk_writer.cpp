// Base64 and zlib encoding of VTK's binary arrays, and escaping of names for XML.

#include "cementite/fem/io/vtu/vtk_writer.hpp"

#include <resolv.h>

#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"

#ifdef CEMENTITE_HAVE_ZLIB
#include <zlib.h>
#endif

namespace cementite::detail {
namespace {

using Sink = VtkWriter::Sink;

// The C library's encoder of base64 is in its resolver.
void write_base64(const Sink& sink, std::span<const std::byte> bytes) {
  constexpr std::size_t groups_per_block = 4096;
  char block[4 * groups_per_block + 1];
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), 3 * groups_per_block);
    const std::size_t length =
        b64_ntop(reinterpret_cast<const unsigned char*>(bytes.data()), count, block, sizeof block);
    sink({block, length});
    bytes = bytes.subspan(count);
  }
}

// VTK expects the byte count and the data as one base64 stream. The 8-byte count is encoded with
// the first data byte, which makes whole groups of 3 and so needs no padding.
void write_plain(const Sink& sink, std::span<const std::byte> bytes) {
  const std::uint64_t size = bytes.size();
  const std::size_t borrowed = bytes.empty() ? 0 : 1;
  std::byte head[sizeof size + 1] = {};
  std::copy_n(std::as_bytes(std::span(&size, 1)).begin(), sizeof size, head);
  if (borrowed > 0) head[sizeof size] = bytes[0];
  write_base64(sink, {head, sizeof size + borrowed});
  write_base64(sink, bytes.subspan(borrowed));
}

#ifdef CEMENTITE_HAVE_ZLIB
// VTK expects two base64 streams: a header with the sizes of the blocks, and then the blocks.
void write_compressed(const Sink& sink, std::span<const std::byte> bytes) {
  constexpr std::size_t block_size = 1 << 18;
  std::vector<std::uint64_t> head = {(bytes.size() + block_size - 1) / block_size, block_size,
                                     bytes.size() % block_size};
  std::vector<Bytef> block(compressBound(block_size)), blocks;
  for (std::size_t first = 0; first < bytes.size(); first += block_size) {
    uLongf size = block.size();
    if (compress2(block.data(), &size, reinterpret_cast<const Bytef*>(&bytes[first]),
                  std::min(block_size, bytes.size() - first), Z_BEST_SPEED) != Z_OK) {
      throw MemoryError("zlib has run out of memory; write the VTU file without compression");
    }
    head.push_back(size);
    blocks.insert(blocks.end(), block.data(), block.data() + size);
  }
  write_base64(sink, std::as_bytes(std::span(head)));
  write_base64(sink, std::as_bytes(std::span(blocks)));
}

constexpr bool have_zlib = true;
#else
constexpr bool have_zlib = false;

void write_compressed(const Sink&, std::span<const std::byte>) {
  throw Error("this build of Cementite has no zlib");
}
#endif

}  // namespace

bool vtk_can_compress() { return have_zlib; }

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

bool survives_xml(std::string_view name) { return xml_name(name) == name; }

// The file version is 1.0, because meshio reads no later one. The point order of a Lagrange
// hexahedron depends on this version; see vtk_cell.
void VtkWriter::begin_grid(CellGeometry geometry) {
  write(text("<?xml version=\"1.0\"?>\n",
             R"(<VTKFile type="UnstructuredGrid" version="1.0" byte_order=")",
             std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
             compress_ ? R"(" compressor="vtkZLibDataCompressor)" : "",
             "\" header_type=\"UInt64\">\n", grid_mark(geometry), "\n<UnstructuredGrid>\n"));
}

void VtkWriter::begin_piece(std::size_t n_points, std::size_t n_cells) {
  write(text("<Piece NumberOfPoints=\"", std::to_string(n_points), "\" NumberOfCells=\"",
             std::to_string(n_cells), "\">\n"));
}

void VtkWriter::end_grid() { write("</Piece>\n</UnstructuredGrid>\n</VTKFile>\n"); }

// Arrays are inline and in base64, not raw and appended, so that the file is well-formed XML.
template <class T>
void VtkWriter::write_values(const std::string& name, int n_components,
                             const std::vector<T>& values, bool with_count) {
  const char* kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
  write(text("<DataArray type=\"", kind, 8 * sizeof(T), "\" Name=\"", xml_escape(name), '"'));
  if (n_components > 1) write(" NumberOfComponents=\"" + std::to_string(n_components) + '"');
  if (with_count && !values.empty())
    write(" NumberOfTuples=\"" + std::to_string(values.size() / n_components) + '"');
  write(" format=\"binary\">\n");
  (compress_ ? write_compressed : write_plain)(sink_, std::as_bytes(std::span(values)));
  write("\n</DataArray>\n");
}

void VtkWriter::write_array(const VtkArray& array, bool with_count) {
  const auto write_as = [&](const auto& values) {
    write_values(array.name, array.n_components, values, with_count);
  };
  const auto first = array.values.begin(), last = array.values.end();
  switch (array.type) {
    case VtkArray::Type::float64:
      return write_as(array.values);
    case VtkArray::Type::float32:
      return write_as(std::vector<float>(first, last));
    case VtkArray::Type::uint8:
      return write_as(std::vector<std::uint8_t>(first, last));
    case VtkArray::Type::int32:
      return write_as(std::vector<std::int32_t>(first, last));
  }
}

void VtkWriter::write_points(const VtkArray& points) {
  write("<Points>\n");
  write_array(points);
  write("</Points>\n");
}

void VtkWriter::write_cells(const VtkCells& cells) {
  write("<Cells>\n");
  write_values("connectivity", 1, cells.connectivity);
  write_values("offsets", 1, cells.ends);
  write_values("types", 1, cells.types);
  write("</Cells>\n");
}

}  // namespace cementite::detail
