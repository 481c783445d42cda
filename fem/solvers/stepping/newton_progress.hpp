#pragma once

#include "cementite/fem/solvers/accuracy/field_rows.hpp"
#include "cementite/fem/solvers/newton.hpp"

namespace cementite::detail {

/// Measures the residuals and steps of one Newton solve field by field, and says when it is over.
template <class T>
class NewtonProgress {
 public:
  NewtonProgress(const ConstraintHandler& constraints, const Vector<T>& first_u, double rtol);

  /// Of a tangent that is not constrained yet.
  void find_levels(const CsrMatrix<T>& K, const Vector<T>& u);

  /// Of the constrained residual that goes with it.
  void find_norms(const Vector<T>& r);

  /// Notes Newton's whole step from the state that was measured last.
  void note_step(const Vector<T>& start, const Vector<T>& target);

  /// Sets the weights of `merit`, which compare each field with its terms along that step.
  void weigh(const CsrMatrix<T>& K, const Vector<T>& target);

  /// What a line search lowers. Fields at the level of rounding count as 0.
  [[nodiscard]] double merit() const;

  /// How the solve has succeeded, if the last step has ended in a solution.
  std::optional<NewtonStop> verdict(const CsrMatrix<T>& K, const Vector<T>& u);

  /// Whether a start from which no step lowers the merit is a solution but for rounding.
  [[nodiscard]] bool stalled_at_solution(const CsrMatrix<T>& K, const Vector<T>& u) const;

 private:
  [[nodiscard]] bool is_small(int k) const {
    return norms_[k] <= rtol_ * references_[k] || norms_[k] <= levels_[k];
  }
  [[nodiscard]] bool is_noise(int k, const Extent& size, double share) const;
  [[nodiscard]] Extents sizes(const CsrMatrix<T>& K, const Vector<T>& u) const;

  Vector<T> work_, terms_;
  FieldRows fields_;
  double rtol_;
  Extents first_sizes_;
  std::vector<double> norms_;       // of the last residual
  std::vector<double> levels_;      // what those change by if u changes in its last place
  std::vector<double> references_;  // what rtol is a share of
  std::vector<double> norms_at_start_, weights_;
  std::vector<double> longest_;  // of the steps
  std::vector<int> stalls_;      // the last steps in a row that have not halved the residual
  Extents step_, step_before_;
};

}  // namespace cementite::detail
