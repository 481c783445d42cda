#pragma once

// VTK's XML form of arrays. This header needs no Kokkos.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace cementite::detail {

/// Whether this build has zlib.
bool vtk_can_compress();

/// Text as the value of an attribute. Names come from mesh files, in any encoding: bytes that are
/// not UTF-8 are taken for Latin-1, and control characters become spaces.
std::string xml_escape(std::string_view name);

/// Whether a reader gets these very bytes back from xml_escape.
bool survives_xml(std::string_view name);

/// Rows of `width` values as rows of the `chosen` ones, where -1 chooses a zero.
std::vector<double> take_components(std::vector<double> values, int width,
                                    const std::vector<int>& chosen);

class VtkWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  VtkWriter(Sink sink, bool compress) : sink_(std::move(sink)), compress_(compress) {}

  void write(std::string_view xml) { sink_(xml); }

  /// What stands before and after the arrays of an unstructured grid.
  void begin_grid(std::size_t n_points, std::size_t n_cells);
  void end_grid();

  template <class T>
  void write_array(const std::string& name, int n_components, const std::vector<T>& values) {
    const char* kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
    write_bytes(kind + std::to_string(8 * sizeof(T)), name, n_components,
                std::as_bytes(std::span(values)));
  }

 private:
  void write_bytes(const std::string& type, const std::string& name, int n_components,
                   std::span<const std::byte> bytes);

  Sink sink_;
  bool compress_;
};

}  // namespace cementite::detail
