#include "cementite/fem/solvers/detail/checks.hpp"

#include <cmath>
#include <cstdint>
#include <limits>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/detail/reduce.hpp"
#include "cementite/fem/linalg/detail/rows.hpp"

namespace cementite::detail {
namespace {

// Of a row's entries, or of several rows'.
struct RowSum {
  double sum;
  double magnitude;
};

template <class T>
DeviceArray<RowSum> row_sums(const CsrMatrix<T>& K) {
  const ExecutionSpace& space = K.context().space();
  auto rows = allocate<RowSum>(space, "Cementite::solve::row_sums", K.map()->n_owned());
  const auto matrix = K.view();
  for_each(
      space, "Cementite::solve::row_sums", K.map()->n_owned(), KOKKOS_LAMBDA(Index i) {
        RowSum row{0, 0};
        for_each_entry(matrix.pattern, i, [&](Index, GlobalIndex at) {
          row.sum += matrix.values[at];
          row.magnitude += abs(matrix.values[at]);
        });
        rows(i) = row;
      });
  return rows;
}

// With no entries to read: in a row that adds up to zero, the rest weighs as much as the diagonal.
template <class T>
DeviceArray<RowSum> row_sums(const LinearOperator<T>& K, const Vector<T>& diagonal) {
  Vector<T> ones(K.map());
  Vector<T> product(K.map());
  ones.fill(1);
  K.apply(ones, product);
  const ExecutionSpace& space = ones.context().space();
  auto rows = allocate<RowSum>(space, "Cementite::solve::row_sums", ones.size());
  const auto sums = product.view();
  const auto d = diagonal.view();
  for_each(
      space, "Cementite::solve::row_sums", ones.size(), KOKKOS_LAMBDA(Index i) {
        rows(i) = RowSum{sums[i], 2.0 * abs(d[i])};
      });
  return rows;
}

// Union-find with no locks (Jaiganesh and Burtscher 2018). A parent is always lower than its
// child, so the roots do not depend on the order in which threads come.
struct Forest {
  Index* parents;

  [[nodiscard]] KOKKOS_FUNCTION Index root(Index i) const {
    volatile Index* parent = parents;
    for (Index up = parent[i]; up != i;) {
      const Index next = parent[up];
      if (next != up) parent[i] = next;  // any ancestor will do, so writers cannot clash
      i = up;
      up = next;
    }
    return i;
  }

  KOKKOS_FUNCTION void join(Index a, Index b) const {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      const Index high = max(a, b);
      const Index found = Kokkos::atomic_compare_exchange(parents + high, high, min(a, b));
      if (found == high) return;
      b = min(a, b);
      a = found;
    }
  }
};

// For each row, the lowest row that entries other than zero connect it with.
template <class T>
DeviceArray<Index> find_bodies(const CsrMatrix<T>& K) {
  const ExecutionSpace& space = K.context().space();
  const Index n = K.map()->n_owned();
  const auto parents = allocate<Index>(space, "Cementite::solve::parents", n);
  const Forest forest{parents.data()};
  const auto matrix = K.view();
  // Starting each row under its lowest neighbour leaves few trees for the atomics to join.
  for_each(
      space, "Cementite::solve::plant_bodies", n, KOKKOS_LAMBDA(Index i) {
        Index lowest = i;
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (j < lowest && matrix.values[at] != 0) lowest = j;
        });
        forest.parents[i] = lowest;
      });
  for_each(
      space, "Cementite::solve::join_bodies", n, KOKKOS_LAMBDA(Index i) {
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (j < n && matrix.values[at] != 0) forest.join(i, j);
        });
      });
  auto bodies = allocate<Index>(space, "Cementite::solve::bodies", n);
  for_each(
      space, "Cementite::solve::name_bodies", n,
      KOKKOS_LAMBDA(Index i) { bodies(i) = forest.root(i); });
  return bodies;
}

// The first row of a body whose row sums vanish to rounding, or -1. One row well above rounding
// holds a body, as next to a Dirichlet value. So do many rows barely above it, as under weak
// convection, since in their total the rounding errors largely cancel.
template <class T>
GlobalIndex first_floating(const IndexMap& map, const DeviceArray<RowSum>& rows,
                           const DeviceArray<Index>& bodies) {
  constexpr bool single = std::is_same_v<T, float>;
  const double row_noise = (single ? 128 : 1024) * double{std::numeric_limits<T>::epsilon()};
  const double body_noise = (single ? 2 : 8) * double{std::numeric_limits<T>::epsilon()};
  const ExecutionSpace& space = map.context().space();
  const Index n = map.n_owned();
  const auto held = allocate_filled<Index>(space, "Cementite::solve::held", n);
  for_each(
      space, "Cementite::solve::hold_bodies", n, KOKKOS_LAMBDA(Index i) {
        if (abs(rows(i).sum) > row_noise * rows(i).magnitude) held(bodies(i)) = 1;
      });
  const auto sums = allocate_filled<double>(space, "Cementite::solve::body_sums", n);
  const auto magnitudes = allocate_filled<double>(space, "Cementite::solve::body_magnitudes", n);
  for_each(
      space, "Cementite::solve::sum_bodies", n, KOKKOS_LAMBDA(Index i) {
        if (held(bodies(i)) != 0) return;
        Kokkos::atomic_add(&sums(bodies(i)), rows(i).sum);
        Kokkos::atomic_add(&magnitudes(bodies(i)), rows(i).magnitude);
      });
  return first_where(
      map, "Cementite::solve::find_floating", KOKKOS_LAMBDA(Index i) {
        return bodies(i) == i && held(i) == 0 && abs(sums(i)) <= body_noise * magnitudes(i);
      });
}

