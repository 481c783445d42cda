#pragma once

// The format VTKHDF, which holds all parts, and all steps of a series, in one HDF5 file. This
// header needs neither HDF5 nor Kokkos.

#include <filesystem>
#include <memory>

#include "cementite/core/files/text_lines.hpp"
#include "cementite/fem/io/series/series_files.hpp"

namespace cementite::detail {

inline bool is_vtkhdf(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".vtkhdf";
}

bool have_hdf5();

/// Throws an InputError that names `path` if this build lacks HDF5.
void require_hdf5(const std::filesystem::path& path);

/// Writes the pieces of all parts as one grid, and replaces an older file atomically. Collective.
void write_vtkhdf(const Communicator& ranks, const std::filesystem::path& path,
                  const VtkPiece& piece, bool compress, Download& download);

std::unique_ptr<SeriesFiles> vtkhdf_series(const std::filesystem::path& path, bool compress);

}  // namespace cementite::detail
