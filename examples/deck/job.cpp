#include "deck/job.hpp"

#include <iostream>

#include "command/text.hpp"
#include "deck/increments.hpp"
#include "deck/output/results.hpp"

namespace deck {
namespace {

using command::text;

std::string describe(const Step& step) {
  constexpr const char* names[] = {"",
                                   "static",
                                   "frequency",
                                   "buckling",
                                   "heat transfer",
                                   "frequency of a scalar field",
                                   "heat transfer and static"};
  return text(step.transient ? "transient " : "", names[static_cast<int>(step.procedure)],
              step.perturbation ? ", as a perturbation" : "",
              step.nlgeom && step.solves(Field::displacement) && !step.is_aside()
                  ? ", with finite strains"
                  : "");
}

/// The physics of a field, with the state that it has reached.
struct FieldState {
  FieldState(const Part& part, Field field)
      : physics(field == Field::displacement ? make_solid(part) : make_heat(part)),
        state(part, field, *physics) {}

  std::unique_ptr<Physics> physics;
  Equilibrium state;
};

class Job {
 public:
  Job(const Context& context, const Model& model, const Options& options)
      : model_(model),
        part_(context, model),
        results_(part_, options.job, options.paraview),
        temperatures_(model.initial_temperatures) {
    for (double& value : temperatures_) value = std::isnan(value) ? 0 : value;
  }

  void run() {
    say(text(model_.n_deck_nodes(), " nodes and ", model_.n_cells(), " elements on ",
             part_.context().device_name()));
    for (const Step& step : model_.steps) {
      if (step.procedure == Procedure::none) {
        say("*No Analysis ends the job here; the deck has been read and checked");
        break;
      }
      step_ = &step;
      ++number_;
      say(text("step ", number_, " of ", model_.steps.size(), ": ", describe(step)));
      results_.to_dat([&](DatFile& dat) { dat.begin_step(number_); });
      try {
        step.is_aside() ? take_aside() : take_increments();
      } catch (const SolverError& error) {
        throw SolverError(give_up(error));
      } catch (const InputError& error) {
        throw InputError(give_up(error));
      }
      clock_ += step.period;
    }
    results_.commit();
    say("Job finished");
  }

 private:
  void say(const std::string& line) const {
    if (part_.context().communicator().rank() == 0) std::cerr << line + '\n';
  }

  /// Saves the results so far, and returns the message for the step's failure.
  std::string give_up(const Error& error) {
    if (has_results_) results_.commit();
    return text(model_.deck.describe(step_->location), ": step ", number_,
                " has failed: ", error.what(),
                has_results_ ? "; the files hold the results up to there" : "");
  }

  Equilibrium& state_of(Field field) {
    auto& own = fields_[static_cast<int>(field)];
    if (!own) own.emplace(part_, field);
    return own->state;
  }

  Equilibrium* begin_heat() {
    Equilibrium& heat = state_of(Field::temperature);
    temperatures_.resize(model_.n_nodes());
    heat.set_values(temperatures_);
    return &heat;
  }

  /// The temperatures of *Temperature at a time in the step.
  [[nodiscard]] std::vector<double> prescribed_temperatures(double time) const {
    std::vector<double> now = start_temperatures_;
    for (const Condition& given : (*step_)[Load::temperature]) {
      const bool holds = given.fresh || given.amplitude >= 0 || given.value != given.start;
      if (holds && !step_->perturbation)
        now[given.target] = model_.value(*step_, given, time, now[given.target]);
    }
    for (std::size_t node = model_.n_deck_nodes(); node < now.size(); ++node)
      now[node] = now[model_.originals[node]];
    return now;
  }

  // Steps that change the state.

  void take_increments() {
    Equilibrium* heat = step_->solves(Field::temperature) ? begin_heat() : nullptr;
    Equilibrium* solid =
        step_->solves(Field::displacement) ? &state_of(Field::displacement) : nullptr;
    std::vector<Equilibrium*> fields{heat, solid};
    std::erase(fields, nullptr);
    for (Equilibrium* field : fields) field->begin_step(*step_);
    start_temperatures_ = temperatures_;
    for (Increments increments(*step_); !increments.finished();) {
      if (increments.count() >= step_->most_increments && step_->incremental) {
        throw SolverError(
            text("it needs more than ", step_->most_increments, " increments; raise INC on *Step"));
      }
      if (!try_increment(increments, heat, solid)) {
        for (Equilibrium* field : fields) field->reject();
        continue;
      }
      for (Equilibrium* field : fields) field->accept();
      const Moment moment{number_, increments.count(), step_->start_time + increments.time()};
      if (increments.wants_output()) results_.write(moment, {solid, heat, &temperatures_});
      results_.end_frame(clock_ + increments.time());
      has_results_ = true;
    }
    for (Equilibrium* field : fields) field->end_step();
  }

