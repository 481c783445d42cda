// The public functions that apply constraints to matrices, loads and operators. They keep track of
// what has been constrained, so that nothing is constrained twice. The kernels are in condense.cpp.

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/constraints/applied_constraints.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/dofs/constraints/load_history.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::AppliedConstraints;
using detail::ConstraintAccess;
using detail::ConstraintSnapshot;
using detail::for_each;
using detail::LoadHistory;

template <class T>
void require_same_dofs(const ConstraintHandler& constraints, const LinearOperator<T>& K,
                       const Vector<T>& f) {
  detail::require_same_map(constraints.dof_handler().map(), K.map(), "the constraints and K");
  detail::require_same_map(K.map(), f.map(), "K and f");
}

void require_revision(const ConstraintHandler& constraints, GlobalIndex revision) {
  if (ConstraintAccess::revision(constraints) == revision) return;
  throw InputError(
      "constraints were added after the matrix was constrained; assemble and constrain it anew");
}

// Returns the constraints that were already applied to K, or null. Throws an InputError if they
// differ from the handler's current ones, since a second condensation would give a wrong matrix.
template <class T>
std::shared_ptr<const AppliedConstraints<T>> applied_before(const ConstraintHandler& constraints,
                                                            const CsrMatrix<T>& K) {
  auto applied = detail::applied_to(K);
  if (!applied) return nullptr;
  if (&ConstraintAccess::history(applied->constraints) != &ConstraintAccess::history(constraints)) {
    throw InputError(
        "K has had the constraints of another handler applied; add all conditions to one handler");
  }
  require_revision(constraints, applied->revision);
  return applied;
}

// Condenses K and records the constraints on it. Subtracts K g from `load` unless that is null.
template <class T>
void constrain_and_mark(const std::shared_ptr<AppliedConstraints<T>>& applied, CsrMatrix<T>& K,
                        T* load = nullptr) {
  detail::MatrixAccess::mark(K) = {};
  const ConstraintSnapshot& snapshot = applied->snapshot;
  auto& saved = applied->reaction_rows;
  if (!applied->homogeneous && (!snapshot.resolved || snapshot.resolved->dense().empty())) {
    saved = detail::copy_reaction_rows(snapshot.view, K);
  }
  applied->dense = constrain_matrix(snapshot, K, applied->m, load);
  if (saved) saved->hash = hash_of_rows(*saved, K);
  detail::MatrixAccess::mark(K) = {applied};
}

// Replaces f by C^T (f - K g), with m g on the constrained dofs, unless that has been done already.
// `lift(has_values)` must subtract K g from f; its argument is false if g = 0.
template <class T, class Lift>
void constrain_load(const AppliedConstraints<T>& applied, Vector<T>& f, const Lift& lift) {
  using Load = LoadHistory::Load;
  LoadHistory& history = ConstraintAccess::history(applied.constraints);
  const GlobalIndex before = detail::checksum(f);
  if (detail::is_lifted(f) || history.has(before, [](const Load& load) { return load.lifted; })) {
    const auto is_own = [&](const Load& load) { return load.matrix == applied.number; };
    if (history.has(before, is_own) && holds_values(applied, f)) return;
    throw InputError(
        "f already holds prescribed values, of another time or matrix or from before it was added "
        "to; "
        "assemble all of it again before the constraints are applied");
  }
  const bool lifted = detail::has_values(*f.map(), applied.snapshot.view);
  lift(lifted);
  condense(applied.snapshot, f, false, applied.m, applied.snapshot.view.values);
  const GlobalIndex after = detail::checksum(f);
  history.add(LoadHistory::Load{after, applied.number, lifted, after != before});
  if (lifted) detail::mark_lifted(f);
}

// Throws an InputError if x is a vector that applying the constraints has changed.
template <class T>
void require_as_assembled(const ConstraintHandler& constraints, const Vector<T>& x,
                          const char* what) {
  const auto was_changed = [](const LoadHistory::Load& load) { return load.changed; };
  const LoadHistory& history = ConstraintAccess::history(constraints);
  const GlobalIndex sum = detail::checksum(x);
  // A zero vector is accepted, since it is also the assembled load of any unloaded problem.
  if (!history.has(sum, was_changed) || norm(x) == 0) return;
  throw InputError(detail::text("reactions need ", what, " as it was assembled, but constraints ",
                                "have been applied to it; pass a copy from before apply"));
}

