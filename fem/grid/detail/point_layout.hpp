#pragma once

// The layout of PointData: the grid and the quadrature points that its values belong to.

#include <memory>
#include <optional>

#include "cementite/fem/elements/quadrature.hpp"
#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

/// Where the point data of a list of facets or interfaces lie. A facet's row is its position in the
/// list.
struct FacetRows {
  static constexpr int sides = 6;

  DeviceArray<Index> rows;  ///< [cell][side]: the row, or -1
  Index count;
  std::weak_ptr<const void> source;  ///< the first plan of the assembler that had this list
};

struct PointLayout {
  GridBase grid;
  CustomQuadrature rule;

  /// The number of values that each cell has room for. Views hold a copy of it, so it does not
  /// change when a restart switches to a rule with fewer points.
  int stride;

  /// Whether the rule was the default one, as far as its type or its points tell.
  bool by_default;

  /// Null if the points lie inside the cells, each of which then has a row.
  std::shared_ptr<const FacetRows> facets = nullptr;

  [[nodiscard]] Index n_rows() const { return facets ? facets->count : grid.n_cells(); }

  /// Throws an InputError that ends with `use` if the points lie on facets.
  void require_cells(const char* use) const;

  /// The largest number of points that any cell has.
  [[nodiscard]] int n_points() const;

  /// Whether tetrahedra have the 14 points of the default rule of degree 4.
  [[nodiscard]] bool has_positive_quartic_rule() const;

  /// This layout with Keast's 11 points on tetrahedra in place of those 14, or the reverse. It is
  /// empty if tetrahedra have neither rule, or if `stride` is too small. Older checkpoints were
  /// written when Keast's rule was the default.
  [[nodiscard]] std::optional<PointLayout> with_other_quartic_rule() const;

  /// Throws an InputError unless the data lie at these points in cells of that shape.
  void require_points(Shape shape, const std::vector<QuadraturePoint>& points) const;

  friend bool operator==(const PointLayout& a, const PointLayout& b) {
    return a.grid == b.grid && a.stride == b.stride && a.rule == b.rule && a.facets == b.facets;
  }
};

/// Whether each shape has the default points of quadratic functions.
bool is_quadratic_default(const CustomQuadrature& rule);

}  // namespace cementite::detail
