#pragma once

// A small map from CellKind to values, which needs no hashing or searching.

#include <array>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// A value for each kind of cell.
template <class T>
class ByKind {
 public:
  T& operator[](CellKind kind) { return values_[index_of(kind)]; }
  const T& operator[](CellKind kind) const { return values_[index_of(kind)]; }

 private:
  static int index_of(CellKind kind) {
    return 3 * static_cast<int>(kind.shape) + static_cast<int>(kind.geometry);
  }

  std::array<T, 21> values_{};  // 7 shapes times 3 geometries
};

}  // namespace cementite::detail
