#pragma once

// VTK's XML format with raw appended data. This header needs no Kokkos.

#include <future>
#include <span>
#include <string>
#include <vector>

#include "cementite/core/atomic_file.hpp"
#include "cementite/fem/io/vtu/vtk_piece.hpp"
#include "cementite/fem/readers/vtk/grid_mark.hpp"

namespace cementite::detail {

/// Whether this build has zlib.
bool vtk_can_compress();

/// Converts a name to text that is valid in XML. Names come from mesh files, in any encoding: one
/// that is not UTF-8 is taken as Latin-1, and control characters become spaces.
std::string xml_name(std::string_view name);

/// `xml_name(name)`, escaped for use as the value of an attribute.
std::string xml_escape(std::string_view name);

/// Whether an XML reader recovers exactly these bytes from `xml_escape(name)`.
bool survives_xml(std::string_view name);

/// The XML attributes that give an array's type, name and number of components.
std::string array_attributes(const LazyVtkArray& array);

/// An array as it lies in the file: a header of sizes, and then its bytes or its compressed blocks.
struct EncodedArray {
  std::vector<std::uint64_t> header;
  std::vector<std::span<const std::byte>> blocks;
  std::shared_ptr<const void> owner;  ///< keeps the blocks alive
};

/// A DataArray element. It is encoded on first use, and its copies share the result.
struct AppendedArray {
  std::string attributes;
  std::size_t plain_size = 0;  ///< in bytes, without the header and before compression
  std::shared_future<EncodedArray> encoded;
};

AppendedArray appended_array(const LazyVtkArray& array, bool compress);

/// The arrays of the element Cells.
std::vector<AppendedArray> appended_cells(const std::shared_ptr<const VtkCells>& cells,
                                          bool compress);

/// The content of a .vtu file. It refers to host data only.
struct VtuDocument {
  struct Element {
    std::string name;
    std::string attributes;
    std::vector<AppendedArray> arrays;
  };

  CellGeometry geometry = CellGeometry::linear;
  bool compress = false;
  std::size_t n_points = 0;
  std::size_t n_cells = 0;
  std::vector<AppendedArray> field_data = {};
  std::vector<Element> piece = {};
};

/// Encodes the arrays and writes the file, releasing each array once it is written.
void write_document(VtuDocument document, AtomicFile& file);

}  // namespace cementite::detail