// Returns the rows that `apply` saved of K, or null if K is not constrained. Throws an InputError
// if K is constrained and no saved rows describe it.
template <class T>
const detail::ReactionRows<T>* saved_rows(const ConstraintHandler& constraints,
                                          const CsrMatrix<T>& K) {
  const auto refuse = [](const char* why) {
    throw InputError(detail::text("reactions need the constrained rows of K as they were ",
                                  "assembled, but ", why,
                                  "; assemble K again, or pass a copy from before apply"));
  };
  const auto applied = applied_before(constraints, K);
  if (!applied) {
    // A kernel may have overwritten a constrained matrix with new entries, or only changed it.
    const auto former = std::static_pointer_cast<const AppliedConstraints<T>>(
        detail::MatrixAccess::mark(K).applied);
    if (former && detail::has_cleared_row(former->constrained.data(), K)) {
      refuse("K has changed since the constraints were applied to it");
    }
    return nullptr;
  }
  if (const auto& saved = applied->reaction_rows) {
    if (detail::on_any_rank(K.map()->communicator(), hash_of_rows(*saved, K) != saved->hash)) {
      refuse("K has changed since the constraints were applied to it");
    }
    return &*saved;
  }
  refuse(applied->homogeneous ? "apply_zero does not save them"
                              : "they are not saved for a constraint with very many masters");
  return nullptr;
}

}  // namespace

template <class T>
void apply(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& f) {
  require_same_dofs(constraints, K, f);
  if (auto before = applied_before(constraints, K)) return apply_rhs({std::move(before)}, f);
  const auto applied =
      std::make_shared<AppliedConstraints<T>>(constraints, detail::mean_diagonal(K));
  constrain_load(*applied, f, [&](bool) { constrain_and_mark(applied, K, f.view().data); });
}

template <class T>
void apply(const ConstraintHandler& constraints, Vector<T>& u) {
  detail::require_same_map(constraints.dof_handler().map(), u.map(), "the constraints and u");
  distribute(ConstraintSnapshot(constraints), u, u, true);
}

template <class T>
void apply_zero(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& r) {
  require_same_dofs(constraints, K, r);
  if (!applied_before(constraints, K)) {
    const auto applied =
        std::make_shared<AppliedConstraints<T>>(constraints, detail::mean_diagonal(K));
    applied->homogeneous = true;
    constrain_and_mark(applied, K);
  }
  apply_zero(constraints, r);
}

template <class T>
void apply_zero(const ConstraintHandler& constraints, Vector<T>& r) {
  detail::require_same_map(constraints.dof_handler().map(), r.map(), "the constraints and r");
  if (detail::VectorAccess::origin(r).correction) return;  // not a residual
  const GlobalIndex before = detail::checksum(r);
  condense(ConstraintSnapshot(constraints), r);
  detail::VectorAccess::origin(r).residual = true;
  const GlobalIndex after = detail::checksum(r);
  LoadHistory& history = ConstraintAccess::history(constraints);
  history.add(LoadHistory::Load{after, history.latest_matrix(), false, after != before});
}

template <class T>
RhsData<T> apply(const ConstraintHandler& constraints, CsrMatrix<T>& K) {
  detail::require_same_map(constraints.dof_handler().map(), K.map(), "the constraints and K");
  if (auto before = applied_before(constraints, K)) return {std::move(before)};
  const auto applied =
      std::make_shared<AppliedConstraints<T>>(constraints, detail::mean_diagonal(K));
  applied->columns = copy_columns(applied->snapshot, K);
  constrain_and_mark(applied, K);
  return {applied};
}

template <class T>
void apply_rhs(const RhsData<T>& data, Vector<T>& f) {
  const AppliedConstraints<T>& applied = *data.applied;
  detail::require_same_map(applied.constraints.dof_handler().map(), f.map(), "K and f");
  require_revision(applied.constraints, applied.revision);
  constrain_load(applied, f, [&](bool has_values) {
    if (!has_values) return;
    if (applied.columns.offsets.size() > 0) return lift(applied.snapshot, applied.columns, f);
    throw InputError(
        "the constraints have been applied to K before, and have taken out the columns that "
        "another load needs; for several loads keep data = apply(ch, K) of the assembled K, and "
        "call apply_rhs(data, f) on each");
  });
}

template <class T>
Vector<T> reactions(const ConstraintHandler& constraints, const Vector<T>& residual) {
  detail::require_same_map(constraints.dof_handler().map(), residual.map(),
                           "the constraints and the residual");
  require_as_assembled(constraints, residual, "the residual");
  const ConstraintView c = constraints.view();
  Vector<T> result = residual;
  const auto forces = result.view();
  for_each(
      result.context().space(), "Cementite::reactions", result.size(), KOKKOS_LAMBDA(Index i) {
        if (c.constrained[i] == 0 && c.ties(i).empty()) forces[i] = 0;
      });
  detail::condense_hanging(constraints.dof_handler(), result.values());
  return result;
}

