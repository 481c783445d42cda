#pragma once

// Where point data lie in their cells.

#include <optional>

#include "cementite/fem/elements/quadrature.hpp"
#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

struct PointLayout {
  GridBase grid;
  CustomQuadrature rule;

  /// The values that each cell has room for. Views hold it, so it stays if the rule shrinks.
  int stride;

  /// Whether the rule was the default one, as far as its type or its points tell.
  bool by_default;

  /// The most that any cell has.
  [[nodiscard]] int n_points() const;

  /// Whether tetrahedra have the 14 points of the default rule of degree 4.
  [[nodiscard]] bool has_positive_quartic_rule() const;

  /// The same with Keast's 11 points in place of those 14, or the other way round, if there is
  /// room. Keast's were the default when the first checkpoints were written.
  [[nodiscard]] std::optional<PointLayout> with_other_quartic_rule() const;

  /// Throws an InputError unless the data lie at these points in cells of that shape.
  void require_points(Shape shape, const std::vector<QuadraturePoint>& points) const;

  friend bool operator==(const PointLayout& a, const PointLayout& b) {
    return a.grid == b.grid && a.stride == b.stride && a.rule == b.rule;
  }
};

/// Whether each shape has the default points of quadratic functions.
bool is_quadratic_default(const CustomQuadrature& rule);

}  // namespace cementite::detail
