#pragma once

// Carries solutions, cell data and point data from a grid to the grid that `adapt` made from it.
//
// All functions are collective. They throw an InputError unless the new grid is the result of one
// call of `adapt` on the old grid, or is the old grid itself.

#include <cstddef>
#include <type_traits>

#include "cementite/core/detail/entries.hpp"
#include "cementite/fem/assembly/point_data.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {
namespace detail {

/// A type of value, for the code that is compiled once for all types.
struct ValueType {
  enum Scalars { opaque, floats, doubles };

  std::size_t bytes;
  Scalars scalars;  ///< `opaque` values can only be copied

  template <class T>
  static ValueType of() {
    static_assert(std::is_trivially_copyable_v<T>);
    return {sizeof(T), std::is_same_v<ScalarOf<T>, double>  ? doubles
                       : std::is_same_v<ScalarOf<T>, float> ? floats
                                                            : opaque};
  }
};

void transfer_cell_values(ValueType type, const GridBase& old_grid, const void* old_values,
                          const GridBase& new_grid, void* new_values);

void transfer_point_values(ValueType type, const PointLayout& old_layout, const void* old_values,
                           const PointLayout& new_layout, void* new_values);

struct PointDataTransfer {
  template <class Value>
  static void run(const PointData<Value>& from, PointData<Value>& to) {
    transfer_point_values(ValueType::of<Value>(), from.layout(), from.committed().data(),
                          to.layout(), to.committed().data());
    to.roll_back();
  }
};

}  // namespace detail

/// Returns the interpolant of the solution `old_u` in the space of `new_dofs`, with the dofs of
/// hanging nodes filled in. It is the same function wherever the new space contains the old one. A
/// piecewise constant field keeps its integral when cells are merged.
///
/// Each new field takes the old field of its name, whose order may differ. Throws an InputError if
/// there is none, if it has another family or number of components, or if it lacks some of the new
/// field's cells.
template <class T>
[[nodiscard]] Vector<T> transfer(const DofHandlerBase& old_dofs, const Vector<T>& old_u,
                                 const DofHandlerBase& new_dofs);

/// Returns cell data in which children have their parent's value. A merged cell has the mean of its
/// children, weighted by volume, if the values are floating-point numbers or tensors of them, and
/// otherwise the value of its first child.
template <class T>
[[nodiscard]] CellData<T> transfer(const CellData<T>& old_data, const GridBase& new_grid) {
  CellData<T> result(new_grid);
  detail::transfer_cell_values(detail::ValueType::of<T>(), old_data.grid(), old_data.view().values,
                               new_grid, result.view().values);
  return result;
}

/// Returns the committed values of `old_data` at the points of an assembler on the new grid.
///
/// Floating-point numbers and tensors are fitted in each old cell, by least squares, with the
/// polynomials that its points determine. Other values, such as structs, are copied from the
/// nearest point, which keeps their members consistent and within their bounds. A cell that has not
/// changed keeps its values. Throws an InputError if the points lie on facets.
template <class Value, class Dofs, class Rule, detail::Domain D>
[[nodiscard]] PointData<Value> transfer(const PointData<Value>& old_data,
                                        const detail::BasicAssembler<Dofs, Rule, D>& assembler) {
  PointData<Value> result(assembler);
  detail::PointDataTransfer::run(old_data, result);
  return result;
}

}  // namespace cementite
