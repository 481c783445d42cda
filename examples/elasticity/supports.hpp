#pragma once

// Whether supports keep a mesh from moving as a rigid body.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace elasticity {

struct LooseBody {
  std::string cell;    ///< its first, in words
  bool alone = true;   ///< whether it is the whole mesh
  std::string motion;  ///< such as "move along x"
};

/// A body is cells that shared nodes connect. Bit a of held[node] is set if it is held along axis
/// a. All parts call it together.
std::optional<LooseBody> find_loose_body(const cementite::GridBase& grid,
                                         std::vector<std::uint8_t> held);

}  // namespace elasticity
