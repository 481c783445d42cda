#pragma once

// Whether supports keep a mesh from moving as a rigid body. This header needs no Kokkos.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace elasticity {

struct LooseBody {
  cementite::Index cell = 0;  ///< its first
  bool alone = true;          ///< whether it is the whole mesh
  std::string motion;         ///< such as "move along x"
};

/// A body is cells that shared nodes connect. Bit a of held[node] is set if it is held along axis
/// a.
std::optional<LooseBody> find_loose_body(const cementite::MeshData& mesh,
                                         const std::vector<std::uint8_t>& held);

}  // namespace elasticity
