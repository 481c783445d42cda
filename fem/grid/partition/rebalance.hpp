#pragma once

// Partitions cells that are spread over the parts already. This header needs no Kokkos.

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Returns the part for each cell of `owned`. All stay unless some part has 10% more than the mean
/// load, where a cell weighs its number of nodes. Then the cells' centres are partitioned by
/// recursive coordinate bisection, for which no cell travels. The call is collective.
std::vector<int> rebalance(const Communicator& ranks, const MeshData& owned);

}  // namespace cementite::detail
