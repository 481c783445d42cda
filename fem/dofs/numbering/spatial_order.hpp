#pragma once

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// In the spatial order, each aligned run of this many points, times any power of two, fills a
/// compact box. 16 such runs of trilinear rows fill half the scratch of an H100's multiprocessor.
inline constexpr Index spatial_leaf = 30;

/// Lists points ([point][dim]) so that neighbours in space are near in the list, by recursive
/// bisection of the longest side.
DeviceArray<Index> spatial_order(const ExecutionSpace& space, const DeviceArray<double>& points,
                                 int dim);

}  // namespace cementite::detail
