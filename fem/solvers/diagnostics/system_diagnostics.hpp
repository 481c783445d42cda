#pragma once

#include "cementite/fem/solvers/accuracy/field_rows.hpp"
#include "cementite/fem/solvers/diagnostics/null_space.hpp"
#include "cementite/fem/solvers/selection/choice.hpp"

namespace cementite::detail {

/// All that a solver learns about K, once for each set of its values.
template <class T>
struct SystemDiagnostics {
  SystemDiagnostics(const LinearOperator<T>& K, const SolverOptions& options,
                    const std::vector<Vector<T>>& null_vectors, Workspace<T>& workspace);

  /// Takes from f its part along the null space, and fails if that part is more than rounding,
  /// unless the options allow it.
  std::optional<Failure> balance(Vector<T>& f, const SolverOptions& options, double rtol) const;

  MatrixStatistics<T> survey;
  FieldRows fields;
  NullBasis<T> null_space;
  Traits traits;
  std::optional<Failure> failure;  ///< why no solver can take K, whatever f is
};

/// `what` is "K" or "f".
Failure not_finite(const char* what, GlobalIndex row);

}  // namespace cementite::detail
