#pragma once

// Cuts points or a graph into parts of about equal weight, on the host. This header needs no
// Kokkos.

#include <span>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Each point's part, by recursive bisection of the longest side. Points are laid out as
/// [point][dimension]. Without weights, all count alike. Parts may be empty.
std::vector<int> partition_points(std::span<const double> points, int dimension, int n_parts,
                                  std::span<const double> weights = {});

/// Whether this build has METIS.
bool has_metis();

/// Each vertex's part, by METIS, which keeps the cut edges few. The graph is in CSR, symmetric, and
/// without loops. Parts may be empty.
std::vector<int> partition_graph(std::span<const GlobalIndex> offsets,
                                 std::span<const Index> neighbors, int n_parts,
                                 std::span<const double> weights = {});

}  // namespace cementite::detail
