#include "deck/constraints.hpp"

#include <algorithm>
#include <unordered_map>

namespace deck {
namespace {

/// Σ weight u[dof] - wanted, or 0 if that is only rounding.
double violation(const std::vector<Term>& terms, const std::vector<double>& values, double wanted) {
  double sum = -wanted, size = 0;
  for (const auto& [dof, weight] : terms) {
    sum += weight * values[dof];
    size += std::abs(weight * values[dof]);
  }
  return std::abs(sum) <= 1e-13 * size ? 0 : sum;
}

/// A finite rotation by a vector, in Rodrigues' form.
class Rotation {
 public:
  explicit Rotation(const Triple& vector) : vector_(vector) {
    const double angle = norm(vector);
    if (angle < 1e-5) return;
    sine_ = std::sin(angle) / angle;
    versine_ = 2 * std::pow(std::sin(angle / 2) / angle, 2);
    rest_ = (1 - sine_) / (angle * angle);
  }

  [[nodiscard]] Triple displacement(const Triple& arm) const {
    return series(sine_, versine_, arm);
  }

  /// The spin that a unit change of the vector's component d causes.
  [[nodiscard]] Triple spin(int d) const {
    return unit_axis(d) + series(versine_, rest_, unit_axis(d));
  }

 private:
  [[nodiscard]] Triple series(double first, double second, const Triple& x) const {
    return first * cross(vector_, x) + second * cross(vector_, cross(vector_, x));
  }

