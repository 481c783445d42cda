// Lays out a .vtu file, compresses its arrays, and escapes names for XML.

#include "cementite/fem/io/vtu/vtk_writer.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <type_traits>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"

#ifdef CEMENTITE_HAVE_ZLIB
#include <zlib.h>
#endif

namespace cementite::detail {
namespace {

#ifdef CEMENTITE_HAVE_ZLIB
// The header holds the number of blocks, their plain size, that of the last if it is shorter, and
// then each compressed size.
EncodedArray compress_blocks(std::span<const std::byte> bytes) {
  constexpr std::size_t block_size = 1 << 18;
  const std::size_t n_blocks = (bytes.size() + block_size - 1) / block_size;
  const auto blocks = std::make_shared<std::vector<std::vector<Bytef>>>(n_blocks);
  // Blocks differ in cost, so each thread takes the next one that is free.
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    BulkVector<Bytef> buffer(compressBound(block_size));
    for (std::size_t k = next++; k < n_blocks; k = next++) {
      const std::size_t first = k * block_size;
      uLongf size = buffer.size();
      if (compress2(buffer.data(), &size, reinterpret_cast<const Bytef*>(&bytes[first]),
                    std::min(block_size, bytes.size() - first), Z_BEST_SPEED) != Z_OK) {
        throw MemoryError("zlib has run out of memory; write the VTU file without compression");
      }
      (*blocks)[k].assign(buffer.data(), buffer.data() + size);
    }
  };
  std::vector<std::future<void>> workers(std::min<std::size_t>(host_threads(), n_blocks));
  for (std::size_t k = 0; k < workers.size(); ++k)
    workers[k] = std::async(k == 0 ? std::launch::deferred : std::launch::async, work);
  for (auto& worker : workers) worker.get();

  EncodedArray encoded{{n_blocks, block_size, bytes.size() % block_size}, {}, blocks};
  for (const auto& block : *blocks) {
    encoded.header.push_back(block.size());
    encoded.blocks.push_back(std::as_bytes(std::span(block)));
  }
  return encoded;
}

constexpr bool have_zlib = true;
#else
constexpr bool have_zlib = false;

EncodedArray compress_blocks(std::span<const std::byte>) {
  throw Error("this build of Cementite has no zlib");
}
#endif

template <class T>
std::string attributes_of(const std::string& name, int n_components) {
  const char* kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
  return text(
      " type=\"", kind, 8 * sizeof(T), "\" Name=\"", xml_escape(name), '"',
      n_components > 1 ? " NumberOfComponents=\"" + std::to_string(n_components) + '"' : "");
}

// Calls `use` with a zero of the C++ type that `type` names.
template <class Use>
auto with_value_type(VtkArray::Type type, const Use& use) {
  if (type == VtkArray::Type::float32) return use(float{});
  if (type == VtkArray::Type::uint8) return use(std::uint8_t{});
  if (type == VtkArray::Type::int32) return use(std::int32_t{});
  return use(double{});
}

// `make` returns a shared pointer to `size` values of type T.
template <class T, class Make>
AppendedArray encode_later(std::string attributes, std::size_t size, bool compress, Make make) {
  auto encode = [size, compress, make = std::move(make)]() -> EncodedArray {
    const std::shared_ptr<const BulkVector<T>> values = make();
    if (values->size() != size)
      throw Error(text("a VTU array has ", values->size(), " values in place of ", size));
    const auto bytes = std::as_bytes(std::span(*values));
    if (compress) return compress_blocks(bytes);
    return {{bytes.size()}, {bytes}, values};
  };
  return {std::move(attributes), size * sizeof(T),
          std::async(std::launch::deferred, std::move(encode))};
}

template <class T>
AppendedArray cell_array(const char* name, const std::shared_ptr<const VtkCells>& cells,
                         const BulkVector<T>& member, bool compress) {
  const std::shared_ptr<const BulkVector<T>> values(cells, &member);
  return encode_later<T>(attributes_of<T>(name, 1), member.size(), compress,
                         [values] { return std::shared_ptr(values); });
}

// Only compression makes it necessary to encode the array to learn its size.
std::size_t size_in_file(const AppendedArray& array, bool compress) {
  if (!compress) return sizeof(std::uint64_t) + array.plain_size;
  const EncodedArray& encoded = array.encoded.get();
  std::size_t size = std::span(encoded.header).size_bytes();
  for (const auto& block : encoded.blocks) size += block.size();
  return size;
}

// The XML before the appended data, in which the first array of the XML lies last, and ends at
// `end`. The file version is 1.0, because meshio reads no later one. The point order of a Lagrange
// hexahedron depends on this version; see vtk_cell.
std::string document_xml(const VtuDocument& document, std::size_t end) {
  std::string xml = text(
      "<?xml version=\"1.0\"?>\n", R"(<VTKFile type="UnstructuredGrid" version="1.0" byte_order=")",
      std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
      document.compress ? R"(" compressor="vtkZLibDataCompressor)" : "",
      "\" header_type=\"UInt64\">\n", grid_mark(document.geometry), "\n<UnstructuredGrid>\n");
  const auto add = [&](const VtuDocument::Element& element) {
    xml += text('<', element.name, element.attributes, ">\n");
    for (const AppendedArray& array : element.arrays) {
      end -= size_in_file(array, document.compress);
      xml += text("<DataArray", array.attributes, R"( format="appended" offset=")",
                  std::to_string(end), "\"/>\n");
    }
    xml += text("</", element.name, ">\n");
  };
  if (!document.field_data.empty()) add({"FieldData", "", document.field_data});
  xml += text("<Piece NumberOfPoints=\"", std::to_string(document.n_points), "\" NumberOfCells=\"",
              std::to_string(document.n_cells), "\">\n");
  for (const auto& element : document.piece) add(element);
  return xml + "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_";
}

