#pragma once

// Encodes arrays in VTK's XML format. This header needs no Kokkos.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "cementite/fem/readers/vtk/grid_mark.hpp"

namespace cementite::detail {

/// Whether this build has zlib.
bool vtk_can_compress();

/// Converts a name to text that is valid in XML. Names come from mesh files, in any encoding: bytes
/// that are not UTF-8 are taken as Latin-1, and control characters become spaces.
std::string xml_name(std::string_view name);

/// `xml_name(name)`, escaped for use as the value of an attribute.
std::string xml_escape(std::string_view name);

/// Whether an XML reader recovers exactly these bytes from `xml_escape(name)`.
bool survives_xml(std::string_view name);

/// Selects columns: returns [row][chosen.size()] from `values` of shape [row][width]. A `chosen`
/// entry of -1 gives a column of zeros.
std::vector<double> take_components(std::vector<double> values, int width,
                                    const std::vector<int>& chosen);

/// Streams the XML of an unstructured grid to a sink.
class VtkWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  VtkWriter(Sink sink, bool compress) : sink_(std::move(sink)), compress_(compress) {}

  void write(std::string_view xml) { sink_(xml); }

  /// These write the tags before and after the arrays.
  void begin_grid(CellGeometry geometry);
  void begin_piece(std::size_t n_points, std::size_t n_cells);
  void end_grid();

  /// Writes a DataArray element. Set `with_count` in FieldData, where nothing else gives the
  /// array's length.
  template <class T>
  void write_array(const std::string& name, int n_components, const std::vector<T>& values,
                   bool with_count = false) {
    const char* kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
    write_bytes(kind + std::to_string(8 * sizeof(T)), name, n_components,
                std::as_bytes(std::span(values)), with_count ? values.size() / n_components : 0);
  }

 private:
  void write_bytes(const std::string& type, const std::string& name, int n_components,
                   std::span<const std::byte> bytes, std::size_t count);

  Sink sink_;
  bool compress_;
};

}  // namespace cementite::detail
