// Reads the steps: their procedures, their increments and their requests for output.

#include <algorithm>
#include <numeric>

#include "deck/input/conditions.hpp"

namespace deck {
namespace {

constexpr std::size_t most_conditions = 50'000'000;  // over all steps
constexpr double most_time_points = 1e6;

class StepReader {
 public:
  StepReader(Model& model, const Cards& cards)
      : model_(model), cards_(cards), conditions_(model, cards, step_) {
    step_.nlgeom = model.is_hyperelastic();
  }

  void read(const Card& card) {
    const std::string& name = card.name();
    if (conditions_.read(card)) return;
    if (name == "step") return begin(card);
    if (name == "endstep") return end();
    if (name == "static" || name == "frequency" || name == "buckle" || name == "heattransfer" ||
        name.ends_with("temperature-displacement")) {
      return read_procedure(card);
    }
    if (name == "nodeprint" || name == "elprint") return read_print(card);
    if (name == "nodefile" || name == "elfile" || name == "nodeoutput" || name == "elementoutput") {
      return read_file(card);
    }
    if (name == "noanalysis") only_checked_ = true;
    if (name == "output") read_schedule(card);
  }

  void finish() const {
    if (open_) {
      model_.deck.fail(step_.location,
                       "the step has no *End Step, so the file may be truncated and lack loads; "
                       "if it is whole, add *End Step as its last line");
    }
    if (model_.steps.empty()) {
      throw cementite::InputError(model_.deck.files()[0] +
                                  ": the deck has no *Step, so there is nothing to run");
    }
  }

 private:
  void begin(const Card& card) {
    if (!model_.steps.empty()) conditions_.carry_over();
    conditions_.begin_step();
    Step next{.location = card.location(),
              .nlgeom = card.has("nlgeom") ? card.word("nlgeom") != "no" : step_.nlgeom,
              .perturbation = card.has("perturbation"),
              .most_increments = card.count("inc", 100),
              .start_time = time_,
              .conditions = std::move(step_.conditions),
              .prints = std::move(step_.prints),
              .filed = std::move(step_.filed),
              .output_every = step_.output_every};
    step_ = std::move(next);
    if (step_.perturbation) conditions_.drop_nodal_loads();
    ramp_ = card.word("amplitude");
    renewed_.clear();
    open_ = true;
  }

  void end() {
    open_ = false;
    if (only_checked_) return model_.steps.push_back({.location = step_.location});
    if (step_.procedure == Procedure::none) {
      model_.deck.fail(step_.location, "the step has no procedure, such as *Static; add one");
    }
    step_.ramps = ramp_.empty() ? !step_.transient : ramp_ == "ramp";
    step_.incremental = !step_.is_aside() && (step_.procedure != Procedure::statics ||
                                              step_.nlgeom || model_.is_plastic());
    if (time_points_ != nullptr) read_time_points(*time_points_);
    check_materials();
    check_temperatures();
    note_unused();
    for (const auto& conditions : step_.conditions) n_conditions_ += conditions.size() + 1;
    if (n_conditions_ > most_conditions) {
      model_.deck.fail(step_.location,
                       text("the steps hold more than ", most_conditions, " conditions in all"));
    }
    model_.steps.push_back(step_);
    if (!step_.is_aside() || step_.procedure == Procedure::statics)
      time_ = step_.start_time + step_.period;
  }

