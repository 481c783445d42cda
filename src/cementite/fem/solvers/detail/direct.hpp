#pragma once

// Eigen's sparse direct solvers. This header needs neither Eigen nor Kokkos.

#include <optional>
#include <span>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// The solution of a system in plain CSR, or nothing if the matrix is singular to within
/// `epsilon`, the precision in which its entries were made.
std::optional<std::vector<double>> solve_direct(std::span<const GlobalIndex> offsets,
                                                std::span<const Index> columns,
                                                std::span<const double> values,
                                                std::span<const double> rhs, double epsilon);

}  // namespace cementite::detail
