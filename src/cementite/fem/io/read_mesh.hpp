#pragma once

#include <filesystem>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite {

/// Reads a Gmsh 4.1 file (.msh, text or binary) of first-order cells of one shape, on the host.
///
/// Nodes and cells keep the file's order. Physical groups become cell, facet and node sets; one
/// without a name is called by its number, as in "#7". Clockwise 2D cells are turned.
MeshData read_mesh(const std::filesystem::path& path);

}  // namespace cementite
