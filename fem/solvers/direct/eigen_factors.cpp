// Factorises with Eigen: by LDL^T if the matrix is symmetric positive definite, otherwise by LU.

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <algorithm>
#include <new>
#include <optional>

#include "cementite/fem/solvers/direct/factors.hpp"

namespace cementite::detail {
namespace {

// The indices have 64 bits, since Eigen does not check whether the factors overflow them.
using Matrix = Eigen::SparseMatrix<double, Eigen::ColMajor, Eigen::Index>;
using Dense = Eigen::VectorXd;

// The nominal seconds for each multiplication that `count_work` counts. LU's pivots add fill.
constexpr double ldlt_pace = 1e-9;
constexpr double lu_pace = 5e-9;

// Drops the stored zeros, such as those of constraints, which would add fill.
Matrix without_zeros(const Triplets& A) {
  Matrix transposed(A.n, A.n);
  transposed.reserve(std::ssize(A.values));
  std::size_t at = 0;
  for (Index row = 0; row < A.n; ++row) {
    transposed.startVec(row);
    for (; at < A.rows.size() && A.rows[at] == row; ++at) {
      if (A.values[at] == 0) continue;
      transposed.insertBackByOuterInnerUnordered(row, A.columns[at]) = A.values[at];
    }
  }
  transposed.finalize();
  return transposed.transpose();  // which sorts the entries
}

// Returns the multiplications of a Cholesky factorisation of A's pattern, in AMD order.
// Eigen's symbolic analysis would allocate the factor, so this counts the column
// lengths along the elimination tree, and stops at the limit.
double count_work(const Matrix& A, double limit) {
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
  return work;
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

class EigenFactors final : public Factors {
 public:
  Factorisation factorise(const Triplets& triplets, double max_seconds) override {
    Matrix A = without_zeros(triplets);
    if (!same_pattern(A, A_)) {
      ldlt_.reset();
      lu_.reset();
    }
    A_.swap(A);
    // Counting beyond the limit tells the caller when to try again.
    const auto predict = [&](double pace) { return pace * count_work(A_, 4 * max_seconds / pace); };
    if (triplets.symmetric && A_.diagonal().minCoeff() > 0) {
      const double seconds = ldlt_ ? 0 : predict(ldlt_pace);
      if (seconds > max_seconds) return {Factored::too_costly, seconds};
      factorise_by(ldlt_, A_);
      if (ldlt_->info() == Eigen::Success && ldlt_->vectorD().minCoeff() > 0) {
        lu_.reset();
        return {Factored::regular};
      }
    }
    ldlt_.reset();
    // SparseLU sizes its workspace by the mean number of entries per column, and loops forever if
    // that rounds to 0.
    if (A_.nonZeros() < A_.cols()) return {Factored::singular};
    const double seconds = lu_ ? 0 : predict(lu_pace);
    if (seconds > max_seconds) return {Factored::too_costly, seconds};
    factorise_by(lu_, A_);
    const std::string message = lu_->lastErrorMessage();
    if (message.empty() && lu_->info() == Eigen::Success) return {Factored::regular};
    lu_.reset();  // SparseLU never clears its error message
    if (message.find("MEMORY") != std::string::npos) throw std::bad_alloc();
    return {Factored::singular};
  }

  void solve(std::vector<double>& x, int count) override {
    for (int j = 0; j < count; ++j) {
      Eigen::Map<Dense> b(x.data() + j * A_.cols(), A_.cols());
      b = ldlt_ ? Dense(ldlt_->solve(Dense(b))) : Dense(lu_->solve(Dense(b)));
    }
  }

  void solve_transposed(std::vector<double>& x) override {
    if (ldlt_) return solve(x, 1);
    Eigen::Map<Dense> b(x.data(), A_.cols());
    b = Dense(lu_->transpose().solve(Dense(b)));
  }

  [[nodiscard]] std::string description() const override {
    return ldlt_ ? "sparse LDLT" : "sparse LU";
  }

 private:
  Matrix A_;
  std::optional<Eigen::SimplicialLDLT<Matrix>> ldlt_;  // at most one of the two is set
  std::optional<Eigen::SparseLU<Matrix>> lu_;
};

}  // namespace

std::unique_ptr<Factors> make_eigen_factors() { return std::make_unique<EigenFactors>(); }

}  // namespace cementite::detail
