#include "deck/equilibrium.hpp"

#include <map>

#include "command/text.hpp"

namespace deck {
namespace {

constexpr double residual_tolerance = 1e-5;    // of the typical force
constexpr double correction_tolerance = 1e-4;  // of the increment's change

SolverOptions solver_options(bool linear) {
  SolverOptions options{.throw_on_failure = false, .log_every = 5};
  // Newton's next step removes what a rough solve leaves.
  if (!linear) options.rtol = 1e-3;
  return options;
}

void add_ties(const Model& model, ConstraintHandler& handler) {
  for (std::size_t k = 0; k < model.ties.size(); ++k) {
    const TiedSurfaces& tie = model.ties[k];
    try {
      handler.add(Tie{"u", command::text("tie ", k + 1), command::text("tie ", k + 1, " master"),
                      tie.tolerance});
    } catch (const InputError& error) {
      model.deck.fail(tie.location, error.what());
    }
  }
}

}  // namespace

Equilibrium::Equilibrium(const Part& part, Field field, Physics& physics)
    : part_(part),
      field_(field),
      physics_(physics),
      u_(physics.nodes().dofs().map()),
      accepted_(u_),
      last_change_(u_),
      internal_(u_),
      external_(u_),
      point_loads_(u_),
      values_(static_cast<std::size_t>(part.model.n_nodes()) * n_components(field)),
      accepted_values_(values_) {}

void Equilibrium::begin_step(const Step& step, const Equilibrium* base) {
  step_ = &step;
  last_increment_ = 0;
  physics_.begin_step(step, base != nullptr ? base->u_ : u_);
  constraints_.emplace(part_.model, step, field_, values_,
                       base != nullptr && step.perturbation ? &base->values_ : nullptr);
  if (base != nullptr && step.perturbation) preloaded_levers_ = base->levers();
  if (!part_.model.ties.empty() && norm(u_) > 0) close_ties();
}

// The corrections keep a gap between tied surfaces, as two initial temperatures leave one.
void Equilibrium::close_ties() {
  linearize(0);
  const NodeMap& nodes = physics_.nodes();
  std::vector<AffineConstraint> unchanged;
  for (const Dependence& one : linearization_.dependences) {
    if (u_.map()->owns(nodes.global(one.dof)))
      unchanged.push_back({nodes.global(one.dof), {}, values_[one.dof]});
  }
  ConstraintHandler handler(nodes.dofs());
  handler.add(unchanged);
  add_ties(part_.model, handler);
  apply(handler, u_);
  read_values(false);
  accepted_ = u_;
  accepted_values_ = values_;
}

void Equilibrium::end_step() {
  solver_.reset();
  K_.reset();
  handler_.reset();
}

void Equilibrium::set_values(const std::vector<double>& values) {
  accepted_values_ = values_ = values;
  u_ = physics_.nodes().scatter(values);
  accepted_ = u_;
}

void Equilibrium::linearize(double time) {
  agree_on_errors(part_.context().communicator(),
                  [&] { linearization_ = constraints_->linearize(time, values_); });
  const bool homogeneous =
      std::all_of(linearization_.dependences.begin(), linearization_.dependences.end(),
                  [](const Dependence& one) { return one.constant == 0; });
  if (!handler_ || !homogeneous || !homogeneous_ || constraints_->is_nonlinear()) make_handler();
  homogeneous_ = homogeneous;
  std::vector<Index> dofs;
  std::vector<double> loads;
  for (const auto& [dof, load] : linearization_.loads) {
    dofs.push_back(physics_.nodes().global(dof));
    loads.push_back(load);
  }
  point_loads_.fill(0);
  point_loads_.add(dofs, loads);
}

void Equilibrium::make_handler() {
  const NodeMap& nodes = physics_.nodes();
  const int n = n_components(field_);
  std::vector<AffineConstraint> own;
  std::vector<Index> couplings;
  for (const auto& [dof, masters, constant] : linearization_.dependences) {
    if (nodes.global(dof) < 0) continue;
    AffineConstraint constraint{nodes.global(dof), {}, constant};
    for (const Term& master : masters) {
      constraint.masters.push_back({nodes.global(master.dof), master.weight});
      couplings.insert(couplings.end(), {dof / n, master.dof / n});
    }
    if (u_.map()->owns(constraint.dof)) own.push_back(std::move(constraint));
  }
  handler_.emplace(nodes.dofs());
  handler_->add(own);
  add_ties(part_.model, *handler_);
  if (couplings == couplings_) return;
  couplings_ = std::move(couplings);
  solver_.reset();
  K_.reset();
}

CsrMatrix<double> Equilibrium::zero_matrix() const {
  const DofHandlerBase& dofs = physics_.nodes().dofs();
  return field_ == Field::displacement ? allocate_block_matrix(dofs, *handler_)
                                       : allocate_matrix(dofs, *handler_);
}

CsrMatrix<double> Equilibrium::tangent() {
  CsrMatrix<double> K = zero_matrix();
  physics_.add_tangent(u_, K);
  add_levers(preloaded_levers_, K);
  return K;
}

void Equilibrium::add_geometric_stiffness(CsrMatrix<double>& G) {
  physics_.add_geometric_stiffness(G);
  add_levers(levers(), G);
}

std::vector<LeverStiffness> Equilibrium::levers() const {
  if (!constraints_ || field_ != Field::displacement || part_.model.rigid_bodies.empty()) return {};
  Vector<double> forces = internal_ - external_;
  forces += point_loads_;
  return constraints_->levers(values_, physics_.nodes().gather(forces));
}

void Equilibrium::add_levers(const std::vector<LeverStiffness>& levers,
                             CsrMatrix<double>& K) const {
  const NodeMap& nodes = physics_.nodes();
  std::map<std::pair<Index, Index>, double> sums;
  for (const auto& [row, column, value] : constraints_->entries(levers, linearization_))
    sums[{nodes.global(row), nodes.global(column)}] += value;
  for (const auto& [place, value] : sums) K.add(place.first, place.second, value);
}

void Equilibrium::evaluate() {
  internal_.fill(0);
  external_ = point_loads_;
  physics_.forces(u_, internal_, external_);
}

void Equilibrium::prepare(double time, double increment) {
  physics_.set_time(time, increment);
  linearize(time);
  evaluate();
}

// Virtual dofs follow the change since the last linearization.
void Equilibrium::read_values(bool with_constants) {
  const NodeMap& nodes = physics_.nodes();
  std::vector<double> next = nodes.gather(u_);
  for (const auto& [dof, masters, constant] : linearization_.dependences) {
    if (nodes.global(dof) >= 0) continue;
    next[dof] = values_[dof] + (with_constants ? constant : 0);
    for (const auto& [master, weight] : masters)
      next[dof] += weight * (next[master] - values_[master]);
  }
  values_ = std::move(next);
}

void Equilibrium::show(const Vector<double>& mode, bool evaluate_forces) {
  std::fill(values_.begin(), values_.end(), 0);
  u_ = mode;
  read_values(false);
  if (evaluate_forces) evaluate();
}

// A solid is likely to go on as it went in the last increment.
void Equilibrium::predict(double increment) {
  if (last_increment_ == 0 || field_ != Field::displacement || physics_.is_linear()) return;
  const double factor = increment / last_increment_;
  axpby(factor, last_change_, 1, u_);
  for (std::size_t k = 0; k < values_.size(); ++k)
    values_[k] += factor * (values_[k] - last_values_[k]);
}

SolveResult Equilibrium::correct(bool with_constants, Vector<double>& correction) {
  if (!K_) solver_.emplace(K_.emplace(zero_matrix()), solver_options(physics_.is_linear()));
  K_->fill(0);
  physics_.add_tangent(u_, *K_);
  add_levers(preloaded_levers_, *K_);
  Vector<double> load = external_ - internal_;
  if (with_constants) {
    apply(*handler_, *K_, load);
  } else {
    apply_zero(*handler_, *K_, load);
  }
  correction.fill(0);
  return solver_->solve(load, correction);
}

Vector<double> Equilibrium::free_residual() const {
  Vector<double> residual = internal_ - external_;
  apply_zero(*handler_, residual);
  return residual;
}

// Where points yield and unload in turn, a full step may overshoot the least energy along its line.
void Equilibrium::search_line(const Vector<double>& correction, double first_slope) {
  double length = 1;
  for (int cut = 0; cut < 3; ++cut) {
    const double slope = dot(correction, internal_) - dot(correction, external_);
    if (!(first_slope < 0) || slope < -0.5 * first_slope) return;
    const double share =
        std::isfinite(slope) ? std::max(0.2, first_slope / (first_slope - slope)) : 0.2;
    axpby((share - 1) * length, correction, 1, u_);
    length *= share;
    evaluate();
  }
}

Attempt Equilibrium::solve(double time, double increment) {
  increment_ = increment;
  predict(increment);
  prepare(time, increment);
  if (!physics_.is_linear()) return iterate(time);
  Vector<double> correction(u_.map());
  const SolveResult result = correct(true, correction);
  if (!result.converged) throw SolverError(result.message);
  u_ += correction;
  read_values(true);
  evaluate();
  return {true, 1, 1, result.iterations, result.method};
}

Attempt Equilibrium::iterate(double time) {
  Attempt attempt;
  const auto fail = [&](const std::string& why) {
    attempt.converged = false;
    attempt.message = why;
    return attempt;
  };
  const bool turns = constraints_->is_nonlinear();
  Vector<double> correction(u_.map());
  double residual = norm(free_residual()), least = std::numeric_limits<double>::infinity();
  const double floor = 1e-9 * residual;
  for (int stalled = 0; std::isfinite(residual);) {
    if (attempt.iterations == (step_->direct ? 100 : 30) || (stalled == 6 && !step_->direct)) {
      return fail("Newton's method does not converge");
    }
    const bool first = ++attempt.iterations == 1;
    const SolveResult result = correct(first || turns, correction);
    attempt.linear_iterations += result.iterations;
    attempt.message = result.method;
    if (!result.converged) return fail(result.message);
    const double slope = dot(correction, internal_) - dot(correction, external_);
    u_ += correction;
    if (turns) {
      read_values(true);
      linearize(time);
    }
    evaluate();
    if (attempt.iterations > 2 && !turns && part_.model.is_plastic())
      search_line(correction, slope);

    const double before = std::exchange(residual, norm(free_residual()));
    const double force = std::max({typical_force_, norm(internal_), norm(external_)});
    const double step = norm(correction), change = norm(u_ - accepted_);
    const double next_step = turns || !(residual < before) ? step : step * residual / before;
    if (attempt.rough_iterations == 0 && residual <= 5e-3 * force && next_step <= 1e-2 * change) {
      attempt.rough_iterations = attempt.iterations;
    }
    const bool balanced = residual <= std::max(residual_tolerance * force, floor);
    // Rounding may keep the residual up. But a body that collapses has small steps beside u too.
    const bool may_collapse = field_ == Field::displacement && norm(external_) > 0;
    const bool at_rounding = step <= 1e-9 * norm(u_) && (!may_collapse || residual <= 1e-2 * force);
    if (std::isfinite(residual) &&
        ((balanced && next_step <= correction_tolerance * change) || at_rounding)) {
      if (!turns) read_values(true);
      return attempt;
    }
    stalled = residual < least ? 0 : stalled + 1;
    least = std::min(least, residual);
  }
  return fail("an element has turned inside out, or its material has no answer");
}

void Equilibrium::accept() {
  physics_.commit(u_);
  typical_force_ = std::max(typical_force_, norm(internal_));
  last_change_ = u_ - accepted_;
  last_increment_ = increment_;
  accepted_ = u_;
  std::swap(last_values_, accepted_values_);
  accepted_values_ = values_;
}

void Equilibrium::reject() {
  u_ = accepted_;
  values_ = accepted_values_;
  last_increment_ = 0;
}

std::vector<double> Equilibrium::reactions() const {
  std::vector<double> forces = physics_.nodes().gather(internal_);
  const bool deformed = step_->nlgeom && !step_->is_aside();
  pass_on_forces(part_.model, field_, deformed ? &values_ : nullptr, forces);
  return forces;
}

double Equilibrium::largest_change() const {
  const Vector<double> change = u_ - accepted_;
  return std::max(maximum(change), -minimum(change));
}

}  // namespace deck