template <class T>
SolverError floating_error(const IndexMap& map, const DeviceArray<Index>& bodies,
                           GlobalIndex first) {
  const auto count = sums_over<1>(
      map, "Cementite::solve::count_floating",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += bodies(i) == first ? 1 : 0; });
  const auto size = static_cast<GlobalIndex>(count[0]);
  const std::string what = size == map.n_global()
                               ? "the solution"
                               : text("the solution on a disconnected body (", size, " of ",
                                      map.n_global(), " dofs, the first being ", first, ")");
  return SolverError(text(
      "no boundary condition fixes ", what,
      ": any constant can be added to it, so the system is singular; add a Dirichlet or convection "
      "condition",
      std::is_same_v<T, float> ? ", or use double precision if it has a very weak one" : ""));
}

// A fixed number in [-1, 1) for each key, by the SplitMix64 mixing function.
CEMENTITE_INLINE double noise(std::uint64_t key) {
  key = (key + 1) * 0x9e3779b97f4a7c15ULL;
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9ULL;
  key = (key ^ (key >> 27)) * 0x94d049bb133111ebULL;
  return static_cast<double>(key >> 40) / (1 << 23) - 1;
}

// Whether y . K x = x . K y for two random vectors, scaled so that all rows count alike.
template <class T>
bool is_symmetric(const LinearOperator<T>& K, const Vector<T>& diagonal) {
  const auto& map = K.map();
  Vector<T> vectors[] = {Vector<T>(map), Vector<T>(map), Vector<T>(map), Vector<T>(map)};
  const auto x = vectors[0].view();
  const auto y = vectors[1].view();
  const auto Kx = vectors[2].view();
  const auto Ky = vectors[3].view();
  const auto d = diagonal.view();
  const GlobalIndex first = map->first_owned();
  for_each(
      map->context().space(), "Cementite::solve::probe", map->n_owned(), KOKKOS_LAMBDA(Index i) {
        const auto key = static_cast<std::uint64_t>(2 * (first + i));
        const double root = detail::sqrt(double{d[i]});
        x[i] = static_cast<T>(noise(key) / root);
        y[i] = static_cast<T>(noise(key + 1) / root);
      });
  K.apply(vectors[0], vectors[2]);
  K.apply(vectors[1], vectors[3]);
  const auto [difference, squares] = sums_over<2>(
      *map, "Cementite::solve::symmetry", KOKKOS_LAMBDA(Index i, double* sums) {
        const double a = double{y[i]} * Kx[i];
        const double b = double{x[i]} * Ky[i];
        sums[0] += a - b;
        sums[1] += a * a + b * b;
      });
  return std::abs(difference) <= (std::is_same_v<T, float> ? 1e-4 : 1e-7) * std::sqrt(squares);
}

}  // namespace

template <class T>
void check_system(const LinearOperator<T>& K, const Vector<T>& diagonal, const Vector<T>& f) {
  const IndexMap& map = *K.map();
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
  const DeviceArray<RowSum> rows = matrix ? row_sums(*matrix) : row_sums(K, diagonal);
  const GlobalIndex bad_row = first_where(
      map, "Cementite::solve::check_matrix",
      KOKKOS_LAMBDA(Index i) { return !is_finite(rows(i).sum) || !is_finite(rows(i).magnitude); });
  const auto load = f.view();
  const GlobalIndex bad_load = first_where(
      map, "Cementite::solve::check_load", KOKKOS_LAMBDA(Index i) { return !is_finite(load[i]); });
  if (bad_row >= 0 || bad_load >= 0) {
    throw SolverError(text(bad_row >= 0 ? "K" : "f", " holds NaN or infinity in row ",
                           bad_row >= 0 ? bad_row : bad_load,
                           "; check the coefficients, the loads and the element routine"));
  }
  const DeviceArray<Index> bodies =
      matrix ? find_bodies(*matrix)
             : allocate_filled<Index>(map.context().space(), "Cementite::solve::bodies", f.size());
  const GlobalIndex floating = first_floating<T>(map, rows, bodies);
  if (floating >= 0) throw floating_error<T>(map, bodies, floating);
}

template <class T>
std::string objection_to_cg(const LinearOperator<T>& K, const Vector<T>& diagonal) {
  const auto d = diagonal.view();
  const GlobalIndex row = first_where(
      *K.map(), "Cementite::solve::check_diagonal", KOKKOS_LAMBDA(Index i) { return d[i] <= 0; });
  if (row >= 0) return text("the diagonal of K is not positive in row ", row);
  return is_symmetric(K, diagonal) ? "" : "K is not symmetric";
}

template void check_system(const LinearOperator<float>&, const Vector<float>&,
                           const Vector<float>&);
template void check_system(const LinearOperator<double>&, const Vector<double>&,
                           const Vector<double>&);
template std::string objection_to_cg(const LinearOperator<float>&, const Vector<float>&);
template std::string objection_to_cg(const LinearOperator<double>&, const Vector<double>&);

}  // namespace cementite::detail
