#pragma once

// Mechanisms: null vectors that are not a rigid motion of the whole mesh, such as those of hinges,
// loose bodies and spurious modes.

#include "cementite/fem/solvers/diagnostics/system_diagnostics.hpp"

namespace cementite::detail {

/// Returns whether K may have a null vector that SystemDiagnostics cannot detect, so that a solve
/// should look for one.
template <class T>
bool may_hide_mechanism(const LinearOperator<T>& K, const Traits& traits);

/// If z is a null vector of K, returns a failure that names the field and the region that z moves.
template <class T>
std::optional<Failure> diagnose_mechanism(const LinearOperator<T>& K,
                                          const SystemDiagnostics<T>& diagnostics,
                                          const Vector<T>& z, Workspace<T>& workspace);

}  // namespace cementite::detail
