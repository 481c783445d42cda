// Puts recorded constraints into matrices, vectors and operators. A thread changes only its own
// row, and a dof gathers from its followers, so no two threads meet and sums have one order.

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/detail/split_gains.hpp"
#include "cementite/fem/dofs/detail/ties.hpp"
#include "cementite/fem/linalg/detail/reduce.hpp"
#include "cementite/fem/linalg/detail/rows.hpp"

namespace cementite {
namespace {

using detail::ConstraintAccess;
using detail::for_each;
using detail::for_each_entry;
using detail::Rules;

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

void require_revision(const ConstraintHandler& constraints, GlobalIndex revision) {
  if (ConstraintAccess::revision(constraints) == revision) return;
  throw InputError(
      "constraints were added after the matrix was constrained; assemble and constrain it anew");
}

// y = C x, and g on top if `with_values`. The two may be one vector.
template <class T>
void distribute(const Rules& rules, const Vector<T>& x, Vector<T>& y, bool with_values) {
  const ConstraintView c = rules.view;
  const T* from = x.view().data;
  const auto masters = rules.fetch(from);
  T* to = y.view().data;
  for_each(
      x.context().space(), "Cementite::ConstraintHandler::distribute", x.size(),
      KOKKOS_LAMBDA(Index i) {
        if (c.constrained[i] != 0) {
          double value = with_values ? c.values[i] : 0;
          for (const AffineTerm& master : c.ties(i)) value += master.weight * masters[master.dof];
          to[i] = static_cast<T>(value);
        } else if (to != from) {
          to[i] = from[i];
        }
      });
}

// Adds each follower's entry to its masters', times its weight or the square of that. Then sets
// each constrained entry to m times that of `source`, or to m if there is none.
template <class T, class Source>
void condense(const Rules& rules, Vector<T>& f, bool squares, double m, const Source* source) {
  const ConstraintView c = rules.view;
  const auto load = f.view();
  if (rules.ties) {
    const auto followers = rules.fetch<T>(load.data);
    for_each(
        f.context().space(), "Cementite::ConstraintHandler::condense_vector", f.size(),
        KOKKOS_LAMBDA(Index i) {
          if (c.constrained[i] != 0 || c.ties(i).empty()) return;
          double total = load[i];
          for (const AffineTerm& follower : c.ties(i)) {
            total += follower.weight * (squares ? follower.weight : 1) * followers[follower.dof];
          }
          load[i] = static_cast<T>(total);
        });
  }
  for_each(
      f.context().space(), "Cementite::ConstraintHandler::prescribe", f.size(),
      KOKKOS_LAMBDA(Index i) {
        if (c.constrained[i] != 0) load[i] = static_cast<T>(source != nullptr ? m * source[i] : m);
      });
}

// Calls `take(column, value)` for what C^T K C has in a free row beyond K's own free entries. It
// reads only constrained rows and columns.
template <class T, class Take>
KOKKOS_FUNCTION void for_each_gain(const ConstraintView& c, const MatrixView<T>& K, Index row,
                                   const Take& take) {
  const auto pass_on = [&](Index column, double value) {
    if (value == 0) return;
    for (const AffineTerm& master : c.ties(column)) take(master.dof, value * master.weight);
  };
  for_each_entry(K.pattern, row, [&](Index column, GlobalIndex at) {
    if (c.constrained[column] != 0) pass_on(column, K.values[at]);
  });
  for (const AffineTerm& follower : c.ties(row)) {
    for_each_entry(K.pattern, follower.dof, [&](Index column, GlobalIndex at) {
      const double value = follower.weight * K.values[at];
      if (c.constrained[column] != 0) {
        pass_on(column, value);
      } else if (value != 0) {
        take(column, value);
      }
    });
  }
}

// Returns -1 or, having changed nothing, the first row that has no room.
template <class T>
GlobalIndex condense_matrix(ConstraintView c, CsrMatrix<T>& K) {
  const auto matrix = K.view();
  const GlobalIndex cramped = detail::first_where(
      *K.map(), "Cementite::ConstraintHandler::check_room", KOKKOS_LAMBDA(Index row) {
        bool lacks = false;
        if (c.constrained[row] != 0) return lacks;
        for_each_gain(c, matrix, row, [&](Index column, double) {
          lacks = lacks || matrix.pattern.find(row, column) < 0;
        });
        return lacks;
      });
  if (cramped >= 0) return cramped;
  for_each(
      K.context().space(), "Cementite::ConstraintHandler::condense_matrix", K.map()->n_owned(),
      KOKKOS_LAMBDA(Index row) {
        if (c.constrained[row] != 0) return;
        for_each_gain(c, matrix, row, [&](Index column, double value) {
          T& entry = matrix.values[matrix.pattern.find(row, column)];
          entry = static_cast<T>(entry + value);
        });
      });
  return -1;
}

// Makes K what `apply` does, with m on the diagonal. Subtracts K g from `load` unless that is null.
template <class T>
void constrain_matrix(const Rules& rules, CsrMatrix<T>& K, T m, T* load) {
  const ConstraintView c = rules.view;
  const auto matrix = K.view();
  const GlobalIndex cramped = !rules.ties ? -1
                              : K.map()->communicator().size() == 1
                                  ? condense_matrix(c, K)
                                  : rules.ties->gains(K.pattern()).add_to(matrix.values);
  if (cramped >= 0) {
    throw InputError(detail::text(
        "row ", cramped, " of the matrix has no room for what affine or periodic constraints add; ",
        "call allocate_matrix(dh, ch) after adding them all"));
  }
  const Index n_local = K.map()->n_local();  // columns beyond hold only what free dofs gain
  for_each(
      K.context().space(), "Cementite::ConstraintHandler::apply", K.map()->n_owned(),
      KOKKOS_LAMBDA(Index row) {
        const bool whole_row = c.constrained[row] != 0;
        double lifted = 0;
        for_each_entry(matrix.pattern, row, [&](Index column, GlobalIndex at) {
          if (column < n_local && c.constrained[column] != 0) {
            lifted += matrix.values[at] * c.values[column];
            matrix.values[at] = column == row ? m : 0;
          } else if (whole_row) {
            matrix.values[at] = 0;
          }
        });
        if (load != nullptr) load[row] = static_cast<T>(load[row] - lifted);
      });
}

}  // namespace

template <class T>
void apply(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& f) {
  require_same_dofs(constraints, K, f);
  const Rules rules(constraints);
  const T m = mean_diagonal(K);
  constrain_matrix(rules, K, m, f.view().data);
  condense(rules, f, false, m, rules.view.values);
}

template <class T>
void apply(const ConstraintHandler& constraints, Vector<T>& u) {
  detail::require_same_map(constraints.dof_handler().map(), u.map(), "the constraints and u");
  distribute(Rules(constraints), u, u, true);
}

template <class T>
void apply_zero(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& r) {
  require_same_dofs(constraints, K, r);
  constrain_matrix<T>(Rules(constraints), K, mean_diagonal(K), nullptr);
  apply_zero(constraints, r);
}

template <class T>
void apply_zero(const ConstraintHandler& constraints, Vector<T>& r) {
  detail::require_same_map(constraints.dof_handler().map(), r.map(), "the constraints and r");
  condense<T, double>(Rules(constraints), r, false, 0, nullptr);
}

template <class T>
RhsData<T> apply(const ConstraintHandler& constraints, CsrMatrix<T>& K) {
  detail::require_same_map(constraints.dof_handler().map(), K.map(), "the constraints and K");
  const ExecutionSpace& space = K.context().space();
  const Rules rules(constraints);
  const ConstraintView c = rules.view;
  const auto matrix = K.view();
  const Index n = K.map()->n_owned();
  const Index n_local = K.map()->n_local();
  const auto offsets = detail::allocate_filled<Index>(space, "Cementite::RhsData::offsets", n + 1);
  for_each(
      space, "Cementite::RhsData::count", n, KOKKOS_LAMBDA(Index row) {
        Index count = 0;
        for_each_entry(matrix.pattern, row, [&](Index column, GlobalIndex) {
          count += column < n_local ? c.constrained[column] : 0;
        });
        offsets(row) = count;
      });
  const Index size = detail::checked_index(detail::exclusive_scan(space, offsets),
                                           "entries in constrained columns");
  const auto columns = detail::allocate<Index>(space, "Cementite::RhsData::columns", size);
  const auto values = detail::allocate<T>(space, "Cementite::RhsData::values", size);
  for_each(
      space, "Cementite::RhsData::fill", n, KOKKOS_LAMBDA(Index row) {
        Index next = offsets(row);
        if (next == offsets(row + 1)) return;
        for_each_entry(matrix.pattern, row, [&](Index column, GlobalIndex at) {
          if (column >= n_local || c.constrained[column] == 0) return;
          columns(next) = column;
          values(next++) = matrix.values[at];
        });
      });
  const T m = mean_diagonal(K);
  constrain_matrix<T>(rules, K, m, nullptr);
  return {constraints, ConstraintAccess::revision(constraints), m, offsets, columns, values};
}

template <class T>
void apply_rhs(const RhsData<T>& data, Vector<T>& f) {
  detail::require_same_map(data.constraints.dof_handler().map(), f.map(), "K and f");
  require_revision(data.constraints, data.revision);
  const Rules rules(data.constraints);
  const ConstraintView c = rules.view;
  const Index* offsets = data.offsets.data();
  const Index* columns = data.columns.data();
  const T* values = data.values.data();
  const auto load = f.view();
  for_each(
      f.context().space(), "Cementite::RhsData::lift", f.size(), KOKKOS_LAMBDA(Index row) {
        double lifted = 0;
        for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
          lifted += values[k] * c.values[columns[k]];
        }
        if (lifted != 0) load[row] = static_cast<T>(load[row] - lifted);
      });
  condense(rules, f, false, data.diagonal, c.values);
}

