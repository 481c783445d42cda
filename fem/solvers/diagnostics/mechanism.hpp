#pragma once

// Null vectors that are not a motion of the whole mesh: hinges, loose parts and spurious modes.

#include "cementite/fem/solvers/diagnostics/system_diagnostics.hpp"

namespace cementite::detail {

/// Whether K may have one that inspection has not seen, so that a solve should look for it.
template <class T>
bool may_hide_mechanism(const LinearOperator<T>& K, const Traits& traits);

/// Names the part of the mesh that z moves, if it is a null vector of K.
template <class T>
std::optional<Failure> name_mechanism(const LinearOperator<T>& K, const SystemDiagnostics<T>& known,
                                      const Vector<T>& z, Workspace<T>& workspace);

}  // namespace cementite::detail
