// The kernels that find the active set and take it out of the system.

#include "cementite/fem/solvers/stepping/bounds.hpp"

#include "cementite/fem/dofs/constraints/condense.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"

namespace cementite::detail {

template <class T>
void decouple(const DeviceArray<std::uint8_t>& flags, CsrMatrix<T>& K) {
  if (dense_constraints_of(K) != nullptr) {
    throw InputError(
        "a constraint with very many masters cannot be combined with bounds, or with global "
        "unknowns that remove a null space; write it as the equation of a global unknown");
  }
  K.pattern()->column_map()->update_ghosts(flags);
  const T mean = mean_diagonal(K);
  const auto matrix = K.view();
  for_each(
      K.context().space(), "Cementite::Newton::decouple", K.map()->n_owned(),
      KOKKOS_LAMBDA(Index i) {
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (flags(i) == 0 && flags(j) == 0) return;
          matrix.values[at] = i != j ? 0 : matrix.values[at] == 0 ? mean : abs(matrix.values[at]);
        });
      });
}

template <class T>
Bounds<T>::Bounds(const Vector<T>* lower, const Vector<T>* upper) : lower_(lower), upper_(upper) {
  if (lower != nullptr) referents_.add(*lower, "the lower bound");
  if (upper != nullptr) referents_.add(*upper, "the upper bound");
}

template <class T>
typename Bounds<T>::View Bounds<T>::view() const {
  return {lower_ != nullptr ? lower_->values().data() : nullptr,
          upper_ != nullptr ? upper_->values().data() : nullptr};
}

template <class T>
void Bounds<T>::check(const std::shared_ptr<const IndexMap>& map) const {
  referents_.require_alive("Newton's method");
  if (lower_ != nullptr) require_same_map(map, lower_->map(), "u and its lower bound");
  if (upper_ != nullptr) require_same_map(map, upper_->map(), "u and its upper bound");
  const View bounds = view();
  const GlobalIndex dof = first_where(
      *map, "Cementite::Newton::check_bounds", KOKKOS_LAMBDA(Index i) {
        const double least = bounds.lower != nullptr ? bounds.lower[i] : -infinity;
        const double most = bounds.upper != nullptr ? bounds.upper[i] : +infinity;
        return !(least <= most && least < infinity && most > -infinity);
      });
  if (dof < 0) return;
  throw InputError(text("the bounds of dof ", dof, " leave it no value: they cross, or are NaN"));
}

template <class T>
void Bounds<T>::project(const ConstraintHandler& constraints, Vector<T>& u) const {
  const std::uint8_t* constrained = constraints.view().constrained;
  const View bounds = view();
  const auto x = u.view();
  for_each(
      u.context().space(), "Cementite::Newton::project", u.size(), KOKKOS_LAMBDA(Index i) {
        if (constrained[i] == 0) x[i] = static_cast<T>(bounds.clamp(i, x[i]));
      });
}

template <class T>
void Bounds<T>::restrict_system(const ConstraintHandler& constraints, const Vector<T>& u,
                                CsrMatrix<T>& K, Vector<T>& r) {
  const char* label = "Cementite::Newton::active_set";
  if (columns_ != K.pattern()->column_map()) {
    columns_ = K.pattern()->column_map();
    active_ = allocate_filled<std::uint8_t>(u.context().space(), label, columns_->n_local());
    remembered_ = clone(u.context().space(), active_);
  }
  const std::uint8_t *constrained = constraints.view().constrained, *before = remembered_.data();
  std::uint8_t* active = active_.data();
  const View bounds = view();
  const Vector<T> diagonal = K.diagonal();
  const double mean = mean_diagonal(K);
  const auto x = u.view(), d = diagonal.view();
  const auto residual = r.view();
  const auto changes = sums_over<1>(
      *u.map(), label, KOKKOS_LAMBDA(Index i, double* sums) {
        const double stiffness = d[i] == 0 ? mean : abs(d[i]);
        const double free = x[i] - residual[i] / stiffness, held = bounds.clamp(i, free);
        active[i] = constrained[i] == 0 && (free < held || free > held) ? 1 : 0;
        if (active[i] != 0) residual[i] = static_cast<T>(stiffness * (x[i] - held));
        sums[0] += active[i] != before[i] ? 1 : 0;
      });
  changed_ = changes[0] > 0;
  decouple(active_, K);
}

template <class T>
void Bounds<T>::zero_active(Vector<T>& x) const {
  const std::uint8_t* active = active_.data();
  const auto to = x.view();
  for_each(
      x.context().space(), "Cementite::Newton::zero_active", x.size(), KOKKOS_LAMBDA(Index i) {
        if (active[i] != 0) to[i] = 0;
      });
}

template <class T>
void Bounds<T>::remember() {
  copy_array(columns_->context().space(), remembered_, active_);
}

template <class T>
GlobalIndex Bounds<T>::first_violation(const ConstraintHandler& constraints,
                                       const Vector<T>& u) const {
  const View bounds = view();
  Vector<T> checked = u;
  const auto x = checked.view();
  // A hanging node lies between the nodes of a coarse cell, where the bounds never hold.
  if (const DofHandlerBase& dofs = constraints.dof_handler(); has_hanging_dofs(dofs)) {
    const HangingView hanging = hanging_view(dofs);
    for_each(
        u.context().space(), "Cementite::Newton::check_bounds", numbering(dofs).n_owned_nodes,
        KOKKOS_LAMBDA(Index node) {
          if (!hanging.hangs(node)) return;
          for (Index i = hanging.first_dofs[node]; i < hanging.first_dofs[node + 1]; ++i)
            x[i] = static_cast<T>(bounds.clamp(i, x[i]));
        });
  }
  const double slack = 1e3 * std::numeric_limits<T>::epsilon() * largest_magnitude(u);
  return first_where(
      *u.map(), "Cementite::Newton::check_bounds",
      KOKKOS_LAMBDA(Index i) { return abs(bounds.clamp(i, x[i]) - x[i]) > slack; });
}

template void decouple(const DeviceArray<std::uint8_t>&, CsrMatrix<float>&);
template void decouple(const DeviceArray<std::uint8_t>&, CsrMatrix<double>&);
template class Bounds<float>;
template class Bounds<double>;

}  // namespace cementite::detail
