#pragma once

// Stateless pseudo-random numbers. Each is a hash of a key, so results do not depend on the order
// in which threads run.

#include <cstdint>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// A 64-bit hash after the SplitMix64 generator (Steele, Lea and Flood, 2014), without the
/// generator's last xor-shift.
CEMENTITE_INLINE std::uint64_t hash64(std::uint64_t key) {
  key = (key + 1) * 0x9e3779b97f4a7c15ULL;
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9ULL;
  return (key ^ (key >> 27)) * 0x94d049bb133111ebULL;
}

/// A pseudo-random number that is uniform in [-1, 1), from the top 24 bits of the key's hash.
CEMENTITE_INLINE double noise(std::uint64_t key) {
  return static_cast<double>(hash64(key) >> 40) / (1 << 23) - 1;
}

}  // namespace cementite::detail
