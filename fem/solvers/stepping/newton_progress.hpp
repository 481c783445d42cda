#pragma once

// The merit function and the convergence test of Newton's method.

#include "cementite/fem/linalg/border.hpp"
#include "cementite/fem/solvers/accuracy/field_rows.hpp"
#include "cementite/fem/solvers/newton.hpp"

namespace cementite::detail {

/// The unknowns of Newton's method. `g` has the global ones, and on a path then the load factor.
template <class T>
struct Iterate {
  Vector<T> u;
  std::vector<double> g = {};
};

/// Measures the residuals and steps of one Newton solve field by field, since fields differ in
/// their units, and decides when the solve has converged. Each global unknown counts as a field.
template <class T>
class NewtonProgress {
 public:
  NewtonProgress(const ConstraintHandler& constraints, const Vector<T>& first_u, double rtol,
                 const Border<T>* globals);

  /// Estimates the rounding level of each field's residual, 2 epsilon |K| |u|, from the tangent
  /// before constraints are applied.
  void find_noise_levels(const CsrMatrix<T>& K, const Vector<T>& u);

  /// Takes the norm of each field of the constrained residual, at the same u.
  void find_norms(const Vector<T>& r);

  /// Records the full Newton step from the state that was measured last.
  void record_step(const Iterate<T>& start, const Iterate<T>& target);

  /// Sets each field's weight in `merit` to the inverse size of the terms of its residual along
  /// that step.
  void set_merit_weights(const CsrMatrix<T>& K, const Iterate<T>& target);

  /// Returns the weighted norm of the residual, which the line search reduces. Fields at rounding
  /// level count as 0.
  [[nodiscard]] double merit() const;

  /// Returns the kind of success if the last step has reached a solution, and otherwise nothing.
  /// `may_stall` says that the step was not Newton's own, so that poor progress does not show
  /// noise.
  std::optional<NewtonStop> check_convergence(const CsrMatrix<T>& K, const Vector<T>& u,
                                              bool may_stall);

  /// After a failed line search from u, returns whether u is a solution up to rounding.
  [[nodiscard]] bool stalled_at_solution(const CsrMatrix<T>& K, const Vector<T>& u) const;

 private:
  [[nodiscard]] int count() const { return fields_.count() + (globals_ ? globals_->size() : 0); }
  [[nodiscard]] std::vector<double> term_sizes(const CsrMatrix<T>& K, const Vector<T>& u,
                                               const std::vector<double>& g);
  void find_floors(const CsrMatrix<T>& K, const Vector<T>& u);
  [[nodiscard]] bool is_small(int k) const {
    return norms_[k] <= rtol_ * references_[k] || norms_[k] <= noise_levels_[k];
  }
  bool takes_step_after_cancellation(const Vector<T>& u);
  [[nodiscard]] bool is_noise(int k, const Extent& size, double max_step) const;
  [[nodiscard]] Extents sizes(const CsrMatrix<T>& K, const Vector<T>& u) const;

  Vector<T> work_, terms_;
  FieldRows fields_;
  const Border<T>* globals_;
  double rtol_;
  // All of these are indexed by field.
  Extents first_sizes_;
  std::vector<double> floors_;  // the sizes that global unknowns give to fields, and take from them
  std::vector<double> norms_;   // of the last residual
  std::vector<double> noise_levels_;  // the rounding levels of those norms
  std::vector<double> references_;    // the norms that rtol is relative to
  std::vector<double> norms_at_start_, weights_;
  std::vector<double> longest_;  // the largest magnitude of any step
  std::vector<int> stalls_;      // consecutive steps that have not halved the residual
  Extents step_, step_before_;
  int cancellations_ = 0;
};

}  // namespace cementite::detail
