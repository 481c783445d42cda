#pragma once

// The middle layer of a solve: diagnostics, the choice of method, fallbacks and error control.

#include "cementite/fem/solvers/accuracy/error_control.hpp"
#include "cementite/fem/solvers/selection/methods.hpp"

namespace cementite::detail {

/// Solves K u = f as given, with no knowledge of constraint handlers or scaling. It diagnoses K,
/// tries the chosen method and then its fallbacks, and checks the error of each answer. A failure
/// is reported in the result, not thrown.
template <class T>
class CheckedSolver {
 public:
  CheckedSolver(const LinearOperator<T>& K, const SolverOptions& options);

  /// Discards whatever depends on K's values, after those have changed.
  void invalidate();

  void set_null_space(std::vector<Vector<T>> vectors);
  void set_near_null_space(std::vector<Vector<T>> modes);
  void set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner);
  void expect_solves(int count) { n_solves_ = count; }

  SolveResult solve(const Vector<T>& f, Vector<T>& u, Purpose purpose);

  /// See SolverAccess.
  [[nodiscard]] std::optional<Solver> method_with_setup() const {
    if (!choice_ || !methods_.has_setup(choice_->solver)) return std::nullopt;
    return choice_->solver;
  }
  void apply_setup(bool transposed, const Vector<T>& r, Vector<T>& z) {
    methods_.apply_setup(choice_->solver, transposed, r, z);
  }

 private:
  using Attempt = typename Methods<T>::Attempt;

  [[nodiscard]] double rtol() const { return options_.rtol.value_or(slack_ * default_rtol<T>); }

  SolveResult refuse(const Failure& failure, const Vector<T>& f, const Vector<T>& u);
  SolveResult check_and_solve(const Vector<T>& f, Vector<T>& u, Purpose purpose);
  SolveResult try_methods(Vector<T>& x, double load_ratio, Purpose purpose);
  Attempt attempt(Vector<T>& x, double load_ratio, Purpose purpose);
  std::optional<Failure> solve_for_error(const Vector<T>& f, Vector<T>& x, double rtol);
  std::optional<Failure> find_mechanism();

  const LinearOperator<T>& K_;
  SolverOptions options_;
  Vector<T> load_, offset_;  // see `lift`; declared first to keep Kokkos alive
  Methods<T> methods_;
  std::vector<Vector<T>> null_vectors_;
  int n_solves_ = 1;
  double slack_ = 1;                                 // of the solve in progress; see Goal
  std::optional<SystemDiagnostics<T>> diagnostics_;  // unset until a solve has seen K's values
  std::optional<Choice> choice_;                     // a fallback stays until K's values change
  std::optional<ErrorControl<T>> control_;
};

}  // namespace cementite::detail
