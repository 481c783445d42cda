// Takes the steps of a ReducedFunctional backwards; see stepper.hpp for the equations.

#include "cementite/fem/adjoint/detail/checkpointing.hpp"
#include "cementite/fem/adjoint/detail/stepper.hpp"
#include "cementite/fem/linalg/vector_arithmetic.hpp"

namespace cementite::detail {

// Returns the derivatives by the dofs of the solution or of the previous one, which `add` sums.
Vector<double> AdjointStepper::by_dofs(int subject, const std::function<void(Seed)>& add) {
  if (!to_dofs_) to_dofs_.emplace(dofs());
  const int width = dofs().ndofs_per_cell();
  const DeviceArray<double> sums = allocate_sums(dofs().grid(), width);
  add({.kind = Seed::dofs, .subject = subject, .width = width, .sums = sums.data()});
  return to_dofs_->sum(sums);
}

// Adds the derivatives of j_n, from the objectives that read a subject if one is given.
void AdjointStepper::add_objectives(Seed seed, const Subject* read) const {
  for (const Objective& objective : objectives) {
    if (!objective.term || objective.slope == 0) continue;
    seed.factor = objective.slope;
    if (read == nullptr || objective.term->reads(*read)) objective.term->contract(u, u, seed);
  }
}

void AdjointStepper::add_lagrangian(Seed seed, const Subject& read,
                                    const Vector<double>& adjoint) const {
  add_objectives(seed, &read);
  seed.with_stores = true;
  for (const Term& term : terms) {
    if (term.reads(read)) term.contract(u, adjoint, seed);
  }
}

// Replaces μ and c by those of the step before.
void AdjointStepper::hand_back(const Vector<double>& adjoint) {
  const auto reads_step = [&](const Term* term) { return term->reads(*step); };
  if (std::ranges::any_of(all_terms(), reads_step)) {
    carried_ = by_dofs(step->id, [&](Seed seed) { add_lagrangian(seed, *step, adjoint); });
  }
  // The kernels count only what a store changes, so the sums start from μ itself.
  std::vector<DeviceArray<double>> earlier;
  for (const HistoryState* history : histories_) {
    double* sums = earlier.emplace_back(clone(u.context().space(), history->own)).data();
    add_lagrangian({Seed::point, history->id, history->width, 0, nullptr, sums}, *history, adjoint);
  }
  for (std::size_t k = 0; k < histories_.size(); ++k) {
    copy_array(u.context().space(), histories_[k]->own, earlier[k]);
  }
}

// Needs the step solved and measured, but not committed.
void AdjointStepper::reverse(int number, Sensitivities& sums) {
  // The derivative by u of all in L but λ · r. While it is still 0, it stands in for λ.
  Vector<double> load(u.map());
  const bool has_future = number < n_steps() && !histories_.empty();
  const auto is_integral = [](const Objective& objective) { return objective.term.has_value(); };
  if (has_future || std::ranges::any_of(objectives, is_integral)) {
    load = by_dofs(Variation::solution, [&](Seed seed) {
      add_objectives(seed);
      seed.with_stores = true;
      for (const Term& term : terms) {
        const auto is_read = [&](const HistoryState* history) { return term.reads(*history); };
        if (has_future && std::ranges::any_of(histories_, is_read)) term.contract(u, load, seed);
      }
    });
  }
  if (carried_) load += *carried_;
  for (const Objective& objective : objectives) {
    if (objective.weights) axpby(objective.slope, *objective.weights, 1, load);
  }
  if (!std::isfinite(norm(load))) {
    throw SolverError(
        "the derivative of an objective or a history by the solution holds NaN or infinity, as "
        "that "
        "of a root or a norm does at 0");
  }
  const Vector<double> adjoint = equations_->solve_adjoint(-load);

  for (const Term& term : terms) sums.add(term, u, adjoint, 1, has_future);
  for (const Objective& objective : objectives) {
    if (objective.term && objective.slope != 0) sums.add(*objective.term, u, u, objective.slope);
  }
  if (sums.needs_dofs()) {
    sums.add_by_dofs(load + by_dofs(Variation::solution, [&](Seed seed) {
                       for (const Term& term : terms) term.contract(u, adjoint, seed);
                     }));
  }
  if (number > 1) hand_back(adjoint);
}

void AdjointStepper::differentiate(Sensitivities& sums) {
  carried_.reset();
  for (const HistoryState* history : histories_) fill(u.context().space(), history->own, 0.0);
  if (n_steps() == 1) {
    solve(1);
    measure(1);
    reverse(1, sums);
    return commit();
  }
  std::vector<Snapshot> stack;
  std::optional<Snapshot> last;
  std::optional<Vector<double>> known;  // the solution of the next step to be reversed
  const auto advance = [&](int number) {
    solve(number);
    commit();
  };
  // The step is solved once more for its tangent and its stores, but from its own solution.
  const auto go_back = [&](int number) {
    if (known) u = *known;
    solve(number);
    measure(number);
    reverse(number, sums);
    known = step->previous;
    if (number < n_steps()) return;
    commit();
    last = snapshot();
  };
  const auto push = [&] {
    stack.push_back(snapshot());
    work.most_states = std::max(work.most_states, static_cast<int>(stack.size()));
  };
  reverse_steps(
      n_steps(), options_.stored_states,
      {advance, go_back, push, [&] { stack.pop_back(); }, [&] { restore(stack.back()); }});
  restore(*last);
  constraints.update(options_.end);
}

}  // namespace cementite::detail
