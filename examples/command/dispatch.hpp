#pragma once

// A command learns its cells and its order at run time. It compiles one kernel that serves them
// all, and kernels of their own for the few cases whose speed matters most.

#include <cementite.hpp>

namespace command {

/// One field, on any cells in a space of Dim dimensions.
template <int Dim, int Components = 1>
using AnyDofs = cementite::DofHandler<cementite::Grid<cementite::AnyCell<Dim>>,
                                      cementite::AnyInterpolation<Components>>;

/// If `dofs` has this cell and order, calls `action` with it under the type that has kernels made
/// for them. Returns whether it did.
template <class Cell, int Order, int Components = 1, class Action>
bool try_as(const cementite::DofHandlerBase& dofs, const Action& action) {
  using namespace cementite;
  const GridBase& grid = dofs.grid();
  const FieldInfo& info = dofs.fields()[0];
  const bool suits = grid.dimension() == Cell::dim && grid.kinds().size() == 1 &&
                     grid.kinds()[0] == CellKind(Cell::shape, Cell::geometry) &&
                     info.family == Family::lagrange && info.order == Order;
  if (suits) action(DofHandler<Grid<Cell>, Lagrange<Order, Components>>(dofs));
  return suits;
}

}  // namespace command
