#pragma once

// This header needs no Kokkos.

#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

/// One rank's rows of a square matrix, in plain CSR on the host. The ranks' rows follow each other,
/// and columns count from 0 over all ranks.
template <class T = double>
struct HostRows {
  std::vector<GlobalIndex> offsets = {0};  ///< [row + 1], from 0
  std::vector<GlobalIndex> columns = {};
  std::vector<T> values = {};
};

}  // namespace cementite
