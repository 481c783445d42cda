// Records conditions, and keeps the device's picture of them up to date.

#include "cementite/fem/dofs/constraints.hpp"

#include <cmath>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/load_history.hpp"
#include "cementite/fem/dofs/constraints/periodic_equations.hpp"
#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::FieldNodes;
using detail::HostPoint;
using detail::ResolvedConstraints;
using detail::text;
using detail::Tie;
using detail::to_device;

struct Prescription {
  FieldNodes field;
  detail::NodalValues values;
  std::vector<HostPoint> points = {};  // kept only for a function of time

  [[nodiscard]] DeviceArray<double> table(const ExecutionSpace& space, double time) const {
    return to_device(space, "Cementite::ConstraintHandler::function_values",
                     field.evaluate(values.value, points, time));
  }

  // Of all parts, in global numbers.
  [[nodiscard]] std::vector<Index> dofs() const {
    std::vector<Index> list;
    for (const Index first : field.all_first_dofs(values.nodes)) {
      for (const int component : values.components) list.push_back(first + component);
    }
    return list;
  }
};

// A periodic condition's jump that changes with time.
struct Jump {
  FieldNodes field;
  detail::PrescribedValue value;
  std::vector<HostPoint> points;
  std::ptrdiff_t first_constant;
};

// All parts' constraints, one part after the other.
std::vector<AffineConstraint> gathered(const Communicator& ranks,
                                       const std::vector<AffineConstraint>& own) {
  detail::Packet packet;
  for (const AffineConstraint& constraint : own) {
    packet.put(constraint.dof);
    packet.put(constraint.masters);
    packet.put(constraint.constant);
  }
  packet.bytes = detail::gather_to_all(ranks, std::move(packet.bytes));
  std::vector<AffineConstraint> all;
  while (!packet.at_end()) {
    all.push_back(
        {packet.take<Index>(), packet.take<std::vector<AffineTerm>>(), packet.take<double>()});
  }
  return all;
}

}  // namespace

struct ConstraintHandler::State {
  explicit State(const DofHandlerBase& handler)
      : dofs(handler),
        constrained(detail::allocate_filled<std::uint8_t>(
            space(), "Cementite::ConstraintHandler::constrained", size())),
        values(detail::allocate_filled<double>(space(), "Cementite::ConstraintHandler::values",
                                               size())),
        affine(n_global()) {}

  [[nodiscard]] const ExecutionSpace& space() const { return dofs.context().space(); }
  [[nodiscard]] Index size() const { return dofs.map()->n_local(); }
  [[nodiscard]] const Communicator& ranks() const { return dofs.context().communicator(); }

  // Nothing is tied where this overflows; see require_numbered_dofs.
  [[nodiscard]] Index n_global() const { return static_cast<Index>(dofs.ndofs()); }

  void update_ghosts() const {
    dofs.map()->update_ghosts(constrained);
    dofs.map()->update_ghosts(values);
  }

  void add_affine(const std::vector<AffineConstraint>& constraints) {
    affine.add(constraints);
    stale = true;
    ++revision;
  }

  // Parts may add different affine constraints, or none, so they pool them only when all meet.
  void pool_affine() {
    if (ranks().size() == 1 || !detail::on_any_rank(ranks(), !pending.empty())) return;
    detail::require_numbered_dofs(*dofs.map());
    add_affine(gathered(ranks(), std::exchange(pending, {})));
  }

  void write(const Prescription& prescription) const {
    prescription.values.write(dofs, values.data(), constrained.data());
  }

  void write_all() const {
    for (const Prescription& prescription : prescriptions) write(prescription);
    if (ties) ties->write(constants, values.data(), constrained.data());
    update_ghosts();
  }

  // Put off until they are needed, so that adding constraints one by one takes linear time.
  void solve_ties() {
    pool_affine();
    if (!stale) return;
    std::vector<bool> prescribed(n_global());
    for (const Prescription& prescription : prescriptions) {
      for (const Index dof : prescription.dofs()) prescribed[dof] = true;
    }
    auto solution = affine.solve(equations, prescribed);
    refuse_contradiction(solution.repeated, constants, time);
    repeated = std::move(solution.repeated);
    ties = solution.ties.empty() ? nullptr
                                 : std::make_shared<const ResolvedConstraints>(
                                       dofs, std::move(solution.ties), std::move(prescribed));
    Kokkos::deep_copy(space(), constrained, std::uint8_t{0});
    Kokkos::deep_copy(space(), values, 0.0);
    write_all();
    stale = false;
  }

  void refuse_contradiction(const std::vector<Tie>& checks, const std::vector<double>& numbers,
                            double when) const {
    const std::ptrdiff_t dof = affine.contradiction(checks, numbers);
    if (dof < 0) return;
    const int dim = dofs.grid().dimension();
    HostPoint x{};
    if (const IndexMap& map = *dofs.map(); map.owns(dof)) {
      std::copy_n(dofs.dof_coordinates().begin() + (dof - map.first_owned()) * dim, dim, x.data());
    }
    ranks().sum(x);
    throw InputError(text(
        "the periodic condition at ", detail::describe_point(x, dim),
        " contradicts other periodic or affine constraints",
        when == 0 ? "" : text(" at time ", when),
        "; give all directions one jump function, or leave out the constraint that repeats it"));
  }

  DofHandlerBase dofs;  // first: it keeps Kokkos alive for the arrays
  DeviceArray<std::uint8_t> constrained;
  DeviceArray<double> values;
  double time = 0;
  GlobalIndex revision = 0;
  std::vector<Prescription> prescriptions;

