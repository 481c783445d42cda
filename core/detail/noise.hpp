#pragma once

// Numbers that look random, and depend on nothing but a key.

#include <cstdint>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The SplitMix64 mixing function.
CEMENTITE_INLINE std::uint64_t scrambled(std::uint64_t key) {
  key = (key + 1) * 0x9e3779b97f4a7c15ULL;
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9ULL;
  return (key ^ (key >> 27)) * 0x94d049bb133111ebULL;
}

/// In [-1, 1).
CEMENTITE_INLINE double noise(std::uint64_t key) {
  return static_cast<double>(scrambled(key) >> 40) / (1 << 23) - 1;
}

}  // namespace cementite::detail
