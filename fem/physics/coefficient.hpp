#pragma once

// A coefficient of a stock routine, which is uniform or has a value for each cell.

#include "cementite/fem/grid/cell_data.hpp"

namespace cementite::physics {

/// One value for all cells, or a view of cell data. It converts from either, and a kernel reads it
/// as `k[cell.id()]`. Both cases run the same kernel, so read it before the loops.
template <class Value = double>
class Coefficient {
 public:
  Coefficient() = default;
  Coefficient(const Value& uniform) : uniform_(uniform) {}

  /// From the numbers of a Vec or a material, as in `{0, 0, -9.81}`.
  template <detail::Number... Numbers>
  requires(sizeof...(Numbers) > 1) Coefficient(Numbers... numbers)
      : uniform_{static_cast<double>(numbers)...} {}

  Coefficient(const CellData<Value>& by_cell) : by_cell_(by_cell.view()) {}
  Coefficient(const CellDataView<const Value>& by_cell) : by_cell_(by_cell) {}
  Coefficient(const CellDataView<Value>& by_cell) : by_cell_(by_cell) {}

  [[nodiscard]] CEMENTITE_INLINE Value operator[](Index cell) const {
    Value value = uniform_;
    if (by_cell_.values != nullptr) value = by_cell_[cell];
    return value;
  }

 private:
  Value uniform_ = {};
  CellDataView<const Value> by_cell_ = {};
};

}  // namespace cementite::physics
