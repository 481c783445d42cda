// A thread changes only its own row, and a dof gathers from its followers, so no two threads meet
// and sums have one order.

#include "cementite/fem/dofs/constraints/condense.hpp"

#include <optional>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/distributed_condensation.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"

namespace cementite::detail {
namespace {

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
  const GlobalIndex cramped = first_where(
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

template <class T>
Vector<T> unit_vector(const std::shared_ptr<const IndexMap>& map, GlobalIndex dof) {
  Vector<T> x(map);
  const GlobalIndex at = dof - map->first_owned();
  if (map->owns(dof)) fill(map->context().space(), stretch(x.values(), at, at + 1), 1);
  return x;
}

template <class T>
Vector<T> row_of(const CsrMatrix<T>& K, GlobalIndex dof) {
  const IndexMap& map = *K.map();
  Vector<T> row(K.map());
  const auto to = row.view();
  const auto matrix = K.view();
  const auto local = static_cast<Index>(dof - map.first_owned());
  const Index n_local = map.n_local();
  for_each(
      map.context().space(), "Cementite::ConstraintHandler::row", map.owns(dof) ? 1 : 0,
      KOKKOS_LAMBDA(Index) {
        for_each_entry(matrix.pattern, local, [&](Index column, GlobalIndex at) {
          if (column < n_local) to[column] = matrix.values[at];
        });
      });
  map.accumulate(row.values());
  return row;
}

// From a K that is not constrained yet.
template <class T>
DenseConstraints<T> take_dense_constraints(const Rules& rules, const CsrMatrix<T>& K) {
  const std::vector<Index>& dofs = rules.ties->dense();
  const auto count = static_cast<Index>(dofs.size());
  DenseConstraints<T> dense{dofs, {}, {}, {}, DenseMatrix(count, count)};
  for (const Index dof : dofs) dense.weights.push_back(unit_vector<T>(K.map(), dof));
  for (Index j = 0; j < count; ++j) {
    Vector<T>& column = dense.columns.emplace_back(K.map());
    K.apply(dense.weights[j], column);
    Vector<T>& row = dense.rows.emplace_back(row_of(K, dofs[j]));
    for (Index i = 0; i < count; ++i) {
      dense.block(i, j) = column.at(dofs[i]);
      axpby(-dense.block(i, j), dense.weights[i], 1, column);
      axpby(-row.at(dofs[i]), dense.weights[i], 1, row);
    }
  }
  for (auto* vectors : {&dense.weights, &dense.columns, &dense.rows}) {
    for (Vector<T>& x : *vectors) condense(rules, x);
  }
  return dense;
}

// g without the constants of dense ties, or nothing if there are none.
std::optional<Vector<double>> values_to_lift(const Rules& rules,
                                             const std::shared_ptr<const IndexMap>& map) {
  if (!rules.ties || rules.ties->dense().empty()) return std::nullopt;
  const ExecutionSpace& space = map->context().space();
  Vector<double> g(map);
  const auto to = g.view();
  const double* from = rules.view.values;
  for_each(
      space, "Cementite::ConstraintHandler::values", g.size(),
      KOKKOS_LAMBDA(Index i) { to[i] = from[i]; });
  for (const Index dof : rules.ties->dense()) {
    const GlobalIndex at = dof - map->first_owned();
    if (map->owns(dof)) fill(space, stretch(g.values(), at, at + 1), 0);
  }
  g.update_ghosts();
  return g;
}

}  // namespace

template <class T>
T mean_diagonal(const LinearOperator<T>& A) {
  const Vector<T> diagonal = A.diagonal();
  const auto d = diagonal.view();
  const auto total = sums_over<1>(
      *A.map(), "Cementite::ConstraintHandler::mean_diagonal",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += abs(d[i]); });
  if (total[0] == 0) return 1;  // zero would prescribe nothing
  return static_cast<T>(total[0] / static_cast<double>(A.map()->n_global()));
}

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

template <class T>
DenseConstraints<T> constrain_matrix(const Rules& rules, CsrMatrix<T>& K, T m, T* load) {
  const ConstraintView c = rules.view;
  const auto matrix = K.view();
  DenseConstraints<T> dense;
  GlobalIndex cramped = -1;
  if (rules.ties) {
    dense = take_dense_constraints(rules, K);
    const ResolvedConstraints& ties = rules.ties->sparse();
    cramped = K.map()->communicator().size() == 1
                  ? condense_matrix({c.constrained, c.values, ties.offsets(), ties.terms()}, K)
                  : ties.gains(K.pattern()).add_to(matrix.values);
  }
  if (cramped >= 0) {
    throw InputError(text(
        "row ", cramped, " of the matrix has no room for what affine or periodic constraints add; ",
        "call allocate_matrix(dh, ch) after adding them all"));
  }
  const auto own_values = values_to_lift(rules, K.map());
  const double* g = own_values ? own_values->values().data() : c.values;
  const Index n_local = K.map()->n_local();  // columns beyond hold only what free dofs gain
  for_each(
      K.context().space(), "Cementite::ConstraintHandler::apply", K.map()->n_owned(),
      KOKKOS_LAMBDA(Index row) {
        const bool whole_row = c.constrained[row] != 0;
        double lifted = 0;
        for_each_entry(matrix.pattern, row, [&](Index column, GlobalIndex at) {
          if (column < n_local && c.constrained[column] != 0) {
            lifted += matrix.values[at] * g[column];
            matrix.values[at] = column == row ? m : 0;
          } else if (whole_row) {
            matrix.values[at] = 0;
          }
        });
        if (load != nullptr) load[row] = static_cast<T>(load[row] - lifted);
      });
  return dense;
}

template <class T>
ConstrainedColumns<T> copy_columns(const Rules& rules, const CsrMatrix<T>& K) {
  const ExecutionSpace& space = K.context().space();
  const ConstraintView c = rules.view;
  const auto matrix = K.view();
  const Index n = K.map()->n_owned();
  const Index n_local = K.map()->n_local();
  const auto offsets = allocate_filled<Index>(space, "Cementite::RhsData::offsets", n + 1);
  for_each(
      space, "Cementite::RhsData::count", n, KOKKOS_LAMBDA(Index row) {
        Index count = 0;
        for_each_entry(matrix.pattern, row, [&](Index column, GlobalIndex) {
          count += column < n_local ? c.constrained[column] : 0;
        });
        offsets(row) = count;
      });
  const Index size =
      checked_index(exclusive_scan(space, offsets), "entries in constrained columns");
  const auto columns = allocate<Index>(space, "Cementite::RhsData::columns", size);
  const auto values = allocate<T>(space, "Cementite::RhsData::values", size);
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
  return {offsets, columns, values};
}

template <class T>
void lift(const Rules& rules, const ConstrainedColumns<T>& data, Vector<T>& f) {
  const auto own_values = values_to_lift(rules, f.map());
  const double* g = own_values ? own_values->values().data() : rules.view.values;
  const Index* offsets = data.offsets.data();
  const Index* columns = data.columns.data();
  const T* values = data.values.data();
  const auto load = f.view();
  for_each(
      f.context().space(), "Cementite::RhsData::lift", f.size(), KOKKOS_LAMBDA(Index row) {
        double lifted = 0;
        for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
          lifted += values[k] * g[columns[k]];
        }
        if (lifted != 0) load[row] = static_cast<T>(load[row] - lifted);
      });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                     \
  template T mean_diagonal(const LinearOperator<T>&);                                \
  template void distribute(const Rules&, const Vector<T>&, Vector<T>&, bool);        \
  template void condense(const Rules&, Vector<T>&, bool, double, const double*);     \
  template DenseConstraints<T> constrain_matrix(const Rules&, CsrMatrix<T>&, T, T*); \
  template ConstrainedColumns<T> copy_columns(const Rules&, const CsrMatrix<T>&);    \
  template void lift(const Rules&, const ConstrainedColumns<T>&, Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)
template void condense(const Rules&, Vector<float>&, bool, double, const float*);

}  // namespace cementite::detail
