#pragma once

#include <functional>
#include <string>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Turns clockwise 2D cells and right-to-left lines, which renumbers their facets, and with
/// `turn_wedges` inverted wedges. Embedded cells keep their sense. It throws on a cell that is
/// collapsed, flat, tangled, inverted, or folded over its neighbour, which `describe` names.
void orient_cells(MeshData& mesh, bool turn_wedges,
                  const std::function<std::string(Index)>& describe);

}  // namespace cementite::detail
