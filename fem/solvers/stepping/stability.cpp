// Estimates the extreme eigenvalues of M^-1 K by Arnoldi's method, which is the Lanczos method if K
// is symmetric. After k steps from a random vector, the largest Ritz value is below the largest
// eigenvalue by a fraction of at most about 25 / k^2 (Kuczynski and Wozniakowski 1992). So few
// iterations suffice if dt is far from the limit.

#include "cementite/fem/solvers/stepping/stability.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/fem/dofs/constraints/condense.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite::detail {
namespace {

// Returns the smallest step limit over the Ritz values, the eigenvalues of the Hessenberg matrix H.
double least_limit(const DenseMatrix& H, bool symmetric, const StepLimit& limit) {
  if (symmetric) return limit(symmetric_spectrum(H).values.back());
  double least = infinity;
  for (const std::complex<double> value : eigenvalues(H)) least = std::min(least, limit(value));
  return least;
}

// Rounds down to three significant digits.
double rounded_down(double x) {
  const double unit = std::pow(10.0, std::floor(std::log10(x)) - 2);
  return std::floor(x / unit) * unit;
}

}  // namespace

template <class T>
double require_stable(double dt, const ConstraintHandler& constraints, CsrMatrix<T> M,
                      const CsrMatrix<T>& K, const StepLimit& limit, const char* cure) {
  const ConstraintSnapshot snapshot(constraints);
  Workspace<T> workspace(K.map());
  const MatrixStatistics<T> of_K = matrix_statistics(K, workspace);
  if (of_K.not_finite_row >= 0) throw SolverError(not_finite("K", of_K.not_finite_row).message);
  Vector<T> next(K.map()), whole(K.map()), product(K.map());
  apply_zero(constraints, M, product);
  fill_probe(matrix_statistics(M, workspace), 0, next);
  condense(snapshot, next);
  ScaledSolver<T> mass(
      M, {.rtol = is_single<T> ? 1e-5 : 1e-8, .preconditioner = Preconditioning::jacobi},
      Purpose::preconditioner);

  const Index most = of_K.symmetric ? 300 : 60;
  DenseMatrix H(most + 1, most);
  std::vector<Vector<T>> basis;  // M-orthonormal; the Lanczos method keeps only the last two
  M.apply(next, product);
  double length = std::sqrt(dot(next, product));
  if (!(length > 0)) return dt;  // no dof is free, or the step's own solve will refuse M
  for (Index k = 1;; ++k) {
    if (of_K.symmetric && basis.size() == 2) basis.erase(basis.begin());
    axpby(1 / length, next, 0, basis.emplace_back(K.map()));
    distribute(snapshot, basis.back(), whole, false);
    K.apply(whole, product);
    condense(snapshot, product);
    const std::vector<double> parts = dots(Vectors<T>(basis), product);
    std::ranges::copy(parts, &H(k - static_cast<Index>(parts.size()), k - 1));
    mass.x.fill(0);
    mass.solve(product);
    next.fill(0);
    mass.add_to(next);
    add_combination(Vectors<T>(basis), parts, -1, next);
    M.apply(next, product);
    length = H(k, k - 1) = std::sqrt(dot(next, product));

    const bool exhausted = !(length > (is_single<T> ? 1e-4 : 1e-7) * std::abs(parts.back()));
    if (!exhausted && k % 10 != 0) continue;
    const double longest = least_limit(H.part(0, 0, k, k), of_K.symmetric, limit);
    const double certain = exhausted ? longest : longest / (1 + 25.0 / (k * k));
    const bool last = exhausted || k == most;
    if (dt <= certain && (of_K.symmetric || k >= 30)) return certain;
    if (last && dt <= longest * (1 + 1e-6)) return dt;
    if (last || (k >= 50 && dt > longest)) {
      throw SolverError(text("a step of ", dt, " is not stable: the longest stable step is ",
                             rounded_down(certain), "; shorten dt, or ", cure));
    }
  }
}

template double require_stable(double, const ConstraintHandler&, CsrMatrix<float>,
                               const CsrMatrix<float>&, const StepLimit&, const char*);
template double require_stable(double, const ConstraintHandler&, CsrMatrix<double>,
                               const CsrMatrix<double>&, const StepLimit&, const char*);

}  // namespace cementite::detail
