#pragma once

// Extracts one rank's rows from a Matrix Market file. Every rank parses the whole file. This header
// needs no Kokkos.

#include <filesystem>
#include <vector>

#include "cementite/fem/linalg/host_rows.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// This rank's even share of the block rows, with repeated entries not yet summed. The call does
/// not communicate.
template <class T>
HostRows<T> read_mtx_rows(const Communicator& ranks, const std::filesystem::path& path,
                          int block_size);

/// The entries [first, first + count) of a vector. Throws unless the file has `size` entries.
template <class T>
std::vector<T> read_mtx_vector(const std::filesystem::path& path, GlobalIndex size,
                               GlobalIndex first, Index count);

}  // namespace cementite::detail
