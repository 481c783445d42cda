#pragma once

#include <filesystem>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite {

/// Reads a file of Gmsh (.msh), Abaqus (.inp) or VTK (.vtu, .vtp, .vtk), on the host.
///
/// Nodes and cells keep the file's order. Groups, sets and surfaces become cell, facet and node
/// sets. Clockwise 2D cells are turned. See docs/mesh-files.md.
MeshData read_mesh(const std::filesystem::path& path);

/// Whether this build has the VTK library, without which VTK files are an InputError.
bool can_read_vtk();

}  // namespace cementite