  Triple vector_;
  double sine_ = 1, versine_ = 0.5, rest_ = 1.0 / 6;
};

/// Adds the forces at the nodes of expanded cells to the plane nodes.
void fold_expansions(const Model& model, int n, std::vector<double>& forces) {
  for (Index node = model.n_deck_nodes(); node < model.n_nodes(); ++node) {
    const Index original = model.originals[node];
    for (int d = 0; d < n && original != node; ++d)
      forces[n * original + d] += forces[n * node + d];
  }
}

/// Σ force arm over a body, for the forces along d. Supports of its nodes take what is not in
/// balance, at their centre, and otherwise the reference node does.
Triple first_moment(const Model& model, const RigidBody& body, int d,
                    const std::vector<double>& forces, const std::vector<bool>& held) {
  Triple sum = {}, supports = {};
  double total = forces[3 * body.reference + d], n_supports = 0;
  for (const Index node : body.nodes) {
    if (node == body.reference) continue;
    const Triple arm = model.position(node) - model.position(body.reference);
    sum = sum + forces[3 * node + d] * arm;
    total += forces[3 * node + d];
    if (!held[3 * node + d]) continue;
    supports = supports + arm;
    ++n_supports;
  }
  return n_supports == 0 || held[3 * body.reference + d] ? sum
                                                         : sum - total / n_supports * supports;
}

/// The real dofs that change a dof, with their weights.
std::vector<Term> real_masters(const Model& model, const Linearization& linearization, Index dof) {
  const auto found = std::ranges::find(linearization.dependences, dof, &Dependence::dof);
  std::vector<Term> terms =
      found == linearization.dependences.end() ? std::vector<Term>{{dof, 1}} : found->masters;
  std::erase_if(terms, [&](const Term& term) { return model.n_cells_around[term.dof / 3] == 0; });
  return terms;
}

void add_products(double factor, const std::vector<Term>& rows, const std::vector<Term>& columns,
                  std::vector<MatrixEntry>& entries) {
  for (const Term& row : rows) {
    for (const Term& column : columns)
      entries.push_back({row.dof, column.dof, factor * row.weight * column.weight});
  }
}

}  // namespace

StepConstraints::StepConstraints(const Model& model, const Step& step, Field field,
                                 const std::vector<double>& values, const std::vector<double>* base)
    : model_(model),
      step_(step),
      field_(field),
      finite_(field == Field::displacement && step.nlgeom && !step.is_aside()),
      base_(base),
      boundaries_(
          step[field == Field::displacement ? Load::displacement : Load::fixed_temperature]) {
  std::vector<Term> terms;
  for (const Condition& boundary : boundaries_) {
    terms.clear();
    model.add_terms(field, static_cast<Index>(boundary.target), 1, terms);
    starts_.push_back(violation(terms, values, 0));
  }
}

Linearization StepConstraints::linearize(double time, const std::vector<double>& values) const {
  Elimination elimination(model_, field_);
  std::vector<Term> terms;
  double slack = 0;
  for (std::size_t k = 0; k < boundaries_.size(); ++k) {
    const Condition& boundary = boundaries_[k];
    const bool still = step_.is_aside() &&
                       (step_.procedure != Procedure::buckle || step_.perturbation) &&
                       (!boundary.fresh || step_.procedure == Procedure::frequency);
    const double wanted = still ? 0 : model_.value(step_, boundary, time, starts_[k]);
    slack = std::max({slack, 1e-7 * std::abs(wanted), 1e-7 * std::abs(starts_[k])});
    terms.clear();
    model_.add_terms(field_, static_cast<Index>(boundary.target), 1, terms);
    elimination.add(terms, -violation(terms, values, wanted), boundary.location, slack);
  }
  const std::vector<Equation>& equations = model_.equations[static_cast<int>(field_)];
  const bool rigid = field_ == Field::displacement && !model_.rigid_bodies.empty();
  if (rigid || !equations.empty()) {
    for (const double value : values) slack = std::max(slack, 1e-7 * std::abs(value));
  }
  for (const Equation& equation : equations) {
    elimination.add(equation.terms, -violation(equation.terms, values, 0), equation.location,
                    slack);
  }
  for (const RigidBody& body : model_.rigid_bodies) {
    if (rigid) add_rigid_body(body, values, slack, elimination);
  }
  Linearization result{elimination.finish(), {}};
  result.loads = point_loads(time, result.dependences);
  return result;
}

void StepConstraints::add_rigid_body(const RigidBody& body, const std::vector<double>& values,
                                     double slack, Elimination& elimination) const {
  const std::vector<double>* about = turned_state(values);
  const Rotation rotation(about != nullptr ? triple_at(*about, body.rotation) : Triple{});
  std::vector<Term> terms;
  for (const Index node : body.nodes) {
    const Triple arm = model_.position(node) - model_.position(body.reference);
    const Triple swing = rotation.displacement(arm);
    for (int d = 0; d < 3; ++d) {
      if (!body.components[d]) continue;
      terms = {{3 * node + d, 1}, {3 * body.reference + d, -1}};
      const double misfit = violation(terms, values, swing[d]);
      for (int k = 0; k < 3; ++k) {
        terms.push_back({3 * body.rotation + k, -cross(rotation.spin(k), arm + swing)[d]});
      }
      elimination.add(terms, finite_ ? -misfit : -violation(terms, values, 0), body.location,
                      slack);
    }
  }
}

// A small rotation w also moves the end of an arm by w × (w × arm) / 2, and the forces work on
// that.
std::vector<LeverStiffness> StepConstraints::levers(const std::vector<double>& values,
                                                    std::vector<double> forces) const {
  fold_expansions(model_, 3, forces);
  std::vector<Term> terms;
  for (const Condition& load : step_[Load::force]) {
    model_.add_terms(field_, static_cast<Index>(load.target),
                     model_.value(step_, load, step_.period), terms);
  }
  for (const auto& [dof, load] : terms) forces[dof] -= load;
  std::vector<bool> held(forces.size());
  for (const Condition& boundary : boundaries_) held[boundary.target] = true;

  const std::vector<double>* about = turned_state(values);
  std::vector<LeverStiffness> result;
  for (const RigidBody& body : model_.rigid_bodies) {
    const Rotation rotation(about != nullptr ? triple_at(*about, body.rotation) : Triple{});
    LeverStiffness& stiffness = result.emplace_back();
    for (int d = 0; d < 3; ++d) {
      if (!body.components[d]) continue;
      Triple moment = first_moment(model_, body, d, forces, held);
      moment = moment + rotation.displacement(moment);
      for (int k = 0; k < 9; ++k) {
        const Triple a = rotation.spin(k / 3), b = rotation.spin(k % 3);
        stiffness[k / 3][k % 3] += (cross(a, cross(b, moment)) + cross(b, cross(a, moment)))[d] / 2;
      }
    }
  }
  return result;
}

std::vector<MatrixEntry> StepConstraints::entries(const std::vector<LeverStiffness>& levers,
                                                  const Linearization& linearization) const {
  std::vector<MatrixEntry> result;
  for (std::size_t body = 0; body < levers.size(); ++body) {
    std::array<std::vector<Term>, 3> masters;
    for (int k = 0; k < 3; ++k)
      masters[k] = real_masters(model_, linearization, 3 * model_.rigid_bodies[body].rotation + k);
    for (int k = 0; k < 9; ++k)
      add_products(levers[body][k / 3][k % 3], masters[k / 3], masters[k % 3], result);
  }
  return result;
}

std::vector<Term> StepConstraints::point_loads(double time,
                                               const std::vector<Dependence>& dependences) const {
  const int n = n_components(field_);
  const auto is_virtual = [&](Index dof) { return model_.n_cells_around[dof / n] == 0; };
  std::unordered_map<Index, const Dependence*> virtuals;
  for (const Dependence& one : dependences) {
    if (is_virtual(one.dof)) virtuals[one.dof] = &one;
  }
  std::vector<Term> loads, given;
  for (const Condition& load : step_[n == 3 ? Load::force : Load::point_flux]) {
    const double value = model_.value(step_, load, time);
    if (value == 0) continue;
    given.clear();
    model_.add_terms(field_, static_cast<Index>(load.target), value, given);
    const std::size_t before = loads.size();
    for (const Term& term : given) {
      const auto found = virtuals.find(term.dof);
      if (found == virtuals.end()) {
        loads.push_back(term);
        continue;
      }
      for (const auto& [dof, weight] : found->second->masters)
        loads.push_back({dof, weight * term.weight});
    }
    if (std::any_of(loads.begin() + before, loads.end(),
                    [&](const Term& one) { return is_virtual(one.dof); })) {
      model_.deck.fail(load.location,
                       "nothing resists this load, since its dof moves no part of the body");
    }
  }
  return loads;
}

void pass_on_forces(const Model& model, Field field, const std::vector<double>* deformation,
                    std::vector<double>& forces) {
  fold_expansions(model, n_components(field), forces);
  if (field == Field::temperature) return;
  // Like a load there, the force on a rotation node is what works on the rotation vector.
  const auto collect = [&](const std::vector<Index>& nodes, Index reference,
                           std::optional<Index> rotation, const Rotation& turn) {
    if (model.n_cells_around[reference] > 0) return;
    for (const Index node : nodes) {
      const Triple arm = model.position(node) - model.position(reference),
                   force = triple_at(forces, node),
                   moment = cross(arm + turn.displacement(arm), force);
      for (int d = 0; d < 3; ++d) {
        forces[3 * reference + d] += force[d];
        if (rotation) forces[3 * *rotation + d] += dot(turn.spin(d), moment);
      }
    }
  };
  for (const RigidBody& body : model.rigid_bodies) {
    collect(body.nodes, body.reference, body.rotation,
            Rotation(deformation != nullptr ? triple_at(*deformation, body.rotation) : Triple{}));
  }
  for (const Distribution& one : model.distributions)
    collect(one.nodes, one.reference, one.rotation, Rotation(Triple{}));
}

}  // namespace deck
