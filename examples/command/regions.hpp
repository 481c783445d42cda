#pragma once

// Numbers the regions of equal properties, between which a flux or a stress may jump.

#include <cementite.hpp>
#include <cstdint>
#include <cstring>

namespace command {

/// Gives a cell the number of some cell with the same properties, through a hash table with linear
/// probing. Which cell that is may differ between runs, but only equality matters.
template <class Properties>
struct RegionOf {
  using Index = cementite::Index;

  Properties properties;
  cementite::CellDataView<Index> table;
  Index n_slots;

  static constexpr Index vacant = -1;

  KOKKOS_FUNCTION Index operator()(Index cell) const {
    const auto own = properties(cell);
    constexpr int n_properties = sizeof own / sizeof(double);
    std::uint64_t words[n_properties];
    memcpy(words, &own, sizeof words);
    std::uint64_t hash = 0;
    for (const std::uint64_t word : words) hash = (hash ^ (hash >> 29) ^ word) * 0x9E3779B97F4A7C15;
    for (auto slot = static_cast<Index>((hash >> 32) % n_slots);; slot = (slot + 1) % n_slots) {
      Index other = table[slot];
      if (other == vacant) other = Kokkos::atomic_compare_exchange(&table[slot], +vacant, cell);
      if (other == vacant) return cell;
      const auto theirs = properties(other);
      bool same = true;
      for (int k = 0; k < n_properties; ++k) same = same && own[k] == theirs[k];
      if (same) return other;
    }
  }
};

/// `properties(cell)` runs on the device, and returns a Vec in which equal numbers have equal bits.
template <class Properties>
cementite::CellData<cementite::Index> regions_of(const cementite::GridBase& grid,
                                                 const Properties& properties) {
  cementite::CellData<cementite::Index> table(grid, +RegionOf<Properties>::vacant);
  return cementite::map_cells(grid, RegionOf<Properties>{properties, table.view(), grid.n_cells()});
}

}  // namespace command
