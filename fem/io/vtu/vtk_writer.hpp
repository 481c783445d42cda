#pragma once

// VTK's XML format with raw appended data. This header needs no Kokkos.

#include <string>
#include <string_view>

#include "cementite/core/atomic_file.hpp"
#include "cementite/fem/io/vtu/download.hpp"
#include "cementite/fem/io/vtu/vtk_piece.hpp"

namespace cementite::detail {

/// Converts a name to text that is valid in XML. Names come from mesh files, in any encoding: one
/// that is not UTF-8 is taken as Latin-1, and control characters become spaces.
std::string xml_name(std::string_view name);

/// `xml_name(name)`, escaped for use as the value of an attribute.
std::string xml_escape(std::string_view name);

/// Throws an InputError unless an XML reader would recover exactly the name of this file.
void require_xml_name(const std::filesystem::path& path);

/// The elements PPointData and PCellData, which declare the arrays in a .pvtu file.
std::string pvtu_declarations(const VtkPiece& piece);

/// Writes a whole .vtu file. Any thread may call it.
void write_vtu_piece(const VtkPiece& piece, bool compress, Download& download, AtomicFile& file);

}  // namespace cementite::detail
