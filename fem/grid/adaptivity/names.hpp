#pragma once

// Names for the points of an adapted mesh, on which all cells and parts agree without searching or
// communicating. A vertex of the initial mesh has a pseudo-random name, and a weighted mean of
// vertices has that mean of their names, modulo the prime 2^61 - 1. A name has two such numbers, so
// two points among 10^12 share one with a probability of 10^-13.

#include <cstdint>

#include "cementite/core/detail/noise.hpp"
#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

struct Name {
  static constexpr std::uint64_t prime = (std::uint64_t{1} << 61U) - 1;

  /// How often an edge may be halved. Names repeat after 61 times, since 2^61 is 1.
  static constexpr int most_halvings = 56;

  std::uint64_t words[2] = {};  ///< both 0 for no name

  CEMENTITE_INLINE static Name of(std::uint64_t key) {
    return {{reduced(hash64(2 * key)), reduced(hash64(2 * key + 1))}};
  }

  [[nodiscard]] CEMENTITE_INLINE bool empty() const { return (words[0] | words[1]) == 0; }

  CEMENTITE_INLINE friend bool operator==(const Name& a, const Name& b) {
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
  }

  /// Adds `weight` / 64 times another name.
  CEMENTITE_INLINE void add(const Name& other, unsigned weight) {
    for (int k = 0; k < 2; ++k) {
      // A power of two rotates the bits.
      const std::uint64_t high = (other.words[k] >> 32U) * weight;
      const std::uint64_t low = (other.words[k] & 0xFFFFFFFFU) * weight;
      words[k] = reduced(words[k] + (high >> 35U) + (high << 26U & prime) + (low >> 6U) +
                         (low << 55U & prime));
    }
  }

  CEMENTITE_INLINE friend Name midpoint(const Name& a, const Name& b) {
    Name middle;
    for (int k = 0; k < 2; ++k) {
      const std::uint64_t sum = a.words[k] + b.words[k];
      middle.words[k] = reduced((sum >> 1U) + ((sum & 1U) << 60U));
    }
    return middle;
  }

 private:
  CEMENTITE_INLINE static std::uint64_t reduced(std::uint64_t x) {
    x = (x & prime) + (x >> 61U);
    return x >= prime ? x - prime : x;
  }
};

/// A list of names with a hash table, which kernels take by value. Empty names are not entered.
class NameTable {
 public:
  NameTable() = default;
  NameTable(const ExecutionSpace& space, const DeviceArray<Name>& names);

  void append(const ExecutionSpace& space, const DeviceArray<Name>& more);

  [[nodiscard]] KOKKOS_FUNCTION Index size() const { return size_; }

  /// The lowest position of a name in the list, or -1.
  [[nodiscard]] KOKKOS_FUNCTION Index find(const Name& name) const {
    if (size_ == 0) return -1;
    for (std::size_t slot = home(name);; slot = next(slot)) {
      const Index held = slots_(slot);
      if (held < 0 || names_(held) == name) return held;
    }
  }

  struct Enter;  // public, since nvcc refuses a private type as a kernel

 private:
  [[nodiscard]] KOKKOS_FUNCTION std::size_t home(const Name& name) const {
    return (name.words[0] * 0x9e3779b97f4a7c15ULL >> 30U) & (slots_.size() - 1);
  }
  [[nodiscard]] KOKKOS_FUNCTION std::size_t next(std::size_t slot) const {
    return (slot + 1) & (slots_.size() - 1);
  }

  /// Makes slots for a full list.
  void clear_slots(const ExecutionSpace& space);
  void enter(const ExecutionSpace& space, Index first) const;

  DeviceArray<Name> names_;   // may be longer than the list
  DeviceArray<Index> slots_;  // open addressing; positions in the list, or -1
  Index size_ = 0;
};

}  // namespace cementite::detail
