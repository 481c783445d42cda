#pragma once

// A command learns its cells and its order at run time. It compiles one kernel that serves them
// all, and kernels of their own for the few cases whose speed matters most.

#include <cementite.hpp>

namespace command {

/// One field, on any cells in a space of Dim dimensions.
template <int Dim, int Components = 1>
using AnyDofs = cementite::DofHandler<cementite::Grid<cementite::AnyCell<Dim>>,
                                      cementite::AnyInterpolation<Components>>;

/// Assembles with a kernel made for this cell and order, if `dofs` has them. Returns whether it
/// did.
template <class Cell, int Order, int Components = 1, class Routine, class T>
bool try_own_kernel(const cementite::DofHandlerBase& dofs, const Routine& routine,
                    cementite::Strategy strategy, cementite::CsrMatrix<T>& K,
                    cementite::Vector<T>& f) {
  using namespace cementite;
  const GridBase& grid = dofs.grid();
  const FieldInfo& info = dofs.fields()[0];
  const bool suits = grid.dimension() == Cell::dim && grid.kinds().size() == 1 &&
                     grid.kinds()[0] == CellKind(Cell::shape, Cell::geometry) &&
                     info.family == Family::lagrange && info.order == Order;
  if (suits) {
    const DofHandler<Grid<Cell>, Lagrange<Order, Components>> typed(dofs);
    Assembler(typed, strategy).assemble(routine, K, f);
  }
  return suits;
}

}  // namespace command
