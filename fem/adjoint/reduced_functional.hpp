#pragma once

// An objective of the solution of a problem, as a function of the parameters alone, with its
// gradient by the adjoint method.

#include "cementite/fem/adjoint/detail/term.hpp"
#include "cementite/fem/adjoint/functional.hpp"
#include "cementite/fem/adjoint/step_view.hpp"
#include "cementite/fem/solvers/newton.hpp"

namespace cementite {

struct FunctionalOptions {
  /// The number of equal steps in which the time, or the load factor, goes from 0 to `end`. With 0,
  /// the problem is steady, and is solved at the time of its constraints.
  int steps = 0;
  double end = 1;

  /// The most states that a gradient stores. With fewer, it solves more steps again.
  int stored_states = 16;

  /// Declares the equations linear in u. With one field, a step then takes one assembly of the
  /// tangent and one solve, and throws an InputError if that leaves a residual.
  bool linear = false;

  NewtonOptions newton = {};
};

/// What the latest evaluation of a ReducedFunctional has done.
struct AdjointWork {
  int steps_solved = 0;    ///< with those that were solved again
  int most_states = 0;     ///< that were stored at once
  int adjoint_solves = 0;  ///< without those that self-adjointness has spared
  int reused_setups = 0;   ///< the adjoint solves with the forward preconditioner or factors
  int adjoint_iterations = 0;
};

namespace detail {

/// The part of ReducedFunctional that is not a template.
class SteppedProblem : public Functional {
 public:
  /// A function of an objective's integral and of the step's number, in dual numbers.
  using Outer = std::function<Dual<double>(const Dual<double>& integral, int step)>;

  ~SteppedProblem() override;

  /// Subtracts `amplitude(time)` times a copy of f from the residual, or f itself.
  void add_load(const Vector<double>& f, std::function<double(double time)> amplitude = {});

  /// Adds dot(weights, u) at the end of each step to the value, or `outer` of it. It keeps a copy
  /// of the weights, and returns the objective's number.
  int add_objective(const Vector<double>& weights, Outer outer = {});

  /// Solves a linear, symmetric problem with this solver, and assembles no matrix. Its operator is
  /// the constrained tangent, as from `constrain`. An evaluation throws an InputError if the
  /// solution does not satisfy the terms, or if the method is neither CG nor MINRES.
  void set_solver(LinearSolver<double> solver);

  /// Sets the state before the first step, or the next initial guess of a steady problem.
  void set_initial(const Vector<double>& u);

  /// For a term that depends on the time or on the previous solution.
  [[nodiscard]] StepView step() const;

  /// These describe the latest evaluation: the solution of its last step, an objective's integral
  /// in each step, and the work.
  [[nodiscard]] const Vector<double>& solution() const;
  [[nodiscard]] const std::vector<double>& integrals(int objective) const;
  [[nodiscard]] const AdjointWork& work() const;

 protected:
  SteppedProblem(const ConstraintHandler& constraints, const FunctionalOptions& options,
                 std::vector<std::shared_ptr<ParameterState>> states);

  void add_equation(Term term);
  int add_integral(Term term, Outer outer);

 private:
  double evaluate(Sensitivities* sums) override;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace detail

/// The sum of objectives over the steps of a problem r(u, parameters) = 0. Write
/// `ReducedFunctional J(constraints, parameters...)`; the template argument is deduced, and says
/// whether the nodes move. The functional keeps copies of the assemblers and functions that it is
/// given. The constructor throws an InputError for invalid options.
/// @extends SteppedProblem
template <bool MovesNodes = false>
class ReducedFunctional final : public detail::SteppedProblem {
 public:
  template <detail::IsParameter... Parameters>
  ReducedFunctional(const ConstraintHandler& constraints, const FunctionalOptions& options,
                    const Parameters&... named)
      : SteppedProblem(constraints, options, detail::states_of<MovesNodes>(named...)) {}

  template <detail::IsParameter... Parameters>
  explicit ReducedFunctional(const ConstraintHandler& constraints, const Parameters&... named)
      : ReducedFunctional(constraints, FunctionalOptions{}, named...) {}

  /// Add a term to the equations, on cells or facets. The function is as for `from_energy` or
  /// `from_residual`.
  template <class Dofs, class Rule, detail::Domain D, class Energy>
  void add_energy(const detail::BasicAssembler<Dofs, Rule, D>& assembler, const Energy& energy) {
    add_equation(detail::make_term<detail::Form::energy, MovesNodes>(assembler, energy));
  }

  template <class Dofs, class Rule, detail::Domain D, class Residual>
  void add_residual(const detail::BasicAssembler<Dofs, Rule, D>& assembler,
                    const Residual& residual) {
    add_equation(detail::make_term<detail::Form::residual, MovesNodes>(assembler, residual));
  }

  /// Adds the integral of `function(cell, qp, u)` at the end of each step to the value, or `outer`
  /// of that integral. Returns the objective's number.
  template <class Dofs, class Rule, detail::Domain D, class Function>
  int add_objective(const detail::BasicAssembler<Dofs, Rule, D>& assembler,
                    const Function& function, Outer outer = {}) {
    return add_integral(detail::make_term<detail::Form::integrand, MovesNodes>(assembler, function),
                        std::move(outer));
  }

  using SteppedProblem::add_objective;
};

template <detail::IsParameter... Parameters>
ReducedFunctional(const ConstraintHandler&, const Parameters&...)
    -> ReducedFunctional<detail::has_shape<Parameters...>>;

template <detail::IsParameter... Parameters>
ReducedFunctional(const ConstraintHandler&, const FunctionalOptions&, const Parameters&...)
    -> ReducedFunctional<detail::has_shape<Parameters...>>;

}  // namespace cementite
