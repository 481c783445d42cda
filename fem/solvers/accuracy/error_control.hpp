#pragma once

#include <functional>

#include "cementite/fem/solvers/diagnostics/system_diagnostics.hpp"

namespace cementite::detail {

/// The share of a field's size that its error may reach before an answer is refused.
inline constexpr double three_digits = 1e-3;

/// What a solve is for.
enum class Purpose {
  solution,
  correction,      ///< to a state, of which an offset in the correction is no part
  preconditioner,  ///< whose errors do no harm
};

/// The signs of ill-conditioning that K shows for a few products.
struct Conditioning {
  double of_residual = 1;  ///< what a relative residual may grow by on its way into the error
  double of_rounding = 1;  ///< the same for the precision, where that is more than its square
  std::vector<double> holds = {};  ///< [field]: the load that moves it by 1; infinity if none does
};

/// Judges the error of solutions with one K, field by field, and refines them.
///
/// A small residual bounds the error only if K is well conditioned. Where K or the solution shows
/// any sign that it is not, the error is measured: one solve with the residual gives the method's
/// error, and one with a load of the size of K's rounding errors gives the error that no method
/// can remove. That load is random, so it also has no solution if K is singular.
template <class T>
class ErrorControl {
 public:
  /// Solves K x = f from zero to a tolerance, or says why it cannot.
  using Solve =
      std::function<std::optional<Failure>(const Vector<T>& f, Vector<T>& x, double rtol)>;

  ErrorControl(const LinearOperator<T>& K, const SystemDiagnostics<T>& known, Solve solve);

  /// For an x that solves K x = f with the residual in `result`, and is `offset` less than the
  /// solution. It updates that residual.
  std::optional<Failure> check(const Vector<T>& f, const Vector<T>& offset, Vector<T>& x,
                               double rtol, Purpose purpose, SolveResult& result);

 private:
  [[nodiscard]] bool is_bounded(const Vector<T>& f, const Extents& sizes, double residual,
                                double rtol) const;
  [[nodiscard]] double imbalance(const Extents& sizes) const;
  [[nodiscard]] Extents measure(const Vector<T>& x, const Vector<T>& offset);
  [[nodiscard]] FieldError judge(const Extents& errors, const Extents& sizes) const {
    return worst_field(errors, with_floors<T>(sizes, blocks_));
  }
  std::optional<Failure> solve_by_fields(Vector<T>& load, Vector<T>& x, double rtol);
  std::optional<Failure> refine(const Vector<T>& f, const Vector<T>& offset, Vector<T>& x,
                                double rtol, SolveResult& result, Extents& errors);
  std::optional<Failure> respond(Vector<T>& x, Extents& errors);
  std::optional<Failure> bound_rounding(const Extents& sizes, double allowed, Extents& errors);

  const LinearOperator<T>& K_;
  const SystemDiagnostics<T>& known_;
  Solve solve_;
  Workspace<T> scratch_;
  DenseMatrix blocks_;  // empty for one field
  Conditioning signs_;
  bool doubtful_;  // whether K may be singular
  Purpose purpose_ = Purpose::solution;
  std::vector<double> probed_;  // the magnitudes of the fields that `response_` is for
  Extents response_;
};

}  // namespace cementite::detail
