#pragma once

// The reader of Exodus II meshes, which uses netCDF. This header needs no netCDF.

#include <filesystem>

#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {

bool have_netcdf();

/// Element blocks become sets of elements, and side sets become surfaces. Throws an InputError if
/// the file is damaged, or if this build lacks netCDF.
FileMesh parse_exodus(const std::filesystem::path& path);

}  // namespace cementite::detail
