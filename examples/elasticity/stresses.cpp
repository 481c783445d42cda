#include "stresses.hpp"

#include <cstdint>
#include <cstring>

namespace elasticity {

using namespace cementite;

namespace {

/// Gives a cell the number of some cell with the same properties, through a hash table with linear
/// probing. Which cell that is may differ between runs, but only equality matters.
struct RegionOf {
  CellDataView<const physics::Hooke> materials;
  command::Depths depths;
  physics::Coefficient<> expansion;
  CellDataView<Index> table;
  Index n_slots;

  static constexpr Index vacant = -1;
  static constexpr int n_properties = 5;

  [[nodiscard]] KOKKOS_FUNCTION Vec<n_properties> properties(Index cell) const {
    const physics::Hooke hooke = materials[cell];
    const physics::Depth depth = depths[cell];
    const double kind =
        (hooke.plane == physics::Plane::stress ? 1 : 0) + (depth.axisymmetric ? 2 : 0);
    // Adding zero turns -0 into +0, so equal numbers have equal bits.
    return {hooke.lambda + 0.0, hooke.mu, kind, depth.thickness, expansion[cell] + 0.0};
  }

  KOKKOS_FUNCTION Index operator()(Index cell) const {
    const Vec<n_properties> own = properties(cell);
    std::uint64_t words[n_properties];
    memcpy(words, &own, sizeof words);
    std::uint64_t hash = 0;
    for (const std::uint64_t word : words) hash = (hash ^ (hash >> 29) ^ word) * 0x9E3779B97F4A7C15;
    for (auto slot = static_cast<Index>((hash >> 32) % n_slots);; slot = (slot + 1) % n_slots) {
      Index other = table[slot];
      if (other == vacant) other = Kokkos::atomic_compare_exchange(&table[slot], +vacant, cell);
      if (other == vacant) return cell;
      const Vec<n_properties> theirs = properties(other);
      bool same = true;
      for (int k = 0; k < n_properties; ++k) same = same && own[k] == theirs[k];
      if (same) return other;
    }
  }
};

}  // namespace

CellData<Index> find_regions(const CellData<physics::Hooke>& materials,
                             const command::Depths& depths,
                             const physics::Coefficient<>& expansion) {
  const GridBase& grid = materials.grid();
  CellData<Index> table(grid, +RegionOf::vacant);
  return map_cells(grid,
                   RegionOf{materials.view(), depths, expansion, table.view(), grid.n_cells()});
}

void add_cell_stresses(const CellData<SymmetricTensor<3>>& stress, VtuFile& file) {
  const auto stresses = stress.view();
  file.add_cell_data("stress", stress);
  file.add_cell_data("von_mises", map_cells(
                                      stress.grid(), KOKKOS_LAMBDA(Index cell) {
                                        return von_mises(stresses[cell]);
                                      }));
}

}  // namespace elasticity
