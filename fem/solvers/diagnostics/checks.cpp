// Computes the statistics of a matrix from its entries, or those of any other operator from
// products.

#include "cementite/fem/solvers/diagnostics/checks.hpp"

#include <cmath>

#include "cementite/core/detail/noise.hpp"
#include "cementite/fem/dofs/constraints/applied_constraints.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"

namespace cementite::detail {
namespace {

// Summarises the rows in one pass over the entries. It leaves the diagonal itself in `weights`.
template <class T>
MatrixStatistics<T> read_rows(const CsrMatrix<T>& K) {
  const ExecutionSpace& space = K.context().space();
  Vector<T> diagonal(K.map());
  const auto rows = allocate<RowStatistics>(space, "Cementite::solve::rows", diagonal.size());
  const auto matrix = K.view();
  const auto d = diagonal.view();
  Vector<T> pivots(K.map());
  const auto pivot = pivots.view();
  const auto prescribed =
      allocate<std::uint8_t>(space, "Cementite::solve::prescribed", diagonal.size());
  for_each(
      space, "Cementite::solve::read_rows", diagonal.size(), KOKKOS_LAMBDA(Index i) {
        double sum = 0;
        double others = 0;
        T own = 0;
        Index lowest = i;
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          const T value = matrix.values[at];
          sum += value;
          others += j == i ? 0 : abs(value);
          if (j == i) own = value;
          if (j < lowest && value != 0) lowest = j;
        });
        d[i] = own;
        pivot[i] = abs(own) > 1e4 * others ? own : 0;
        prescribed(i) = own != 0 && others == 0 ? 1 : 0;
        rows(i) = RowStatistics{sum, others + abs(own), lowest, prescribed(i) != 0};
      });
  return {std::move(diagonal), std::move(pivots), prescribed, rows};
}

// The same for an operator with no stored entries. K 1 gives the row sums. A row's magnitude is
// taken as 2 |K_ii|, which is exact if the row sums to zero and its off-diagonal entries have one
// sign.
template <class T>
MatrixStatistics<T> probe_rows(const LinearOperator<T>& K, Workspace<T>& workspace) {
  Vector<T> diagonal = K.diagonal();
  const auto vectors = workspace.first(2);
  vectors[0].fill(1);
  K.apply(vectors[0], vectors[1]);
  const ExecutionSpace& space = diagonal.context().space();
  const auto rows = allocate<RowStatistics>(space, "Cementite::solve::rows", diagonal.size());
  const auto sums = vectors[1].view();
  const auto d = diagonal.view();
  Vector<T> pivots(K.map());
  const auto pivot = pivots.view();
  const auto prescribed =
      allocate<std::uint8_t>(space, "Cementite::solve::prescribed", diagonal.size());
  const auto applied = applied_to(K);
  const std::uint8_t* constrained = applied ? applied->constrained.data() : nullptr;
  for_each(
      space, "Cementite::solve::probe_rows", diagonal.size(), KOKKOS_LAMBDA(Index i) {
        rows(i) = RowStatistics{sums[i], 2.0 * abs(d[i]), i, d[i] != 0 && sums[i] == d[i]};
        prescribed(i) = constrained != nullptr ? constrained[i] : 0;
        if (prescribed(i) != 0) pivot[i] = d[i];
      });
  return {std::move(diagonal), std::move(pivots), prescribed, rows};
}

// Turns the diagonal in `weights` into the Jacobi weights, and sets `unit`.
template <class T>
void invert_diagonal(MatrixStatistics<T>& statistics) {
  const IndexMap& map = *statistics.weights.map();
  const auto d = statistics.weights.view();
  const auto rows = statistics.rows;
  const double negligible = statistics.nonpositive_row < 0 ? 0 : row_noise<T>;
  const double largest = max_over(
      map, "Cementite::solve::size_rows", KOKKOS_LAMBDA(Index i) {
        const bool lacking = abs(d[i]) <= negligible * rows(i).magnitude;
        d[i] = lacking ? static_cast<T>(rows(i).magnitude) : abs(d[i]);
        return double{d[i]};
      });
  const double unit = statistics.unit = largest > 0 ? largest : 1;
  for_each(
      map.context().space(), "Cementite::solve::weigh_rows", map.n_owned(),
      KOKKOS_LAMBDA(Index i) { d[i] = static_cast<T>(1 / (d[i] > 0 ? double{d[i]} : unit)); });
}

