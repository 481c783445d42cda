#pragma once

// Compression with zlib, on host threads. This header needs neither zlib nor Kokkos.

#include <mutex>
#include <optional>
#include <vector>

#include "cementite/fem/io/vtu/download.hpp"

namespace cementite::detail {

using DeflatedBlocks = std::vector<std::vector<std::byte>>;

/// Whether this build has zlib.
bool can_deflate();

/// Cuts `bytes` into blocks, of which the last may be shorter, and compresses each by itself at
/// zlib's fastest level. Without a `download`, the bytes must be on the host.
DeflatedBlocks deflate_blocks(Download::Bytes bytes, std::size_t block_size,
                              const Download* download = nullptr);

/// The blocks of an array that many files hold. The first thread that needs them makes them.
struct DeflatedOnce {
  std::mutex mutex;
  std::optional<DeflatedBlocks> blocks;
};

}  // namespace cementite::detail
