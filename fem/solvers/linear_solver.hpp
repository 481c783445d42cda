#pragma once

#include <memory>
#include <vector>

#include "cementite/fem/solvers/options.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite {
namespace detail {
struct SolverAccess;
}

/// Solves K u = f for one f after another, and keeps its preconditioner or its factors between
/// them. It refers to K, and follows its values. The first solve does the set-up.
template <class T = double>
class LinearSolver {
 public:
  explicit LinearSolver(const LinearOperator<T>& K, const SolverOptions& options = {});
  explicit LinearSolver(const LinearOperator<T>&&, const SolverOptions& = {}) = delete;

  LinearSolver(LinearSolver&&) noexcept;
  LinearSolver& operator=(LinearSolver&&) noexcept;
  ~LinearSolver();

  /// Declares vectors that span what K annihilates. Solutions come out orthogonal to them.
  void set_null_space(std::vector<Vector<T>> vectors);

  /// Gives multigrid the vectors that K nearly annihilates, where K has no dof handler to ask.
  void set_near_null_space(std::vector<Vector<T>> modes);

  /// Takes the place of the one that the options name.
  void set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner);

  /// Has the next solve set up anew, as it does by itself once K's values have changed. It keeps
  /// what depends on the pattern alone.
  void update();

  /// As the function `solve`.
  SolveResult solve(const Vector<T>& f, Vector<T>& u);

 private:
  friend struct detail::SolverAccess;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
