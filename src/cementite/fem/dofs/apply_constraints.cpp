// Puts recorded constraints into matrices, vectors and operators.

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/linalg/detail/reduce.hpp"
#include "cementite/fem/linalg/detail/rows.hpp"

namespace cementite {
namespace {

using detail::for_each;

// What constrained rows get on the diagonal: a value of the others' size spares the conditioning.
template <class T>
T mean_diagonal(const LinearOperator<T>& A) {
  const Vector<T> diagonal = A.diagonal();
  const auto d = diagonal.view();
  const auto total = detail::sums_over<1>(
      *A.map(), "Cementite::ConstraintHandler::mean_diagonal",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += detail::abs(d[i]); });
  if (total[0] == 0) return 1;  // zero would prescribe nothing
  return static_cast<T>(total[0] / static_cast<double>(A.map()->n_global()));
}

template <class T>
void require_same_dofs(const ConstraintHandler& constraints, const LinearOperator<T>& K,
                       const Vector<T>& f) {
  detail::require_same_map(constraints.dof_handler().map(), K.map(), "the constraints and K");
  detail::require_same_map(K.map(), f.map(), "K and f");
}

}  // namespace

template <class T>
void apply(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& f) {
  require_same_dofs(constraints, K, f);
  const T m = mean_diagonal(K);
  const ConstraintView c = constraints.view();
  const auto matrix = K.view();
  const auto load = f.view();
  // Each row changes only itself, so no two threads meet and the sums have one order.
  for_each(
      f.context().space(), "Cementite::ConstraintHandler::apply", f.size(),
      KOKKOS_LAMBDA(Index row) {
        if (c.constrained[row] != 0) {
          detail::for_each_entry(matrix.pattern, row, [&](Index column, GlobalIndex at) {
            matrix.values[at] = column == row ? m : 0;
          });
          load[row] = static_cast<T>(m * c.values[row]);
          return;
        }
        double lifted = 0;
        detail::for_each_entry(matrix.pattern, row, [&](Index column, GlobalIndex at) {
          if (c.constrained[column] == 0) return;
          lifted += matrix.values[at] * c.values[column];
          matrix.values[at] = 0;
        });
        load[row] = static_cast<T>(load[row] - lifted);
      });
}

template <class T>
void apply(const ConstraintHandler& constraints, Vector<T>& u) {
  detail::require_same_map(constraints.dof_handler().map(), u.map(), "the constraints and u");
  const ConstraintView c = constraints.view();
  const auto values = u.view();
  for_each(
      u.context().space(), "Cementite::ConstraintHandler::prescribe", u.size(),
      KOKKOS_LAMBDA(Index i) {
        if (c.constrained[i] != 0) values[i] = static_cast<T>(c.values[i]);
      });
}

template <class T>
struct ConstrainedOperator<T>::State {
  Vector<T> free_part;  // of the vector being multiplied; first, as it keeps Kokkos alive
  DeviceArray<std::uint8_t> constrained;
  const LinearOperator<T>* inner;
  T m;
};

template <class T>
const std::shared_ptr<const IndexMap>& ConstrainedOperator<T>::map() const {
  return state_->free_part.map();
}

template <class T>
void ConstrainedOperator<T>::apply(const Vector<T>& x, Vector<T>& y) const {
  detail::require_same_map(map(), x.map(), "the operator and the vector that it multiplies");
  detail::require_same_map(map(), y.map(), "the operator and the vector that takes its product");
  if (&x == &y) throw InputError("y = A x needs two different vectors; copy x first");
  const ExecutionSpace& space = x.context().space();
  const std::uint8_t* constrained = state_->constrained.data();
  const auto free_part = state_->free_part.view();
  const auto from = x.view();
  const auto to = y.view();
  const T m = state_->m;
  for_each(
      space, "Cementite::ConstrainedOperator::columns", x.size(),
      KOKKOS_LAMBDA(Index i) { free_part[i] = constrained[i] != 0 ? 0 : from[i]; });
  state_->inner->apply(state_->free_part, y);
  for_each(
      space, "Cementite::ConstrainedOperator::rows", x.size(), KOKKOS_LAMBDA(Index i) {
        if (constrained[i] != 0) to[i] = m * from[i];
      });
}

template <class T>
Vector<T> ConstrainedOperator<T>::diagonal() const {
  Vector<T> result = state_->inner->diagonal();
  const std::uint8_t* constrained = state_->constrained.data();
  const auto d = result.view();
  const T m = state_->m;
  for_each(
      result.context().space(), "Cementite::ConstrainedOperator::diagonal", result.size(),
      KOKKOS_LAMBDA(Index i) {
        if (constrained[i] != 0) d[i] = m;
      });
  return result;
}

template <class T>
ConstrainedOperator<T> constrain(const ConstraintHandler& constraints, const LinearOperator<T>& A,
                                 Vector<T>& f) {
  require_same_dofs(constraints, A, f);
  const ExecutionSpace& space = f.context().space();
  const T m = mean_diagonal(A);
  Vector<T> g(f.map());
  apply(constraints, g);
  Vector<T> Ag(f.map());
  A.apply(g, Ag);

  const auto constrained = detail::allocate<std::uint8_t>(
      space, "Cementite::ConstrainedOperator::constrained", f.size());
  const ConstraintView c = constraints.view();
  const auto lifted = Ag.view();
  const auto load = f.view();
  for_each(
      space, "Cementite::ConstrainedOperator::lift", f.size(), KOKKOS_LAMBDA(Index i) {
        constrained(i) = c.constrained[i];
        load[i] = c.constrained[i] != 0 ? static_cast<T>(m * c.values[i]) : load[i] - lifted[i];
      });
  using State = typename ConstrainedOperator<T>::State;
  return ConstrainedOperator<T>(std::make_shared<State>(State{std::move(g), constrained, &A, m}));
}

#define CEMENTITE_INSTANTIATE(T)                                                                \
  template void apply(const ConstraintHandler&, CsrMatrix<T>&, Vector<T>&);                     \
  template void apply(const ConstraintHandler&, Vector<T>&);                                    \
  template class ConstrainedOperator<T>;                                                        \
  template ConstrainedOperator<T> constrain(const ConstraintHandler&, const LinearOperator<T>&, \
                                            Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)

}  // namespace cementite
