#pragma once

// The LOBPCG eigensolver behind `lowest_modes`.

#include <cstdint>
#include <functional>

#include "cementite/fem/solvers/direct/direct_solver.hpp"
#include "cementite/fem/solvers/modes.hpp"

namespace cementite::detail {

/// The generalised eigenproblem K x = lambda M x with its preconditioner. Both matrices are
/// symmetric positive definite, and have the constraints applied.
struct Pencil {
  const CsrMatrix<double>& K;
  const CsrMatrix<double>& M;
  std::function<void(const Vector<double>& r, Vector<double>& z)> precondition;
  const std::uint8_t* constrained;  ///< [dof], on the device: 1 where vectors are 0; may be null
  GlobalIndex n_free;
  double typical;  ///< the geometric mean of K_ii / M_ii
  double shift;    ///< K is the user's K + shift M

  /// Returns K's factors, which then replace `precondition`, if the options allow that and they
  /// cost no more than this many cycles of multigrid. Otherwise it returns null. Infinity stands
  /// for the last resort.
  std::function<DirectSolver*(double cycles)> factorise;

  /// If set, projects each new direction into the invariant subspace that is searched. `n_free` is
  /// then at most its dimension.
  std::function<void(Vector<double>& z)> project = nullptr;

  /// Whether the caller discards the eigenvalues far below the shift, which then need no digits.
  bool drops_zeros = false;
};

/// Returns the `count` lowest eigenpairs of the pencil, whose eigenvalues still include the shift.
/// The initial subspace is spanned by the guesses and by random vectors.
Modes lobpcg(const Pencil& pencil, const std::vector<Vector<double>>& guesses, int count,
             const ModeOptions& options);

}  // namespace cementite::detail
