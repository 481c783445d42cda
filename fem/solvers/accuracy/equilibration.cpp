// Finds one row factor and one column factor for each field, from the typical sizes of K's field
// blocks.

#include "cementite/fem/solvers/accuracy/equilibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/solvers/accuracy/field_rows.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"

namespace cementite::detail {
namespace {

struct FieldFactors {
  std::vector<double> rows, columns;
};

// Eliminates the fields in turn, and scales each so that its Schur complement has a size of about
// 1. `blocks` is [field][field], from FieldRows::block_sizes. Lagrange multipliers such as a
// pressure come last, since their diagonal block may be tiny or zero. This fixes only the product
// of a field's row and column factors. Their ratio is chosen to even out the blocks (k, l) and (l,
// k).
FieldFactors balance(const FieldRows& fields, const DenseMatrix& blocks) {
  const int n = fields.count();
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](int k) { return std::tuple(blocks(k, k) == 0, !fields.is_vector(k), k); });
  FieldFactors factors{std::vector<double>(n), std::vector<double>(n)};
  for (const int k : order) {
    double pivot = blocks(k, k);
    double in_row = 0;
    double in_column = 0;
    for (int l = 0; l < n; ++l) {  // the later fields have factors of 0
      pivot += blocks(k, l) * factors.columns[l] * (factors.rows[l] * blocks(l, k));
      in_row += blocks(k, l) * factors.columns[l];
      in_column += factors.rows[l] * blocks(l, k);
    }
    const double root = pivot > 0 && std::isfinite(pivot) ? power_of_two(std::sqrt(pivot)) : 1;
    const double skew = in_row > 0 && in_column > 0 ? std::sqrt(in_row / in_column)
                        : in_row > 0                ? std::max(in_row / root, 1.0)
                                                    : 1 / std::max(in_column / root, 1.0);
    const double shift = skew > 100 || skew < 0.01 ? power_of_two(skew) : 1;
    factors.rows[k] = 1 / (root * shift);
    factors.columns[k] = shift / root;
  }
  return factors;
}

double spread(const std::vector<double>& factors) {
  return std::ranges::max(factors) / std::ranges::min(factors);
}

// Scales each prescribed row so that its diagonal entry, whose size is arbitrary, becomes about 1.
template <class T>
void fit_prescribed_rows(const MatrixStatistics<T>& statistics, Equilibration<T>& scaling) {
  const auto pivots = statistics.pivots.view();
  const auto prescribed = statistics.prescribed;
  const auto rows = scaling.rows.view(), columns = scaling.columns.view();
  for_each(
      statistics.pivots.context().space(), "Cementite::Equilibration::prescribed",
      statistics.pivots.size(), KOKKOS_LAMBDA(Index i) {
        if (prescribed(i) == 0) return;
        rows[i] = static_cast<T>(::exp2(-::floor(::log2(abs<double>(pivots[i]) * columns[i]))));
      });
}

}  // namespace

template <class T>
std::optional<Equilibration<T>> Equilibration<T>::of(const CsrMatrix<T>& K) {
  if (FieldRows::count_in(K.map()) == 1) return std::nullopt;
  Workspace<T> workspace(K.map());
  const MatrixStatistics<T> statistics = matrix_statistics(K, workspace);
  if (statistics.not_finite_row >= 0) return std::nullopt;
  const FieldRows fields(K.map(), statistics.prescribed.data());
  const FieldFactors factors = balance(fields, fields.block_sizes(K));
  if (spread(factors.rows) * spread(factors.columns) < (is_single<T> ? 1e3 : 1e6))
    return std::nullopt;
  Equilibration scaling{Vector<T>(K.map()), Vector<T>(K.map())};
  fields.fill(factors.rows, scaling.rows);
  FieldRows(K.map(), nullptr).fill(factors.columns, scaling.columns);
  fit_prescribed_rows(statistics, scaling);
  return scaling;
}

template <class T>
void Equilibration<T>::apply(CsrMatrix<T>& K) const {
  const IndexMap& map = *K.pattern()->column_map();
  const ExecutionSpace& space = map.context().space();
  const char* label = "Cementite::Equilibration::apply";
  const auto of_column = allocate<T>(space, label, map.n_local());
  const auto own = columns.view(), of_row = rows.view();
  for_each(
      space, label, map.n_owned(), KOKKOS_LAMBDA(Index i) { of_column(i) = own[i]; });
  map.update_ghosts(of_column);
  const auto matrix = K.view();
  for_each(
      space, label, map.n_owned(), KOKKOS_LAMBDA(Index i) {
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          matrix.values[at] = static_cast<T>(double{matrix.values[at]} * of_row[i] * of_column(j));
        });
      });
}

template struct Equilibration<float>;
template struct Equilibration<double>;

}  // namespace cementite::detail
