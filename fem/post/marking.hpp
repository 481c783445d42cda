#pragma once

// Chooses the cells to refine and to coarsen from error indicators, on the device.

#include "cementite/fem/grid/adapt.hpp"

namespace cementite {

/// Dörfler's bulk marking. `squared` has the square of each cell's error, from estimate_error or
/// from any other estimator. The fewest cells that hold `refine_fraction` of the sum are to be
/// refined. Of the others, the most that hold at most `coarsen_fraction` are to be coarsened.
///
/// Values that agree to about five digits get the same mark, so the marks depend neither on the
/// cells' numbers nor on the parts. If all values are 0, all cells are to be refined, unless
/// `refine_fraction` is 0.
///
/// The call is collective, and reads only the owned cells. Throws an InputError if a fraction lies
/// outside [0, 1], or if a value is negative or not finite.
[[nodiscard]] CellData<Mark> mark_bulk(const CellData<double>& squared,
                                       double refine_fraction = 0.5, double coarsen_fraction = 0);

}  // namespace cementite
