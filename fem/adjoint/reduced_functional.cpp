// The interface of a ReducedFunctional, and its checks of the arguments.

#include "cementite/fem/adjoint/reduced_functional.hpp"

#include "cementite/fem/adjoint/detail/stepper.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite::detail {

struct SteppedProblem::State : AdjointStepper {
  using AdjointStepper::AdjointStepper;
};

SteppedProblem::SteppedProblem(const ConstraintHandler& constraints,
                               const FunctionalOptions& options,
                               std::vector<std::shared_ptr<ParameterState>> states)
    : Functional(constraints, std::move(states)),
      state_(std::make_unique<State>(constraints, options)) {}

SteppedProblem::~SteppedProblem() = default;

void SteppedProblem::add_equation(Term term) {
  accept(term);
  state_->terms.push_back(std::move(term));
}

void SteppedProblem::add_load(const Vector<double>& f, std::function<double(double)> amplitude) {
  require_same_map(state_->u.map(), f.map(), "the constraints and the load");
  require_unlifted(f, "the load");
  state_->loads.push_back({f, std::move(amplitude)});
}

int SteppedProblem::add_integral(Term term, Outer outer) {
  accept(term);
  state_->objectives.push_back({std::move(term), std::nullopt, std::move(outer)});
  return static_cast<int>(state_->objectives.size()) - 1;
}

int SteppedProblem::add_objective(const Vector<double>& weights, Outer outer) {
  require_same_map(state_->u.map(), weights.map(), "the constraints and the objective's weights");
  require_unlifted(weights, "the objective");
  state_->objectives.push_back({std::nullopt, weights, std::move(outer)});
  return static_cast<int>(state_->objectives.size()) - 1;
}

void SteppedProblem::set_solver(LinearSolver<double> solver) {
  state_->set_solver(std::move(solver));
}

void SteppedProblem::set_initial(const Vector<double>& u) {
  require_same_map(state_->u.map(), u.map(), "the constraints and the initial state");
  state_->initial = u;
  state_->u = u;
}

StepView SteppedProblem::step() const { return StepView(*state_->step); }

const Vector<double>& SteppedProblem::solution() const { return state_->u; }

const std::vector<double>& SteppedProblem::integrals(int objective) const {
  if (objective < 0 || objective >= std::ssize(state_->objectives)) {
    throw InputError(text("there is no objective ", objective, " among ", state_->objectives.size(),
                          "; count from 0"));
  }
  return state_->objectives[objective].integrals;
}

const AdjointWork& SteppedProblem::work() const { return state_->work; }

double SteppedProblem::evaluate(Sensitivities* sums) {
  if (sums != nullptr) check_terms(state_->all_terms());
  return state_->evaluate(sums);
}

}  // namespace cementite::detail
