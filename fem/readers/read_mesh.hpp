#pragma once

// Reads a mesh file into host arrays.

#include <filesystem>

#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/fem/readers/read_options.hpp"

namespace cementite {

/// Reads a Gmsh (.msh), Abaqus (.inp), VTK (.vtu, .vtp, .vtk) or Exodus II (.exo, .e, .g) file, on
/// the host. The extension selects the format.
///
/// Nodes and cells keep the file's order. Groups, sets and surfaces become cell, facet and node
/// sets. Unambiguous faults, such as inverted or repeated cells, are mended. Throws an InputError
/// for an ambiguous fault that `options` do not settle, and for a damaged or unsupported file.
/// Throws a MemoryError if the host runs out of memory. See docs/reference/mesh-files.md.
MeshData read_mesh(const std::filesystem::path& path, const ReadOptions& options = {});

/// Whether this build has the VTK library, without which VTK files are an InputError.
bool can_read_vtk();

/// Whether this build has netCDF, without which Exodus files are an InputError.
bool can_read_exodus();

}  // namespace cementite
