// Implements the small dense solvers with Eigen.

#include "cementite/fem/solvers/direct/dense_solve.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <limits>

#include "cementite/core/error.hpp"

namespace cementite {
namespace {

using Eigen::MatrixXd;

MatrixXd to_eigen(const DenseMatrix& A) {
  MatrixXd result = Eigen::Map<const MatrixXd>(A.data(), A.rows(), A.columns());
  if (!result.allFinite()) throw SolverError("a dense matrix holds NaN or infinity");
  return result;
}

DenseMatrix from_eigen(const MatrixXd& A) {
  DenseMatrix result(static_cast<Index>(A.rows()), static_cast<Index>(A.cols()));
  std::copy_n(A.data(), A.size(), result.data());
  return result;
}

}  // namespace

DenseMatrix solve(const DenseMatrix& A, const DenseMatrix& B) {
  if (A.rows() != A.columns() || A.rows() != B.rows()) {
    throw InputError(detail::text("cannot solve with a matrix of ", A.rows(), " x ", A.columns(),
                                  " for ", B.rows(), " rows"));
  }
  if (A.rows() == 0) return B;
  const Eigen::PartialPivLU<MatrixXd> factors(to_eigen(A));
  const MatrixXd& LU = factors.matrixLU();
  const double noise =
      A.rows() * std::numeric_limits<double>::epsilon() * LU.diagonal().cwiseAbs().maxCoeff();
  if (!(LU.diagonal().cwiseAbs().minCoeff() > noise))
    throw SolverError("the dense matrix is singular");
  return from_eigen(factors.solve(to_eigen(B)));
}

detail::Spectrum detail::symmetric_spectrum(const DenseMatrix& A) {
  if (A.rows() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(to_eigen(A));
  if (solver.info() != Eigen::Success) throw SolverError("a dense eigenproblem did not converge");
  return {{solver.eigenvalues().begin(), solver.eigenvalues().end()},
          from_eigen(solver.eigenvectors())};
}

std::vector<std::complex<double>> detail::eigenvalues(const DenseMatrix& A) {
  const Eigen::EigenSolver<MatrixXd> solver(to_eigen(A), false);
  if (solver.info() != Eigen::Success) throw SolverError("a dense eigenproblem did not converge");
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

DenseMatrix detail::orthonormalizer(const DenseMatrix& G, double least) {
  const auto [values, vectors] = symmetric_spectrum(G);
  const auto dropped = static_cast<Index>(std::ranges::upper_bound(values, least) - values.begin());
  DenseMatrix Z = vectors.part(0, dropped, G.rows(), G.rows() - dropped);
  for (Index j = 0; j < Z.columns(); ++j) {
    for (Index i = 0; i < Z.rows(); ++i) Z(i, j) /= std::sqrt(values[dropped + j]);
  }
  return Z;
}

DenseMatrix detail::orthonormal_factor(const DenseMatrix& A) {
  const Index count = std::min(A.rows(), A.columns());
  if (count == 0) return {A.rows(), 0};
  MatrixXd Q = MatrixXd::Identity(A.rows(), count);
  Q.applyOnTheLeft(Eigen::HouseholderQR<MatrixXd>(to_eigen(A)).householderQ());
  return from_eigen(Q);
}

}  // namespace cementite