  void read_procedure(const Card& card) {
    if (step_.procedure != Procedure::none)
      card.fail("the step has a procedure already; take one out");
    const std::string& name = card.name();
    const bool heat = name == "heattransfer";
    if (name == "frequency" || name == "buckle" || (heat && card.has("frequency"))) {
      step_.procedure = heat               ? Procedure::heat_frequency
                        : name == "buckle" ? Procedure::buckle
                                           : Procedure::frequency;
      return read_modes(card);
    }
    step_.procedure = heat               ? Procedure::heat
                      : name == "static" ? Procedure::statics
                                         : Procedure::coupled;
    step_.transient = name != "static" && !card.has("steadystate");
    if (step_.perturbation && name != "static")
      card.fail("this procedure cannot be a perturbation");
    step_.direct = card.has("direct") && card.word("direct") != "no";
    if (card.real("deltmx", 0) > 0 && step_.transient)
      step_.largest_warming = card.real("deltmx", 0);
    if (!card.lines().empty()) read_increments(card, card.line());
    step_.start_time =
        card.real("totaltimeatstart", time_) - (card.has("timereset") ? step_.period : 0);
  }

  void read_modes(const Card& card) {
    const DeckLine& line = card.line();
    step_.n_modes = card.count(line, 0);
    if (step_.n_modes < 1) card.fail(line.location, "ask for one mode at least");
    if (step_.procedure == Procedure::buckle) return conditions_.drop_earlier_loads();
    step_.lowest_frequency = card.real(line, 1);
    if (card.real(line, 2) > 0) step_.highest_frequency = card.real(line, 2);
  }

  void read_increments(const Card& card, const DeckLine& line) {
    const auto given = [&](std::size_t field, double otherwise) {
      if (card.real(line, field) < 0) card.fail(line.location, "a time is negative; mend it");
      return card.real(line, field) > 0 ? card.real(line, field) : otherwise;
    };
    step_.period = given(1, 1);
    step_.largest_increment = step_.direct ? step_.period : given(3, step_.period);
    step_.first_increment = std::min(given(0, step_.period), step_.largest_increment);
    step_.least_increment =
        std::min(step_.first_increment, std::max(given(2, 0), 1e-6 * step_.period));
    if (given(0, 0) > step_.period)
      card.fail(line.location, "the increment is longer than the step");
  }

  void check_materials() const {
    const bool solid = step_.solves(Field::displacement), heat = step_.solves(Field::temperature);
    const bool stores_heat = step_.transient || step_.procedure == Procedure::heat_frequency;
    for (const std::string& type : model_.written->type_names) {
      if (!solid || !find_element_type(type)->conducts_only) continue;
      model_.deck.fail(step_.location, text("elements of type ", upper_case(type),
                                            " only conduct heat, but this step needs a stiffness"));
    }
    for (std::size_t k = 0; k < model_.sections.size(); ++k) {
      const Section& section = model_.sections[k];
      const auto need = [&](bool needed, const Table& table, const std::string& keyword) {
        if (!needed || table.rows > 0) return;
        model_.deck.fail(
            step_.location,
            text("this step needs ", keyword, " in the material ",
                 shown(model_.material_names[model_.section_materials[k]]), "; add it"));
      };
      need(solid, section.elastic, "*Elastic");
      need(heat, section.conductivity, "*Conductivity");
      need(stores_heat, section.specific_heat, "*Specific Heat");
      need(stores_heat || step_.procedure == Procedure::frequency, section.density, "*Density");
    }
  }

  /// Initial temperatures matter once heat is stored, or a solid can feel a change.
  void check_temperatures() {
    warmed_ = warmed_ || !step_[Load::temperature].empty() ||
              (step_.solves(Field::temperature) && !step_.is_aside());
    const bool expands =
        std::ranges::any_of(model_.sections, [](const Section& s) { return s.expansion.rows > 0; });
    if (checked_ || !(step_.transient || (warmed_ && expands && step_.solves(Field::displacement))))
      return;
    checked_ = true;
    for (Index cell = 0; cell < model_.n_cells(); ++cell) {
      if (!step_.transient && model_.sections[model_.cell_sections[cell]].expansion.rows == 0)
        continue;
      for (const Index node : model_.nodes_of(cell)) {
        if (!model_.initial_temperatures.empty() && !std::isnan(model_.initial_temperatures[node]))
          continue;
        model_.deck.fail(step_.location, text("this step needs an initial temperature at node ",
                                              model_.written->node_numbers[model_.originals[node]],
                                              "; add *Initial Conditions with TYPE=TEMPERATURE"));
      }
    }
  }

