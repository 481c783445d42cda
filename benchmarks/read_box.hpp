#pragma once

// The mesh that the readers are timed on: a unit cube of tetrahedra with a group on each side. Its
// nodes and cells come in random order, which is harder on caches than any mesh generator's, and
// its coordinates need all their digits.

#include <cstdint>
#include <filesystem>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::bench {

struct MshFormat {
  const char* name;
  bool old;  ///< MSH 2.2, and not 4.1
  bool binary;
};

/// For a box of `n` cubes along each edge.
constexpr std::int64_t n_tetrahedra(std::int64_t n) { return 6 * n * n * n; }

void write_box(const std::filesystem::path& path, int n, MshFormat format);

/// Throws an Error unless the mesh has the box's counts, volume, centroid and sides.
void check_box(const MeshData& mesh, int n);

}  // namespace cementite::bench