void write_encoded(const EncodedArray& encoded, AtomicFile& file) {
  const auto write = [&](std::span<const std::byte> bytes) {
    if (!bytes.empty()) file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  write(std::as_bytes(std::span(encoded.header)));
  for (const auto& block : encoded.blocks) write(block);
}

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

std::string array_attributes(const LazyVtkArray& array) {
  return with_value_type(array.type, [&](auto zero) {
    return attributes_of<decltype(zero)>(array.name, array.n_components);
  });
}

AppendedArray appended_array(const LazyVtkArray& array, bool compress) {
  return with_value_type(array.type, [&]<class T>(T) {
    return encode_later<T>(array_attributes(array), array.n_tuples * array.n_components, compress,
                           [values = array.values] {
                             if constexpr (std::is_same_v<T, double>) {
                               return std::make_shared<BulkVector<T>>(values());
                             } else {
                               return std::make_shared<BulkVector<T>>(bulk_copy<T>(values()));
                             }
                           });
  });
}

std::vector<AppendedArray> appended_cells(const std::shared_ptr<const VtkCells>& cells,
                                          bool compress) {
  return {cell_array("connectivity", cells, cells->connectivity, compress),
          cell_array("offsets", cells, cells->ends, compress),
          cell_array("types", cells, cells->types, compress)};
}

// The arrays are stored in the reverse of their order in the XML. meshio walks through the data,
// takes the first element with the offset at hand, and overwrites that element's offset. In any
// other order, an overwritten offset could equal a later one, and meshio would mix up the arrays.
void write_document(VtuDocument document, AtomicFile& file) {
  std::vector<AppendedArray> arrays = document.field_data;
  for (const auto& element : document.piece)
    arrays.insert(arrays.end(), element.arrays.begin(), element.arrays.end());
  std::size_t size = 0;
  for (const AppendedArray& array : arrays) size += size_in_file(array, document.compress);
  file.write(document_xml(document, size));
  document = {};

  // A large array is written while the next one is evaluated.
  constexpr std::size_t least_for_thread = 1 << 20;
  std::future<void> writing;
  for (; !arrays.empty(); arrays.pop_back()) {
    const AppendedArray& array = arrays.back();
    const EncodedArray& encoded = array.encoded.get();
    if (writing.valid()) writing.get();
    if (array.plain_size < least_for_thread || host_threads() == 1) {
      write_encoded(encoded, file);
    } else {
      writing = std::async(std::launch::async, [encoded, &file] { write_encoded(encoded, file); });
    }
  }
  if (writing.valid()) writing.get();
  file.write("\n</AppendedData>\n</VTKFile>\n");
}

}  // namespace cementite::detail
