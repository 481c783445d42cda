#include "deck/input/conditions.hpp"

#include <algorithm>

namespace deck {
namespace {

bool is_boundary(Load load) {
  return load == Load::displacement || load == Load::fixed_temperature;
}

/// Whether two values that one step gives for one target add up. Otherwise the later one wins.
bool adds_up(Load load) {
  return load == Load::force || load == Load::pressure || load == Load::body_force ||
         load == Load::point_flux || load == Load::body_flux || load == Load::flux;
}

/// The facets of a line that has an element set and a label such as P2, or a surface and P.
std::vector<GlobalIndex> facet_targets(const Card& card, const DeckLine& line) {
  const std::string label = folded(line.fields[1]);
  const auto facets = label.size() == 2 ? card.sides(line.fields[0], label[1] - '0', line.location)
                                        : card.surface(line.fields[0]);
  if (!facets) {
    card.fail(line.location, text("there is no surface ", shown(line.fields[0]),
                                  "; mend the name, or give the number of a side"));
  }
  std::vector<GlobalIndex> targets;
  for (const auto& [cell, facet] : *facets)
    targets.push_back(GlobalIndex{cell} * facets_per_cell + facet);
  return targets;
}

/// The dofs of a line of *Boundary, from a range or from one of Abaqus's names.
std::vector<int> held_dofs(const Card& card, const DeckLine& line) {
  static const std::map<std::string, std::vector<int>> named = {{"encastre", {1, 2, 3, 4, 5, 6}},
                                                                {"pinned", {1, 2, 3}},
                                                                {"xsymm", {1, 5, 6}},
                                                                {"ysymm", {2, 4, 6}},
                                                                {"zsymm", {3, 4, 5}},
                                                                {"xasymm", {2, 3, 4}},
                                                                {"yasymm", {1, 3, 5}},
                                                                {"zasymm", {1, 2, 6}}};
  if (Card::gives(line, 1) && named.contains(folded(line.fields[1]))) {
    return named.at(folded(line.fields[1]));
  }
  const int first = card.count(line, 1), last = Card::gives(line, 2) ? card.count(line, 2) : first;
  if (last < first || (last > 6 && (first != 11 || last != 11))) {
    card.fail(line.location, "give a range of the dofs 1 to 6, or 11 for the temperature");
  }
  std::vector<int> dofs;
  for (int dof = first; dof <= last; ++dof) dofs.push_back(dof);
  return dofs;
}

}  // namespace

ConditionReader::ConditionReader(Model& model, const Cards& cards, Step& step)
    : model_(model), step_(step), in_use_(model.n_nodes()) {
  for (const Card& card : cards) {
    if (card.name() == "amplitude") read_amplitude(card);
  }
  for (const Index node : model.cell_nodes) in_use_[model.originals[node]] = true;
  for (const RigidBody& body : model.rigid_bodies) {
    in_use_[body.reference] = in_use_[body.rotation] = true;
    for (const Index node : body.nodes) in_use_[node] = true;
  }
  for (const Field field : {Field::displacement, Field::temperature}) {
    for (const Equation& equation : model.equations[static_cast<int>(field)]) {
      for (const Term& term : equation.terms) in_use_[term.dof / n_components(field)] = true;
    }
  }
}

void ConditionReader::read_amplitude(const Card& card) {
  Amplitude amplitude{{}, {}, card.word("time") == "totaltime"};
  (void)card.line();
  for (const DeckLine& line : card.lines()) {
    if (line.fields.size() % 2 != 0)
      card.fail(line.location, "expected pairs of a time and a value");
    for (std::size_t k = 0; k < line.fields.size(); k += 2) {
      amplitude.times.push_back(card.real(line, k) + card.real("shiftx", 0));
      amplitude.values.push_back(card.real(line, k + 1) + card.real("shifty", 0));
    }
  }
  if (!std::ranges::is_sorted(amplitude.times)) card.fail("the amplitude's times must not fall");
  if (!amplitudes_.try_emplace(folded(card.value("name")), model_.amplitudes.size()).second) {
    card.fail(text("two amplitudes are called ", shown(card.value("name")), "; rename one"));
  }
  model_.amplitudes.push_back(std::move(amplitude));
}

bool ConditionReader::read(const Card& card) {
  const std::string& name = card.name();
  if (name == "boundary") {
    read_boundary(card);
  } else if (name == "cload" || name == "cflux") {
    read_point_loads(card);
  } else if (name == "temperature") {
    read_temperatures(card);
  } else if (name == "dload" || name == "dsload") {
    renew(card, {Load::pressure, Load::body_force});
    read_distributed(card, Load::pressure);
  } else if (name == "dflux" || name == "dsflux") {
    renew(card, {Load::flux, Load::body_flux});
    read_distributed(card, Load::flux);
  } else if (name == "film" || name == "sfilm") {
    read_exchange(card, Load::film, Load::sink, "film");
  } else if (name == "radiate" || name == "sradiate") {
    if (!card.lines().empty() && !(model_.absolute_zero && model_.stefan_boltzmann)) {
      card.fail("radiation needs *Physical Constants with ABSOLUTE ZERO and STEFAN BOLTZMANN");
    }
    read_exchange(card, Load::emissivity, Load::ambient, "radiation");
  } else {
    return false;
  }
  return true;
}

void ConditionReader::carry_over() {
  for (std::vector<Condition>& conditions : step_.conditions) {
    for (Condition& condition : conditions) {
      condition.fresh = false;
      if (condition.frozen) continue;
      const double end = model_.value(step_, condition, step_.period);
      if (!step_.is_aside()) condition.start = end;
      if (condition.amplitude >= 0 && !model_.amplitudes[condition.amplitude].total_time) {
        condition.value = end;
        condition.amplitude = -1;
      }
    }
  }
}

void ConditionReader::drop_nodal_loads() {
  remove(Load::force);
  remove(Load::temperature);
}

void ConditionReader::drop_earlier_loads() {
  remove(Load::temperature);
  for (const Load load : {Load::force, Load::pressure, Load::body_force}) {
    for (Condition& condition : step_[load]) {
      if (!condition.fresh) condition = {condition.target, condition.start};
    }
  }
}

// A load then falls to 0, a temperature returns to the initial one, and a boundary is released.
void ConditionReader::remove(Load load) {
  if (is_boundary(load)) {
    step_[load].clear();
    positions_[static_cast<int>(load)].clear();
  }
  for (Condition& condition : step_[load]) {
    const bool stays = load == Load::sink || load == Load::ambient;
    condition = {condition.target, condition.start, stays ? condition.start : 0};
    if (load != Load::temperature) continue;
    const double initial = model_.initial_temperatures[condition.target];
    condition.value = std::isnan(initial) ? 0 : initial;
  }
}

Condition ConditionReader::timing(const Card& card, const std::string& prefix) const {
  Condition condition{.delay = card.real(prefix + "timedelay", 0), .fresh = true};
  if (card.has(prefix + "amplitude")) {
    const std::string& name = card.value(prefix + "amplitude");
    const auto found = amplitudes_.find(folded(name));
    if (found == amplitudes_.end())
      card.fail(text("there is no amplitude ", shown(name), "; mend the name"));
    condition.amplitude = found->second;
  } else if (condition.delay != 0) {
    card.fail("a time delay needs an amplitude");
  }
  return condition;
}

// OP=NEW counts only on a step's first card of its kind.
void ConditionReader::renew(const Card& card, std::initializer_list<Load> loads) {
  for (const Load load : loads) {
    if (begun_.insert(load).second && card.word("op") == "new") remove(load);
  }
}

void ConditionReader::put(const Card& card, Load load, GlobalIndex target, const Condition& given) {
  std::vector<Condition>& all = step_[load];
  const auto [entry, unknown] = positions_[static_cast<int>(load)].try_emplace(target, all.size());
  if (unknown) all.push_back({target});
  Condition& condition = all[entry->second];
  if (condition.fresh && adds_up(load)) {
    if (condition.amplitude != given.amplitude || condition.delay != given.delay) {
      card.fail(given.location, "this step has a load in the same place with another amplitude");
    }
    condition.value += given.value;
    return;
  }
  const double start = load == Load::sink || load == Load::ambient ? given.value : condition.start;
  condition = given;
  condition.target = target;
  condition.start = start;
}

void ConditionReader::read_boundary(const Card& card) {
  renew(card, {Load::displacement, Load::fixed_temperature});
  Condition given = timing(card);
  given.frozen = card.has("fixed");
  for (const DeckLine& line : card.lines()) {
    card.limit(line, 4);
    given.value = card.real(line, 3);
    given.location = line.location;
    const std::vector<int> dofs = held_dofs(card, line);
    for (const Index node : card.nodes(line.fields[0], line.location)) {
      for (const int number : dofs) hold(card, node, number, given);
    }
  }
}

void ConditionReader::hold(const Card& card, Index node, int number, const Condition& given) {
  if (is_temperature_dof(number)) return put(card, Load::fixed_temperature, node, given);
  if (const auto dof = find_dof(model_, node, number))
    return put(card, Load::displacement, *dof, given);
  if (given.value == 0) return;
  card.fail(given.location, text("node ", model_.written->node_numbers[node],
                                 " has no rotation to prescribe; use a rigid body or a coupling"));
}

void ConditionReader::read_point_loads(const Card& card) {
  const Load load = card.name() == "cload" ? Load::force : Load::point_flux;
  renew(card, {load});
  Condition given = timing(card);
  for (const DeckLine& line : card.lines()) {
    card.limit(line, 3);
    const int number = load == Load::force || Card::gives(line, 1) ? card.count(line, 1) : 0;
    given.value = card.real(line, 2) / model_.sectors;
    given.location = line.location;
    for (const Index node : card.nodes(line.fields[0], line.location)) {
      std::optional<Index> dof = find_dof(model_, node, number);
      if (load == Load::point_flux)
        dof = is_temperature_dof(number) ? std::optional(node) : std::nullopt;
      const bool across = model_.plane && number == 3 && !model_.lever_arms.contains(node);
      if (dof && in_use_[node] && !across) {
        put(card, load, *dof, given);
      } else if (given.value != 0) {
        card.fail(line.location,
                  text("dof ", number, " of node ", model_.written->node_numbers[node],
                       " is not joined to the body, so it cannot bear this load"));
      }
    }
  }
}

void ConditionReader::read_temperatures(const Card& card) {
  renew(card, {Load::temperature});
  if (card.lines().empty()) return;
  if (model_.initial_temperatures.empty())
    card.fail("*Temperature needs *Initial Conditions with TYPE=TEMPERATURE");
  if (step_.perturbation || step_.procedure == Procedure::buckle) {
    card.fail(
        "*Temperature in a perturbation or a buckling step is not supported; give it in a static "
        "step before");
  }
  Condition given = timing(card);
  for (const DeckLine& line : card.lines()) {
    card.limit(line, 2);
    given.value = card.real(line, 1);
    for (const Index node : card.nodes(line.fields[0], line.location))
      put(card, Load::temperature, node, given);
  }
}

void ConditionReader::read_distributed(const Card& card, Load on_facets) {
  Condition given = timing(card);
  for (const DeckLine& line : card.lines()) {
    const std::string label = folded(line.fields[1]);
    given.value = card.real(line, 2);
    given.location = line.location;
    if (label == "grav" || label == "centrif") {
      read_body_force(card, line, given);
      continue;
    }
    card.limit(line, 3);
    if (label == "bf") {
      for (const Index cell : card.cells(line.fields[0], line.location))
        put(card, Load::body_flux, cell, given);
    } else {
      for (const GlobalIndex facet : facet_targets(card, line)) put(card, on_facets, facet, given);
    }
  }
}

void ConditionReader::read_body_force(const Card& card, const DeckLine& line, Condition given) {
  const bool gravity = folded(line.fields[1]) == "grav";
  card.limit(line, gravity ? 6 : 9);
  Triple axis = card.triple(line, gravity ? 3 : 6);
  if (!std::isnormal(norm(axis))) card.fail(line.location, "the load has no direction; mend it");
  axis = 1 / norm(axis) * axis;
  BodyLoad load{card.cells(line.fields[0], line.location), axis};
  std::vector<double> geometry(axis.begin(), axis.end());
  for (int d = 0; d < 3 && !gravity; ++d) {
    load.spin[d] = unit_axis(d) - axis[d] * axis;
    load.constant[d] = -dot(load.spin[d], card.triple(line, 3));
    geometry.push_back(load.constant[d]);
  }
  for (const Index cell : load.cells) {
    if (model_.sections[model_.cell_sections[cell]].density.rows > 0) continue;
    card.fail(line.location,
              model_.deck.describe_element(cell) + " needs a *Density for this load");
  }
  const std::string set = folded(line.fields[0]), label = folded(line.fields[1]);
  const auto [entry, unknown] =
      body_loads_.try_emplace({set, label, geometry}, model_.body_loads.size());
  if (unknown) model_.body_loads.push_back(std::move(load));
  put(card, Load::body_force, entry->second, given);
}

void ConditionReader::read_exchange(const Card& card, Load coefficient, Load temperature,
                                    const std::string& prefix) {
  renew(card, {coefficient, temperature});
  Condition outside = timing(card), factor = timing(card, prefix);
  for (const DeckLine& line : card.lines()) {
    card.limit(line, 4);
    outside.value = card.real(line, 2);
    factor.value = card.real(line, 3);
    if (factor.value < 0 || (coefficient == Load::emissivity && factor.value > 1)) {
      card.fail(line.location, "the film coefficient or the emissivity is out of range; mend it");
    }
    for (const GlobalIndex facet : facet_targets(card, line)) {
      put(card, coefficient, facet, factor);
      put(card, temperature, facet, outside);
    }
  }
}

}  // namespace deck
