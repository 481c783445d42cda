// Runs a KSP with iterative refinement, and classifies how the solve ended.

#include "cementite/fem/solvers/petsc/iteration.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/petsc/causes.hpp"

namespace cementite::detail::petsc {
namespace {

double norm(Vec x, NormType type = NORM_2) {
  double value = 0;
  CEMENTITE_PETSC(VecNorm, x, type, &value);
  return value;
}

}  // namespace

Iteration::Iteration(const Session& session, HostSystem& system)
    : system_(system),
      row_sums_(system.f.size()),
      f_(borrow_vector(session, system.f, system.block_size)),
      u_(borrow_vector(session, system.u, system.block_size)),
      r_(CEMENTITE_PETSC_ADDRESS(VecDestroy)),
      step_(CEMENTITE_PETSC_ADDRESS(VecDestroy)),
      f_norm_(norm(f_)) {
  CEMENTITE_PETSC(VecDuplicate, f_, r_.out());
  CEMENTITE_PETSC(VecDuplicate, f_, step_.out());
  double total = 0;
  for (std::size_t row = 0; row < row_sums_.size(); ++row) {
    for (GlobalIndex at = system.K.offsets[row]; at < system.K.offsets[row + 1]; ++at) {
      row_sums_[row] += std::abs(system.K.values[at]);
    }
    total += row_sums_[row];
  }
  const bool underflow = f_norm_ == 0 && norm(f_, NORM_INFINITY) != 0;
  finite_ = std::isfinite(system.ranks.sum(total) + f_norm_) && !underflow;
}

void Iteration::run(KSP ksp, bool strict, bool tolerance_from_options, PetscResult& result) {
  Mat K = nullptr;
  double rtol = 0;
  double atol = 0;
  double divergence = 0;
  PetscInt limit = 0;
  CEMENTITE_PETSC(KSPGetOperators, ksp, &K, nullptr);
  CEMENTITE_PETSC(KSPGetTolerances, ksp, &rtol, &atol, &divergence, &limit);

  if (!(rtol >= 0 && rtol < 1)) {
    throw InputError(text("PETSc's tolerance -ksp_rtol is ", rtol, ", but must be below 1"));
  }
  double& residual = result.residual;
  // Discard an initial guess that is no better than zero.
  if (f_norm_ == 0 || !(update_residual(K) < 1)) CEMENTITE_PETSC(VecSet, u_, 0);
  if (f_norm_ == 0) return;
  residual = update_residual(K);

  // Each pass solves K step = r for a correction, which also suits a KSP that takes no initial
  // guess, such as preonly. Later passes aim ten times lower, and must halve the residual to go on.
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  bool falling = true;
  for (double margin = 1; residual > rtol && result.iterations < limit && falling && reason >= 0;
       margin = 0.1) {
    CEMENTITE_PETSC(KSPSetTolerances, ksp, margin * rtol / residual, atol, divergence,
                    limit - result.iterations);
    CEMENTITE_PETSC(VecSet, step_, 0);
    CEMENTITE_PETSC(KSPSolve, ksp, r_, step_);
    PetscInt iterations = 0;
    CEMENTITE_PETSC(KSPGetIterationNumber, ksp, &iterations);
    CEMENTITE_PETSC(KSPGetConvergedReason, ksp, &reason);
    result.iterations += static_cast<int>(iterations);
    if (!std::isfinite(norm(step_))) {
      falling = false;
      break;
    }
    CEMENTITE_PETSC(VecAXPY, u_, 1, step_);
    const double before = std::exchange(residual, update_residual(K));
    falling = residual <= before / 2;
    const bool passed = reason == KSP_CONVERGED_RTOL || reason == KSP_CONVERGED_ATOL;
    if (tolerance_from_options && passed && residual < 1) return;
  }

  if (residual <= rtol) return;
  const bool exhausted = result.iterations >= limit || reason == KSP_DIVERGED_ITS;
  if (!strict && at_rounding_level(residual)) return;
  if (exhausted) {
    result.end = PetscEnd::out_of_iterations;
    result.cause =
        "the limit on iterations was reached; raise max_iterations or rtol, or try another "
        "-pc_type";
  } else if (reason < 0 && !at_rounding_level(residual)) {
    result.end = PetscEnd::failed;
    result.cause = cause_of_divergence(ksp);
  } else {
    result.end = PetscEnd::stagnated;
    result.cause = cause_of_stagnation(residual);
  }
}

double Iteration::update_residual(Mat K) {
  MatNullSpace null_space = nullptr;
  CEMENTITE_PETSC(MatGetNullSpace, K, &null_space);
  if (null_space != nullptr) CEMENTITE_PETSC(MatNullSpaceRemove, null_space, u_);
  if (system_.single) {
    double* u = nullptr;
    CEMENTITE_PETSC(VecGetArray, u_, &u);
    std::for_each(u, u + system_.u.size(), [](double& x) { x = static_cast<float>(x); });
    CEMENTITE_PETSC(VecRestoreArray, u_, &u);
  }
  CEMENTITE_PETSC(MatMult, K, u_, r_);
  CEMENTITE_PETSC(VecAYPX, r_, -1, f_);
  return norm(r_) / f_norm_;
}

// Whether the residual is no larger than the rounding errors in u would cause. A u that has grown
// without bound along a null vector also meets that test, but its residual is of the size of f, so
// the level is capped.
bool Iteration::at_rounding_level(double residual) const {
  double squares = 0;
  for (std::size_t row = 0; row < row_sums_.size(); ++row) {
    squares += std::pow(row_sums_[row] * system_.u[row] / f_norm_, 2);
  }
  const double epsilon = system_.single ? FLT_EPSILON : DBL_EPSILON;
  const double noise = 8 * epsilon * std::sqrt(system_.ranks.sum(squares));
  return residual <= std::min(noise, system_.single ? 0.05 : 1e-4);
}

const char* Iteration::cause_of_stagnation(double residual) const {
  if (at_rounding_level(residual)) {
    return system_.single ? "rounding allows no less; raise rtol or use double precision"
                          : "rounding allows no less; raise rtol";
  }
  if (!system_.null_space.empty()) {
    return "the residual has stopped falling; f may have a part that no u can balance, or the "
           "declared null space may not be K's";
  }
  return "the residual has stopped falling; K may be singular, so check that every body is held, "
         "or it may need another -ksp_type or -pc_type";
}

}  // namespace cementite::detail::petsc
