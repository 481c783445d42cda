// ConstraintHandler: records the conditions, and keeps the flags and the values g on the device up
// to date.

#include "cementite/fem/dofs/constraints.hpp"

#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/load_history.hpp"
#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
#include "cementite/fem/dofs/multi_point/distributed_elimination.hpp"
#include "cementite/fem/dofs/multi_point/periodic_equations.hpp"
#include "cementite/fem/dofs/ties/gather_surfaces.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::FieldNodes;
using detail::HostPoint;
using detail::OwnedRanges;
using detail::PrescribedDofs;
using detail::ResolvedConstraints;
using detail::text;
using detail::to_device;

// Evaluates a condition's function on the host and uploads the values, as NodalValues::table.
DeviceArray<double> value_table(const ExecutionSpace& space, const PrescribedDofs& condition,
                                double time) {
  const detail::PrescribedValue& value = condition.values.value;
  std::vector<double> table = condition.field.evaluate(value, condition.samples.points, time);
  if (condition.values.projected) table = condition.samples.of(table, value.size);
  return to_device(space, "Cementite::ConstraintHandler::function_values", table);
}

// Returns the local numbers of the owned dofs that a condition prescribes.
std::vector<Index> dofs_of(const PrescribedDofs& condition) {
  std::vector<Index> list;
  for (const Index first : condition.field.first_dofs(condition.values.nodes)) {
    for (const int component : condition.values.components) list.push_back(first + component);
  }
  return list;
}

// The time-dependent jump of a periodic condition.
struct Jump {
  FieldNodes field;
  detail::PrescribedValue value;
  std::vector<HostPoint> points;
  std::ptrdiff_t first_constant;  // where its values start in State::constants
};

}  // namespace

struct ConstraintHandler::State {
  explicit State(const DofHandlerBase& handler)
      : dofs(handler),
        constrained(detail::allocate_filled<std::uint8_t>(
            space(), "Cementite::ConstraintHandler::constrained", size())),
        values(detail::allocate_filled<double>(space(), "Cementite::ConstraintHandler::values",
                                               size())) {}

  [[nodiscard]] const ExecutionSpace& space() const { return dofs.context().space(); }
  [[nodiscard]] Index size() const { return dofs.map()->n_local(); }
  [[nodiscard]] const Communicator& ranks() const { return dofs.context().communicator(); }

  [[nodiscard]] OwnedRanges owners() const { return {ranks(), dofs.map()->n_owned()}; }

  void update_ghosts() const {
    dofs.map()->update_ghosts(constrained);
    dofs.map()->update_ghosts(values);
  }

  // Other multi-point constraints are eliminated on the host, together with the hanging nodes.
  void take_hanging_rows() {
    if (!only_hanging) return;
    detail::MpcList rows = detail::hanging_rows(dofs);
    for (const detail::MultiPointConstraint& row : rows) hanging.push_back(row.dof);
    affine.add(std::move(rows));
    only_hanging = false;
  }

  // Collective. Throws an InputError if one of any part's constraints is on a hanging dof.
  void refuse_hanging(const std::vector<AffineConstraint>& constraints) const {
    if (!detail::has_hanging_dofs(dofs)) return;
    std::vector<Index> named;
    for (const AffineConstraint& constraint : constraints) {
      if (constraint.dof >= 0 && constraint.dof < dofs.ndofs()) named.push_back(constraint.dof);
    }
    const auto asked = detail::joined(detail::OwnerLookup(owners(), std::move(named)).asked());
    agree_on_errors(ranks(), [&] {
      for (const Index local : asked) {
        const Index dof = detail::global_dof(*dofs.map(), local);
        if (!std::ranges::binary_search(hanging, dof)) continue;
        throw InputError(text("the affine constraint on dof ", dof, " would tear the field, since ",
                              "its node hangs; constrain the dofs that set_dofs returns"));
      }
    });
  }

  void note_multi_point() {
    multi_point = stale = true;
    ++revision;
  }

