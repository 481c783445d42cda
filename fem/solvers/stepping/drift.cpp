// Estimates the drift from the diagonal of M alone, and solves with rate M + K only if that cheap
// estimate is too large.

#include "cementite/fem/solvers/stepping/drift.hpp"

#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite::detail {
namespace {

// Divides x by rate M_ii, which gives the drift if K did not resist it. Rows with no mass
// accumulate no error, and get 0.
template <class T>
void divide_by_inertia(const Vector<T>& masses, double rate, Vector<T>& x) {
  const auto m = masses.view();
  const auto v = x.view();
  for_each(
      x.context().space(), "Cementite::stepping::drift", x.size(),
      KOKKOS_LAMBDA(Index i) { v[i] = m[i] != 0 ? static_cast<T>(v[i] / (rate * m[i])) : 0; });
}

}  // namespace

template <class T>
void require_little_drift(const ConstraintHandler& constraints, const CsrMatrix<T>& M,
                          const CsrMatrix<T>& K, double rate, const Vector<T>& u) {
  const FieldRows fields(K.map(), constraints.view().constrained);
  Vector<T> drift = u;
  Vector<T> load(u.map());
  estimate_term_sizes(K, drift, load);
  axpby(epsilon_of<T>, load, 0, load);
  drift = load;
  divide_by_inertia(M.diagonal(), rate, drift);
  // The fields' sizes include the prescribed dofs, which may be all that has moved so far.
  const Extents own = FieldRows(K.map(), nullptr).extents(u);
  if (worst_field(fields.extents(drift), with_floors<T>(own)).error <= three_digits) return;

  CsrMatrix<T> A(K.pattern());
  add_matrices(rate, M, 0, A);
  add_matrices(1, K, 1, A);
  apply_zero(constraints, A, load);
  LinearSolver<T> solver(A, {.rtol = 1e-2, .throw_on_failure = false});
  drift.fill(0);
  const SolveResult result = SolverAccess::solve(solver, load, drift, Purpose::preconditioner);
  // A K with growing modes can make A singular, which says nothing about rounding.
  if (!result.converged && result.stop != Stop::rounding) return;
  const auto [error, field] =
      worst_field(fields.extents(drift), with_floors<T>(own, fields.block_sizes(A)));
  if (error > three_digits)
    throw SolverError(too_few_digits(fields.name(field), error, is_single<T>).message);
}

template void require_little_drift(const ConstraintHandler&, const CsrMatrix<float>&,
                                   const CsrMatrix<float>&, double, const Vector<float>&);
template void require_little_drift(const ConstraintHandler&, const CsrMatrix<double>&,
                                   const CsrMatrix<double>&, double, const Vector<double>&);

}  // namespace cementite::detail
