#pragma once

// VTK trusts the counts and offsets in a file, so a damaged file can crash it or exhaust the
// memory. Its readers therefore run in a program of their own, vtk_program.cpp. This header needs
// no VTK.

#include <string>
#include <string_view>

#include "cementite/core/files/input_file.hpp"
#include "cementite/fem/readers/vtk/vtk_data_set.hpp"

namespace cementite::detail {

/// The bytes of that program's executable, or none in a build without VTK. The library carries them
/// so that a driver works wherever it is copied to, with no second file to find.
std::string_view vtk_program();

inline bool have_vtk_library() { return !vtk_program().empty(); }

/// Reads the rest of `file`, whose `extension` is .vtu, .vtp or .vtk. Throws an InputError if VTK
/// refuses the file or breaks down on it.
VtkDataSet read_with_vtk_library(InputFile& file, const std::string& extension);

}  // namespace cementite::detail
