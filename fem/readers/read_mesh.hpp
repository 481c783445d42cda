#pragma once

#include <filesystem>

#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/fem/readers/read_options.hpp"

namespace cementite {

/// Reads a file of Gmsh (.msh), Abaqus (.inp), VTK (.vtu, .vtp, .vtk) or Exodus II (.exo, .e, .g),
/// on the host.
///
/// Nodes and cells keep the file's order. Groups, sets and surfaces become cell, facet and node
/// sets. A fault with one meaning is mended, and one with two is refused. See
/// docs/reference/mesh-files.md.
MeshData read_mesh(const std::filesystem::path& path, const ReadOptions& options = {});

/// Whether this build has the VTK library, without which VTK files are an InputError.
bool can_read_vtk();

/// The same for netCDF and Exodus files.
bool can_read_exodus();

}  // namespace cementite