template <class T>
Vector<T> reactions(const ConstraintHandler& constraints, const Vector<T>& residual) {
  detail::require_same_map(constraints.dof_handler().map(), residual.map(),
                           "the constraints and the residual");
  const ConstraintView c = constraints.view();
  Vector<T> result = residual;
  const auto forces = result.view();
  for_each(
      result.context().space(), "Cementite::reactions", result.size(), KOKKOS_LAMBDA(Index i) {
        if (c.constrained[i] == 0 && c.ties(i).empty()) forces[i] = 0;
      });
  return result;
}

template <class T>
Vector<T> reactions(const ConstraintHandler& constraints, const LinearOperator<T>& K,
                    const Vector<T>& u, const Vector<T>& f) {
  require_same_dofs(constraints, K, f);
  Vector<T> residual(K.map());
  K.apply(u, residual);
  axpby(-1, f, 1, residual);
  return reactions(constraints, residual);
}

template <class T>
struct ConstrainedOperator<T>::State {
  ConstraintHandler constraints;  // first: it keeps Kokkos alive for the arrays
  GlobalIndex revision;
  DeviceArray<std::uint8_t> constrained;  // what `rules` point into
  Rules rules;
  const LinearOperator<T>* inner;
  T m;
  Vector<T> work;
};

template <class T>
const std::shared_ptr<const IndexMap>& ConstrainedOperator<T>::map() const {
  return state_->work.map();
}