  // Parts may add different affine constraints, or none, so `add` cannot communicate. The pending
  // constraints go to the owners of their dofs here instead, during the next collective call.
  void send_pending() {
    if (ranks().size() == 1 || !detail::on_any_rank(ranks(), !pending.empty())) return;
    detail::require_dofs_fit_index(*dofs.map());
    const std::vector<AffineConstraint> given = std::exchange(pending, {});
    take_hanging_rows();
    refuse_hanging(given);
    detail::add_on_owners(owners(), given, affine);
    note_multi_point();
  }

  void write(const PrescribedDofs& condition) const {
    condition.values.write(dofs, values.data(), constrained.data());
  }

  // Writes all flags and values. The Dirichlet conditions go in the order of addition, so that the
  // later one wins, and before the dependent dofs, whose g is computed from theirs.
  void write_all() const {
    for (const PrescribedDofs& condition : dirichlet) write(condition);
    if (resolved) resolved->write(constants, values.data(), constrained.data());
    update_ghosts();
  }

  // Expresses each dependent dof by independent ones. This is deferred until the result is needed,
  // so that adding constraints one at a time takes linear time.
  void resolve() {
    send_pending();
    if (!stale) return;
    if (only_hanging) {
      resolve_hanging();
    } else {
      eliminate();
    }
    detail::fill(space(), constrained, std::uint8_t{0});
    detail::fill(space(), values, 0.0);
    write_all();
    stale = false;
  }

  void resolve_hanging() {
    const auto prescribed = detail::allocate_filled<std::uint8_t>(
        space(), "Cementite::ConstraintHandler::prescribed", size());
    for (const PrescribedDofs& condition : dirichlet)
      condition.values.write(dofs, values.data(), prescribed.data());
    dofs.map()->update_ghosts(prescribed);
    resolved = std::make_shared<const ResolvedConstraints>(dofs, prescribed);
  }

  void eliminate() {
    std::vector<bool> prescribed(dofs.map()->n_owned());
    for (const PrescribedDofs& condition : dirichlet) {
      for (const Index dof : dofs_of(condition)) prescribed[dof] = true;
    }
    const OwnedRanges of_dofs = owners(), of_constants(ranks(), std::ssize(constants));
    detail::MpcList rows = affine.list();
    if (!ties.empty()) {
      const std::ptrdiff_t n_affine = std::ssize(rows);
      std::ranges::move(detail::tie_rows(of_dofs, ties, rows, prescribed),
                        std::back_inserter(rows));
      std::ranges::inplace_merge(rows, rows.begin() + n_affine, {},
                                 &detail::MultiPointConstraint::dof);
    }
    auto share = detail::eliminate_across_parts(of_dofs, of_constants, std::move(rows), equations,
                                                prescribed);
    refuse_contradiction(share.redundant, constants, time);
    if (detail::on_any_rank(ranks(), !share.mpcs.empty())) {
      resolved = std::make_shared<const ResolvedConstraints>(
          *dofs.map(),
          detail::ConstraintRows(of_dofs, std::move(share.mpcs), std::move(prescribed)),
          of_constants);
    } else {
      resolved = nullptr;
    }
    redundant = std::move(share.redundant);
  }

