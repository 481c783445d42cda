#pragma once

// The links from the cells of a grid to those of the grid before it, with the affine maps between
// their reference shapes, and the exchange that fetches what other parts know of the old cells.

#include <cstdint>

#include "cementite/fem/grid/adaptivity/adaptation.hpp"
#include "cementite/fem/grid/detail/device_basis.hpp"

namespace cementite::detail {

/// A map between reference coordinates. It is the identity along the axes that the shapes lack.
struct AffineMap {
  Tensor<3> jacobian;
  Vec<3> shift;

  [[nodiscard]] CEMENTITE_INLINE Vec<3> operator()(const Vec<3>& x) const {
    return shift + dot(jacobian, x);
  }

  [[nodiscard]] CEMENTITE_INLINE AffineMap inverse() const {
    const Tensor<3> back = adjugate(jacobian) / det(jacobian);
    return {back, -dot(back, shift)};
  }
};

/// A reference shape, for kernels.
struct ShapeFrame {
  Shape shape = Shape::line;
  int dim = 0;
  int n_vertices = 0;
  int corner = 0;    ///< the vertex with the lowest coordinates
  int axes[3] = {};  ///< [axis]: the vertex that follows `corner` along it
  Vec<3> vertices[8] = {};

  /// Whether x lies in the shape or on its boundary.
  [[nodiscard]] CEMENTITE_INLINE bool contains(const Vec<3>& x) const {
    const double low = vertices[corner][0];
    double excess = 0;
    CEMENTITE_UNROLL
    for (int d = 0; d < 3; ++d) excess = max(excess, max(low - x[d], x[d] - 1));
    if (shape == Shape::pyramid) {
      excess = max(excess, max(x[0], x[1]) + x[2] - 1);
    } else if (low == 0) {
      excess = max(excess, x[0] + x[1] + (shape == Shape::wedge ? 0 : x[2]) - 1);
    }
    return excess < 1e-11;
  }

  /// The point whose linear shape functions are `weight(v)`.
  template <class Weight>
  [[nodiscard]] CEMENTITE_INLINE Vec<3> point(const Weight& weight) const {
    Vec<3> x{};
    for (int v = 0; v < n_vertices; ++v) x += weight(v) * vertices[v];
    return x;
  }
};

/// The value of a monomial. At a pyramid's apex, the rational terms count as 0.
CEMENTITE_INLINE double monomial_at(const Monomial& m, const Vec<3>& x) {
  if (m.d > 0 && x[2] > 1 - 1e-14) return 0;
  return evaluate(m, x).value;
}

/// A row of `width` values for each source, as kernels see them.
template <class T>
struct SourceRows {
  const T* owned = nullptr;
  const T* ghosts = nullptr;
  Index n_owned = 0;
  GlobalIndex width = 0;

  [[nodiscard]] CEMENTITE_INLINE const T* operator[](Index source) const {
    return source < n_owned ? owned + source * width : ghosts + (source - n_owned) * width;
  }
};

/// CellLinks as kernels see them. A new cell has the links from first(cell) to first(cell + 1).
struct CellLinksView {
  const Index* offsets = nullptr;  ///< null, as are the links, if the grids are the same
  const CellLink* links = nullptr;
  Descents descents = {};
  GridView grid = {};                      ///< the new one
  SourceRows<std::uint8_t> kinds = {};     ///< of width 0 if the old grid has one kind
  const ShapeFrame* old_frames = nullptr;  ///< [kind]
  const ShapeFrame* new_frames = nullptr;

  [[nodiscard]] CEMENTITE_INLINE Index first(Index cell) const {
    return offsets != nullptr ? offsets[cell] : cell;
  }
  [[nodiscard]] CEMENTITE_INLINE bool is_merged(Index cell) const {
    return first(cell + 1) - first(cell) > 1;
  }
  [[nodiscard]] CEMENTITE_INLINE CellLink link(Index k) const {
    return offsets != nullptr ? links[k] : CellLink{k, 0};
  }

  /// The number of a source's kind in the old grid.
  [[nodiscard]] CEMENTITE_INLINE int kind(Index source) const {
    return kinds.width > 0 ? *kinds[source] : 0;
  }
  [[nodiscard]] CEMENTITE_INLINE const ShapeFrame& old_frame(Index source) const {
    return old_frames[kind(source)];
  }
  [[nodiscard]] CEMENTITE_INLINE const ShapeFrame& new_frame(Index cell) const {
    return new_frames[grid.kind_number(cell)];
  }

  /// The map from the reference shape of a new cell to that of the source of one of its links.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION AffineMap to_source(Index cell, CellLink link) const {
    const bool merged = is_merged(cell);
    const ShapeFrame& child = merged ? old_frame(link.source) : new_frame(cell);
    const ShapeFrame& parent = merged ? new_frame(cell) : old_frame(link.source);
    const Subcell place = descents(link.descent);
    const auto image = [&](int v) {
      return parent.point([&](int w) { return place.weight(v, w); });
    };
    const Vec<3> corner = child.vertices[child.corner], origin = image(child.corner);
    Tensor<3> columns{};
    CEMENTITE_UNROLL
    for (int d = 0; d < 3; ++d) {
      columns[d][d] = 1;
      if (d < child.dim) columns[d] = (image(child.axes[d]) - origin) / (1 - corner[d]);
    }
    const AffineMap up{transpose(columns), origin - dot(corner, columns)};
    return merged ? up.inverse() : up;
  }

  /// Calls `visit(source, point)` for each source that holds the point x of a new cell, and
  /// returns their number. There are several if x lies between the children of a merged cell.
  template <class Visit>
  KOKKOS_INLINE_FUNCTION int for_each_source(Index cell, const Vec<3>& x,
                                             const Visit& visit) const {
    int count = 0;
    for (Index k = first(cell); k < first(cell + 1); ++k) {
      const Index source = link(k).source;
      const Vec<3> y = to_source(cell, link(k))(x);
      if (is_merged(cell) && !old_frame(source).contains(y)) continue;
      visit(source, y);
      ++count;
    }
    return count;
  }
};

class CellLinks {
 public:
  /// Either grid may have split nodes. Throws an InputError, which names `what` is transferred,
  /// unless `to` is `from` or was adapted from it. Collective.
  CellLinks(const GridBase& from, const GridBase& to, const char* what);

  [[nodiscard]] const CellLinksView& view() const { return view_; }
  [[nodiscard]] const ExecutionSpace& space() const { return to_.context().space(); }

  /// Completes the rows of the old grid's owned cells with the sources from other parts. The result
  /// is valid as long as `owned` and these links are. Collective.
  template <class T>
  [[nodiscard]] SourceRows<T> fetch(const T* owned, GlobalIndex width) {
    return {owned, static_cast<const T*>(fetch_bytes(owned, sizeof(T) * width)),
            sources_->n_owned(), width};
  }

  /// [link]: the source's share of the volume of a merged cell. The other entries are not set, and
  /// the result is null if this part has no merged cell.
  [[nodiscard]] const double* volume_shares();

 private:
  const void* fetch_bytes(const void* owned, std::size_t row_bytes);

  GridBase from_, to_;  // declared first, to keep Kokkos alive for the arrays
  const IndexMap* sources_ = nullptr;
  GlobalIndex n_links_ = 0;
  DeviceArray<ShapeFrame> frames_;
  std::vector<DeviceArray<char>> fetched_;
  DeviceArray<double> shares_;
  CellLinksView view_;
};

}  // namespace cementite::detail
