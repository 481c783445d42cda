#pragma once

// A command learns its elements at run time. It compiles one kernel that serves them all, and
// kernels of their own for the few elements whose speed matters most.

#include <cementite.hpp>

namespace command {

/// One field, on any cells in a space of Dim dimensions.
template <int Dim, int Components = 1>
using AnyDofs = cementite::DofHandler<cementite::Grid<cementite::AnyCell<Dim>>,
                                      cementite::AnyInterpolation<Components>>;

/// If `dofs` has this order and its grid the dimension of G, calls `action` with it under a type
/// that has compiled elements for the cells that G names. Each block of cells then takes the best
/// kernel that there is for it. Returns whether it did.
template <class G, int Order, int Components = 1, class Action>
bool try_as(const cementite::DofHandlerBase& dofs, const Action& action) {
  using namespace cementite;
  const FieldInfo& info = dofs.fields()[0];
  const bool suits =
      dofs.grid().dimension() == G::dim && info.family == Family::lagrange && info.order == Order;
  if (suits) action(DofHandler<G, Lagrange<Order, Components>>(dofs));
  return suits;
}

}  // namespace command
