// The Woodbury formula, in the notation of DenseConstraints. With the values t = W^T u + g of the
// dependent dofs and their forces p = R^T u + D t, the system is K0 u = f - B t - W p. So
// u = u0 - Z (t, p), where K0 u0 = f and K0 Z = (B, W). Substituting u into the definitions of t
// and p gives a small dense system for them, whose matrix is the capacitance matrix.

#include "cementite/fem/solvers/direct/woodbury.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/accuracy/error_control.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"

namespace cementite::detail {
namespace {

// Returns the column (W^T x, R^T x).
template <class T>
DenseMatrix constraint_products(const DenseConstraints<T>& dense, const Vector<T>& x) {
  const Index n = dense.block.rows();
  DenseMatrix parts(2 * n, 1);
  std::ranges::copy(dots(Vectors<T>(dense.weights), x), &parts(0));
  std::ranges::copy(dots(Vectors<T>(dense.rows), x), &parts(n));
  return parts;
}

// Inverts a matrix whose rows and columns have various units, after equilibrating it. The scaling
// comes from `terms`, the magnitudes of the summands of A's entries, so that it does not hide
// cancellation.
DenseMatrix invert(const DenseMatrix& A, const DenseMatrix& terms) {
  const Index n = A.rows();
  DenseMatrix rows(n, n), columns(n, n);
  for (Index i = 0; i < n; ++i) rows(i, i) = columns(i, i) = 1;
  for (int sweep = 0; sweep < 20; ++sweep) {
    const DenseMatrix scaled = rows * terms * columns;
    for (Index i = 0; i < n; ++i) {
      double in_row = 0;
      double in_column = 0;
      for (Index j = 0; j < n; ++j) in_row += scaled(i, j), in_column += scaled(j, i);
      rows(i, i) /= std::sqrt(in_row);
      columns(i, i) /= std::sqrt(in_column);
    }
  }
  return columns * cementite::solve(rows * A * columns, rows);
}

// Returns the largest magnitude of x among the masters, which have the units of the dependent dof.
template <class T>
double largest_on(const Vector<T>& weights, const Vector<T>& x) {
  const auto w = weights.view(), v = x.view();
  return max_over(
      *x.map(), "Cementite::Woodbury::largest",
      KOKKOS_LAMBDA(Index i) { return w[i] != 0 ? abs<double>(v[i]) : 0; });
}

// Returns in each row the least size against which an error of u is measured, since a component or
// a field that is 0 has no scale of its own.
template <class T>
Vector<T> size_floors(const CsrMatrix<T>& K, const Vector<T>& solution) {
  const IndexMap& map = *K.map();
  Vector<T> u = solution;
  for (const Index dof : dense_constraints_of(K)->dofs) {  // these hold the constants g
    const GlobalIndex at = dof - map.first_owned();
    if (map.owns(dof)) fill(map.context().space(), subarray(u.values(), at, at + 1), 0);
  }
  const FieldRows fields(K.map(), nullptr);
  Extents sizes = fields.extents(u);
  for (Extent& size : sizes) size.range = 0;  // which with_floors then raises to its floor
  sizes = with_floors<T>(sizes, fields.count() > 1 ? fields.block_sizes(K) : DenseMatrix{});
  std::vector<double> floors(sizes.size());
  std::ranges::transform(sizes, floors.begin(), &Extent::range);
  fields.fill(floors, u);
  return u;
}

}  // namespace

// Solves for Z and inverts the capacitance matrix. If that is ill-conditioned, K counts as
// singular.
template <class T>
SolveResult Woodbury<T>::prepare() {
  const DenseConstraints<T>& dense = *dense_constraints_of(K_);
  const Index n = dense.block.rows();
  DenseMatrix capacitance(2 * n, 2 * n), terms(2 * n, 2 * n);
  responses_.assign(2 * static_cast<std::size_t>(n), Vector<T>(K_.map()));
  SolveResult result;
  for (Index j = 0; j < 2 * n; ++j) {
    result = solve_stored_(j < n ? dense.columns[j] : dense.weights[j - n], responses_[j]);
    if (!result.converged) return result;
    const DenseMatrix parts = constraint_products(dense, responses_[j]);
    for (Index i = 0; i < 2 * n; ++i) {
      const double own = i == j ? 1 : i >= n && j < n ? -dense.block(i - n, j) : 0;
      capacitance(i, j) = own + parts(i);
      terms(i, j) = std::abs(own) + std::abs(parts(i));
    }
  }
  double amplification = 0;
  try {
    inverse_ = invert(capacitance, terms);
    for (Index i = 0; i < 2 * n; ++i) {
      for (Index j = 0; j < 2 * n; ++j) amplification += std::abs(inverse_(i, j)) * terms(j, i);
    }
  } catch (const SolverError&) {
    amplification = std::numeric_limits<double>::infinity();
  }
  if (!(amplification < (is_single<T> ? 1e3 : 1e7))) {
    return failed(result,
                  {Stop::singular, likely_cause(Stop::singular, result.solver, is_single<T>)});
  }
  amplification_ = amplification;
  return result;
}

// Turns u0 into u, and returns (t, p). `defects` is the right-hand side of the equations that
// define t and p: (g, 0) at first, and their residual during refinement.
template <class T>
DenseMatrix Woodbury<T>::correct(const DenseMatrix& defects, Vector<T>& u) const {
  DenseMatrix reduced = inverse_ * (defects + constraint_products(*dense_constraints_of(K_), u));
  add_combination(Vectors<T>(responses_), std::span(reduced.data(), responses_.size()), -1, u);
  return reduced;
}

template <class T>
SolveResult Woodbury<T>::solve(const Vector<T>& f, Vector<T>& u) {
  if (amplification_ == 0) {
    if (SolveResult result = prepare(); !result.converged) return result;
  }
  const DenseConstraints<T>& dense = *dense_constraints_of(K_);
  const Index n = dense.block.rows();
  SolveResult result = solve_stored_(f, u);
  if (!result.converged) return result;
  DenseMatrix constants(2 * n, 1);
  for (Index k = 0; k < n; ++k) constants(k) = u.at(dense.dofs[k]);
  DenseMatrix reduced = correct(constants, u);

  // The formula may subtract large vectors. If so, iterative refinement runs until a step is small.
  Vector<T> r(K_.map()), step(K_.map());
  double error = amplification_ > 300 ? 1 : 0;
  for (int round = 0;; ++round) {
    DenseMatrix defects = constants + constraint_products(dense, u) - reduced;
    defects.put(n, 0, defects.part(n, 0, n, 1) + dense.block * reduced.part(0, 0, n, 1));
    if (error <= three_digits / 100 || round == 3) {
      // Each dependent dof will be computed as a sum over its masters, whose errors add up.
      for (Index k = 0; k < n; ++k) {
        const double size = std::max(std::abs(reduced(k)), largest_on(dense.weights[k], u));
        if (std::abs(defects(k)) > error * size) error = std::abs(defects(k)) / size;
      }
      break;
    }
    MatrixAccess::apply_stored(K_, u, r);
    axpby(1, f, -1, r);
    add_combination(Vectors<T>(dense.columns), std::span(&reduced(0), n), -1, r);
    add_combination(Vectors<T>(dense.weights), std::span(&reduced(n), n), -1, r);
    step.fill(0);
    if (SolveResult other = solve_stored_(r, step); !other.converged) return other;
    reduced = reduced + correct(defects, step);
    axpby(1, step, 1, u);
    const Vector<T> floors = size_floors(K_, u);
    error = 0;
    for (const Vector<T>& weights : dense.weights) {
      const double change = largest_on(weights, step);
      const double size = std::max(largest_on(weights, u), largest_on(weights, floors));
      if (change != 0) error = std::max(change / size, error);
    }
  }
  if (error <= three_digits) return result;
  return failed(result, too_few_digits("a dof with very many masters", error, is_single<T>));
}

template class Woodbury<float>;
template class Woodbury<double>;

}  // namespace cementite::detail
