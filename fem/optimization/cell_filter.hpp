#pragma once

// What the filters of cell data have in common.

#include "cementite/fem/grid/cell_data.hpp"

namespace cementite {

/// A linear map F that smooths cell data and keeps constants. All calls are collective, and throw
/// an InputError for data of another grid, or if the grid's nodes have moved since the set-up.
class CellFilter {
 public:
  CellFilter(const CellFilter&) = delete;
  CellFilter& operator=(const CellFilter&) = delete;
  virtual ~CellFilter() = default;

  /// F x.
  [[nodiscard]] CellData<double> apply(const CellData<double>& x) const;

  /// Fᵀ g, which turns a gradient by the filtered values into one by the unfiltered values.
  [[nodiscard]] CellData<double> apply_transpose(const CellData<double>& gradient) const;

  /// Sigmund's sensitivity filter: F applied to x times the gradient per volume, and divided by x
  /// or by 0.001, whichever is larger. The result is the gradient of no function.
  [[nodiscard]] CellData<double> smooth_sensitivities(const CellData<double>& x,
                                                      const CellData<double>& gradient) const;

  /// The cells' volumes.
  [[nodiscard]] const CellData<double>& volumes() const { return volumes_; }

 protected:
  /// Throws an InputError unless the radius is positive and finite.
  CellFilter(const GridBase& grid, double radius);

  /// Replaces the owned cells' values by those of F or its transpose. The ghosts may be stale.
  virtual void filter(CellData<double>& values, bool transposed) const = 0;

  /// Multiplies the values by the cells' volumes, or divides them.
  void scale_by_volumes(CellData<double>& values, bool divide) const;

 private:
  void check(const CellData<double>& data) const;
  [[nodiscard]] CellData<double> filtered(const CellData<double>& data, bool transposed) const;

  CellData<double> volumes_;
  int coordinates_version_;
};

}  // namespace cementite
