#pragma once

#include "cementite/fem/solvers/accuracy/error_control.hpp"
#include "cementite/fem/solvers/selection/methods.hpp"

namespace cementite::detail {

/// Solves K u = f as it stands: has K inspected, tries the chosen method and then its fall-backs,
/// and has each answer's error judged. A failure is in the result.
template <class T>
class CheckedSolver {
 public:
  CheckedSolver(const LinearOperator<T>& K, const SolverOptions& options);

  /// K's values have changed.
  void outdate();

  void set_null_space(std::vector<Vector<T>> vectors);
  void set_near_null_space(std::vector<Vector<T>> modes);
  void set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner);

  /// `most_work` limits a factorisation that the options ask for.
  SolveResult solve(const Vector<T>& f, Vector<T>& u, Purpose purpose, double most_work);

 private:
  using Attempt = typename Methods<T>::Attempt;

  [[nodiscard]] double rtol() const { return options_.rtol.value_or(default_rtol<T>); }

  SolveResult refuse(const Failure& failure, const Vector<T>& f, const Vector<T>& u);
  SolveResult solve_inspected(const Vector<T>& f, Vector<T>& u, Purpose purpose);
  SolveResult try_methods(Vector<T>& x, double share, Purpose purpose);
  Attempt attempt(Vector<T>& x, double share, Purpose purpose);
  std::optional<Failure> solve_roughly(const Vector<T>& f, Vector<T>& x, double rtol);
  std::optional<Failure> find_mechanism();

  const LinearOperator<T>& K_;
  SolverOptions options_;
  Vector<T> load_, offset_;  // of the system that the methods see; first, to keep Kokkos alive
  Methods<T> methods_;
  std::vector<Vector<T>> null_vectors_;
  std::optional<SystemDiagnostics<T>> known_;  // unset until a solve has seen K's values
  std::optional<Choice> choice_;               // a fall-back stays for as long as those do
  std::optional<ErrorControl<T>> control_;
};

}  // namespace cementite::detail
