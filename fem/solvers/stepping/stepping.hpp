#pragma once

// What Newton's method and the time steppers share.

#include <cmath>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/applied_constraints.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
#include "cementite/fem/solvers/selection/solver_access.hpp"

namespace cementite::detail {

/// A step cannot go on from a solve that has failed.
inline SolverOptions throwing(SolverOptions options) {
  options.throw_on_failure = true;
  return options;
}

/// A mass matrix is well conditioned at any size, so multigrid would be wasted on it.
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

/// `what` names them, as in "M and K".
template <class T>
void require_same_pattern(const CsrMatrix<T>& A, const CsrMatrix<T>& B, const char* what) {
  require_same_map(A.map(), B.map(), what);
  if (A.pattern() == B.pattern()) return;
  throw InputError(text(what, " have different patterns; allocate both with the same arguments, ",
                        "or make one as a copy of the other"));
}

/// B = a A + b B, for matrices of one pattern. With b = 0, what B held is not read.
template <class T>
void add_matrices(double a, const CsrMatrix<T>& A, double b, CsrMatrix<T>& B) {
  MatrixAccess::mark(B) = {};
  const T* from = A.view().values;
  T* to = B.view().values;
  for_each(
      A.context().space(), "Cementite::stepping::add_matrices", A.pattern()->nnz(),
      KOKKOS_LAMBDA(GlobalIndex k) {
        to[k] = static_cast<T>(b == 0 ? a * from[k] : a * from[k] + b * to[k]);
      });
}

/// Solves A (size x) = r under homogeneous constraints, for a matrix that changes now and then.
///
/// r is scaled to norm 1, or a solution that decays to 0 would underflow in the solver. It also
/// keeps x, the next solve's guess, of the right size.
template <class T>
struct ScaledSolver {
  ScaledSolver(const CsrMatrix<T>& A, const SolverOptions& options,
               Purpose use = Purpose::correction)
      : solver(A, throwing(options)), x(A.map()), purpose(use) {}

  /// Overwrites r, whose constraints are applied. If r is 0, so is `size`, and nothing is solved.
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

  /// y += factor times the solution.
  void add_to(Vector<T>& y, double factor = 1) const { axpby(factor * size, x, 1, y); }

  static std::string overflow() {
    return "the solution overflowed; choose units that bring it nearer to 1";
  }

  LinearSolver<T> solver;
  Vector<T> x;
  Purpose purpose;
  double size = 0;
};

/// Tells a stepper when its matrices or its constraints have changed.
template <class T>
class Changes {
 public:
  /// True the first time too. `matrices` may hold null; one that is constrained is an InputError.
  bool seen(const ConstraintHandler& constraints,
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

/// Whether the step after so many is number 1, 2, 4 and so on: those at which drift is checked.
inline bool doubles_the_run(GlobalIndex steps) { return (steps & (steps + 1)) == 0; }

/// Throws unless the vector, which `what` names, is finite.
template <class T>
void require_finite(const Vector<T>& x, const char* what, double time) {
  if (std::isfinite(norm(x))) return;
  throw SolverError(text(what, " holds NaN or infinity at the time ", time));
}

/// Throws if prescribed values have gone into x, which `what` names.
template <class T>
void require_untreated(const Vector<T>& x, const char* what) {
  if (!is_lifted(x)) return;
  throw InputError(
      text(what,
           " holds a vector that constraints have been applied to; pass a copy from before apply"));
}

/// r -= factor A x
template <class T>
void subtract_product(double factor, const CsrMatrix<T>& A, const Vector<T>& x, Vector<T>& r,
                      Vector<T>& work) {
  A.apply(x, work);
  axpby(-factor, work, 1, r);
}

}  // namespace cementite::detail
