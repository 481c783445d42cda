#pragma once

// A posteriori control of the algebraic error of a linear solve.

#include <functional>

#include "cementite/fem/solvers/diagnostics/system_diagnostics.hpp"

namespace cementite::detail {

/// The largest relative error of a field that a solve accepts, unless rtol is loose.
inline constexpr double three_digits = 1e-3;

/// What a solve is for, which decides how its error is measured.
enum class Purpose {
  solution,        ///< against each field's magnitude and its variation
  correction,      ///< an increment to a state: against the magnitude alone
  newton_step,     ///< as a correction, but of a problem that is known to be nonlinear
  preconditioner,  ///< not at all, since an inexact answer does no harm
};

/// Cheap indicators of K's condition, from its diagonal and one product for each field.
struct Conditioning {
  /// The estimated ratio of the relative error to the relative residual.
  double of_residual = 1;
  /// The estimated ratio of the error from rounding to the machine epsilon. It counts where it
  /// exceeds the square of `of_residual`.
  double of_rounding = 1;
  /// [field]: |1^T K 1|, the total load that shifts the field by 1; infinity if it has no support.
  std::vector<double> support_stiffness = {};
};

/// Estimates the error of solutions with one K, field by field, and refines them.
///
/// A small residual bounds the error only if K is well conditioned. If K or the solution shows any
/// sign of ill-conditioning, the error is measured. Iterative refinement gives the error of the
/// method. One more solve, with a load of the size of K's rounding errors, gives the error that no
/// method can remove. That load is random, so the solve also fails if K is singular.
template <class T>
class ErrorControl {
 public:
  /// Solves K x = f from a zero initial guess to a tolerance, or returns why it cannot.
  using Solve =
      std::function<std::optional<Failure>(const Vector<T>& f, Vector<T>& x, double rtol)>;

  ErrorControl(const LinearOperator<T>& K, const SystemDiagnostics<T>& diagnostics, Solve solve);

  /// Checks an x that solves K x = f with the residual in `result`. Errors are measured against the
  /// full solution x + offset. It may refine x, and then updates that residual. Returns a failure
  /// if K is singular or a field is too inaccurate.
  std::optional<Failure> check(const Vector<T>& f, const Vector<T>& offset, Vector<T>& x,
                               double rtol, Purpose purpose, SolveResult& result);

 private:
  [[nodiscard]] bool residual_bounds_error(const Vector<T>& f, const Extents& sizes,
                                           double residual, double rtol) const;
  [[nodiscard]] double field_imbalance(const Extents& sizes) const;
  [[nodiscard]] Extents measure(const Vector<T>& x, const Vector<T>& offset);
  void find_prescribed_sizes(const Vector<T>& offset);
  [[nodiscard]] FieldError worst_error(const Extents& errors, const Extents& sizes) const;
  std::optional<Failure> solve_by_fields(Vector<T>& load, Vector<T>& x, double rtol);
  std::optional<Failure> refine(const Vector<T>& f, const Vector<T>& offset, Vector<T>& x,
                                double rtol, SolveResult& result, Extents& errors);
  std::optional<Failure> estimate_rounding(Vector<T>& x, Extents& errors);
  std::optional<Failure> bound_rounding(const Extents& sizes, double allowed, Extents& errors);

  const LinearOperator<T>& K_;
  const SystemDiagnostics<T>& diagnostics_;
  Solve solve_;
  Workspace<T> scratch_;
  DenseMatrix blocks_;  // [field][field]: K's block sizes; empty for one field
  Conditioning conditioning_;
  bool may_be_singular_;  // see may_hide_mechanism
  Purpose purpose_ = Purpose::solution;
  Extents prescribed_;  // the sizes of the prescribed values; empty for one field
  std::vector<double> probed_magnitudes_;  // [field]: the magnitudes that `rounding_bound_` is for
  Extents rounding_bound_;                 // the cached result of `bound_rounding`
};

}  // namespace cementite::detail
