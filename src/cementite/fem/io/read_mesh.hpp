#pragma once

#include <filesystem>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite {

/// Reads a Gmsh file (.msh), on the host. See docs/mesh-files.md.
///
/// Nodes and cells keep the file's order. Physical groups become cell, facet and node sets; one
/// without a name is called by its number, as in "#7". Clockwise 2D cells are turned.
MeshData read_mesh(const std::filesystem::path& path);

}  // namespace cementite
