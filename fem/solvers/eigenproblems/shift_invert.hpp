#pragma once

// Shift and invert. The eigenvalues lambda of K x = lambda B x become the eigenvalues
// 1 / (lambda - shift) of T = (K - shift B)^-1 B. Those next to the shift lie at the ends of T's
// spectrum, where Lanczos iteration finds them first.

#include <optional>
#include <string>

#include "cementite/fem/solvers/eigenproblems/block_lanczos.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"
#include "cementite/fem/solvers/modes.hpp"

namespace cementite::detail {

/// The number of vectors in a block: the wanted ones, and some that speed up their convergence.
Index block_width(int count, GlobalIndex n_free);

/// The operator T, for B = sign * given_B. It refers to the given matrices and constraints.
class ShiftInvert {
 public:
  ShiftInvert(const CsrMatrix<double>& given_K, double sign, const CsrMatrix<double>& given_B,
              const ConstraintHandler* constraints, SolverOptions options, Index width);

  /// Returns the result of a trial solve, which shows whether K - shift B is singular.
  SolveResult set_shift(double shift);
  static void require_solved(const SolveResult& result);

  [[nodiscard]] double shift() const { return shift_; }
  [[nodiscard]] double eigenvalue(double of_T) const { return shift_ + 1 / of_T; }
  [[nodiscard]] LanczosProblem problem(const CsrMatrix<double>& W, const char* name,
                                       std::function<double(double)> rank);

  /// [column]: the rounding error of x^T K x.
  [[nodiscard]] std::vector<double> energy_noise(const MultiVector& X) const;

  const CsrMatrix<double> K, B;  ///< with the constraints applied; B lacks the sign
  std::string method;            ///< of the last solve
  double setup_seconds = 0;

 private:
  [[nodiscard]] const std::uint8_t* constrained() const;
  SolveResult solve(const Vector<double>& x, Vector<double>& y);

  const CsrMatrix<double>&given_K_, &given_B_;
  const ConstraintHandler* constraints_;
  double sign_;
  SolverOptions options_;
  int n_solves_;
  double shift_ = 0;
  Vector<double> load_{K.map()};
  std::optional<CsrMatrix<double>> shifted_;
  std::optional<LinearSolver<double>> solver_;
};

/// Runs the steps of a search, shows their progress, and ends one that does not converge.
class LanczosProgress {
 public:
  /// `size` gives the magnitude that a Ritz pair's residual is relative to.
  LanczosProgress(BlockLanczos& search, const ShiftInvert& T, int count, const ModeOptions& options,
                  std::function<double(const RitzPair&)> size);

  [[nodiscard]] int iterations() const { return monitor_.iterations(); }

  /// The largest relative residual of a wanted pair that is above its noise.
  [[nodiscard]] double error() const;

  /// Throws a SolverError, which ends with `cure`, at the limit of iterations.
  void step(const char* cure);

  /// Returns the wanted eigenpairs of x^T A x / x^T W x, by a Rayleigh-Ritz step with the matrices
  /// themselves, which removes the noise that the modes have left in each other.
  [[nodiscard]] Modes result(const CsrMatrix<double>& A, const CsrMatrix<double>& W) const;

 private:
  [[nodiscard]] double error_of(const RitzPair& pair) const;

  BlockLanczos& search_;
  const ShiftInvert& T_;
  int count_;
  std::function<double(const RitzPair&)> size_;
  Monitor monitor_;
};

/// The relative noise in a mode above which its eigenvalue, whose error is the square over a gap,
/// may have fewer than three digits.
inline constexpr double most_mode_noise = 1e-2;

}  // namespace cementite::detail
