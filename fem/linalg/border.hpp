#pragma once

// The rows and columns that global unknowns add to a system.

#include <vector>

#include "cementite/fem/linalg/dense_matrix.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

/// The equations r(u, g) = 0 and s(u, g) = 0 have the tangent [K B; C^T D]. This is all but K and
/// r. The host holds the numbers, of which each part has a copy.
template <class T>
struct Border {
  Border(const std::shared_ptr<const IndexMap>& map, int size)
      : values(size),
        residuals(size),
        columns(size, Vector<T>(map)),
        rows(columns),
        block(size, size) {}

  [[nodiscard]] int size() const { return static_cast<int>(values.size()); }

  void clear_tangent() {
    for (Vector<T>& column : columns) column.fill(0);
    for (Vector<T>& row : rows) row.fill(0);
    block = DenseMatrix(size(), size());
  }

  std::vector<double> values;      ///< g
  std::vector<double> residuals;   ///< s
  std::vector<Vector<T>> columns;  ///< B
  std::vector<Vector<T>> rows;     ///< C
  DenseMatrix block;               ///< D
  bool solved_for = false;         ///< set while a Newton's method that knows it assembles
};

}  // namespace cementite::detail
