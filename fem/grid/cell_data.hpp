#pragma once

// A value for each cell of a grid, such as a material constant, and the view that kernels index.

#include <concepts>
#include <memory>
#include <string>
#include <vector>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/core/views/index_check.hpp"
#include "cementite/core/views/viewed_array.hpp"
#include "cementite/fem/grid/grid.hpp"

namespace cementite {
namespace detail {

template <class T>
struct FillCells {
  T* values;
  const Index* cells;
  T value;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const { values[cells[k]] = value; }
};

}  // namespace detail

/// The view of a CellData, which a routine or a kernel holds by value and indexes by the cell's
/// number: `k[cell.id()]`. It keeps the values alive.
template <class T>
struct CellDataView {
  T* values = nullptr;
  Index size = detail::unknown_size;
  detail::ViewHoldOf<T> hold = {};

  CEMENTITE_INLINE T& operator[](Index cell) const {
    CEMENTITE_CHECK_INDEX("a CellData", cell, size);
    return values[cell];
  }

  /// Converts to the read-only view.
  template <std::same_as<const T> U>
  CEMENTITE_INLINE operator CellDataView<U>() const {
    return {values, size, hold};
  }
};

/// A value for each cell, on the device: a number, a tensor or any other plain struct. Copying it
/// copies the values. Assigning cell data of the same grid writes in place, so views read the new
/// values.
template <class T>
class CellData {
 public:
  using View = CellDataView<T>;

  /// Gives every cell the same value.
  explicit CellData(const GridBase& grid, const T& value = T{})
      : values_(own(grid, detail::allocate<T>(grid.context().space(), label, grid.n_cells()))) {
    fill(value);
  }

  /// Copies `values`, as [cell], to the device. Throws an InputError unless each cell has one.
  CellData(const GridBase& grid, const std::vector<T>& values)
      : values_(own(grid, detail::to_device(grid.context().space(), label, values))) {
    if (std::ssize(values) != grid.n_cells()) {
      throw InputError(detail::text("the cell data have ", values.size(), " values for ",
                                    grid.n_cells(), " cells; give one for each cell"));
    }
  }

  void fill(const T& value) { detail::fill(space(), values_.values(), value); }

  /// Gives the cells of a cell set this value. Throws an InputError if the grid has no such set.
  void set(const std::string& cell_set, const T& value) {
    const auto cells = grid().device_cell_set(cell_set);
    detail::for_each(space(), "Cementite::CellData::set", static_cast<GlobalIndex>(cells.size()),
                     detail::FillCells<T>{values_.values().data(), cells.data(), value});
  }

  /// Copies the owners' values into the ghost cells, as after a routine has written them.
  /// Collective.
  void update_ghosts() { grid().cell_map().update_ghosts(values_.values()); }

  [[nodiscard]] const GridBase& grid() const { return *values_.layout(); }
  [[nodiscard]] View view() { return view_as<T>(); }
  [[nodiscard]] CellDataView<const T> view() const { return view_as<const T>(); }
  [[nodiscard]] std::vector<T> to_host() const {
    return detail::to_host(space(), values_.values());
  }

 private:
  static constexpr const char* label = "Cementite::CellData::values";

  static detail::ViewedArray<T, GridBase> own(const GridBase& grid, const DeviceArray<T>& values) {
    return {detail::Owner::cell_data, std::make_shared<const GridBase>(grid),
            grid.context().space(), values};
  }

  template <class U>
  [[nodiscard]] CellDataView<U> view_as() const {
    return {values_.values().data(), values_.values().extent_int(0), values_.hold()};
  }

  [[nodiscard]] const ExecutionSpace& space() const { return grid().context().space(); }

  detail::ViewedArray<T, GridBase> values_;
};

/// Each cell's index into `grid.model().sections`, on the device. It is 0 if there are no sections.
CellData<Index> cell_sections(const GridBase& grid);

}  // namespace cementite
