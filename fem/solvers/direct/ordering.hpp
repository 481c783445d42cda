#pragma once

// The fill-reducing ordering that MUMPS is given. This header needs no Kokkos.

#include <span>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Returns each unknown's position in METIS's nested dissection of an n by n pattern, which need
/// not be symmetric. `rows` ascend. The result is empty if the build has no METIS, or if the
/// pattern has no edges or too many for it.
std::vector<Index> nested_dissection(Index n, std::span<const Index> rows,
                                     std::span<const Index> columns);

}  // namespace cementite::detail
