#pragma once

// The checks that run on K before any solver does, and what they find.

#include "cementite/fem/solvers/accuracy/field_rows.hpp"
#include "cementite/fem/solvers/diagnostics/null_space.hpp"
#include "cementite/fem/solvers/multigrid/auxiliary/null_gradients.hpp"
#include "cementite/fem/solvers/selection/choice.hpp"

namespace cementite::detail {

/// All that a solver learns about K. It is computed once for each set of K's values.
template <class T>
struct SystemDiagnostics {
  /// Throws an InputError if the declared null space is invalid.
  SystemDiagnostics(const LinearOperator<T>& K, const SolverOptions& options,
                    const std::vector<Vector<T>>& null_vectors, Workspace<T>& workspace);

  /// Projects the null space out of f. Returns a failure if the component removed is above both
  /// `rtol` and rounding, unless `project_load` is set. Does nothing if the left null space is
  /// unknown.
  std::optional<Failure> balance(Vector<T>& f, const SolverOptions& options, double rtol) const;

  /// The same for the null gradients, if they are declared.
  std::optional<Failure> balance_currents(Vector<T>& f, const SolverOptions& options, double rtol);

  MatrixStatistics<T> statistics;
  FieldRows fields;
  NullBasis<T> null_space;
  Traits traits;
  std::optional<Failure> failure;  ///< why no solver can take K, whatever f is

  /// Whether the null space is declared as gradients. They are too many for a basis, so a solution
  /// keeps whatever part of them the method gives it.
  bool free_gauge = false;
  std::vector<NullPotentials> null_potentials;
  std::vector<CurrentBalance> current_balances;  ///< one for each of those, once they are needed
};

/// Returns the traits that say how large K is and what it runs on. The others keep their defaults.
template <class T>
Traits sizes_of(const LinearOperator<T>& K);

/// Returns the failure for NaN or infinity in a row of `what`, which is "K" or "f".
Failure not_finite(const char* what, GlobalIndex row);

}  // namespace cementite::detail
