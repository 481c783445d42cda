#pragma once

// Maps our elements to VTK's cell types and point orders. This header needs no Kokkos.

#include <cstdint>
#include <vector>

#include "cementite/fem/elements/basis.hpp"

namespace cementite::detail {

/// The kind of VTK cells that a file needs to represent its geometry and its fields exactly.
struct VtkLayout {
  int order = 1;
  bool complete = false;  ///< whether cells of order 2 have nodes inside faces too
  bool shared = true;     ///< whether neighbours have points in common
  bool xml = true;  ///< whether the cells are for a .vtu file, and not for VTKHDF or for memory

  /// These enlarge the layout until it can represent a cell's geometry, or a field.
  void make_room_for(CellKind kind);
  void make_room_for(Family family, int field_order);

  [[nodiscard]] Family family() const {
    return order == 2 && !complete ? Family::serendipity : Family::lagrange;
  }

  friend bool operator==(const VtkLayout& a, const VtkLayout& b) {
    return a.order == b.order && a.family() == b.family() && a.shared == b.shared && a.xml == b.xml;
  }
};

struct VtkCell {
  std::uint8_t type = 0;
  const Basis* basis = nullptr;
  std::vector<int> nodes;  ///< for each of VTK's points, the node of `basis` that lies there
};

/// Returns a linear cell at order 1, a quadratic cell at order 2, and a Lagrange cell above. A
/// shape that does not support the layout's order gets its highest order.
VtkCell vtk_cell(Shape shape, const VtkLayout& layout);

struct WeightedNode {
  int node = 0;
  double weight = 0;
};

/// For each point of the cell, the functions of `basis` that are not zero there, with their values.
std::vector<std::vector<WeightedNode>> vtk_interpolation(const VtkCell& cell, const Basis& basis);

}  // namespace cementite::detail