  /// Notes the step's own conditions, and the results that it asks for, if it has no use for them.
  void note_unused() {
    for (int k = 0; k < n_loads; ++k) {
      const auto load = static_cast<Load>(k);
      const auto given = std::ranges::find_if(step_[load], [&](const Condition& one) {
        return one.fresh && (!model_.steps.empty() ||
                             (load != Load::displacement && load != Load::fixed_temperature));
      });
      if (given == step_[load].end()) continue;
      if (load == Load::temperature && step_.solves(Field::temperature)) {
        model_.deck.fail(
            step_.location,
            "this step finds the temperatures itself; replace its *Temperature by *Boundary");
      }
      const bool thermal = load >= Load::fixed_temperature;
      if (!step_.solves(thermal ? Field::temperature : Field::displacement)) {
        note(step_.location, text("the step's ", thermal ? "thermal" : "mechanical",
                                  " conditions do not act in its procedure"));
      }
    }
    std::vector<const Variable*> wanted = step_.filed;
    for (const Print& print : step_.prints) wanted.push_back(print.variable);
    for (const Variable* variable : wanted) {
      const bool known = variable->key == "nt" && (warmed_ || !model_.initial_temperatures.empty());
      if (step_.solves(variable->field) || known || variable->is_geometric()) continue;
      note(step_.location, text("the step has no result ", upper_case(variable->key), " to write"));
    }
  }

  // Output.

  void note(DeckLocation at, const std::string& what) {
    if (noted_.insert(what).second)
      model_.notes.push_back(text(model_.deck.describe(at), ": ", what));
  }
  void note(const Card& card, const std::string& what) { note(card.location(), what); }

  // FREQUENCY=0 only withdraws the card's own request.
  void read_schedule(const Card& card) {
    if (card.count("frequency", 1) == 0) return;
    if (card.has("frequency")) time_points_ = nullptr;
    step_.output_every = card.count("frequency", step_.output_every);
    if (!card.has("timepoints")) return;
    const auto found = std::ranges::find_if(cards_, [&](const Card& other) {
      return other.name() == "timepoints" && other.word("name") == folded(card.value("timepoints"));
    });
    if (found == cards_.end()) {
      card.fail(
          text("there are no time points ", shown(card.value("timepoints")), "; mend the name"));
    }
    time_points_ = &*found;
  }

  void read_time_points(const Card& card) {
    std::vector<double> times;
    if (!card.has("generate")) times = card.reals();
    for (const DeckLine& line : card.lines()) {
      if (!card.has("generate")) break;
      const double first = card.real(line, 0), last = card.real(line, 1),
                   spacing = card.real(line, 2);
      const double count = std::floor((last - first) / spacing + 1e-9);
      if (!(count >= 0 && count + static_cast<double>(times.size()) <= most_time_points)) {
        card.fail(line.location,
                  "expected a first time, a later one, and a spacing that is not too fine");
      }
      for (int k = 0; k <= static_cast<int>(count); ++k) times.push_back(first + k * spacing);
    }
    for (double time : times) {
      if (card.word("time") == "totaltime") time -= step_.start_time;
      if (time > 1e-9 * step_.period && time < (1 - 1e-9) * step_.period)
        step_.output_times.push_back(time);
    }
    step_.output_times.push_back(step_.period);
    std::ranges::sort(step_.output_times);
    n_conditions_ += step_.output_times.size();
  }

  std::vector<const Variable*> read_variables(const Card& card, bool for_file) {
    std::vector<const Variable*> found;
    if (card.count("frequency", 1) == 0) return found;
    for (const DeckLine& line : card.lines()) {
      for (const std::string& field : line.fields) {
        const std::string key = folded(field);
        const Variable* variable = find_variable(key == "pe" ? "peeq" : key);
        if (variable != nullptr &&
            (for_file ? !variable->block.empty()
                      : variable->is_nodal() == card.name().starts_with("node"))) {
          found.push_back(variable);
        } else if (!key.empty() && key != "noe") {
          note(card, text("the result ", shown(field), " of ", card.keyword().written,
                          " is not written"));
        }
      }
    }
    return found;
  }

