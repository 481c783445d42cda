// Factorises by LDL^T if the matrix is symmetric positive definite, and otherwise by LU after
// equilibration.

#include "cementite/fem/solvers/direct/direct.hpp"

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <algorithm>
#include <cmath>
#include <functional>
#include <new>
#include <optional>
#include <random>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

// The indices have 64 bits, since Eigen does not check whether the factors overflow them.
using Matrix = Eigen::SparseMatrix<double, Eigen::ColMajor, Eigen::Index>;
using Dense = Eigen::VectorXd;
using Inverse = std::function<Dense(const Dense&)>;

// Converts from CSR and drops the stored zeros, such as those of constraints, which would add fill.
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

// Returns whether A has a positive diagonal and is symmetric up to rounding.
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

// Rounding lets a singular matrix be factorised, and no threshold on the pivots suits all sizes. So
// two steps of inverse iteration bound the norm of the inverse from below, with A's rows and
// columns scaled to a 1-norm of 1.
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

// Makes A regular by adding a spring to ground at one dof for each null vector. Gaussian
// elimination with pivoting on the null vectors picks the dofs. Under a consistent load the springs
// carry no force, so the solution also solves the singular system.
void pin_null_space(Matrix& A, std::vector<std::vector<double>> null_space) {
  if (null_space.empty()) return;
  const Dense stiffness = A.cwiseAbs() * Dense::Ones(A.cols());
  for (std::size_t k = 0; k < null_space.size(); ++k) {
    const Eigen::Map<Dense> vector(null_space[k].data(), A.cols());
    Eigen::Index dof = 0;
    vector.cwiseAbs().maxCoeff(&dof);
    A.coeffRef(dof, dof) += stiffness[dof] > 0 ? stiffness[dof] : 1;
    for (std::size_t later = k + 1; later < null_space.size(); ++later) {
      Eigen::Map<Dense> other(null_space[later].data(), A.cols());
      other -= other[dof] / vector[dof] * vector;
    }
  }
  A.makeCompressed();
}

// Ruiz's equilibration in powers of two, so that pivoting does not depend on the units of the rows.
void equilibrate(Matrix& A, Dense& row_factors, Dense& column_factors) {
  const auto inverse_root = [](double largest) {
    return largest > 0 ? std::ldexp(1.0, -std::ilogb(largest) / 2) : 1;
  };
  for (int sweep = 0; sweep < 20; ++sweep) {
    Dense rows = Dense::Zero(A.rows());
    Dense columns = Dense::Zero(A.cols());
    for (Eigen::Index j = 0; j < A.cols(); ++j) {
      for (Matrix::InnerIterator entry(A, j); entry; ++entry) {
        rows[entry.row()] = std::max(rows[entry.row()], std::abs(entry.value()));
        columns[j] = std::max(columns[j], std::abs(entry.value()));
      }
    }
    rows = rows.unaryExpr(inverse_root);
    columns = columns.unaryExpr(inverse_root);
    if (rows.isOnes() && columns.isOnes()) return;
    for (Eigen::Index j = 0; j < A.cols(); ++j) {
      for (Matrix::InnerIterator entry(A, j); entry; ++entry) {
        entry.valueRef() *= rows[entry.row()] * columns[j];
      }
    }
    row_factors.array() *= rows.array();
    column_factors.array() *= columns.array();
  }
}

// Returns whether a Cholesky factorisation of A's pattern, in AMD order, takes more than `limit`
// multiplications. Eigen's symbolic analysis would allocate the factor, so this counts the column
// lengths along the elimination tree, and stops at the limit.
bool costs_more_than(const Matrix& A, double limit) {
  if (std::isinf(limit)) return false;
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, Eigen::Index> order;
  Eigen::AMDOrdering<Eigen::Index>()(A, order);
  const decltype(order) position = order.inverse();
  const auto n = static_cast<std::size_t>(A.cols());
  std::vector<Eigen::Index> parents(n, -1), seen(n, -1), counts(n);
  double work = 0;
  for (Eigen::Index k = 0; k < A.cols() && work <= limit; ++k) {
    seen[k] = k;
    for (Matrix::InnerIterator entry(A, order.indices()[k]); entry; ++entry) {
      for (Eigen::Index i = position.indices()[entry.row()]; i < k && seen[i] != k;
           i = parents[i]) {
        if (parents[i] < 0) parents[i] = k;
        seen[i] = k;
        work += static_cast<double>(++counts[i]);
      }
    }
  }
  return work > limit;
}

