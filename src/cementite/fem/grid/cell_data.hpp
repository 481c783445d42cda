#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/detail/index_check.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/grid.hpp"

namespace cementite {

/// Cell data for kernels, to be copied by value. It is valid while its CellData lives.
template <class T>
struct CellDataView {
  T* values = nullptr;
  Index size = detail::unknown_size;

  CEMENTITE_INLINE T& operator[](Index cell) const {
    CEMENTITE_CHECK_INDEX("a CellData", cell, size);
    return values[cell];
  }

  /// To the read-only view.
  template <std::same_as<const T> U>
  CEMENTITE_INLINE operator CellDataView<U>() const {
    return {values, size};
  }
};

/// A value for each cell, on the device: a number, a tensor or any other plain struct. A copy is
/// deep.
template <class T>
class CellData {
 public:
  using View = CellDataView<T>;

  explicit CellData(const GridBase& grid, const T& value = T{})
      : grid_(grid), values_(detail::allocate<T>(space(), label, grid.n_cells())) {
    fill(value);
  }

  CellData(const GridBase& grid, const std::vector<T>& values) : grid_(grid) {
    if (std::ssize(values) != grid.n_cells()) {
      throw InputError(detail::text("the cell data have ", values.size(), " values for ",
                                    grid.n_cells(), " cells; give one for each cell"));
    }
    values_ = detail::to_device(space(), label, values);
  }

  CellData(const CellData& other)
      : grid_(other.grid_), values_(detail::clone(space(), other.values_)) {}
  CellData(CellData&&) noexcept = default;
  CellData& operator=(const CellData& other) { return *this = CellData(other); }
  CellData& operator=(CellData&&) noexcept = default;
  ~CellData() = default;

  void fill(const T& value) {
    const auto values = values_;
    detail::for_each(
        space(), "Cementite::CellData::fill", grid_.n_cells(),
        KOKKOS_LAMBDA(GlobalIndex cell) { values(cell) = value; });
  }

  /// Gives the cells of a cell set this value.
  void set(const std::string& cell_set, const T& value) {
    const auto cells =
        detail::to_device(space(), "Cementite::CellData::cells", grid_.cell_set(cell_set));
    const auto values = values_;
    detail::for_each(
        space(), "Cementite::CellData::set", static_cast<GlobalIndex>(cells.size()),
        KOKKOS_LAMBDA(GlobalIndex i) { values(cells(i)) = value; });
  }

  [[nodiscard]] const GridBase& grid() const { return grid_; }
  [[nodiscard]] View view() { return {values_.data(), values_.extent_int(0)}; }
  [[nodiscard]] CellDataView<const T> view() const {
    return {values_.data(), values_.extent_int(0)};
  }
  [[nodiscard]] std::vector<T> to_host() const { return detail::to_host(space(), values_); }

 private:
  static constexpr const char* label = "Cementite::CellData::values";

  [[nodiscard]] const ExecutionSpace& space() const { return grid_.context().space(); }

  GridBase grid_;  // first: it keeps Kokkos alive for the values
  DeviceArray<T> values_;
};

}  // namespace cementite
