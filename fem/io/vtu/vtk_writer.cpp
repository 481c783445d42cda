// Base64 and zlib encoding of VTK's binary arrays, and escaping of names for XML.

#include "cementite/fem/io/vtu/vtk_writer.hpp"

#include <algorithm>
#include <bit>

#include "cementite/core/error.hpp"

#ifdef CEMENTITE_HAVE_ZLIB
#include <zlib.h>
#endif

namespace cementite::detail {
namespace {

using Sink = VtkWriter::Sink;

// The length of the multi-byte UTF-8 character at the start of `s`, or 0 if there is none that is
// well-formed and allowed in XML.
std::size_t utf8_length(std::string_view s) {
  const auto first = static_cast<unsigned char>(s[0]);
  const std::size_t length = std::countl_one(first);
  if (length < 2 || length > 4 || length > s.size()) return 0;
  unsigned code = first & (0x7fU >> length);
  for (const unsigned char next : s.substr(1, length - 1)) {
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  constexpr unsigned least[] = {0x80, 0x800, 0x10000};
  const bool forbidden = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code >= least[length - 2] && code <= 0x10ffff && !forbidden ? length : 0;
}

void write_base64(const Sink& sink, std::span<const std::byte> bytes) {
  constexpr char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr std::size_t groups_per_block = 4096;
  char block[4 * groups_per_block];
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), 3 * groups_per_block);
    const auto at = [&](std::size_t k) {
      return k < count ? std::to_integer<unsigned>(bytes[k]) : 0U;
    };
    std::size_t length = 0;
    for (std::size_t k = 0; k < count; k += 3) {
      const unsigned group = at(k) << 16 | at(k + 1) << 8 | at(k + 2);
      for (int shift = 18; shift >= 0; shift -= 6) block[length++] = digits[group >> shift & 63];
    }
    std::fill(block + length - (3 - count % 3) % 3, block + length, '=');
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
  std::string held;
  while (!name.empty()) {
    const int c = static_cast<unsigned char>(name[0]);
    const std::size_t length = c >= ' ' && c <= '~' ? 1 : utf8_length(name);
    if (length > 0) {
      held += name.substr(0, length);
    } else if (c < 0x80) {
      held += ' ';  // XML has no way to spell most control characters
    } else {
      held += {static_cast<char>(0xc0 | c >> 6), static_cast<char>(0x80 | (c & 0x3f))};
    }
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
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

std::vector<double> take_components(std::vector<double> values, int width,
                                    const std::vector<int>& chosen) {
  if (std::ssize(chosen) == width && std::is_sorted(chosen.begin(), chosen.end())) return values;
  std::vector<double> result;
  result.reserve(values.size() / width * chosen.size());
  for (std::size_t first = 0; first < values.size(); first += width) {
    for (const int c : chosen) result.push_back(c < 0 ? 0 : values[first + c]);
  }
  return result;
}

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
void VtkWriter::write_bytes(const std::string& type, const std::string& name, int n_components,
                            std::span<const std::byte> bytes, std::size_t count) {
  write(text("<DataArray type=\"", type, "\" Name=\"", xml_escape(name), '"'));
  if (n_components > 1) write(" NumberOfComponents=\"" + std::to_string(n_components) + '"');
  if (count > 0) write(" NumberOfTuples=\"" + std::to_string(count) + '"');
  write(" format=\"binary\">\n");
  (compress_ ? write_compressed : write_plain)(sink_, bytes);
  write("\n</DataArray>\n");
}

}  // namespace cementite::detail
