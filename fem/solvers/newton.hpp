#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"

namespace cementite {

struct NewtonOptions {
  /// It has converged once each field has |r| <= rtol |first r|, and an estimated error below the
  /// root of rtol. Left out, 1e-10 in double and 1e-6 in float.
  std::optional<double> rtol = std::nullopt;

  /// Or once |r| <= atol, in the residual's own units.
  double atol = 0;

  int max_iterations = 25;

  /// Shortens a step until |r| falls, unless a few more whole steps make up for it. One that ends
  /// in NaN is shortened in any case.
  bool line_search = true;

  /// If false, `solve` returns a result that says that it failed.
  bool throw_on_failure = true;

  /// With a null space, also set `project_load`: near the solution, r is balanced only to rounding.
  SolverOptions linear = {};
};

/// Why Newton's method stopped.
enum class NewtonStop {
  tolerance,        ///< success: the residual is within rtol or atol
  rounding,         ///< success: rounding allows no less
  iteration_limit,  ///< max_iterations was reached
  line_search,      ///< no step along Newton's direction lowers the residual
  not_finite,       ///< the start, or even the shortest step, gives NaN or is not admissible
  linear_solve,     ///< the tangent could not be solved with
};

struct NewtonResult {
  bool converged = false;
  NewtonStop stop = NewtonStop::tolerance;
  int iterations = 0;
  std::vector<double> residuals = {};     ///< |r| at the start and after each iteration
  std::vector<double> step_lengths = {};  ///< of each iteration; 1 is Newton's whole step
  int linear_iterations = 0;              ///< of all solves
  std::string message = {};               ///< after a failure, what went wrong and its likely cause
};

/// Equal steps of the load factor.
struct LoadSteps {
  double from = 0;  ///< where u stands
  double to = 1;
  int steps = 10;

  /// A step that fails is halved, but not below this share of a whole one.
  double smallest = 1e-3;
};

/// A step that has converged.
struct LoadStep {
  int number = 0;     ///< of the equal step that it is, or is a part of; the first is 1
  bool whole = true;  ///< whether it ends where that step does
  double load = 0;
  NewtonResult newton = {};
};

/// Newton's method for r(u, load) = 0 under constraints, with one linear solver for all its steps.
/// It refers to K and u, and changes u in place, so that views stay good.
template <class T = double>
class Newton {
 public:
  /// Puts the residual at the present u, and its derivative, into r and K, which come as zeros.
  /// It applies no constraints.
  using Assemble = std::function<void(CsrMatrix<T>& K, Vector<T>& r, double load)>;

  Newton(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& u,
         std::type_identity_t<Assemble> assemble, const NewtonOptions& options = {});

  Newton(Newton&&) noexcept;
  Newton& operator=(Newton&&) noexcept;
  ~Newton();

  /// A test of the present u, for faults that neither r nor an energy shows.
  /// A step that fails it is shortened. All ranks must give the same answer.
  void set_admissible(std::function<bool()> admissible);

  /// To give it a null space or a preconditioner.
  [[nodiscard]] LinearSolver<T>& linear_solver();

  /// Starts from what u holds. The load factor also becomes the time of the constraints, and if u
  /// does not meet them, the first step takes it there along the tangent.
  ///
  /// After a success, the last assembly was at the solution. After a failure, u is the last
  /// iterate.
  NewtonResult solve(double load = 1);

  /// Solves at one load factor after another, and calls `commit` after each that has converged. A
  /// step that fails is taken in halves, which grow again. If the smallest fails, that is a
  /// SolverError, and u is as at the last commit.
  std::vector<LoadStep> step_load(const LoadSteps& steps,
                                  const std::function<void(const LoadStep&)>& commit = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
