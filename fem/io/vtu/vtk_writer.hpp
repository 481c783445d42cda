#pragma once

// Encodes arrays in VTK's XML format. This header needs no Kokkos.

#include <functional>
#include <string>
#include <vector>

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
  void write_array(const VtkArray& array, bool with_count = false);

  /// Writes the elements Points and Cells.
  void write_points(const VtkArray& points);
  void write_cells(const VtkCells& cells);

 private:
  template <class T>
  void write_values(const std::string& name, int n_components, const std::vector<T>& values,
                    bool with_count = false);

  Sink sink_;
  bool compress_;
};

}  // namespace cementite::detail
