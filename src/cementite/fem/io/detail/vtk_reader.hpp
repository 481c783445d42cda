#pragma once

#include <string>

#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/fem/io/detail/input_file.hpp"

namespace cementite::detail {

/// `extension` is .vtu, .vtp or .vtk.
MeshData read_vtk(InputFile& file, const std::string& extension);

}  // namespace cementite::detail
