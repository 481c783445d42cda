#pragma once

// Argument checks and linear algebra that Newton's method, the time steppers and the eigensolver
// share.

#include <cmath>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/applied_constraints.hpp"
#include "cementite/fem/linalg/matrix_arithmetic.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
#include "cementite/fem/solvers/selection/solver_access.hpp"

namespace cementite::detail {

/// Makes a failed solve throw, since a step cannot continue after one.
inline SolverOptions throwing(SolverOptions options) {
  options.throw_on_failure = true;
  return options;
}

/// Makes Jacobi the default preconditioner. A diagonally scaled mass matrix is well conditioned on
/// any mesh, so multigrid would be wasted on it.
inline SolverOptions for_mass_matrix(SolverOptions options) {
  const bool iterative = options.solver != Solver::direct && options.solver != Solver::petsc;
  if (iterative && options.preconditioner == Preconditioning::automatic) {
    options.preconditioner = Preconditioning::jacobi;
  }
  return options;
}

inline void check_step(double time, double dt) {
  if (!(dt > 0) || !std::isfinite(time + dt)) {
    throw InputError(text("dt is ", dt, ", but must be positive and finite"));
  }
  if (time + dt == time) {
    throw InputError(text("dt is ", dt, ", which is lost in rounding at the time ", time));
  }
}

/// Throws an InputError unless A and B share one pattern. `what` names them, as in "M and K".
template <class T>
void require_same_pattern(const CsrMatrix<T>& A, const CsrMatrix<T>& B, const char* what) {
  require_same_map(A.map(), B.map(), what);
  if (A.pattern() == B.pattern()) return;
  throw InputError(text(what, " have different patterns; allocate both with the same arguments, ",
                        "or make one as a copy of the other"));
}

/// Throws an InputError if K no longer has the pattern of a stepper's own matrix.
template <class T>
void require_kept_pattern(const CsrMatrix<T>& own, const CsrMatrix<T>& K) {
  if (own.pattern() == K.pattern()) return;
  throw InputError(
      "K has got another pattern since the stepper was made, as it does on an adapted grid; make a "
      "new stepper");
}

/// Solves A (size x) = r under homogeneous constraints. The owner calls `solver.update()` when A
/// changes.
///
/// r is scaled to a norm of 1, or a solution that decays to zero would underflow in the solver. The
/// scaling also keeps x, the initial guess of the next solve, at the right magnitude.
template <class T>
struct ScaledSolver {
  ScaledSolver(const CsrMatrix<T>& A, const SolverOptions& options,
               Purpose use = Purpose::correction)
      : solver(A, throwing(options)), x(A.map()), purpose(use) {}

  /// Overwrites r, which must have the constraints applied. If r is zero, so is `size`, and nothing
  /// is solved.
  SolveResult solve(Vector<T>& r) {
    size = norm(r);
    if (!std::isfinite(size)) throw SolverError(overflow());
    if (size < std::numeric_limits<T>::min()) {
      size = 0;
      return {};
    }
    axpby(1 / size, r, 0, r);
    try {
      return SolverAccess::solve(solver, r, x, purpose);
    } catch (const SolverError&) {
      x.fill(0);  // it may hold NaN
      throw;
    }
  }

  /// Adds `factor` times the solution to y.
  void add_to(Vector<T>& y, double factor = 1) const { axpby(factor * size, x, 1, y); }

  static std::string overflow() {
    return "the solution overflowed; choose units that bring it nearer to 1";
  }

  LinearSolver<T> solver;
  Vector<T> x;
  Purpose purpose;
  double size = 0;
};

/// Detects changes of a stepper's matrices and constraints, by their checksums and revision.
template <class T>
class ChangeDetector {
 public:
  /// Returns whether anything has changed since the last call, and true on the first. Null pointers
  /// may follow the first matrix. Throws an InputError if a matrix has constraints applied.
  bool changed(const ConstraintHandler& constraints,
               std::initializer_list<const CsrMatrix<T>*> matrices) {
    std::vector<GlobalIndex> now = {ConstraintAccess::revision(constraints)};
    for (const CsrMatrix<T>* A : matrices) now.push_back(A != nullptr ? checksum(*A) : 0);
    if (now == last_) return false;
    for (const CsrMatrix<T>* A : matrices) {
      if (A == nullptr) continue;
      require_same_pattern(*A, **matrices.begin(), "the stepper's matrices");
      require_unconstrained(*A, "a stepper needs each matrix");
    }
    last_ = std::move(now);
    return true;
  }

 private:
  std::vector<GlobalIndex> last_;
};

/// Returns whether the step that follows `steps` completed ones is number 1, 2, 4, 8 and so on.
inline bool is_drift_check_step(GlobalIndex steps) { return (steps & (steps + 1)) == 0; }

/// Throws a SolverError unless x, which `what` names, is finite.
template <class T>
void require_finite(const Vector<T>& x, const char* what, double time) {
  if (std::isfinite(norm(x))) return;
  throw SolverError(text(what, " holds NaN or infinity at the time ", time));
}

/// Throws an InputError if x, which `what` names, has been lifted: if `apply` has moved prescribed
/// values into it.
template <class T>
void require_unlifted(const Vector<T>& x, const char* what) {
  if (!is_lifted(x)) return;
  throw InputError(
      text(what,
           " holds a vector that constraints have been applied to; pass a copy from before apply"));
}

template <class T>
struct AddMagnitude {
  const T *x, *y;

  KOKKOS_FUNCTION void operator()(Index i, double* sums) const {
    sums[0] += abs(double{x[i]} * y[i]);
  }
};

/// Returns the sum of |x_i y_i|, which is the size of the terms of a dot product.
template <class T>
double sum_of_magnitudes(const Vector<T>& x, const Vector<T>& y) {
  return sums_over<1>(*x.map(), "Cementite::stepping::sum_of_magnitudes",
                      AddMagnitude<T>{x.values().data(), y.values().data()})[0];
}

/// Computes r -= factor A x.
template <class T>
void subtract_product(double factor, const CsrMatrix<T>& A, const Vector<T>& x, Vector<T>& r,
                      Vector<T>& work) {
  A.apply(x, work);
  axpby(-factor, work, 1, r);
}

/// The options for solves whose load is a residual. With a free gauge, its rounding errors along
/// the null space grow relative to it as it falls, so they are removed.
inline SolverOptions for_residuals(SolverOptions options) {
  if (options.null_space == NullSpace::gradients) options.project_load = true;
  return options;
}

}  // namespace cementite::detail
