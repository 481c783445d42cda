// Pins, scales and tests a matrix in coordinate format. Vectors have their full length on all
// ranks.

#include "cementite/fem/solvers/direct/triplets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

using Values = std::vector<double>;

// Folds `term(i, j, a_ij)` over the entries with the same `lines`, which are A's rows or columns.
// The ranks' results are added: that is exact for rows, and a bound for the maxima of columns.
template <class Fold, class Term>
Values fold_lines(const Triplets& A, const std::vector<Index>& lines, Fold fold, Term term) {
  Values results(A.n);
  for (std::size_t k = 0; k < lines.size();) {
    const Index line = lines[k];
    double result = results[line];
    for (; k < lines.size() && lines[k] == line; ++k) {
      result = fold(result, term(A.rows[k], A.columns[k], A.values[k]));
    }
    results[line] = result;
  }
  if (A.ranks.size() > 1) A.ranks.network()->sum_to_root(results);
  return broadcast_from_root(A.ranks, std::move(results));
}

constexpr std::plus<> total;
constexpr auto greatest = [](double a, double b) { return std::max(a, b); };
constexpr auto magnitude = [](Index, Index, double a) { return std::abs(a); };

// Returns a power of two near size^(-1 / root).
double inverse_power(double size, int root) {
  return std::isnormal(size) ? std::ldexp(1.0, -std::ilogb(size) / root) : 1;
}

void scale_entries(Triplets& A, const Values& rows, const Values& columns, Scales& scales) {
  for (std::size_t k = 0; k < A.values.size(); ++k) {
    A.values[k] = A.values[k] * rows[A.rows[k]] * columns[A.columns[k]];
  }
  for (Index i = 0; i < A.n; ++i) {
    scales.rows[i] *= rows[i];
    scales.columns[i] *= columns[i];
  }
}

// Returns the factors that bring the diagonal near 1, and then the rows that have none. Ruiz's
// iteration alone could leave the stiffness of a saddle-point matrix negligible.
Values diagonal_factors(const Triplets& A) {
  const Values diagonal = fold_lines(
      A, A.rows, total, [](Index i, Index j, double a) { return i == j ? std::abs(a) : 0; });
  Values factors(A.n);
  std::ranges::transform(diagonal, factors.begin(), [](double d) { return inverse_power(d, 2); });
  if (std::ranges::min(diagonal) > 0) return factors;
  const Values largest = fold_lines(
      A, A.rows, greatest, [&](Index, Index j, double a) { return std::abs(a) * factors[j]; });
  for (Index i = 0; i < A.n; ++i) {
    if (diagonal[i] == 0) factors[i] = inverse_power(largest[i], 1);
  }
  return factors;
}

// Compares A x with A^T x row by row, for a random x.
bool is_symmetric(const Triplets& A, double epsilon) {
  std::minstd_rand random;
  Values x(A.n);
  for (double& entry : x) entry = 1 + static_cast<double>(random()) / std::minstd_rand::max();
  const Values sizes = fold_lines(A, A.rows, total, magnitude);
  const Values right =
      fold_lines(A, A.rows, total, [&](Index, Index j, double a) { return a * x[j]; });
  const Values left =
      fold_lines(A, A.columns, total, [&](Index i, Index, double a) { return a * x[i]; });
  for (Index i = 0; i < A.n; ++i) {
    if (!(std::abs(right[i] - left[i]) <= 32 * epsilon * sizes[i])) return false;
  }
  return true;
}

// Adds to a diagonal entry, on the rank that has the row, or on rank 0 if the row is empty.
void add_to_diagonal(Triplets& A, Index dof, double value) {
  const auto [first, last] = std::equal_range(A.rows.begin(), A.rows.end(), dof);
  const bool is_empty = !on_any_rank(A.ranks, first != last);
  if (is_empty ? A.ranks.rank() > 0 : first == last) return;
  auto k = first - A.rows.begin();
  const auto end = last - A.rows.begin();
  while (k < end && A.columns[k] != dof) ++k;
  if (k == end) {
    A.rows.insert(last, dof);
    A.columns.insert(A.columns.begin() + k, dof);
    A.values.insert(A.values.begin() + k, 0);
  }
  A.values[k] += value;
}

}  // namespace

// Gaussian elimination with pivoting on the null vectors picks the dofs.
void pin_null_space(Triplets& A, std::vector<Values> null_space) {
  if (null_space.empty()) return;
  const Values stiffness = fold_lines(A, A.rows, total, magnitude);
  for (std::size_t k = 0; k < null_space.size(); ++k) {
    const Values& vector = null_space[k];
    const auto dof = static_cast<Index>(
        std::ranges::max_element(vector, {}, [](double x) { return std::abs(x); }) -
        vector.begin());
    add_to_diagonal(A, dof, stiffness[dof] > 0 ? stiffness[dof] : 1);
    for (std::size_t later = k + 1; later < null_space.size(); ++later) {
      const double share = null_space[later][dof] / vector[dof];
      for (Index i = 0; i < A.n; ++i) null_space[later][i] -= share * vector[i];
    }
  }
}

// Ruiz's iteration, in powers of two.
Scales equilibrate(Triplets& A, double epsilon) {
  Scales scales{Values(A.n, 1), Values(A.n, 1)};
  const Values start = diagonal_factors(A);
  scale_entries(A, start, start, scales);
  A.symmetric = is_symmetric(A, epsilon);
  const auto factors_of = [&](const std::vector<Index>& lines) {
    Values factors = fold_lines(A, lines, greatest, magnitude);
    for (double& factor : factors) factor = inverse_power(factor, 2);
    return factors;
  };
  const Values ones(A.n, 1);
  for (int sweep = 0; sweep < 20; ++sweep) {
    const Values rows = factors_of(A.rows);
    const Values columns = A.symmetric ? rows : factors_of(A.columns);
    if (rows == ones && columns == ones) break;
    scale_entries(A, rows, columns, scales);
    // Rows in other units may have passed for symmetric only while they were negligible.
    A.symmetric = A.symmetric && is_symmetric(A, epsilon);
  }
  return scales;
}

// Rounding lets a singular matrix be factorised, and no threshold on the pivots suits all sizes. So
// two steps of inverse iteration bound the norm of the inverse from below, with A's rows and
// columns scaled to a 1-norm of 1.
bool is_singular(const Triplets& A, const std::function<void(Values&)>& invert, double epsilon) {
  const Values rows = fold_lines(A, A.rows, total, magnitude);
  const Values columns = fold_lines(
      A, A.columns, total, [&](Index i, Index, double a) { return std::abs(a) / rows[i]; });
  std::minstd_rand random;
  Values x(A.n);
  for (double& entry : x) entry = static_cast<double>(random()) / std::minstd_rand::max() - 0.25;
  const auto length = [&] {
    return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
  };
  for (int step = 0; step < 2; ++step) {
    const double before = length();
    for (Index i = 0; i < A.n; ++i) x[i] *= rows[i] / before;
    invert(x);
    x = broadcast_from_root(A.ranks, std::move(x));
    for (Index i = 0; i < A.n; ++i) x[i] *= columns[i];
    if (!(length() * epsilon < 1)) return true;
  }
  return false;
}

}  // namespace cementite::detail
