#pragma once

// Cell data that are computed on the device, and their reductions.

#include <cstring>

#include "cementite/core/detail/entries.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/linalg/products/totals.hpp"
#include "cementite/fem/linalg/routine_checks/reads.hpp"

namespace cementite {
namespace detail {

template <class T, class Function>
struct MapCells {
  T* values;
  Function function;

  KOKKOS_FUNCTION void operator()(Index cell) const { values[cell] = function(cell); }
};

/// Throws an InputError if `copy_function` copies a view of cell data of another grid.
void require_cell_data_of(const GridBase& grid, const std::function<void()>& copy_function);

}  // namespace detail

/// Returns the cell data that have `function(cell)` in each of this part's cells, ghosts included.
/// The function runs on the device, takes the cell's number, and may hold views of other cell data.
/// Throws an InputError if those belong to another grid.
template <class Function>
[[nodiscard]] auto map_cells(const GridBase& grid, const Function& function) {
  using T = std::remove_cvref_t<decltype(function(Index{}))>;
  // This only validates the function, which knows no dofs and so needs no ghost values.
  static_cast<void>(detail::vectors_read_by(function));
  detail::require_cell_data_of(grid, [&] { static_cast<void>(Function(function)); });
  CellData<T> result(grid);
  detail::for_each(grid.context().space(), "Cementite::map_cells", grid.n_cells(),
                   detail::MapCells<T, Function>{result.view().values, function});
  return result;
}

/// The least and the largest value in the cells of all parts, or NaN if there is one. Collective.
[[nodiscard]] double minimum(const CellData<double>& data);
[[nodiscard]] double maximum(const CellData<double>& data);

/// The dot product and the Euclidean norm, in which each cell of the mesh counts once. Collective.
/// `dot` throws an InputError if the grids differ.
[[nodiscard]] double dot(const CellData<double>& a, const CellData<double>& b);
[[nodiscard]] double norm(const CellData<double>& data);

/// The sum of numbers or tensors over the cells of the mesh. Collective.
template <class Value>
requires std::same_as < detail::ScalarOf<Value>,
double > [[nodiscard]] Value sum(const CellData<Value>& data) {
  constexpr int width = detail::Entries<Value>::size;
  auto* first = reinterpret_cast<double*>(const_cast<Value*>(data.view().values));
  const DeviceArray<double> owned(first, std::size_t{width} * data.grid().n_owned_cells());
  Value result{};
  std::memcpy(&result, detail::totals(data.grid().context(), owned, width).data(), sizeof result);
  return result;
}

}  // namespace cementite
