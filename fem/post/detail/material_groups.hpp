#pragma once

// Numbers the cells' materials, between which a projection may jump.

#include <functional>

#include "cementite/fem/grid/cell_data.hpp"

namespace cementite::detail {

/// [cell]: a number that two cells with a common node share exactly if `same` holds for them.
DeviceArray<Index> connected_groups(const GridBase& grid,
                                    const std::function<bool(Index, Index)>& same);

template <class Material>
struct MaterialNumber {
  const Material* materials;
  Index* numbers;

  KOKKOS_FUNCTION void operator()(GlobalIndex cell) const {
    numbers[cell] = static_cast<Index>(materials[cell]);
  }
};

/// Small integers are their own numbers. Other types are compared on the host, since their `==`
/// need not exist on the device.
template <class Material>
DeviceArray<Index> material_groups(const CellData<Material>& materials) {
  const GridBase& grid = materials.grid();
  if constexpr (std::is_integral_v<Material> && sizeof(Material) <= sizeof(Index)) {
    const char* label = "Cementite::L2Projector::groups";
    const auto numbers = allocate<Index>(grid.context().space(), label, grid.n_cells());
    for_each(grid.context().space(), label, grid.n_cells(),
             MaterialNumber<Material>{materials.view().values, numbers.data()});
    return numbers;
  } else {
    const std::vector<Material> values = materials.to_host();
    return connected_groups(grid, [&](Index a, Index b) { return values[a] == values[b]; });
  }
}

}  // namespace cementite::detail
