#pragma once

// Exodus II, through netCDF. This header needs no netCDF.

#include <filesystem>

#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {

bool have_netcdf();

/// Blocks become sets of elements, and side sets surfaces.
FileMesh parse_exodus(const std::filesystem::path& path);

}  // namespace cementite::detail
