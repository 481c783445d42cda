#pragma once

// The Krylov methods, and the outer loop that restarts them from the true residual.

#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/krylov/system.hpp"

namespace cementite::detail {

/// Runs rounds of a method until the true residual is within the monitor's rtol, or cannot get
/// there.
template <class T>
Stop iterate(Solver solver, int restart, System<T>& system, Monitor& monitor);

/// Each of these runs one round of a method: it starts from the system's residual, which it
/// overwrites, and improves u. Stop::tolerance means only that the method's recurrence has nothing
/// more to give, so the caller must check the true residual.
template <class T>
Stop cg_round(System<T>& system, Monitor& monitor);
template <class T>
Stop minres_round(System<T>& system, Monitor& monitor);
template <class T>
Stop bicgstab_round(System<T>& system, Monitor& monitor);
template <class T>
Stop gmres_round(System<T>& system, Monitor& monitor, int restart, bool flexible);

}  // namespace cementite::detail
