// Builds a linear bounding volume hierarchy, by sorting the pieces by a key and splitting each
// range at the highest bit in which its keys differ.

#include "cementite/fem/readers/checks/piece_tree.hpp"

#include <algorithm>
#include <bit>

#include "cementite/core/host/chunks.hpp"

namespace cementite::detail {
namespace {

constexpr Index leaf_size = 8;

/// Moves bit k of a 20-bit number to bit 3k, for interleaving into a Morton code.
std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x1F00000000FFFF;
  bits = (bits | bits << 16) & 0x1F0000FF0000FF;
  bits = (bits | bits << 8) & 0x100F00F00F00F00F;
  bits = (bits | bits << 4) & 0x10C30C30C30C30C3;
  return (bits | bits << 2) & 0x1249249249249249;
}

}  // namespace

void PieceTree::Box::add(const Box& other) {
  for (int d = 0; d < 3; ++d) {
    lower[d] = std::min(lower[d], other.lower[d]);
    upper[d] = std::max(upper[d], other.upper[d]);
  }
}

bool PieceTree::Box::meets(const Box& other) const {
  for (int d = 0; d < 3; ++d) {
    if (lower[d] > other.upper[d] || other.lower[d] > upper[d]) return false;
  }
  return true;
}

PieceTree::Box PieceTree::box_of(const SurfacePiece& piece) {
  Box box;
  for (const Triple& x : piece.vertices()) box.add({x, x});
  const double reach = piece.tolerance + piece.chordal_error;
  return {plus_times(box.lower, -reach, {1, 1, 1}), plus_times(box.upper, reach, {1, 1, 1})};
}

PieceTree::PieceTree(const std::vector<const SurfacePiece*>& pieces,
                     const std::vector<Index>& shells) {
  Box whole;
  for (const SurfacePiece* one : pieces) whole.add({one->x[0], one->x[0]});
  const double extent = std::ranges::max(difference(whole.upper, whole.lower));
  const auto key_of = [&](const SurfacePiece& one) {
    const auto axis =
        std::ranges::max_element(one.normal, {}, [](double n) { return std::abs(n); });
    auto key = static_cast<std::uint64_t>(2 * (axis - one.normal.begin()) + (*axis > 0 ? 1 : 0))
               << 60;
    const Triple centre = difference(one.centre(), whole.lower);
    for (int d = 0; d < 3 && extent > 0; ++d) {
      key |= spread_bits(
                 static_cast<std::uint64_t>(std::clamp(centre[d] / extent, 0.0, 1.0) * 0xFFFFF))
             << d;
    }
    return key;
  };
  order_.resize(pieces.size());
  const auto first_of = [](const auto& entry) { return entry.first; };
  std::vector<Index> ends =
      map_chunks(static_cast<Index>(pieces.size()), [&](Index begin, Index end) {
        for (Index k = begin; k < end; ++k) order_[k] = {key_of(*pieces[k]), pieces[k]};
        std::ranges::sort(order_.begin() + begin, order_.begin() + end, {}, first_of);
        return end;
      });
  ends.insert(ends.begin(), 0);
  for (std::size_t width = 1; width + 1 < ends.size(); width *= 2) {
    for (std::size_t k = 0; k + width + 1 < ends.size(); k += 2 * width) {
      std::ranges::inplace_merge(order_.begin() + ends[k], order_.begin() + ends[k + width],
                                 order_.begin() + ends[std::min(k + 2 * width, ends.size() - 1)],
                                 {}, first_of);
    }
  }
  nodes_.reserve(pieces.size() / 2);
  build(0, static_cast<Index>(pieces.size()), shells);
}

Index PieceTree::build(Index begin, Index end, const std::vector<Index>& shells) {
  const auto number = static_cast<Index>(nodes_.size());
  nodes_.emplace_back();
  Node node{{}, {}, begin < end ? shells[piece(begin).owner] : -1, begin, end};
  const auto add = [&](const Box& box, const Box& normals, Index shell) {
    node.box.add(box);
    node.normals.add(normals);
    if (shell != node.shell) node.shell = -1;
  };
  if (end - begin <= leaf_size) {
    for (Index k = begin; k < end; ++k) {
      if (k + 16 < std::ssize(order_)) {  // the pieces are not stored in this order
        __builtin_prefetch(piece(k + 16).x);
        __builtin_prefetch(&piece(k + 16).normal);
        __builtin_prefetch(&piece(k + 16).chordal_error);
      }
      add(box_of(piece(k)), {piece(k).normal, piece(k).normal}, shells[piece(k).owner]);
    }
  } else {
    const std::uint64_t bit = std::bit_floor(order_[begin].first ^ order_[end - 1].first);
    const auto split =
        std::partition_point(order_.begin() + begin, order_.begin() + end,
                             [&](const auto& entry) { return (entry.first & bit) == 0; });
    const Index middle =
        bit == 0 ? begin + (end - begin) / 2 : static_cast<Index>(split - order_.begin());
    build(begin, middle, shells);
    node.second = build(middle, end, shells);
    for (const Index child : {number + 1, node.second}) {
      add(nodes_[child].box, nodes_[child].normals, nodes_[child].shell);
    }
  }
  nodes_[number] = node;
  return number;
}

