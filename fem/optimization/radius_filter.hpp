#pragma once

// The filter that averages over the cells within a radius.

#include <memory>

#include "cementite/fem/optimization/cell_filter.hpp"

namespace cementite {

/// (F x)_i = Σ H_ij v_j x_j / Σ H_ij v_j, where v is a cell's volume and H_ij is the radius less
/// the distance of two centroids, or 0. It stores no weights, so its memory does not depend on the
/// radius, which may reach across any number of parts.
class RadiusFilter final : public CellFilter {
 public:
  /// Collective. Throws an InputError unless the radius is positive and finite.
  RadiusFilter(const GridBase& grid, double radius);

 private:
  void filter(CellData<double>& values, bool transposed) const override;

  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace cementite
