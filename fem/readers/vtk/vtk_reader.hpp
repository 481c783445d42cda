#pragma once

// The reader of VTK meshes.

#include <string>

#include "cementite/core/files/input_file.hpp"
#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/fem/readers/read_options.hpp"

namespace cementite::detail {

/// Reads and checks a mesh from a file whose `extension` is .vtu, .vtp or .vtk.
MeshData read_vtk(InputFile& file, const std::string& extension, const ReadOptions& options);

}  // namespace cementite::detail
