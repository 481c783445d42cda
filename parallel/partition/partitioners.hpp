#pragma once

// Partitions points or a graph into parts of about equal weight, on the host. This header needs no
// Kokkos.

#include <span>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Returns each point's part, by recursive coordinate bisection (Berger and Bokhari, 1987).
/// `points` has shape [point][dimension]. `weights` has a positive entry for each point, or is
/// empty for equal weights. Parts may be empty. Throws an InputError for invalid arguments.
std::vector<int> partition_points(std::span<const double> points, int dimension, int n_parts,
                                  std::span<const double> weights = {});

/// Whether this build has METIS.
bool has_metis();

/// Returns each vertex's part, by METIS's k-way partitioning, which keeps the edge cut small. The
/// graph is in CSR format, symmetric, and without self-loops. Parts may be empty. Throws an
/// InputError for invalid arguments, or if the build has no METIS.
std::vector<int> partition_graph(std::span<const GlobalIndex> offsets,
                                 std::span<const Index> neighbors, int n_parts,
                                 std::span<const double> weights = {});

}  // namespace cementite::detail