void PieceTree::pairs(Index a, Index b, const VisitPair& visit) const {
  const Node& first = nodes_[a];
  const Node& second = nodes_[b];
  if (!first.box.meets(second.box)) return;
  if (first.shell >= 0 && first.shell == second.shell) {
    Box normals = first.normals;
    normals.add(second.normals);
    const Triple spread = difference(normals.upper, normals.lower);
    if (dot_product(spread, spread) < 1) return;  // all normals lie within 60 degrees
  }
  if (first.second == 0 && second.second == 0) {
    Box boxes[leaf_size];
    for (Index j = second.begin; j < second.end; ++j) boxes[j - second.begin] = box_of(piece(j));
    for (Index i = first.begin; i < first.end; ++i) {
      const Box box = box_of(piece(i));
      for (Index j = a == b ? i + 1 : second.begin; j < second.end; ++j) {
        if (box.meets(boxes[j - second.begin])) visit(piece(i), piece(j));
      }
    }
  } else if (a == b) {
    pairs(a + 1, a + 1, visit);
    pairs(a + 1, first.second, visit);
    pairs(first.second, first.second, visit);
  } else if (first.end - first.begin > second.end - second.begin) {
    pairs(a + 1, b, visit);
    pairs(first.second, b, visit);
  } else {
    pairs(a, b + 1, visit);
    pairs(a, second.second, visit);
  }
}

template <class Enter, class Visit>
void PieceTree::descend(Index node, const Enter& enter, const Visit& visit) const {
  const Node& at = nodes_[node];
  if (!enter(at.box)) return;
  if (at.second != 0) {
    descend(node + 1, enter, visit);
    descend(at.second, enter, visit);
    return;
  }
  for (Index k = at.begin; k < at.end; ++k) {
    if (enter(box_of(piece(k)))) visit(piece(k));
  }
}

void PieceTree::for_each_at(const Triple& point,
                            const std::function<void(const SurfacePiece&)>& visit) const {
  descend(
      0,
      [&](const Box& box) {
        return box.meets({point, point});
      },
      visit);
}

// The ray is lengthened in steps, so that a near hit saves searching along the rest of it.
const SurfacePiece* PieceTree::first_hit(const SurfacePiece& start, const Triple& direction) const {
  const Triple origin = start.centre();
  const SurfacePiece* hit = nullptr;
  double farthest = start.thickness;
  // Start behind the origin, where the flat pieces of a curved surface just ahead may lie.
  const double nearest = -start.tolerance - 4 * start.chordal_error;
  const auto enter = [&](const Box& box) {
    double from = nearest;
    double to = farthest;
    for (int d = 0; d < 3; ++d) {
      if (direction[d] == 0) continue;  // an axis that the mesh lacks
      const double lower = (box.lower[d] - origin[d]) / direction[d];
      const double upper = (box.upper[d] - origin[d]) / direction[d];
      from = std::max(from, std::min(lower, upper));
      to = std::min(to, std::max(lower, upper));
    }
    return from <= to;
  };
  const auto visit = [&](const SurfacePiece& other) {
    const double distance = -other.height(origin) / dot_product(other.normal, direction);
    if (other.owner == start.owner || !(distance > nearest && distance < farthest)) return;
    const Triple point = plus_times(origin, distance, direction);
    if (other.depth({&point, 1}) < 0) return;
    farthest = distance;
    hit = &other;
  };
  const double whole = length(difference(nodes_[0].box.upper, nodes_[0].box.lower));
  while (hit == nullptr && farthest > 0 && farthest < 16 * whole) {
    descend(0, enter, visit);
    farthest *= 16;
  }
  return hit;
}

}  // namespace cementite::detail
