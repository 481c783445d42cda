// Solves with the shifted matrix, and judges the Ritz pairs of the Lanczos iteration.

#include "cementite/fem/solvers/eigenproblems/shift_invert.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "cementite/fem/solvers/direct/dense_solve.hpp"
#include "cementite/fem/solvers/eigenproblems/pencil.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {

Index block_width(int count, GlobalIndex n_free) {
  return static_cast<Index>(std::min<GlobalIndex>(count + std::max(4, count / 4), n_free));
}

ShiftInvert::ShiftInvert(const CsrMatrix<double>& given_K, double sign,
                         const CsrMatrix<double>& given_B, const ConstraintHandler* constraints,
                         SolverOptions options, Index width)
    : K(constrained_copy(given_K, constraints)),
      B(constrained_copy(given_B, constraints)),
      given_K_(given_K),
      given_B_(given_B),
      constraints_(constraints),
      sign_(sign),
      options_(std::move(options)),
      n_solves_(10 * width) {
  options_.rtol.reset();
  options_.throw_on_failure = false;
  options_.null_space = NullSpace::none;
}

SolveResult ShiftInvert::set_shift(double shift) {
  const Stopwatch watch;
  solver_.reset();
  shift_ = shift;
  CsrMatrix<double> A = given_K_;
  add_matrices(-shift * sign_, given_B_, 1, A);
  SolverAccess::expect_solves(
      solver_.emplace(shifted_.emplace(constrained_copy(std::move(A), constraints_)), options_),
      n_solves_);
  Vector<double> x(K.map()), y(K.map());
  fill_with_noise(0, y);
  copy_free(y, constrained(), x.view().data);
  SolveResult result = solve(x, y);
  setup_seconds += watch.seconds();
  return result;
}

void ShiftInvert::require_solved(const SolveResult& result) {
  if (!result.converged)
    throw SolverError("the solve with the shifted K failed: " + result.message);
}

LanczosProblem ShiftInvert::problem(const CsrMatrix<double>& W, const char* name,
                                    std::function<double(double)> rank) {
  const auto apply = [this](const Vector<double>& x, Vector<double>& y) {
    require_solved(solve(x, y));
  };
  return {W, name, constrained(), apply, std::move(rank)};
}

std::vector<double> ShiftInvert::energy_noise(const MultiVector& X) const {
  const Vector<double> diagonal = K.diagonal();
  std::vector<double> noise;
  for (Index j = 0; j < X.columns(); ++j) {
    const Vector<double> x = X.column(j);
    Vector<double> product = x;
    multiply(diagonal, product);
    noise.push_back(epsilon_of<double> * std::abs(dot(x, product)));
  }
  return noise;
}

const std::uint8_t* ShiftInvert::constrained() const {
  return constraints_ != nullptr ? constraints_->view().constrained : nullptr;
}

SolveResult ShiftInvert::solve(const Vector<double>& x, Vector<double>& y) {
  B.apply(x, load_);
  axpby(sign_, load_, 0, load_);
  y.fill(0);
  SolveResult result = SolverAccess::solve(solver_.value(), load_, y, Purpose::preconditioner);
  method = result.method;
  return result;
}

LanczosProgress::LanczosProgress(BlockLanczos& search, const ShiftInvert& T, int count,
                                 const ModeOptions& options,
                                 std::function<double(const RitzPair&)> size)
    : search_(search),
      T_(T),
      count_(count),
      size_(std::move(size)),
      monitor_("Lanczos", limits_of(*T.K.map(), options)) {}

double LanczosProgress::error_of(const RitzPair& pair) const {
  if (pair.value == 0) return std::numeric_limits<double>::infinity();
  return pair.residual <= 4 * pair.noise ? 0 : pair.residual / size_(pair);
}

double LanczosProgress::error() const {
  double worst = 0;
  for (int j = 0; j < count_; ++j) worst = std::max(worst, error_of(search_.pairs()[j]));
  return worst;
}

void LanczosProgress::step(const char* cure) {
  if (monitor_.exhausted()) {
    throw SolverError(text("the Lanczos iteration has a relative residual of ",
                           std::setprecision(2), error(), " after ", iterations(), " iterations; ",
                           cure));
  }
  search_.step([&](const RitzPair& pair) { return error_of(pair) > monitor_.rtol(); });
  static_cast<void>(monitor_.count(error()));
}

Modes LanczosProgress::result(const CsrMatrix<double>& A, const CsrMatrix<double>& W) const {
  const IndexMap& map = *A.map();
  const MultiVector X = search_.eigenvectors(count_);
  const DenseMatrix Z = orthonormalizer(symmetric_dot(columns(X), columns(W * X)), 1e-4);
  if (Z.columns() < count_) throw SolverError(too_few_digits("the modes", 1, false).message);
  const Spectrum spectrum =
      symmetric_spectrum(transpose(Z) * symmetric_dot(columns(X), columns(A * X)) * Z);
  return {broadcast_from_root(map.communicator(), spectrum.values),
          X * broadcast_matrix(map, Z * spectrum.vectors),
          iterations(),
          error(),
          "shift-and-invert Lanczos with " + T_.method,
          T_.setup_seconds};
}

}  // namespace cementite::detail
