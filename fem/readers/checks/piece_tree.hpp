#pragma once

// A bounding volume hierarchy over the pieces of a surface.

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "cementite/fem/readers/checks/surface_pieces.hpp"

namespace cementite::detail {

class PieceTree {
 public:
  /// `shells[piece.owner]` labels the connected surface that a piece belongs to. The pieces must
  /// outlive the tree.
  PieceTree(const std::vector<const SurfacePiece*>& pieces, const std::vector<Index>& shells);

  /// Visits the pairs of pieces whose boxes intersect. Most pairs within a nearly flat region of
  /// one shell are culled, since such a region cannot intersect itself (Volino and
  /// Magnenat-Thalmann, 1994).
  using VisitPair = std::function<void(const SurfacePiece&, const SurfacePiece&)>;
  void for_each_close_pair(const VisitPair& visit) const { pairs(0, 0, visit); }

  /// Visits the pieces whose boxes hold the point.
  void for_each_at(const Triple& point,
                   const std::function<void(const SurfacePiece&)>& visit) const;

  /// The first piece of another owner that a ray from the centre of `start` hits, or null.
  [[nodiscard]] const SurfacePiece* first_hit(const SurfacePiece& start,
                                              const Triple& direction) const;

 private:
  struct Box {
    static constexpr double far = std::numeric_limits<double>::infinity();
    Triple lower = {far, far, far};
    Triple upper = {-far, -far, -far};

    void add(const Box& other);
    [[nodiscard]] bool meets(const Box& other) const;
  };

  /// Nodes are stored in depth-first order, so an inner node's first child directly follows it.
  struct Node {
    Box box;
    Box normals;               ///< bounds the normals of its pieces
    Index shell = -1;          ///< the shell of its pieces, or -1 if they differ
    Index begin = 0, end = 0;  ///< its range in order_
    Index second = 0;          ///< its second child, or 0 in a leaf
  };

  static Box box_of(const SurfacePiece& piece);
  [[nodiscard]] const SurfacePiece& piece(Index k) const { return *order_[k].second; }
  Index build(Index begin, Index end, const std::vector<Index>& shells);
  void pairs(Index a, Index b, const VisitPair& visit) const;

  /// Traverses the subtrees whose boxes satisfy `enter(box)`, and visits the pieces whose boxes do.
  template <class Enter, class Visit>
  void descend(Index node, const Enter& enter, const Visit& visit) const;

  // The pieces, sorted by a key: the normal's dominant direction, then the centre's Morton code.
  std::vector<std::pair<std::uint64_t, const SurfacePiece*>> order_;
  std::vector<Node> nodes_;
};

}  // namespace cementite::detail
