// Checks matrices and loads against the constraints that were applied to them.

#include "cementite/fem/dofs/constraints/applied_constraints.hpp"

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/load_history.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"

namespace cementite::detail {
namespace {

DeviceArray<std::uint8_t> copy_flags(const ConstraintHandler& handler) {
  const IndexMap& map = *handler.dof_handler().map();
  const char* label = "Cementite::AppliedConstraints::constrained";
  const auto flags = allocate<std::uint8_t>(map.context().space(), label, map.n_local());
  const std::uint8_t* present = handler.view().constrained;
  for_each(
      map.context().space(), label, map.n_local(),
      KOKKOS_LAMBDA(Index i) { flags(i) = present[i]; });
  return flags;
}

// Whether each constrained row still has m on the diagonal and zeros elsewhere.
template <class T>
bool rows_are_intact(const AppliedConstraints<T>& applied, const CsrMatrix<T>& K) {
  const auto matrix = K.view();
  const std::uint8_t* constrained = applied.constrained.data();
  const T m = applied.m;
  return first_where(
             *K.map(), "Cementite::AppliedConstraints::check_rows", KOKKOS_LAMBDA(Index row) {
               bool differs = false;
               if (constrained[row] == 0) return differs;
               for_each_entry(matrix.pattern, row, [&](Index column, GlobalIndex at) {
                 differs = differs || matrix.values[at] != (column == row ? m : T{0});
               });
               return differs;
             }) < 0;
}

}  // namespace

template <class T>
AppliedConstraints<T>::AppliedConstraints(const ConstraintHandler& handler, T diagonal)
    : constraints(handler),
      revision(ConstraintAccess::revision(handler)),
      number(ConstraintAccess::history(handler).number_next_matrix()),
      constrained(copy_flags(handler)),
      snapshot(handler),
      m(diagonal) {
  snapshot.view.constrained = constrained.data();
}

template <class T>
std::shared_ptr<const AppliedConstraints<T>> applied_to(const LinearOperator<T>& K) {
  if (const auto* constrained = dynamic_cast<const ConstrainedOperator<T>*>(&K)) {
    return ConstraintAccess::applied(*constrained);
  }
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
  if (matrix == nullptr) return nullptr;
  const ConstraintMark<T>& mark = MatrixAccess::mark(*matrix);
  auto applied = std::static_pointer_cast<const AppliedConstraints<T>>(mark.applied);
  // NaN would fail the comparison of the rows. Such a matrix is rejected later, with a message that
  // names the real cause.
  if (!applied || !is_finite(applied->m) || rows_are_intact(*applied, *matrix)) return applied;
  if (!mark.added_to) return nullptr;
  throw InputError(
      "an assembler has added to K after the constraints were applied to it; add all terms first, "
      "and then call apply once");
}

template <class T>
void require_unconstrained(const LinearOperator<T>& K, const char* need) {
  if (!applied_to(K)) return;
  throw InputError(text(need, " as it was assembled, but constraints have been applied to it; ",
                        "pass a copy from before apply"));
}

bool has_values(const IndexMap& map, const ConstraintView& c) {
  return first_where(
             map, "Cementite::AppliedConstraints::has_values",
             KOKKOS_LAMBDA(Index i) { return c.constrained[i] != 0 && c.values[i] != 0; }) >= 0;
}

template <class T>
bool holds_values(const AppliedConstraints<T>& applied, const Vector<T>& f) {
  const ConstraintView c = applied.snapshot.view;
  const double m = applied.m;
  const auto load = f.view();
  return first_where(
             *f.map(), "Cementite::AppliedConstraints::holds_values", KOKKOS_LAMBDA(Index i) {
               return c.constrained[i] != 0 && load[i] != static_cast<T>(m * c.values[i]);
             }) < 0;
}

template <class T>
void accept_load(const AppliedConstraints<T>& applied, Vector<T>& f) {
  using Load = LoadHistory::Load;
  const LoadHistory& history = ConstraintAccess::history(applied.constraints);
  const GlobalIndex sum = checksum(f);
  const GlobalIndex own = applied.number;
  if (history.has(sum, [&](const Load& load) { return load.matrix == own; })) return;
  if (history.has(sum, [](const Load& load) { return load.lifted; })) {
    throw InputError(
        "f holds prescribed values that were applied with another matrix, or with K before it was "
        "assembled again; assemble f again too, and call apply(ch, K, f)");
  }
  if (applied.homogeneous || !has_values(*f.map(), applied.snapshot.view)) {
    return condense(applied.snapshot, f);
  }
  if (holds_values(applied, f)) return;  // any change to f was on free dofs only
  if (history.has(sum, [&](const Load& load) { return load.matrix > own; })) return;
  if (VectorAccess::origin(f).residual) {
    // An older view may have overwritten f since apply_zero. If not, condensing changes nothing.
    const double size = norm(f);
    condense(applied.snapshot, f);
    if (norm(f) == size) return;
  }
  throw InputError(
      "K is constrained to values other than 0, but f has not had them applied, or has changed "
      "since; for several loads keep data = apply(ch, K) and call apply_rhs(data, f) on each whole "
      "one, and "
      "for a correction call apply_zero(ch, r)");
}

// The row of a constrained dof reads m u = f, so its constant comes from f: the handler's time may
// have changed since f was constrained. Where f still equals m g, g is used, to avoid round-off.
template <class T>
void complete_solution(const AppliedConstraints<T>& applied, const Vector<T>& f, Vector<T>& u) {
  const ConstraintView c = applied.snapshot.view;
  const double m = applied.m;
  const auto load = f.view();
  T* x = u.view().data;
  const auto masters = applied.snapshot.template fetch<T>(x);
  for_each(
      u.context().space(), "Cementite::AppliedConstraints::complete", u.size(),
      KOKKOS_LAMBDA(Index i) {
        if (c.constrained[i] == 0) return;
        double value = load[i] == static_cast<T>(m * c.values[i]) ? c.values[i] : load[i] / m;
        for (const AffineTerm& master : c.ties(i)) value += master.weight * masters[master.dof];
        x[i] = static_cast<T>(value);
      });
  VectorAccess::origin(u) = detail::Origin{.correction = applied.homogeneous};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                              \
  template struct AppliedConstraints<T>;                                                      \
  template std::shared_ptr<const AppliedConstraints<T>> applied_to(const LinearOperator<T>&); \
  template void require_unconstrained(const LinearOperator<T>&, const char*);                 \
  template bool holds_values(const AppliedConstraints<T>&, const Vector<T>&);                 \
  template void accept_load(const AppliedConstraints<T>&, Vector<T>&);                        \
  template void complete_solution(const AppliedConstraints<T>&, const Vector<T>&, Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