template <class T>
Vector<T> reactions(const ConstraintHandler& constraints, const LinearOperator<T>& K,
                    const Vector<T>& u, const Vector<T>& f) {
  require_same_dofs(constraints, K, f);
  detail::require_same_map(K.map(), u.map(), "K and u");
  require_as_assembled(constraints, f, "f");
  if (const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K)) {
    const auto* saved = saved_rows(constraints, *matrix);
    if (saved != nullptr) {
      Vector<T> forces = residual_in_rows(*saved, *matrix->pattern(), u, f);
      detail::condense_hanging(constraints.dof_handler(), forces.values());
      return forces;
    }
  } else {
    detail::require_unconstrained(K, "reactions need K");
  }
  Vector<T> residual(K.map());
  K.apply(u, residual);
  axpby(-1, f, 1, residual);
  return reactions(constraints, residual);
}

template <class T>
struct ConstrainedOperator<T>::State {
  Vector<T> work;
  const LinearOperator<T>* operand;
  detail::Referents referents{{operand, "A"}};

  [[nodiscard]] const LinearOperator<T>& inner() const {
    referents.require_alive("the constrained operator");
    return *operand;
  }
};

template <class T>
ConstrainedOperator<T>::ConstrainedOperator(const ConstraintHandler& constraints,
                                            const LinearOperator<T>& A)
    : applied_(std::make_shared<AppliedConstraints<T>>(constraints, detail::mean_diagonal(A))),
      state_(std::make_shared<State>(State{Vector<T>(A.map()), &A})) {}

template <class T>
const std::shared_ptr<const IndexMap>& ConstrainedOperator<T>::map() const {
  return state_->work.map();
}

template <class T>
void ConstrainedOperator<T>::apply(const Vector<T>& x, Vector<T>& y) const {
  detail::require_same_map(map(), x.map(), "the operator and the vector that it multiplies");
  detail::require_same_map(map(), y.map(), "the operator and the vector that takes its product");
  if (&x == &y) throw InputError("y = A x needs two different vectors; copy x first");
  distribute(applied_->snapshot, x, state_->work, false);
  state_->inner().apply(state_->work, y);
  condense(applied_->snapshot, y, false, applied_->m, x.view().data);
  detail::VectorAccess::origin(y) = detail::Origin{.product = true};
}

template <class T>
Vector<T> ConstrainedOperator<T>::diagonal() const {
  Vector<T> result = state_->inner().diagonal();
  detail::condense<T, double>(applied_->snapshot, result, true, applied_->m, nullptr);
  return result;
}

template <class T>
ConstrainedOperator<T> constrain(const ConstraintHandler& constraints, const LinearOperator<T>& A,
                                 Vector<T>& f) {
  require_same_dofs(constraints, A, f);
  detail::require_unconstrained(A, "constrain needs A");
  ConstrainedOperator<T> result(constraints, A);
  apply_rhs(result, f);
  return result;
}

template <class T>
void apply_rhs(const ConstrainedOperator<T>& constrained, Vector<T>& f) {
  const AppliedConstraints<T>& applied = *constrained.applied_;
  auto& state = *constrained.state_;
  detail::require_same_map(constrained.map(), f.map(), "the operator and f");
  require_revision(applied.constraints, applied.revision);
  constrain_load(applied, f, [&](bool has_values) {
    if (!has_values) return;
    Vector<T> g(f.map());
    distribute(applied.snapshot, g, g, true);
    state.inner().apply(g, state.work);
    axpby(-1, state.work, 1, f);
  });
}

#define CEMENTITE_INSTANTIATE(T)                                                                \
  template void apply(const ConstraintHandler&, CsrMatrix<T>&, Vector<T>&);                     \
  template void apply(const ConstraintHandler&, Vector<T>&);                                    \
  template void apply_zero(const ConstraintHandler&, CsrMatrix<T>&, Vector<T>&);                \
  template void apply_zero(const ConstraintHandler&, Vector<T>&);                               \
  template RhsData<T> apply(const ConstraintHandler&, CsrMatrix<T>&);                           \
  template void apply_rhs(const RhsData<T>&, Vector<T>&);                                       \
  template Vector<T> reactions(const ConstraintHandler&, const Vector<T>&);                     \
  template Vector<T> reactions(const ConstraintHandler&, const LinearOperator<T>&,              \
                               const Vector<T>&, const Vector<T>&);                             \
  template class ConstrainedOperator<T>;                                                        \
  template ConstrainedOperator<T> constrain(const ConstraintHandler&, const LinearOperator<T>&, \
                                            Vector<T>&);                                        \
  template void apply_rhs(const ConstrainedOperator<T>&, Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite
