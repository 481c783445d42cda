#include "cementite/fem/solvers/detail/direct.hpp"

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <algorithm>
#include <cmath>
#include <functional>
#include <new>
#include <random>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

// Eigen does not check whether the factors overflow its indices; 64-bit ones they cannot.
using Matrix = Eigen::SparseMatrix<double, Eigen::ColMajor, Eigen::Index>;
using Dense = Eigen::VectorXd;
using Inverse = std::function<Dense(const Dense&)>;

// Stored zeros, such as those of constraints, would only add fill.
Matrix without_zeros(std::span<const GlobalIndex> offsets, std::span<const Index> columns,
                     std::span<const double> values) {
  const Eigen::Index n = std::ssize(offsets) - 1;
  Matrix transposed(n, n);
  transposed.reserve(std::ssize(values));
  for (Eigen::Index row = 0; row < n; ++row) {
    transposed.startVec(row);
    for (GlobalIndex at = offsets[row]; at < offsets[row + 1]; ++at) {
      if (values[at] != 0) transposed.insertBack(columns[at], row) = values[at];
    }
  }
  transposed.finalize();
  return transposed.transpose();
}

// Whether A has a positive diagonal and is symmetric but for rounding.
bool may_be_positive_definite(const Matrix& A, double epsilon) {
  if (A.diagonal().minCoeff() <= 0) return false;
  const Dense root = A.diagonal().cwiseSqrt();
  for (Eigen::Index j = 0; j < A.cols(); ++j) {
    for (Matrix::InnerIterator entry(A, j); entry; ++entry) {
      const double difference = std::abs(entry.value() - A.coeff(j, entry.row()));
      if (difference > 16 * epsilon * root[entry.row()] * root[j]) return false;
    }
  }
  return true;
}

// Rounding lets a singular matrix be factorised, and no threshold on the pivots suits all sizes.
// So bound the inverse's norm from below, by inverse iteration, with rows and columns scaled to 1.
bool is_singular(const Matrix& A, const Inverse& inverse, double epsilon) {
  const Dense rows = A.cwiseAbs() * Dense::Ones(A.cols());
  Dense columns = Dense::Zero(A.cols());
  for (Eigen::Index j = 0; j < A.cols(); ++j) {
    for (Matrix::InnerIterator entry(A, j); entry; ++entry) {
      columns[j] += std::abs(entry.value()) / rows[entry.row()];
    }
  }
  std::minstd_rand random;
  Dense x(A.cols());
  for (double& entry : x) entry = static_cast<double>(random()) / std::minstd_rand::max() - 0.25;
  for (int step = 0; step < 2; ++step) {
    x = columns.cwiseProduct(inverse(rows.cwiseProduct(x.normalized())));
    if (!(x.norm() * epsilon < 1)) return true;
  }
  return false;
}

std::optional<std::vector<double>> solve_with(const Matrix& A, const Inverse& inverse,
                                              const Dense& b, double epsilon) {
  if (is_singular(A, inverse, epsilon)) return std::nullopt;
  Dense x = inverse(b);
  // Refinement makes up for pivot growth, and for LDLT having read one triangle only.
  for (int step = 0; step < 2; ++step) x += inverse(b - A * x);
  return std::vector<double>(x.begin(), x.end());
}

std::optional<std::vector<double>> factorise_and_solve(const Matrix& A, const Dense& b,
                                                       double epsilon) {
  if (may_be_positive_definite(A, epsilon)) {
    const Eigen::SimplicialLDLT<Matrix> ldlt(A);
    if (ldlt.info() == Eigen::Success && ldlt.vectorD().minCoeff() > 0) {
      return solve_with(
          A, [&](const Dense& r) -> Dense { return ldlt.solve(r); }, b, epsilon);
    }
  }
  // SparseLU sizes its work space by the entries per column, and never ends if that comes to 0.
  if (A.nonZeros() < A.cols()) return std::nullopt;
  const Eigen::SparseLU<Matrix> lu(A);
  if (lu.lastErrorMessage().find("MEMORY") != std::string::npos) throw std::bad_alloc();
  if (!lu.lastErrorMessage().empty() || lu.info() != Eigen::Success) return std::nullopt;
  return solve_with(
      A, [&](const Dense& r) -> Dense { return lu.solve(r); }, b, epsilon);
}

}  // namespace

std::optional<std::vector<double>> solve_direct(std::span<const GlobalIndex> offsets,
                                                std::span<const Index> columns,
                                                std::span<const double> values,
                                                std::span<const double> rhs, double epsilon) {
  try {
    return factorise_and_solve(without_zeros(offsets, columns, values),
                               Eigen::Map<const Dense>(rhs.data(), std::ssize(rhs)), epsilon);
  } catch (const std::bad_alloc&) {
    throw MemoryError(text("out of host memory for the factors of ", rhs.size(),
                           " unknowns; use the solver cg, or a coarser mesh"));
  }
}

}  // namespace cementite::detail