template <class T>
void ConstrainedOperator<T>::apply(const Vector<T>& x, Vector<T>& y) const {
  detail::require_same_map(map(), x.map(), "the operator and the vector that it multiplies");
  detail::require_same_map(map(), y.map(), "the operator and the vector that takes its product");
  if (&x == &y) throw InputError("y = A x needs two different vectors; copy x first");
  distribute(state_->rules, x, state_->work, false);
  state_->inner->apply(state_->work, y);
  condense(state_->rules, y, false, state_->m, x.view().data);
}

template <class T>
Vector<T> ConstrainedOperator<T>::diagonal() const {
  Vector<T> result = state_->inner->diagonal();
  condense<T, double>(state_->rules, result, true, state_->m, nullptr);
  return result;
}

template <class T>
ConstrainedOperator<T> constrain(const ConstraintHandler& constraints, const LinearOperator<T>& A,
                                 Vector<T>& f) {
  require_same_dofs(constraints, A, f);
  const ExecutionSpace& space = f.context().space();
  Rules rules(constraints);
  const auto flags = detail::allocate<std::uint8_t>(
      space, "Cementite::ConstrainedOperator::constrained", f.size());
  const std::uint8_t* present = rules.view.constrained;
  for_each(
      space, "Cementite::ConstrainedOperator::constrained", f.size(),
      KOKKOS_LAMBDA(Index i) { flags(i) = present[i]; });
  rules.view.constrained = flags.data();
  using State = typename ConstrainedOperator<T>::State;
  ConstrainedOperator<T> result(
      std::make_shared<State>(State{constraints, ConstraintAccess::revision(constraints), flags,
                                    rules, &A, mean_diagonal(A), Vector<T>(f.map())}));
  apply_rhs(result, f);
  return result;
}

template <class T>
void apply_rhs(const ConstrainedOperator<T>& constrained, Vector<T>& f) {
  auto& state = *constrained.state_;
  detail::require_same_map(constrained.map(), f.map(), "the operator and f");
  require_revision(state.constraints, state.revision);
  Vector<T> g(f.map());
  distribute(state.rules, g, g, true);
  state.inner->apply(g, state.work);
  axpby(-1, state.work, 1, f);
  condense(state.rules, f, false, state.m, state.rules.view.values);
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