  /// The solid does not act on the heat, so solving one after the other is exact.
  bool try_increment(Increments& increments, Equilibrium* heat, Equilibrium* solid) {
    const double time = increments.target(), length = time - increments.time();
    const std::string where = text("  increment ", increments.count() + 1, " to time ", time, ": ");
    Attempt attempt;
    double room = std::numeric_limits<double>::infinity();  // DELTMX over the largest change
    if (heat != nullptr) {
      attempt = heat->solve(time, length);
      if (attempt.converged && !step_->direct)
        room = step_->largest_warming / heat->largest_change();
      if (room < 1) attempt = {false, 0, 0, 0, "the temperature changes by more than DELTMX"};
    }
    temperatures_ = heat != nullptr ? heat->values() : prescribed_temperatures(time);
    if (solid != nullptr && attempt.converged) {
      if (!temperatures_.empty()) solid->physics().set_temperatures(temperatures_);
      const int before = attempt.rough_iterations;
      attempt = solid->solve(time, length);
      attempt.rough_iterations = std::max(before, attempt.rough_iterations);
    }
    if (attempt.converged) {
      say(text(where, attempt.iterations, attempt.iterations == 1 ? " solve by " : " solves by ",
               attempt.message,
               attempt.linear_iterations > 0 ? text(", ", attempt.linear_iterations, " iterations")
                                             : ""));
      increments.accept(attempt.rough_iterations);
      return true;
    }
    if (!increments.cut(room < 1 ? 0.85 * room : 0.25)) {
      throw SolverError(text("after the time ", increments.time(), ", ", attempt.message,
                             ", and the increment of ", length, " may not be shortened"));
    }
    say(where + attempt.message + "; trying a shorter one");
    return false;
  }

  // Steps that leave the state as it was.

  void take_aside() {
    const Field field =
        step_->solves(Field::displacement) ? Field::displacement : Field::temperature;
    const Equilibrium& base = field == Field::displacement ? state_of(field) : *begin_heat();
    Equilibrium small(part_, field, base.physics());
    small.begin_step(*step_, &base);
    start_temperatures_ = temperatures_;
    const std::vector<double> temperatures = prescribed_temperatures(step_->period);
    if (!temperatures.empty()) small.physics().set_temperatures(temperatures);
    const States states{field == Field::displacement ? &small : nullptr,
                        field == Field::displacement ? nullptr : &small, &temperatures};
    const bool buckles = step_->procedure == Procedure::buckle;
    const Moment moment{number_, 1, step_->start_time + (buckles ? 0 : step_->period)};
    if (step_->procedure == Procedure::statics || buckles) {
      say("  solved by " + small.solve(step_->period, step_->period).message);
      small.end_step();
      results_.write(moment, states);
    }
    if (step_->n_modes > 0) find_modes(small, moment, states);
    results_.end_frame(clock_ + step_->period);
    has_results_ = true;
  }

  void find_modes(Equilibrium& small, Moment moment, const States& states) {
    const bool buckles = step_->procedure == Procedure::buckle;
    small.prepare(step_->period, step_->period);
    const CsrMatrix<double> K = small.tangent();
    CsrMatrix<double> B = small.zero_matrix();
    buckles ? small.add_geometric_stiffness(B) : small.physics().add_mass(small.vector(), B);
    // The error of an eigenvalue is about the square of this tolerance.
    const ModeOptions options{.rtol = 1e-4};
    const Modes modes = buckles ? buckling_modes(small.constraints(), K, B, step_->n_modes, options)
                                : lowest_modes(small.constraints(), K, B, step_->n_modes, options);
    say(text("  ", step_->n_modes, " modes by ", modes.method, ", ", modes.iterations,
             " iterations"));
    std::vector<double> kept;
    int first = 1;
    for (const double value : modes.eigenvalues) {
      if (frequency_of(value) < step_->lowest_frequency) {
        ++first;
      } else if (frequency_of(value) <= step_->highest_frequency) {
        kept.push_back(value);
      }
    }
    results_.to_dat([&](DatFile& dat) {
      buckles ? dat.write_buckling_factors(kept) : dat.write_frequencies(kept, first);
    });
    if (step_->procedure == Procedure::frequency) write_participation(small, B, modes);
    moment.mode = first;
    for (const double value : kept) {
      moment.eigenvalue = value;
      small.show(modes.vectors.column(moment.mode - 1), needs_forces());
      results_.write(moment, states);
      ++moment.mode;
    }
  }

  [[nodiscard]] bool needs_forces() const {
    bool needed = false;
    for (const Print& print : step_->prints)
      needed = needed || print.variable->source != Variable::solution;
    for (const Variable* variable : step_->filed)
      needed = needed || variable->source != Variable::solution;
    return needed;
  }

  void write_participation(const Equilibrium& small, const CsrMatrix<double>& M,
                           const Modes& modes) {
    const int count = step_->n_modes;
    std::vector<RigidMotions> factors(count);
    RigidMotions masses = {};
    std::vector<double> values(model_.coordinates.size());
    for (int k = 0; k < 6; ++k) {
      for (Index node = 0; node < model_.n_nodes(); ++node) {
        const Triple motion = k < 3 ? unit_axis(k) : cross(unit_axis(k - 3), model_.position(node));
        std::copy(motion.begin(), motion.end(), &values[3 * static_cast<std::size_t>(node)]);
      }
      Vector<double> motion = small.physics().nodes().scatter(values);
      apply(small.constraints(), motion);
      const Vector<double> momentum = M * motion;
      masses[k] = dot(motion, momentum);
      const DenseMatrix shares = dot(modes.vectors, momentum);
      for (int mode = 0; mode < count; ++mode) factors[mode][k] = shares(mode, 0);
    }
    results_.to_dat([&](DatFile& dat) { dat.write_participation(factors, masses); });
  }

  const Model& model_;
  Part part_;
  Results results_;
  std::optional<FieldState> fields_[2];
  std::vector<double> temperatures_;  // [model's node], or empty
  std::vector<double> start_temperatures_;
  const Step* step_ = nullptr;
  int number_ = 0;
  double clock_ = 0;  // ParaView's time, which every step advances
  bool has_results_ = false;
};

}  // namespace

void run_job(const Context& context, const Model& model, const Options& options) {
  Job(context, model, options).run();
}

}  // namespace deck
