#include "cementite/fem/io/detail/vtk_piece.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/detail/output_file.hpp"

namespace cementite::detail {
namespace {

// The length of the well-formed UTF-8 character of several bytes that starts `s`; else 0.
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

// Names come from mesh files, in any encoding: bytes that are not UTF-8 are taken for Latin-1.
std::string escape(std::string_view name) {
  std::string escaped;
  while (!name.empty()) {
    const int c = static_cast<unsigned char>(name[0]);
    const std::size_t length = utf8_length(name);
    if (length > 0) {
      escaped += name.substr(0, length);
    } else if (c < ' ') {
      escaped += ' ';  // XML has no way to spell most control characters
    } else if (c > '~' || c == '<' || c == '>' || c == '&' || c == '"') {
      escaped += text("&#", c, ';');
    } else {
      escaped += name[0];
    }
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return escaped;
}

void write_base64(OutputFile& file, std::span<const std::byte> bytes) {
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
    file.write({block, length});
    bytes = bytes.subspan(count);
  }
}

// Arrays are inline and in base64, not raw and appended, so that the file is well-formed XML.
template <class T>
void write_array(OutputFile& file, const std::string& name, int n_components,
                 const std::vector<T>& values) {
  const char* kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
  file.write(text("<DataArray type=\"", kind, std::to_string(8 * sizeof(T)), "\" Name=\"",
                  escape(name), '"'));
  if (n_components > 1) file.write(" NumberOfComponents=\"" + std::to_string(n_components) + '"');
  file.write(" format=\"binary\">\n");

  // The byte count and the bytes are one stream: the first byte fills the count's last group.
  const auto bytes = std::as_bytes(std::span(values));
  const std::uint64_t size = bytes.size();
  const std::size_t borrowed = bytes.empty() ? 0 : 1;
  std::byte head[sizeof size + 1] = {};
  std::copy_n(std::as_bytes(std::span(&size, 1)).begin(), sizeof size, head);
  if (borrowed > 0) head[sizeof size] = bytes[0];
  write_base64(file, {head, sizeof size + borrowed});
  write_base64(file, bytes.subspan(borrowed));
  file.write("\n</DataArray>\n");
}

// The first scalar and the first vector are marked, so that ParaView shows them on opening.
void write_arrays(OutputFile& file, const char* element, const std::vector<VtkArray>& arrays) {
  file.write(text('<', element));
  for (const int n_components : {1, 3}) {
    const auto first = std::find_if(arrays.begin(), arrays.end(), [&](const VtkArray& array) {
      return array.n_components == n_components;
    });
    if (first == arrays.end()) continue;
    file.write(text(n_components == 1 ? " Scalars=\"" : " Vectors=\"", escape(first->name), '"'));
  }
  file.write(">\n");
  for (const VtkArray& array : arrays) {
    std::visit(
        [&](const auto& values) { write_array(file, array.name, array.n_components, values); },
        array.values);
  }
  file.write(text("</", element, ">\n"));
}

}  // namespace

void write_vtk_piece(OutputFile& file, const VtkPiece& piece) {
  // VTK renumbers the Lagrange hexahedra of files older than version 2.1.
  file.write(text("<?xml version=\"1.0\"?>\n",
                  R"(<VTKFile type="UnstructuredGrid" version="2.2" byte_order=")",
                  std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
                  "\" header_type=\"UInt64\">\n<UnstructuredGrid>\n<Piece NumberOfPoints=\"",
                  std::to_string(piece.n_points()), "\" NumberOfCells=\"",
                  std::to_string(piece.n_cells()), "\">\n"));
  write_arrays(file, "PointData", piece.point_data);
  write_arrays(file, "CellData", piece.cell_data);

  file.write("<Points>\n");
  write_array(file, "Points", 3, piece.points);
  file.write("</Points>\n<Cells>\n");
  write_array(file, "connectivity", 1, piece.connectivity);
  std::vector<std::int64_t> ends(piece.n_cells());
  for (std::size_t cell = 0; cell < ends.size(); ++cell) {
    ends[cell] = static_cast<std::int64_t>((cell + 1) * piece.points_per_cell);
  }
  write_array(file, "offsets", 1, ends);
  write_array(file, "types", 1, std::vector<std::uint8_t>(piece.n_cells(), piece.cell_type));
  file.write("</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
}

}  // namespace cementite::detail
