// Condensation in gather form: each thread writes only its own row, and a master collects from its
// dependent dofs. The kernels therefore need no atomics, and sum in a fixed order.

#include "cementite/fem/dofs/constraints/condense.hpp"

#include <algorithm>
#include <optional>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/distributed_condensation.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"

namespace cementite::detail {
namespace {

// The terms C(i, a) K(i, j) C(j, b) of C^T K C in which i or j is dependent, and which this part
// can form alone; the others are those of DistributedCondensation.
template <class T>
struct LocalTerms {
  ConstraintView c;
  MatrixView<T> K;
  Index n_local;  // the numbers from here on stand for dofs of other parts

  // Calls `take(b, value)` for the terms of the free row a. Only constrained rows and columns of K
  // are read, so other threads may update the free entries meanwhile.
  template <class Take>
  KOKKOS_FUNCTION void of_row(Index row, const Take& take) const {
    const auto add_to_masters = [&](Index column, double value) {
      for (const AffineTerm& master : c.ties(column)) {
        if (master.dof < n_local) take(master.dof, value * master.weight);
      }
    };
    for_each_entry(K.pattern, row, [&](Index column, GlobalIndex at) {
      if (column < n_local && c.constrained[column] != 0 && K.values[at] != 0)
        add_to_masters(column, K.values[at]);
    });
    for (const AffineTerm& dependent : c.ties(row)) {
      if (dependent.dof >= n_local) continue;
      for_each_entry(K.pattern, dependent.dof, [&](Index column, GlobalIndex at) {
        const double value = dependent.weight * K.values[at];
        if (value == 0) return;
        if (column < n_local && c.constrained[column] != 0) {
          add_to_masters(column, value);
        } else {
          take(column, value);
        }
      });
    }
  }
};

// Returns the first row whose pattern lacks an entry for a term, or -1.
template <class T>
GlobalIndex first_row_without_room(const IndexMap& map, const LocalTerms<T>& terms) {
  return first_where(
      map, "Cementite::ConstraintHandler::check_room", KOKKOS_LAMBDA(Index row) {
        bool lacks = false;
        if (terms.c.constrained[row] != 0) return lacks;
        terms.of_row(row, [&](Index column, double) {
          lacks = lacks || terms.K.pattern.find(row, column) < 0;
        });
        return lacks;
      });
}

// Every unmasked pattern that allocate_matrix gives has room for the hanging nodes.
bool is_known_to_have_room(const ResolvedConstraints& resolved, const SparsityPattern& pattern) {
  if (!resolved.only_hanging() || pattern.masked) return false;
  const auto dofs = DofHandlerAccess::handler_of(pattern.map);
  return dofs && std::ranges::any_of(DofHandlerAccess::patterns(*dofs), [&](const auto& known) {
           return known.lock().get() == &pattern;
         });
}

// Adds the condensation terms to K. Returns -1 on success. Otherwise leaves K unchanged, and
// returns a row whose pattern lacks an entry.
template <class T>
GlobalIndex condense_matrix(const ConstraintView& c, const ResolvedConstraints& resolved,
                            CsrMatrix<T>& K) {
  const IndexMap& map = *K.map();
  const LocalTerms<T> terms{
      {c.constrained, c.values, resolved.offsets(), resolved.terms()}, K.view(), map.n_local()};
  GlobalIndex failed =
      is_known_to_have_room(resolved, *K.pattern()) ? -1 : first_row_without_room(map, terms);
  if (failed < 0 && map.communicator().size() > 1)
    failed = resolved.distributed_condensation(K.pattern()).add_to(terms.K.values);
  if (failed >= 0) return failed;
  for_each(
      K.context().space(), "Cementite::ConstraintHandler::condense_matrix", map.n_owned(),
      KOKKOS_LAMBDA(Index row) {
        if (terms.c.constrained[row] != 0) return;
        terms.of_row(row, [&](Index column, double value) {
          T& entry = terms.K.values[terms.K.pattern.find(row, column)];
          entry = static_cast<T>(entry + value);
        });
      });
  return -1;
}

template <class T>
Vector<T> unit_vector(const std::shared_ptr<const IndexMap>& map, GlobalIndex dof) {
  Vector<T> x(map);
  const GlobalIndex at = dof - map->first_owned();
  if (map->owns(dof)) fill(map->context().space(), subarray(x.values(), at, at + 1), 1);
  return x;
}

// Returns the row of K with the global number `dof`, as a distributed vector.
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

// Extracts W, B, R and D of DenseConstraints from K, which must not be constrained yet.
template <class T>
DenseConstraints<T> take_dense_constraints(const ConstraintSnapshot& snapshot,
                                           const CsrMatrix<T>& K) {
  const std::vector<Index>& dofs = snapshot.resolved->dense();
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
    for (Vector<T>& x : *vectors) condense(snapshot, x);
  }
  return dense;
}

// Returns g with the constants of the dense constraints set to 0, or nothing if there are no dense
// constraints.
std::optional<Vector<double>> values_to_lift(const ConstraintSnapshot& snapshot,
                                             const std::shared_ptr<const IndexMap>& map) {
  if (!snapshot.resolved || snapshot.resolved->dense().empty()) return std::nullopt;
  const ExecutionSpace& space = map->context().space();
  Vector<double> g(map);
  const auto to = g.view();
  const double* from = snapshot.view.values;
  for_each(
      space, "Cementite::ConstraintHandler::values", g.size(),
      KOKKOS_LAMBDA(Index i) { to[i] = from[i]; });
  for (const Index dof : snapshot.resolved->dense()) {
    const GlobalIndex at = dof - map->first_owned();
    if (map->owns(dof)) fill(space, subarray(g.values(), at, at + 1), 0);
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
  if (total[0] == 0) return 1;  // a zero diagonal would leave the constrained rows empty
  return static_cast<T>(total[0] / static_cast<double>(A.map()->n_global()));
}

template <class T>
void distribute(const ConstraintSnapshot& snapshot, const Vector<T>& x, Vector<T>& y,
                bool with_values) {
  const ConstraintView c = snapshot.view;
  const T* from = x.view().data;
  const auto masters = snapshot.fetch(from);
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
void condense(const ConstraintSnapshot& snapshot, Vector<T>& f, bool squares, double m,
              const Source* source) {
  const ConstraintView c = snapshot.view;
  const auto load = f.view();
  if (snapshot.resolved) {
    const auto dependents = snapshot.fetch<T>(load.data);
    for_each(
        f.context().space(), "Cementite::ConstraintHandler::condense_vector", f.size(),
        KOKKOS_LAMBDA(Index i) {
          if (c.constrained[i] != 0 || c.ties(i).empty()) return;
          double total = load[i];
          for (const AffineTerm& dependent : c.ties(i)) {
            total +=
                dependent.weight * (squares ? dependent.weight : 1) * dependents[dependent.dof];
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
DenseConstraints<T> constrain_matrix(const ConstraintSnapshot& snapshot, CsrMatrix<T>& K, T m,
                                     T* load) {
  const ConstraintView c = snapshot.view;
  const auto matrix = K.view();
  DenseConstraints<T> dense;
  GlobalIndex row_without_room = -1;
  if (snapshot.resolved) {
    dense = take_dense_constraints(snapshot, K);
    row_without_room = condense_matrix(c, snapshot.resolved->sparse(), K);
  }
  if (row_without_room >= 0) {
    throw InputError(
        text("row ", row_without_room,
             " of the matrix has no room for what affine or periodic constraints add; ",
             "call allocate_matrix(dh, ch) after adding them all"));
  }
  const auto own_values = values_to_lift(snapshot, K.map());
  const double* g = own_values ? own_values->values().data() : c.values;
  // Columns from n_local on are remote masters, which hold only condensation terms.
  const Index n_local = K.map()->n_local();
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
ConstrainedColumns<T> copy_columns(const ConstraintSnapshot& snapshot, const CsrMatrix<T>& K) {
  const ExecutionSpace& space = K.context().space();
  const ConstraintView c = snapshot.view;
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
void lift(const ConstraintSnapshot& snapshot, const ConstrainedColumns<T>& data, Vector<T>& f) {
  const auto own_values = values_to_lift(snapshot, f.map());
  const double* g = own_values ? own_values->values().data() : snapshot.view.values;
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
#define CEMENTITE_INSTANTIATE(T)                                                                  \
  template T mean_diagonal(const LinearOperator<T>&);                                             \
  template void distribute(const ConstraintSnapshot&, const Vector<T>&, Vector<T>&, bool);        \
  template void condense(const ConstraintSnapshot&, Vector<T>&, bool, double, const double*);     \
  template DenseConstraints<T> constrain_matrix(const ConstraintSnapshot&, CsrMatrix<T>&, T, T*); \
  template ConstrainedColumns<T> copy_columns(const ConstraintSnapshot&, const CsrMatrix<T>&);    \
  template void lift(const ConstraintSnapshot&, const ConstrainedColumns<T>&, Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)
template void condense(const ConstraintSnapshot&, Vector<float>&, bool, double, const float*);

}  // namespace cementite::detail
