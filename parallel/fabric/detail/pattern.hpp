#pragma once

// The pseudo-random patterns with which the fabric test fills and verifies buffers, on the host and
// on a GPU.

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define CEMENTITE_ANYWHERE __host__ __device__
#else
#define CEMENTITE_ANYWHERE
#endif

namespace cementite::detail {

/// A sequence of 32-bit words. With s(seed, i) a hash, word i is, modulo 2^32,
/// s(extra, i) + weight (s(first, i) + ... + s(first + count - 1, i)). A plain copy needs only
/// s(first, i). The other terms describe the results of multicast reductions.
struct Pattern {
  std::uint32_t first = 0;
  std::uint32_t count = 1;
  std::uint32_t weight = 1;
  std::uint32_t extra = 0;  ///< 0 omits the term

  [[nodiscard]] CEMENTITE_ANYWHERE std::uint32_t word(std::size_t index) const {
    std::uint32_t sum = extra != 0 ? stream(extra, index) : 0;
    for (std::uint32_t k = 0; k < count; ++k) sum += weight * stream(first + k, index);
    return sum;
  }

  /// Writes word `index` of a buffer of `bytes` bytes, whose last word may be incomplete.
  CEMENTITE_ANYWHERE void put(char* data, std::size_t bytes, std::size_t index) const {
    const std::uint32_t value = word(index);
    if (4 * index + 4 <= bytes) {
      reinterpret_cast<std::uint32_t*>(data)[index] = value;
      return;
    }
    for (std::size_t at = 4 * index; at < bytes; ++at)
      data[at] = static_cast<char>(value >> 8 * (at % 4));
  }

  [[nodiscard]] CEMENTITE_ANYWHERE bool holds(const char* data, std::size_t bytes,
                                              std::size_t index) const {
    const std::uint32_t value = word(index);
    if (4 * index + 4 <= bytes) return reinterpret_cast<const std::uint32_t*>(data)[index] == value;
    for (std::size_t at = 4 * index; at < bytes; ++at) {
      if (data[at] != static_cast<char>(value >> 8 * (at % 4))) return false;
    }
    return true;
  }

 private:
  // The lowest bit is that of the seed, so that odd and even seeds differ even in a one-byte
  // buffer.
  CEMENTITE_ANYWHERE static std::uint32_t stream(std::uint32_t seed, std::size_t index) {
    std::uint64_t key = (index + seed * 0xd1342543de82ef95ULL) * 0x9e3779b97f4a7c15ULL;
    key = (key ^ (key >> 32)) * 0xbf58476d1ce4e5b9ULL;
    return (static_cast<std::uint32_t>(key >> 32) & ~1U) | (seed & 1U);
  }
};

/// The size of one link of the pointer-chasing chain. Each link starts with the index of the next.
inline constexpr std::size_t link_bytes = 128;

/// The number of untimed loads before each run of timed ones.
inline constexpr int warm_up_loads = 256;

}  // namespace cementite::detail
