// Derives node permutations by identifying each node with the set of vertices that it lies between.

#include "cementite/fem/readers/detail/node_order.hpp"

#include <algorithm>

#include "cementite/fem/elements/basis.hpp"

namespace cementite::detail {
namespace {

/// For each of our nodes, a bit mask of the vertices that it lies between. The digit `bits[v]`
/// gives the bit of vertex v.
std::vector<unsigned> vertex_masks(CellKind kind, std::string_view bits) {
  std::vector<unsigned> masks;
  for (const BasisNode& node : Basis::of(kind).nodes()) {
    unsigned& mask = masks.emplace_back();
    for (std::size_t v = 0; v < bits.size(); ++v) {
      if (node.weights[v] != 0) mask |= 1U << (bits[v] - '0');
    }
  }
  return masks;
}

std::vector<int> positions(const std::vector<unsigned>& ours, const std::vector<unsigned>& theirs) {
  std::vector<int> order;
  order.reserve(ours.size());
  for (const unsigned mask : ours) {
    order.push_back(static_cast<int>(std::ranges::find(theirs, mask) - theirs.begin()));
  }
  return order;
}

}  // namespace

std::vector<int> node_order(CellKind kind, std::string_view nodes) {
  std::vector<unsigned> theirs(1);
  for (const char c : nodes) {
    if (c == ' ') {
      theirs.push_back(0);
    } else {
      theirs.back() |= 1U << (c - '0');
    }
  }
  return positions(vertex_masks(kind, kind.shape == Shape::pyramid ? "01324" : "01234567"), theirs);
}

std::vector<int> gmsh_node_order(CellKind kind) {
  constexpr std::string_view by_shape[] = {
      "0 1 01",
      "0 1 2 01 12 20",
      "0 1 2 3 01 12 23 30 0123",
      "0 1 2 3 01 12 20 03 23 13",
      "0 1 2 3 4 5 6 7 01 03 04 12 15 23 26 37 45 47 56 67 0123 0154 0374 1265 2376 4567 01234567",
      "0 1 2 3 4 5 01 02 03 12 14 25 34 35 45 0143 0253 1254",
      "0 1 2 3 4 01 03 04 12 14 23 24 34 0123"};
  return node_order(kind, by_shape[static_cast<int>(kind.shape)]);
}

std::vector<int> vtk_node_order(CellKind kind) {
  constexpr std::string_view by_shape[] = {
      "0 1 01",
      "0 1 2 01 12 20",
      "0 1 2 3 01 12 23 30 0123",
      "0 1 2 3 01 12 20 03 13 23",
      "0 1 2 3 4 5 6 7 01 12 23 30 45 56 67 74 04 15 26 37 0374 1265 0154 2376 0123 4567 01234567",
      "0 1 2 3 4 5 01 12 20 34 45 53 03 14 25 0143 1254 2035",
      "0 1 2 3 4 01 12 23 30 04 14 24 34 0123"};
  return node_order(kind, by_shape[static_cast<int>(kind.shape)]);
}

std::vector<int> mirrored_node_order(CellKind kind) {
  constexpr std::string_view by_shape[] = {"10",       "210",    "3210", "0213",
                                           "03214765", "021354", "02134"};
  const std::string_view mirror = by_shape[static_cast<int>(kind.shape)];
  return positions(vertex_masks(kind, mirror), vertex_masks(kind, "01234567"));
}

}  // namespace cementite::detail
