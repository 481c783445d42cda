#pragma once

// The merit function and the convergence test of Newton's method.

#include "cementite/fem/solvers/accuracy/field_rows.hpp"
#include "cementite/fem/solvers/newton.hpp"

namespace cementite::detail {

/// Measures the residuals and steps of one Newton solve field by field, since fields differ in
/// their units, and decides when the solve has converged.
template <class T>
class NewtonProgress {
 public:
  NewtonProgress(const ConstraintHandler& constraints, const Vector<T>& first_u, double rtol);

  /// Estimates the rounding level of each field's residual, 2 epsilon |K| |u|, from the tangent
  /// before constraints are applied.
  void find_noise_levels(const CsrMatrix<T>& K, const Vector<T>& u);

  /// Takes the norm of each field of the constrained residual, at the same u.
  void find_norms(const Vector<T>& r);

  /// Records the full Newton step from the state that was measured last.
  void record_step(const Vector<T>& start, const Vector<T>& target);

  /// Sets each field's weight in `merit` to the inverse size of the terms of its residual along
  /// that step.
  void set_merit_weights(const CsrMatrix<T>& K, const Vector<T>& target);

  /// Returns the weighted norm of the residual, which the line search reduces. Fields at rounding
  /// level count as 0.
  [[nodiscard]] double merit() const;

  /// Returns the kind of success if the last step has reached a solution, and otherwise nothing.
  std::optional<NewtonStop> check_convergence(const CsrMatrix<T>& K, const Vector<T>& u);

  /// After a failed line search from u, returns whether u is a solution up to rounding.
  [[nodiscard]] bool stalled_at_solution(const CsrMatrix<T>& K, const Vector<T>& u) const;

 private:
  [[nodiscard]] bool is_small(int k) const {
    return norms_[k] <= rtol_ * references_[k] || norms_[k] <= noise_levels_[k];
  }
  [[nodiscard]] bool is_noise(int k, const Extent& size, double max_step) const;
  [[nodiscard]] Extents sizes(const CsrMatrix<T>& K, const Vector<T>& u) const;

  Vector<T> work_, terms_;
  FieldRows fields_;
  double rtol_;
  // All of these are indexed by field.
  Extents first_sizes_;
  std::vector<double> norms_;         // of the last residual
  std::vector<double> noise_levels_;  // the rounding levels of those norms
  std::vector<double> references_;    // the norms that rtol is relative to
  std::vector<double> norms_at_start_, weights_;
  std::vector<double> longest_;  // the largest magnitude of any step
  std::vector<int> stalls_;      // consecutive steps that have not halved the residual
  Extents step_, step_before_;
};

}  // namespace cementite::detail
