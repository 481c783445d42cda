#pragma once

// One rank's share of a Matrix Market file, of which each reads all. This header needs no Kokkos.

#include <filesystem>
#include <vector>

#include "cementite/fem/linalg/host_rows.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// An even share of whole blocks. It does not wait for other ranks.
template <class T>
HostRows<T> read_mtx_rows(const Communicator& ranks, const std::filesystem::path& path,
                          int block_size);

/// `count` entries from `first` on, of a vector that must have `size`.
template <class T>
std::vector<T> read_mtx_vector(const std::filesystem::path& path, GlobalIndex size,
                               GlobalIndex first, Index count);

}  // namespace cementite::detail
