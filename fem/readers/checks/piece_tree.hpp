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
  /// `shells` numbers the connected surfaces, by a piece's owner. It borrows the pieces.
  PieceTree(const std::vector<const SurfacePiece*>& pieces, const std::vector<Index>& shells);

  /// Visits the pairs whose boxes meet. It leaves out most pairs on a smooth patch of one shell,
  /// which cannot run into itself (Volino and Magnenat-Thalmann, 1994).
  using VisitPair = std::function<void(const SurfacePiece&, const SurfacePiece&)>;
  void for_each_close_pair(const VisitPair& visit) const { pairs(0, 0, visit); }

  /// Visits the pieces whose boxes hold the point.
  void for_each_at(const Triple& point,
                   const std::function<void(const SurfacePiece&)>& visit) const;

  /// The first other piece that a ray from the centre of `start` meets, or null.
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

  /// An inner node's first child follows it.
  struct Node {
    Box box;
    Box normals;
    Index shell = -1;  ///< of all its pieces, or -1
    Index begin = 0, end = 0;
    Index second = 0;  ///< 0 in a leaf
  };

  static Box box_of(const SurfacePiece& piece);
  [[nodiscard]] const SurfacePiece& piece(Index k) const { return *order_[k].second; }
  Index build(Index begin, Index end, const std::vector<Index>& shells);
  void pairs(Index a, Index b, const VisitPair& visit) const;

  /// Goes down wherever `enter(box)` holds.
  template <class Enter, class Visit>
  void descend(Index node, const Enter& enter, const Visit& visit) const;

  std::vector<std::pair<std::uint64_t, const SurfacePiece*>>
      order_;  // by the side that they face, then Morton's
  std::vector<Node> nodes_;
};

}  // namespace cementite::detail
