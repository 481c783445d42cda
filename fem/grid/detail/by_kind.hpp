#pragma once

#include <array>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// A value for each kind of cell.
template <class T>
class ByKind {
 public:
  T& operator[](CellKind kind) { return values_[place(kind)]; }
  const T& operator[](CellKind kind) const { return values_[place(kind)]; }

 private:
  static int place(CellKind kind) {
    return 3 * static_cast<int>(kind.shape) + static_cast<int>(kind.geometry);
  }

  std::array<T, 21> values_{};
};

}  // namespace cementite::detail
