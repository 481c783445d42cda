#pragma once

// The sums that end an integral.

#include <vector>

#include "cementite/core/device/arrays.hpp"
#include "cementite/parallel/context.hpp"

namespace cementite::detail {

/// Sums each column of a table [row][width] over all rows and all parts.
std::vector<double> totals(const Context& context, const DeviceArray<double>& values, int width);

}  // namespace cementite::detail