  std::vector<AffineConstraint> pending;  // this part's, not yet pooled
  detail::AffineRows affine;
  std::vector<Tie> equations;  // the periodic ones
  std::vector<Tie> repeated;   // those of them that only compare constants
  std::vector<double> constants = {1};
  std::vector<Jump> jumps;
  std::shared_ptr<const ResolvedConstraints> ties;
  detail::LoadHistory history;
  bool stale = false;  // whether `ties` lags behind what was added
};

ConstraintHandler::ConstraintHandler(const DofHandlerBase& dofs)
    : state_(std::make_shared<State>(dofs)) {}

void ConstraintHandler::add(const Dirichlet& condition) {
  State& state = *state_;
  state.pool_affine();
  const FieldNodes field(state.dofs, condition.field_, "the Dirichlet condition on");
  const detail::PrescribedValue& value = condition.value_;
  const std::vector<int> components = field.checked_components(condition.components_);
  field.check_value(value, static_cast<int>(components.size()));
  Prescription added{field, {field.on_sets(condition.sets_), components, value}};
  if (value.function) {
    added.points = field.points(added.values.nodes);
    added.values.table = added.table(state.space(), state.time);
    if (!value.takes_time) added.points = std::vector<HostPoint>();
  }
  if (!state.affine.empty() || !state.equations.empty()) {
    for (const Index dof : added.dofs()) state.affine.erase(dof);
    state.stale = true;
  }
  state.write(added);
  state.update_ghosts();
  state.prescriptions.push_back(std::move(added));
  ++state.revision;
}

void ConstraintHandler::add(const AffineConstraint& constraint) {
  add(std::vector<AffineConstraint>{constraint});
}

void ConstraintHandler::add(const std::vector<AffineConstraint>& constraints) {
  if (state_->ranks().size() == 1) return state_->add_affine(constraints);
  state_->pending.insert(state_->pending.end(), constraints.begin(), constraints.end());
}

void ConstraintHandler::add(const Periodic& condition) {
  State& state = *state_;
  state.pool_affine();
  const FieldNodes field(state.dofs, condition.field, "the periodic condition on");
  const std::ptrdiff_t n_equations = std::ssize(state.equations);
  const std::ptrdiff_t n_constants = std::ssize(state.constants);
  auto found = detail::periodic_equations(field, condition, state.dofs.grid().dimension(),
                                          static_cast<Index>(state.n_global() + n_constants));
  const auto jumps = field.evaluate(condition.jump, found.jump_points, state.time);
  state.equations.insert(state.equations.end(), found.equations.begin(), found.equations.end());
  state.constants.insert(state.constants.end(), jumps.begin(), jumps.end());
  const bool was_stale = std::exchange(state.stale, true);
  try {
    state.solve_ties();  // at once, as only that shows a contradiction
  } catch (const InputError&) {
    state.equations.resize(n_equations);
    state.constants.resize(n_constants);
    state.stale = was_stale;
    throw;
  }
  if (condition.jump.takes_time) {
    state.jumps.push_back({field, condition.jump, std::move(found.jump_points), n_constants});
  }
  ++state.revision;
}

void ConstraintHandler::update(double time) {
  if (!std::isfinite(time)) throw InputError(text("the time is ", time, "; give a finite one"));
  State& state = *state_;
  state.solve_ties();
  // All is evaluated before anything is kept, as a function may fail.
  std::vector<std::pair<Prescription*, DeviceArray<double>>> tables;
  for (Prescription& prescription : state.prescriptions) {
    if (!prescription.values.value.takes_time) continue;
    tables.emplace_back(&prescription, prescription.table(state.space(), time));
  }
  std::vector<double> constants = state.constants;
  for (const Jump& jump : state.jumps) {
    const std::vector<double> values = jump.field.evaluate(jump.value, jump.points, time);
    std::copy(values.begin(), values.end(), constants.begin() + jump.first_constant);
  }
  state.refuse_contradiction(state.repeated, constants, time);
  for (const auto& [prescription, table] : tables) prescription->values.table = table;
  state.constants = std::move(constants);
  state.time = time;
  if (!tables.empty() || !state.jumps.empty()) state.write_all();
}

double ConstraintHandler::time() const { return state_->time; }

const DofHandlerBase& ConstraintHandler::dof_handler() const { return state_->dofs; }

GlobalIndex ConstraintHandler::n_constrained() const {
  const ConstraintView c = view();
  const auto count = detail::sums_over<1>(
      *state_->dofs.map(), "Cementite::ConstraintHandler::count",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += c.constrained[i]; });
  return static_cast<GlobalIndex>(count[0]);
}

std::vector<Index> ConstraintHandler::constrained_dofs() const {
  state_->solve_ties();
  const auto flags = detail::to_host(state_->space(), state_->constrained);
  std::vector<Index> list;
  for (Index i = 0; i < state_->dofs.map()->n_owned(); ++i) {
    if (flags[i] != 0) list.push_back(i);
  }
  return list;
}

ConstraintView ConstraintHandler::view() const {
  const auto ties = detail::ConstraintAccess::ties(*this);
  return {state_->constrained.data(), state_->values.data(), ties ? ties->offsets() : nullptr,
          ties ? ties->terms() : nullptr};
}

std::shared_ptr<const ResolvedConstraints> detail::ConstraintAccess::ties(
    const ConstraintHandler& constraints) {
  constraints.state_->solve_ties();
  return constraints.state_->ties;
}

GlobalIndex detail::ConstraintAccess::revision(const ConstraintHandler& constraints) {
  constraints.state_->pool_affine();
  return constraints.state_->revision;
}

detail::LoadHistory& detail::ConstraintAccess::history(const ConstraintHandler& constraints) {
  return constraints.state_->history;
}

}  // namespace cementite
