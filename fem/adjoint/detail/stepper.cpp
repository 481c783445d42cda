// Takes the steps of a ReducedFunctional forwards, and checks that its terms hide no state.

#include "cementite/fem/adjoint/detail/stepper.hpp"

#include <numeric>

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
#include "cementite/fem/linalg/products/totals.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"

namespace cementite::detail {

AdjointStepper::AdjointStepper(const ConstraintHandler& handler, FunctionalOptions options)
    : constraints(handler),
      step(make_subject<StepState>(dofs())),
      u(dofs().map()),
      initial(u),
      options_(std::move(options)),
      kept_(u.view()) {
  if (options_.steps < 0) {
    throw InputError(text("steps is ", options_.steps, ", but must be 0 or more"));
  }
  if (!(options_.end > 0 && std::isfinite(options_.end))) {
    throw InputError(text("end is ", options_.end, ", but must be positive and finite"));
  }
  if (options_.stored_states < 1) {
    throw InputError(text("stored_states is ", options_.stored_states, ", but must be 1 or more"));
  }
}

EquationSetup AdjointStepper::setup() {
  return {constraints, u, work,
          [this](CsrMatrix<double>* K, Vector<double>& r) { add_terms(K, r); }};
}

void AdjointStepper::set_solver(LinearSolver<double> solver) {
  equations_ = make_operator_equations(setup(), std::move(solver));
  has_own_solver_ = true;
}

std::vector<const Term*> AdjointStepper::all_terms() const {
  std::vector<const Term*> all;
  all.reserve(terms.size() + objectives.size());
  for (const Term& term : terms) all.push_back(&term);
  for (const Objective& objective : objectives) {
    if (objective.term) all.push_back(&*objective.term);
  }
  return all;
}

void AdjointStepper::find_histories() {
  histories_.clear();
  for (const Term* term : all_terms()) {
    for (const Lease* lease : term->leases()) {
      auto* history = dynamic_cast<HistoryState*>(const_cast<Lease*>(lease));
      if (history == nullptr || std::ranges::count(histories_, history) > 0) continue;
      histories_.push_back(history);
    }
    const auto is_read = [&](const HistoryState* history) { return term->reads(*history); };
    if (std::ranges::count_if(histories_, is_read) > Variation::max_histories) {
      throw InputError(text("a term holds more than ", int{Variation::max_histories},
                            " histories; join some in a Vec"));
    }
  }
  for (const HistoryState* history : histories_) {
    if (std::ranges::count_if(terms, [&](const Term& term) { return term.reads(*history); }) > 1) {
      throw InputError(
          "two terms of the equations hold one history, and might both store it; join them, or "
          "give "
          "each a history of its own");
    }
  }
}

void AdjointStepper::refuse_hidden_state() const {
  for (const Term* term : all_terms()) {
    const std::vector<const Lease*> leases = term->leases();
    for (const HistoryState* history : histories_) refuse_plain_views(leases, *history);
    for (const Lease* lease : leases) {
      if (lease != step.get() && dynamic_cast<const StepState*>(lease) != nullptr) {
        throw InputError("a term holds the step() of another functional");
      }
      if (kept_.data == nullptr || lease->data() != kept_.data) continue;
      throw InputError(
          "a term holds a view of the functional's solution, through which it cannot be "
          "differentiated; use its argument u, or step() for the previous solution");
    }
  }
}

// Plain point data may hold constants. If a term stores other values in them, they are a history.
void AdjointStepper::refuse_uncommitted_data() const {
  for (const Term& term : terms) {
    const std::vector<const Lease*> leases = term.leases();
    for (std::size_t k = 0; k < leases.size(); ++k) {
      // A history's view holds the lease of its point data, and then its own.
      const bool of_history =
          k + 1 < leases.size() && std::ranges::count(histories_, leases[k + 1]) > 0;
      if (leases[k]->owner != Owner::point_data || of_history) continue;
      const std::size_t half = leases[k]->size() / 2 * leases[k]->entry_bytes();
      const auto* committed = static_cast<const char*>(leases[k]->data());
      if (checksum_of_bytes(*u.map(), committed, half) ==
          checksum_of_bytes(*u.map(), committed + half, half)) {
        continue;
      }
      throw InputError(
          "a term stores values in plain point data, which a functional neither commits nor "
          "differentiates; keep them in a History");
    }
  }
}

void AdjointStepper::start() {
  if (terms.empty())
    throw InputError("the functional has no equations; add an energy or a residual");
  if (objectives.empty()) throw InputError("the functional has no objective; call add_objective");
  find_histories();
  agree_on_errors(u.context().communicator(), [&] { refuse_hidden_state(); });
  const std::pair built_for(ConstraintAccess::revision(constraints), terms.size());
  if (!has_own_solver_ && (!equations_ || built_for != built_for_)) {
    equations_ =
        make_assembled_equations(setup(), options_, std::ranges::all_of(terms, &Term::is_energy));
    built_for_ = built_for;
  }
  work = {};
  values_.assign(n_steps(), 0);
  for (Objective& objective : objectives) objective.integrals.assign(n_steps(), 0);
  step->previous = initial;
  if (options_.steps > 0) u = initial;
  for (HistoryState* history : histories_) {
    copy_array(u.context().space(), history->committed, history->initial);
  }
}

void AdjointStepper::add_terms(CsrMatrix<double>* K, Vector<double>& r) {
  for (HistoryState* history : histories_) history->roll_back();
  for (const Term& term : terms) term.add(u, K, r);
  for (const Load& load : loads) axpby(load.amplitude ? -load.amplitude(time_) : -1, load.f, 1, r);
}

void AdjointStepper::solve(int number) {
  const bool steady = options_.steps == 0;
  time_ = steady ? constraints.time() : options_.end * number / options_.steps;
  const std::vector<double> clock = {time_, options_.end / n_steps(), static_cast<double>(number)};
  copy_array(u.context().space(), step->own, HostSpan<const double>(clock.data(), clock.size()));
  u.context().fence();  // the source is freed on return
  const Vector<double> guess = u;
  try {
    equations_->solve(time_);
  } catch (const SolverError& error) {
    u = guess;  // an optimiser may go on with a shorter step
    if (steady) throw;
    throw SolverError(text("in step ", number, " of ", n_steps(), ", ", error.what()));
  } catch (const Error&) {
    u = guess;
    throw;
  }
  ++work.steps_solved;
  if (!steady) refuse_uncommitted_data();
}

void AdjointStepper::measure(int number) {
  values_[number - 1] = 0;
  for (Objective& objective : objectives) {
    double& integral = objective.integrals[number - 1];
    if (objective.term) {
      const DeviceArray<double> sums = allocate_sums(dofs().grid(), 1);
      objective.term->contract(u, u, {.sums = sums.data()});
      integral = totals(u.context(), sums, 1)[0];
    } else {
      integral = dot(*objective.weights, u);
    }
    const Varied variable(integral, 0, 1);
    const Varied value = objective.outer ? objective.outer(variable, number) : variable;
    values_[number - 1] += value.value();
    objective.slope = value.derivative();
  }
}

void AdjointStepper::commit() {
  for (HistoryState* history : histories_) history->commit();
  step->previous = u;
}

AdjointStepper::Snapshot AdjointStepper::snapshot() const {
  Snapshot state{step->previous, {}};
  for (const HistoryState* history : histories_) {
    state.histories.push_back(clone(u.context().space(), history->initial));
    copy_array(u.context().space(), state.histories.back(), history->committed);
  }
  return state;
}

void AdjointStepper::restore(const Snapshot& state) {
  u = state.u;
  step->previous = state.u;
  for (std::size_t k = 0; k < histories_.size(); ++k) {
    copy_array(u.context().space(), histories_[k]->committed, state.histories[k]);
    histories_[k]->roll_back();
  }
}

double AdjointStepper::evaluate(Sensitivities* sums) {
  start();
  if (sums != nullptr) {
    differentiate(*sums);
  } else {
    for (int number = 1; number <= n_steps(); ++number) {
      solve(number);
      measure(number);
      commit();
    }
  }
  return std::accumulate(values_.begin(), values_.end(), 0.0);
}

}  // namespace cementite::detail