  std::vector<GlobalIndex> members_of(const Card& card, const std::string& parameter) {
    const bool nodal = parameter == "nset";
    std::vector<GlobalIndex> members;
    if (card.has(parameter)) {
      const std::string& set = card.value(parameter);
      const std::vector<Index> found =
          nodal ? card.nodes(set, card.location()) : card.cells(set, card.location());
      members.assign(found.begin(), found.end());
    } else {
      members.resize(nodal ? model_.n_deck_nodes() : model_.n_cells());
      std::iota(members.begin(), members.end(), 0);
    }
    const std::size_t n_defined = members.size();
    if (nodal && card.has(parameter)) {
      for (const GlobalIndex number : model_.deck.undefined_nodes(card.value(parameter)))
        members.push_back(-1 - number);
    }
    if (members.size() > n_defined) {
      std::ranges::sort(members, {}, [&](GlobalIndex node) {
        return node < 0 ? -1 - node : model_.written->node_numbers[node];
      });
    }
    n_conditions_ += members.size();
    return members;
  }

  // A step's first card of a kind replaces those of the steps before.
  void read_print(const Card& card) {
    const bool nodal = card.name() == "nodeprint";
    if (renewed_.insert(card.name()).second) {
      std::erase_if(step_.prints,
                    [&](const Print& print) { return print.variable->is_nodal() == nodal; });
    }
    read_schedule(card);
    const std::vector<const Variable*> wanted = read_variables(card, false);
    if (wanted.empty()) return;
    const std::string parameter = nodal ? "nset" : "elset";
    const std::string set = card.has(parameter) ? card.value(parameter) : "all";
    const auto shared =
        std::make_shared<const std::vector<GlobalIndex>>(members_of(card, parameter));
    const std::string totals = card.word("totals");
    for (const Variable* variable : wanted) {
      const bool sums = !variable->total.empty() && (totals == "yes" || totals == "only");
      step_.prints.push_back({variable, upper_case(folded(set)), shared,
                              card.word("global") == "yes", !sums || totals != "only", sums});
    }
  }

  void read_file(const Card& card) {
    const bool nodal = card.name().starts_with("node");
    if (renewed_.insert(nodal ? "nodefile" : "elfile").second) {
      std::erase_if(step_.filed,
                    [&](const Variable* variable) { return variable->is_nodal() == nodal; });
    }
    read_schedule(card);
    if (card.word("global") == "no") note(card, "the .frd file has its results in global axes");
    if (card.has("nset") || card.has("elset"))
      note(card, "the .frd file has its results at all nodes");
    if (model_.plane && card.word("output") == "3d")
      note(card, "the .frd file has the plane elements, and not their expansion");
    for (const Variable* variable : read_variables(card, true)) {
      if (std::ranges::count(step_.filed, variable) == 0) step_.filed.push_back(variable);
    }
    std::ranges::sort(step_.filed);
  }

  Model& model_;
  const Cards& cards_;
  Step step_;
  ConditionReader conditions_;
  std::set<std::string> renewed_;  // the kinds of output that this step has named
  std::set<std::string> noted_;
  const Card* time_points_ = nullptr;
  std::string ramp_;
  double time_ = 0;
  std::size_t n_conditions_ = 0;
  bool open_ = false;
  bool only_checked_ = false;  // from the first *No Analysis on
  bool warmed_ = false;
  bool checked_ = false;
};

}  // namespace

void read_steps(Model& model, const Cards& cards) {
  StepReader reader(model, cards);
  for (const Card& card : cards) reader.read(card);
  reader.finish();
}

}  // namespace deck