  // Throws an InputError if the constants `numbers`, taken at time `when`, violate one of the
  // redundant equations `checks`.
  void refuse_contradiction(const detail::RedundantEquations& checks,
                            const std::vector<double>& numbers, double when) const {
    const std::ptrdiff_t dof = checks.contradiction(numbers);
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

  DofHandlerBase dofs;                    // declared first, to keep Kokkos alive for the arrays
  DeviceArray<std::uint8_t> constrained;  // [local dof]
  DeviceArray<double> values;             // [local dof]: g
  double time = 0;
  GlobalIndex revision = 0;
  std::vector<PrescribedDofs> dirichlet;

  // This part's share of the multi-point constraints; see distributed_elimination.hpp.
  std::vector<AffineConstraint> pending;  // added on this part, and not yet sent to the owners
  detail::AffineRows affine;
  detail::MpcList equations;  // of the periodic conditions
  std::optional<detail::RedundantEquations> redundant;
  std::vector<double> constants = {1};  // 1, then the jumps' values
  std::vector<Jump> jumps;
  std::shared_ptr<const ResolvedConstraints> resolved;
  detail::LoadHistory history;

  // Whether there are hanging dofs, and their rows are not in `affine`. Once they are, `hanging`
  // lists the owned ones in ascending global numbers.
  bool only_hanging = detail::has_hanging_dofs(dofs);
  std::vector<Index> hanging;

  bool multi_point = false;   // whether any part has been given a multi-point constraint
  bool stale = only_hanging;  // whether `resolved` is out of date

  // Their rows depend on all other constraints, and so are made anew for each elimination.
  std::vector<detail::TiedSurfaces> ties;
};

ConstraintHandler::ConstraintHandler(const DofHandlerBase& dofs)
    : state_(std::make_shared<State>(dofs)) {
  for (const Tie& tie : detail::ties_of_fields(dofs)) add(tie);
}

void ConstraintHandler::add(const Dirichlet& condition) {
  State& state = *state_;
  state.send_pending();
  const FieldNodes field(state.dofs, condition.field_, "the Dirichlet condition on");
  const detail::PrescribedValue& value = condition.value_;
  if (detail::is_piola(field.field()) && !condition.components_.empty()) {
    field.refuse(
        "names components, but an edge element takes the tangential part of a vector, and a face "
        "element the normal part; leave them out");
  }
  const std::vector<int> components = field.checked_components(condition.components_);
  const DeviceArray<Index> nodes = field.on_sets(condition.sets_);
  field.check_boundary_value(value, static_cast<int>(components.size()), nodes);
  PrescribedDofs added{field, {nodes, components, value, {}, field.projects(value)}};
  if (added.values.projected) {
    added.samples = detail::MomentRules(state.dofs, field.field()).moments(nodes);
  } else if (value.function) {
    added.samples.points = field.points(nodes);
  }
  if (added.values.projected || value.function) {
    added.values.table = value_table(state.space(), added, state.time);
    if (!value.takes_time) added.samples = {};
  }
  if (state.multi_point) {
    for (const Index dof : dofs_of(added))
      state.affine.erase(detail::global_dof(*state.dofs.map(), dof));
  }
  if (state.multi_point || detail::has_hanging_dofs(state.dofs)) state.stale = true;
  state.write(added);
  state.update_ghosts();
  state.dirichlet.push_back(std::move(added));
  ++state.revision;
}

void ConstraintHandler::add(const AffineConstraint& constraint) {
  add(std::vector<AffineConstraint>{constraint});
}

void ConstraintHandler::add(const std::vector<AffineConstraint>& constraints) {
  State& state = *state_;
  if (state.ranks().size() > 1) {
    state.pending.insert(state.pending.end(), constraints.begin(), constraints.end());
    return;
  }
  state.take_hanging_rows();
  state.refuse_hanging(constraints);
  state.affine.add(detail::checked_rows(constraints, state.size()));
  state.note_multi_point();
}

void ConstraintHandler::add(const Periodic& condition) {
  State& state = *state_;
  state.send_pending();
  const FieldNodes field(state.dofs, condition.field, "the periodic condition on");
  const std::ptrdiff_t n_equations = std::ssize(state.equations);
  const std::ptrdiff_t n_constants = std::ssize(state.constants);
  auto found = detail::periodic_equations(field, condition, state.dofs.ndofs() + n_constants,
                                          state.ranks().sum(GlobalIndex{n_equations}));
  const auto jumps = field.evaluate(condition.jump, found.jump_points, state.time);
  state.take_hanging_rows();
  std::ranges::move(found.equations, std::back_inserter(state.equations));
  state.constants.insert(state.constants.end(), jumps.begin(), jumps.end());
  const bool was_stale = std::exchange(state.stale, true);
  try {
    state.resolve();  // not deferred, since only this reveals a contradiction
  } catch (const InputError&) {
    state.equations.resize(n_equations);
    state.constants.resize(n_constants);
    state.stale = was_stale;
    throw;
  }
  if (condition.jump.takes_time) {
    state.jumps.push_back({field, condition.jump, std::move(found.jump_points), n_constants});
  }
  state.multi_point = true;
  ++state.revision;
  detail::remember_sides(field, condition, found);
}

void ConstraintHandler::add(const Tie& tie) {
  State& state = *state_;
  state.send_pending();
  state.take_hanging_rows();
  detail::TiedSurfaces added = detail::gather_surfaces(state.dofs, tie, state.hanging);
  const auto earlier = std::ranges::find_if(state.ties, [&](const detail::TiedSurfaces& other) {
    return other.tie.field == tie.field && other.tie.secondary == tie.secondary &&
           other.tie.primary == tie.primary && other.tie.components == added.tie.components;
  });
  if (earlier == state.ties.end()) {
    state.ties.push_back(std::move(added));
  } else {
    *earlier = std::move(added);
  }
  state.note_multi_point();
}

void ConstraintHandler::update(double time) {
  if (!std::isfinite(time)) throw InputError(text("the time is ", time, "; give a finite one"));
  State& state = *state_;
  state.resolve();
  // Evaluate everything before changing the state, since a user's function may throw.
  std::vector<std::pair<PrescribedDofs*, DeviceArray<double>>> tables;
  for (PrescribedDofs& condition : state.dirichlet) {
    if (!condition.values.value.takes_time) continue;
    tables.emplace_back(&condition, value_table(state.space(), condition, time));
  }
  std::vector<double> constants = state.constants;
  for (const Jump& jump : state.jumps) {
    const std::vector<double> values = jump.field.evaluate(jump.value, jump.points, time);
    std::copy(values.begin(), values.end(), constants.begin() + jump.first_constant);
  }
  if (state.redundant && !state.jumps.empty()) {
    state.refuse_contradiction(*state.redundant, constants, time);
  }
  for (const auto& [condition, table] : tables) condition->values.table = table;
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
  const std::uint8_t* flags = view().constrained;
  const ExecutionSpace& space = state_->space();
  const Index n = state_->dofs.map()->n_owned();
  const char* label = "Cementite::ConstraintHandler::constrained_dofs";
  const auto marks = detail::allocate<Index>(space, label, n + 1);
  detail::for_each(
      space, label, n + 1, KOKKOS_LAMBDA(Index i) { marks(i) = i < n ? flags[i] : 0; });
  return detail::to_host(space, detail::list_marked(space, marks));
}

ConstraintView ConstraintHandler::view() const {
  const auto resolved = detail::ConstraintAccess::resolved(*this);
  return {state_->constrained.data(), state_->values.data(),
          resolved ? resolved->offsets() : nullptr, resolved ? resolved->terms() : nullptr};
}

std::shared_ptr<const ResolvedConstraints> detail::ConstraintAccess::resolved(
    const ConstraintHandler& constraints) {
  constraints.state_->resolve();
  return constraints.state_->resolved;
}

GlobalIndex detail::ConstraintAccess::revision(const ConstraintHandler& constraints) {
  constraints.state_->send_pending();
  return constraints.state_->revision;
}

std::size_t detail::ConstraintAccess::n_stored(const ConstraintHandler& constraints) {
  ConstraintHandler::State& state = *constraints.state_;
  state.resolve();
  return state.affine.size() + state.equations.size() + state.constants.size() +
         (state.redundant ? state.redundant->list().size() : 0) +
         (state.resolved ? state.resolved->rows().list().size() : 0);
}

const std::vector<PrescribedDofs>& detail::ConstraintAccess::dirichlet(
    const ConstraintHandler& constraints) {
  return constraints.state_->dirichlet;
}

void detail::ConstraintAccess::set_table(const ConstraintHandler& constraints,
                                         std::size_t condition, const DeviceArray<double>& table) {
  ConstraintHandler::State& state = *constraints.state_;
  state.resolve();
  NodalValues& values = state.dirichlet[condition].values;
  values.value.constant.clear();
  values.value.size = static_cast<int>(values.components.size());
  values.value.for_all_components = false;
  values.table = table;
  state.write_all();
}

detail::LoadHistory& detail::ConstraintAccess::history(const ConstraintHandler& constraints) {
  return constraints.state_->history;
}

}  // namespace cementite