bool same_pattern(const Matrix& A, const Matrix& B) {
  return A.cols() == B.cols() &&
         std::equal(A.outerIndexPtr(), A.outerIndexPtr() + A.cols() + 1, B.outerIndexPtr()) &&
         std::equal(A.innerIndexPtr(), A.innerIndexPtr() + A.nonZeros(), B.innerIndexPtr());
}

template <class Method>
void factorise_by(std::optional<Method>& method, const Matrix& A) {
  if (!method) method.emplace().analyzePattern(A);
  method->factorize(A);
}

}  // namespace

struct Factors::State {
  Matrix A;
  std::optional<Eigen::SimplicialLDLT<Matrix>> ldlt;  // at most one of the two is set
  std::optional<Eigen::SparseLU<Matrix>> lu;
  Dense row_factors, column_factors;  // by which A has been scaled

  Factored factorise(double epsilon, double max_work) {
    row_factors = column_factors = Dense::Ones(A.cols());
    if (may_be_positive_definite(A, epsilon)) {
      if (!ldlt && costs_more_than(A, max_work)) return Factored::too_costly;
      factorise_by(ldlt, A);
      if (ldlt->info() == Eigen::Success && ldlt->vectorD().minCoeff() > 0) {
        lu.reset();
        return Factored::regular;
      }
    }
    ldlt.reset();
    // SparseLU sizes its workspace by the mean number of entries per column, and loops forever if
    // that rounds to 0.
    if (A.nonZeros() < A.cols()) return Factored::singular;
    if (!lu && costs_more_than(A, max_work / 10)) return Factored::too_costly;  // pivots add fill
    equilibrate(A, row_factors, column_factors);
    factorise_by(lu, A);
    const std::string message = lu->lastErrorMessage();
    if (message.empty() && lu->info() == Eigen::Success) return Factored::regular;
    lu.reset();  // SparseLU never clears its error message
    if (message.find("MEMORY") != std::string::npos) throw std::bad_alloc();
    return Factored::singular;
  }

  [[nodiscard]] Dense inverse(const Dense& r) const {
    return ldlt ? Dense(ldlt->solve(r)) : Dense(lu->solve(r));
  }
};

Factors::Factors() : state_(std::make_unique<State>()) {}

Factors::~Factors() = default;

Factored Factors::factorise(std::span<const GlobalIndex> offsets, std::span<const Index> columns,
                            std::span<const double> values,
                            std::vector<std::vector<double>> null_space, double epsilon,
                            double max_work) {
  try {
    Matrix A = without_zeros(offsets, columns, values);
    pin_null_space(A, std::move(null_space));
    if (!same_pattern(A, state_->A)) state_ = std::make_unique<State>();
    state_->A.swap(A);
    const Inverse inverse = [&](const Dense& r) { return state_->inverse(r); };
    const Factored outcome = state_->factorise(epsilon, max_work);
    if (outcome != Factored::regular) return outcome;
    return is_singular(state_->A, inverse, epsilon) ? Factored::singular : outcome;
  } catch (const std::bad_alloc&) {
    state_->ldlt.reset();
    state_->lu.reset();
    throw MemoryError(text("out of host memory for the factors of ", offsets.size() - 1,
                           " unknowns; use the solver cg, or a coarser mesh"));
  }
}

std::vector<double> Factors::solve(std::span<const double> rhs) const {
  const Dense b = Eigen::Map<const Dense>(rhs.data(), std::ssize(rhs));
  const Dense x =
      state_->column_factors.cwiseProduct(state_->inverse(state_->row_factors.cwiseProduct(b)));
  return {x.begin(), x.end()};
}

std::string Factors::description() const { return state_->ldlt ? "sparse LDLT" : "sparse LU"; }

}  // namespace cementite::detail
