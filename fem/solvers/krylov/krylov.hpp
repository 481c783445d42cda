#pragma once

#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/krylov/system.hpp"

namespace cementite::detail {

/// Runs a method on a system until the true residual is within the tolerance, or cannot get there.
template <class T>
Stop iterate(Solver solver, int restart, System<T>& system, Monitor& monitor);

/// One round of a method. It starts from the system's residual, which it spoils, and improves u.
/// Stop::tolerance says only that its own recurrence can tell of no more to do.
template <class T>
Stop cg_round(System<T>& system, Monitor& monitor);
template <class T>
Stop minres_round(System<T>& system, Monitor& monitor);
template <class T>
Stop bicgstab_round(System<T>& system, Monitor& monitor);
template <class T>
Stop gmres_round(System<T>& system, Monitor& monitor, int restart, bool flexible);

}  // namespace cementite::detail
