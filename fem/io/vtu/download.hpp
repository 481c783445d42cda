#pragma once

// Reads device arrays from any thread, without a host copy of a whole array. This header needs no
// Kokkos.

#include <functional>
#include <span>
#include <vector>

#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {

/// A stream of its own on a GPU, and two pinned buffers. It uses neither Kokkos nor the part's
/// queue, so the work that fills an array must have finished. The bytes may be on the host too. In
/// a build for CPUs, they are passed on without a copy.
class Download {
 public:
  using Bytes = std::span<const std::byte>;

  /// Large enough for the full speed of a copy and of a write, and quick to pin.
  static constexpr std::size_t buffer_size = 2 << 20;

  explicit Download(int gpu);

  /// Passes `bytes` to `use` in pieces of at most `buffer_size`, each while the next is copied. All
  /// but the last are a multiple of `granule` long, if that fits a buffer.
  void stream(Bytes bytes, const std::function<void(Bytes)>& use, std::size_t granule = 1);

  /// Returns `bytes` on the host, where they may lie in `buffer`. Threads may call this at once.
  Bytes fetch(Bytes bytes, std::vector<std::byte>& buffer) const;

 private:
  Device device_;
  Memory buffers_;
  Memory pinned_;
};

}  // namespace cementite::detail
