#pragma once

// Writes one Matrix Market file from the rows of all ranks, in rank order. Both calls are
// collective. This header needs no Kokkos.

#include <filesystem>
#include <vector>

#include "cementite/fem/linalg/host_rows.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

template <class T>
void write_mtx_matrix(const Communicator& ranks, const std::filesystem::path& path,
                      const HostRows<T>& rows);

template <class T>
void write_mtx_vector(const Communicator& ranks, const std::filesystem::path& path,
                      const std::vector<T>& values);

}  // namespace cementite::detail
