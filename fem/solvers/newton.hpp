#pragma once

// Newton's method for nonlinear problems, with a line search, load stepping and arc length.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/linalg/border.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"

namespace cementite {
namespace detail {
template <class T>
struct NewtonIteration;
}  // namespace detail

template <int M>
class GlobalUnknowns;

struct NewtonOptions {
  /// The solve has converged once each field has |r| <= rtol |first r|, and an estimated relative
  /// error below sqrt(rtol). If unset, rtol is 1e-10 in double and 1e-6 in float.
  std::optional<double> rtol = std::nullopt;

  /// The solve has also converged once |r| <= atol, in the residual's own units.
  double atol = 0;

  /// Steps that change the active set, or that a minimisation has modified, count a fortieth each.
  int max_iterations = 25;

  /// Shortens a step until |r| falls, unless a few further full steps make up for the rise. A step
  /// that gives NaN is shortened even if this is false.
  bool line_search = true;

  /// If false, a failed `solve` returns `converged == false` instead of throwing a SolverError.
  bool throw_on_failure = true;

  /// The options of the solves with the tangent. With a null space, also set `project_load`: near
  /// the solution, rounding errors make r inconsistent.
  SolverOptions linear = {};
};

/// Why Newton's method stopped.
enum class NewtonStop {
  tolerance,        ///< success: the residual is within rtol or atol
  rounding,         ///< success: the residual is at rounding level
  iteration_limit,  ///< max_iterations was reached
  line_search,      ///< no step along Newton's direction lowers the residual
  not_finite,       ///< the start, or even the shortest step, gives NaN or is not admissible
  linear_solve,     ///< the solve with the tangent failed
};

struct NewtonResult {
  bool converged = false;
  NewtonStop stop = NewtonStop::tolerance;
  int iterations = 0;
  std::vector<double> residuals = {};     ///< |r| at the start and after each iteration
  std::vector<double> step_lengths = {};  ///< one for each iteration; 1 is the full Newton step
  int linear_iterations = 0;              ///< the total over all linear solves
  std::string message = {};               ///< after a failure, what went wrong and its likely cause
  int most_linear_iterations = 0;         ///< of any one linear solve
};

/// A division of the load factor's range into equal steps.
struct LoadSteps {
  double from = 0;  ///< the load factor that the present u belongs to
  double to = 1;
  int steps = 10;

  /// A failed step is halved, but not below this fraction of a whole step.
  double smallest = 1e-3;
};

/// A load step, or a substep of one, that has converged.
struct LoadStep {
  int number = 0;     ///< of the equal step that it belongs to, from 1
  bool whole = true;  ///< whether it reaches the end of that step
  double load = 0;
  NewtonResult newton = {};
};

/// Solves r(u, load) = 0 under constraints, with one linear solver for all iterations. It keeps
/// references to K and u, and updates u in place, so that views of u stay valid.
template <class T = double>
class Newton {
 public:
  /// Assembles the residual at the present u into r, and its tangent dr/du into K. Both arrive
  /// zeroed. The function must not apply constraints.
  using Assemble = std::function<void(CsrMatrix<T>& K, Vector<T>& r, double load)>;

  /// Throws an InputError if the options are invalid, `assemble` is empty, or the constraints, K
  /// and u do not match.
  Newton(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& u,
         std::type_identity_t<Assemble> assemble, const NewtonOptions& options = {});

  Newton(Newton&&) noexcept;
  Newton& operator=(Newton&&) noexcept;
  ~Newton();

  /// Sets a test of the present u, for faults that neither r nor an energy shows. A step that fails
  /// the test is shortened. The test must give the same answer on all ranks.
  void set_admissible(std::function<bool()> admissible);

  /// Makes the solves minimise an energy, whose gradient r is. `energy(load)` returns it at the
  /// present u. Each step then lowers the energy, and a solve that reaches a maximum or a saddle
  /// point goes on from there. The steps use CG, and not `linear_solver()`.
  void set_energy(std::function<double(double load)> energy);

  /// Keeps each dof within its bounds, where r pushes against them and need not be 0. The vectors
  /// are referred to, so they may change between solves. Null and infinite entries stand for no
  /// bound.
  void set_bounds(const Vector<T>* lower, const Vector<T>* upper = nullptr);

  /// Solves for these unknowns too. Their residuals and derivatives arrive zeroed at each assembly.
  template <int M>
  void set_globals(const GlobalUnknowns<M>& globals) {
    static_assert(std::is_same_v<T, double>, "global unknowns need K and u in double");
    set_border(globals.border());
  }

  /// Returns the solver for the tangent, so that you can give it a null space or a preconditioner.
  [[nodiscard]] LinearSolver<T>& linear_solver();

  /// Solves at one load factor, with u as the initial guess. The load factor also becomes the time
  /// of the constraints. If u does not satisfy them, the first step imposes them through the
  /// tangent.
  ///
  /// After a success, the last assembly was at the solution. A failure throws a SolverError if
  /// `throw_on_failure` is set, and leaves the last iterate in u.
  NewtonResult solve(double load = 1);

  /// Solves at each load factor in turn, calls `commit` after each step that converges, and returns
  /// those steps. A step that fails or leaves a stable branch is halved, and the substeps grow
  /// again as they succeed. If the smallest substep fails, this throws a SolverError, with u as it
  /// was at the last commit. It throws an InputError if `commit` leaves out point data that the
  /// next step depends on.
  std::vector<LoadStep> step_load(const LoadSteps& steps,
                                  const std::function<void(const LoadStep&)>& commit = {});

  /// Follows the equilibrium path from the load `from` by its arc length, so the load may fall and
  /// rise again. No step changes the load by much more than one of the equal `steps`. It calls
  /// `commit` after each step, and ends at the load `to`, or once `commit` returns false. It throws
  /// as `step_load` does, and after 100 times `steps` steps.
  std::vector<LoadStep> follow_path(const LoadSteps& steps,
                                    const std::function<bool(const LoadStep&)>& commit = {});

 private:
  void set_border(std::shared_ptr<detail::Border<T>> border);

  std::unique_ptr<detail::NewtonIteration<T>> state_;
};

}  // namespace cementite
