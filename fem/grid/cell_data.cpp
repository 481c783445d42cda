// The sections of a grid's cells as cell data.

#include "cementite/fem/grid/cell_data.hpp"

#include "cementite/fem/grid/detail/grid_state.hpp"

namespace cementite {

CellData<Index> cell_sections(const GridBase& grid) {
  const auto& space = grid.context().space();
  CellData<Index> sections(grid);
  const auto result = sections.view();
  const auto numbers = grid.state().labels->cell_sections.on_device(space);
  detail::for_each(
      space, "Cementite::cell_sections", static_cast<GlobalIndex>(numbers.size()),
      KOKKOS_LAMBDA(Index cell) { result[cell] = numbers(cell); });
  return sections;
}

}  // namespace cementite
