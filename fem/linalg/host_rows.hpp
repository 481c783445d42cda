#pragma once

// The format in which matrices are imported and exported. This header needs no Kokkos.

#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

/// One rank's rows of a square matrix, in scalar CSR on the host. The ranks hold consecutive ranges
/// of rows, in rank order.
template <class T = double>
struct HostRows {
  std::vector<GlobalIndex> offsets = {0};  ///< [row + 1], starting at 0
  std::vector<GlobalIndex> columns = {};   ///< [entry]: global column numbers, from 0
  std::vector<T> values = {};              ///< [entry]
};

}  // namespace cementite