// Tests whether y^T K x = x^T K y, up to rounding, for two random vectors.
template <class T>
bool is_symmetric(const LinearOperator<T>& K, const MatrixStatistics<T>& statistics,
                  Workspace<T>& workspace) {
  const auto vectors = workspace.first(3);
  const auto product = vectors[2].view();
  std::array<double, 2> sums[2];
  for (int k = 0; k < 2; ++k) fill_probe(statistics, k, vectors[k]);
  for (int k = 0; k < 2; ++k) {
    K.apply(vectors[k], vectors[2]);
    const auto other = vectors[1 - k].view();
    sums[k] = sums_over<2>(
        *K.map(), "Cementite::solve::symmetry", KOKKOS_LAMBDA(Index i, double* parts) {
          const double term = double{other[i]} * product[i];
          parts[0] += term;
          parts[1] += term * term;
        });
  }
  return std::abs(sums[0][0] - sums[1][0]) <=
         (is_single<T> ? 1e-4 : 1e-7) * std::sqrt(sums[0][1] + sums[1][1]);
}

}  // namespace

template <class T>
MatrixStatistics<T> matrix_statistics(const LinearOperator<T>& K, Workspace<T>& workspace) {
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
  MatrixStatistics<T> statistics = matrix ? read_rows(*matrix) : probe_rows(K, workspace);
  const auto rows = statistics.rows;
  statistics.not_finite_row = first_where(
      *K.map(), "Cementite::solve::check_matrix",
      KOKKOS_LAMBDA(Index i) { return !is_finite(rows(i).sum) || !is_finite(rows(i).magnitude); });
  if (statistics.not_finite_row >= 0) return statistics;
  const auto d = statistics.weights.view();
  statistics.nonpositive_row = first_where(
      *K.map(), "Cementite::solve::check_diagonal", KOKKOS_LAMBDA(Index i) { return d[i] <= 0; });
  invert_diagonal(statistics);
  statistics.symmetric = is_symmetric(K, statistics, workspace);
  return statistics;
}

template <class T>
void multiply(const Vector<T>& factors, Vector<T>& x) {
  const auto by = factors.view();
  const auto v = x.view();
  for_each(
      x.context().space(), "Cementite::solve::multiply", x.size(),
      KOKKOS_LAMBDA(Index i) { v[i] *= by[i]; });
}

template <class T>
void divide(const Vector<T>& factors, Vector<T>& x) {
  const auto by = factors.view();
  const auto v = x.view();
  for_each(
      x.context().space(), "Cementite::solve::divide", x.size(),
      KOKKOS_LAMBDA(Index i) { v[i] /= by[i]; });
}

template <class T>
double largest_magnitude(const Vector<T>& x) {
  const auto v = x.view();
  const double most = max_over(
      *x.map(), "Cementite::solve::largest", KOKKOS_LAMBDA(Index i) { return abs<double>(v[i]); });
  return max(most, 0.0);
}

template <class T>
GlobalIndex first_not_finite(const Vector<T>& x) {
  const auto v = x.view();
  return first_where(
      *x.map(), "Cementite::solve::check_vector",
      KOKKOS_LAMBDA(Index i) { return !is_finite(v[i]); });
}

template <class T>
void fill_probe(const MatrixStatistics<T>& statistics, int seed, Vector<T>& x) {
  const auto w = statistics.weights.view();
  const auto v = x.view();
  const GlobalIndex first = x.map()->first_owned();
  for_each(
      x.context().space(), "Cementite::solve::probe", x.size(), KOKKOS_LAMBDA(Index i) {
        const auto key = static_cast<std::uint64_t>(2 * (first + i) + seed);
        v[i] = static_cast<T>(noise(key) * detail::sqrt(double{w[i]}));
      });
}

#define CEMENTITE_INSTANTIATE(T)                                                           \
  template MatrixStatistics<T> matrix_statistics(const LinearOperator<T>&, Workspace<T>&); \
  template void multiply(const Vector<T>&, Vector<T>&);                                    \
  template void divide(const Vector<T>&, Vector<T>&);                                      \
  template double largest_magnitude(const Vector<T>&);                                     \
  template GlobalIndex first_not_finite(const Vector<T>&);                                 \
  template void fill_probe(const MatrixStatistics<T>&, int, Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite::detail
