#pragma once

// Orders points for spatial locality, by recursive coordinate bisection.

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The number of points in a leaf of the bisection. Each aligned run of spatial_leaf * 2^n points
/// in the spatial order fills a compact box. The size is chosen so that the matrix rows of 16
/// leaves of trilinear nodes fill half the shared memory of an H100 multiprocessor.
inline constexpr Index spatial_leaf = 30;

/// Returns the indices of `points`, [point][dim], in an order in which points that are close in
/// space are close in the list. Each step splits a run across the longest side of its bounding box.
DeviceArray<Index> spatial_order(const ExecutionSpace& space, const DeviceArray<double>& points,
                                 int dim);

}  // namespace cementite::detail
