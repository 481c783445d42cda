// Block elimination of a border, and the choice of the dofs to pin.

#include "cementite/fem/solvers/stepping/bordered_solver.hpp"

#include <algorithm>

#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"
#include "cementite/fem/solvers/stepping/bounds.hpp"

namespace cementite::detail {
namespace {

// Returns the inverse of a Schur complement. `terms` has the sizes of the terms that each entry is
// a sum of, which tell a small entry from a rounding error whatever the units.
DenseMatrix invert_schur(DenseMatrix S, DenseMatrix terms, double epsilon) {
  const Index n = S.rows();
  DenseMatrix right(n, n), left(n, n);
  for (Index k = 0; k < n; ++k) right(k, k) = left(k, k) = 1;
  for (int sweep = 0; sweep < 10; ++sweep) {  // Ruiz's equilibration
    DenseMatrix rows(n, n), columns(n, n);
    for (Index k = 0; k < n * n; ++k) {
      rows(k / n, k / n) = std::max(rows(k / n, k / n), terms(k / n, k % n));
      columns(k % n, k % n) = std::max(columns(k % n, k % n), terms(k / n, k % n));
    }
    for (Index k = 0; k < n; ++k) {
      for (double* size : {&rows(k, k), &columns(k, k)})
        *size = *size > 0 ? 1 / std::sqrt(*size) : 1;
    }
    terms = rows * terms * columns;
    left = rows * left;
    right = right * columns;
  }
  S = left * S * right;
  double condition = infinity;
  DenseMatrix inverse(n, n);
  for (Index k = 0; k < n; ++k) inverse(k, k) = 1;
  try {
    inverse = solve(S, inverse);
    condition = 0;
    for (Index k = 0; k < n * n; ++k)
      condition += std::abs(inverse(k / n, k % n)) * terms(k % n, k / n);
  } catch (const SolverError&) {
    condition = infinity;
  }
  if (condition * epsilon < 1e-3) return right * inverse * left;
  throw SolverError(
      "the system with its global unknowns is singular; check that each of them appears in the "
      "equations, that none of their equations repeats another or a constraint, and that they "
      "hold all that no boundary condition does");
}

template <class T>
std::vector<int> eliminate_border(ScaledSolver<T>& solver, Border<T>& border, Vector<T>& r) {
  const int n = border.size();
  std::vector<int> iterations;
  const auto inverse_times = [&](Vector<T> x) {
    solver.x.fill(0);
    iterations.push_back(solver.solve(x).iterations);
    x.fill(0);
    solver.add_to(x);
    return x;
  };
  solver.solver.update();
  std::vector<Vector<T>> responses;
  responses.reserve(border.columns.size());
  for (const Vector<T>& column : border.columns) responses.push_back(inverse_times(column));
  Vector<T> x = inverse_times(r);
  DenseMatrix S(n, n), terms(n, n), s(n, 1);
  for (int k = 0; k < n; ++k) {
    s(k) = border.residuals[k] - dot(border.rows[k], x);
    for (int l = 0; l < n; ++l) {
      S(k, l) = border.block(k, l) - dot(border.rows[k], responses[l]);
      terms(k, l) = std::abs(border.block(k, l)) + sum_of_magnitudes(border.rows[k], responses[l]);
    }
  }
  const DenseMatrix y = invert_schur(S, terms, std::numeric_limits<T>::epsilon()) * s;
  for (int k = 0; k < n; ++k) {
    border.residuals[k] = y(k);
    axpby(-y(k), responses[k], 1, x);
  }
  r = x;
  return iterations;
}

template <class T>
Index largest_entry(const Vector<T>& x) {
  const auto largest = static_cast<T>(largest_magnitude(x));
  const auto from = x.view();
  return static_cast<Index>(first_where(
      *x.map(), "Cementite::Newton::largest_entry",
      KOKKOS_LAMBDA(Index i) { return abs(from[i]) >= largest; }));
}

// The rows of the border must see K's null vectors, or the whole system would be singular. So the
// pivots of Gaussian elimination on those rows are dofs that hold these vectors. Multipliers are
// the usual reason for a null space, and if there are any, their rows are enough.
template <class T>
std::vector<Index> choose_pins(const Border<T>& border) {
  bool has_multipliers = false;
  for (int k = 0; k < border.size(); ++k)
    has_multipliers = has_multipliers || border.block(k, k) == 0;
  std::vector<Index> pins;
  std::vector<Vector<T>> reduced;
  for (int k = 0; k < border.size(); ++k) {
    if (has_multipliers && border.block(k, k) != 0) continue;
    Vector<T> row = border.rows[k];
    for (std::size_t p = 0; p < pins.size(); ++p) axpby(-row.at(pins[p]), reduced[p], 1, row);
    if (!(norm(row) > std::sqrt(std::numeric_limits<T>::epsilon()) * norm(border.rows[k])))
      continue;
    pins.push_back(largest_entry(row));
    axpby(1 / row.at(pins.back()), row, 0, row);
    reduced.push_back(std::move(row));
  }
  return pins;
}

template <class T>
Vector<T> row_of(const CsrMatrix<T>& K, Index dof) {
  const IndexMap& columns = *K.pattern()->column_map();
  const ExecutionSpace& space = K.context().space();
  const auto entries = allocate_filled<T>(space, "Cementite::Newton::row", columns.n_local());
  const auto matrix = K.view();
  const auto local = static_cast<Index>(dof - columns.first_owned());
  for_each(
      space, "Cementite::Newton::row", columns.owns(dof) ? 1 : 0, KOKKOS_LAMBDA(Index) {
        for_each_entry(matrix.pattern, local,
                       [&](Index j, GlobalIndex at) { entries(j) = matrix.values[at]; });
      });
  columns.accumulate(entries);
  Vector<T> row(K.map());
  copy_array(space, subarray(row.values(), 0, row.size()), subarray(entries, 0, row.size()));
  return row;
}

// Returns the border with the pinned dofs as further unknowns, and takes those out of K and r.
template <class T>
Border<T> pinned(const std::vector<Index>& pins, CsrMatrix<T>& K, Border<T> border, Vector<T>& r) {
  const int n = border.size();
  const IndexMap& columns = *K.pattern()->column_map();
  const ExecutionSpace& space = K.context().space();
  const auto flags =
      allocate_filled<std::uint8_t>(space, "Cementite::Newton::pins", columns.n_local());
  for (const Index dof : pins) {
    Vector<T> unit(K.map());
    unit.set(dof, 1);
    MatrixAccess::apply_stored(K, unit, border.columns.emplace_back(K.map()));
    border.rows.push_back(row_of(K, dof));
    border.residuals.push_back(r.at(dof));
    border.values.push_back(0);
    const GlobalIndex local = dof - columns.first_owned();
    if (columns.owns(dof)) fill(space, subarray(flags, local, local + 1), 1);
  }
  DenseMatrix block(border.size(), border.size());
  block.put(0, 0, border.block);
  const std::vector<T> zeros(pins.size());
  for (int k = 0; k < border.size(); ++k) {
    for (int p = n; p < border.size(); ++p) {
      block(p, k) = border.columns[k].at(pins[p - n]);
      block(k, p) = border.rows[k].at(pins[p - n]);
    }
    border.columns[k].set(pins, zeros);
    border.rows[k].set(pins, zeros);
  }
  border.block = block;
  r.set(pins, zeros);
  decouple(flags, K);
  return border;
}

}  // namespace

template <class T>
std::vector<int> BorderedSolver<T>::solve(ScaledSolver<T>& solver, CsrMatrix<T>& K,
                                          Border<T>& border, Vector<T>& r) {
  if (!needs_pins_) {
    try {
      return eliminate_border(solver, border, r);
    } catch (const SolverError&) {
      needs_pins_ = true;
    }
  }
  const std::vector<Index> pins = choose_pins(border);
  Border<T> wider = pinned(pins, K, border, r);
  std::vector<int> iterations = eliminate_border(solver, wider, r);
  const auto first_pin = wider.residuals.begin() + border.size();
  std::copy(wider.residuals.begin(), first_pin, border.residuals.begin());
  r.set(pins, std::vector<T>(first_pin, wider.residuals.end()));
  return iterations;
}

template class BorderedSolver<float>;
template class BorderedSolver<double>;

}  // namespace cementite::detail
