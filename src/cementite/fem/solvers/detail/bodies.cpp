// Finds connected sets of rows to which a constant can be added.

#include <cmath>
#include <limits>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/detail/reduce.hpp"
#include "cementite/fem/linalg/detail/rows.hpp"
#include "cementite/fem/solvers/detail/checks.hpp"

namespace cementite::detail {
namespace {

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

// For each row, the lowest row of this rank that entries other than zero connect it with.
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

// Gives the number n_owned to all bodies that reach another rank. Taking them for one may hide a
// floating body, but never makes one up.
template <class T>
void merge_shared(const CsrMatrix<T>& K, const DeviceArray<Index>& bodies) {
  const IndexMap& map = *K.map();
  const ExecutionSpace& space = map.context().space();
  const Index n = map.n_owned();
  const auto matrix = K.view();
  const auto linked = allocate_filled<float>(space, "Cementite::solve::linked", map.n_local());
  for_each(
      space, "Cementite::solve::find_links", n, KOKKOS_LAMBDA(Index i) {
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (j >= n && matrix.values[at] != 0) linked(i) = linked(j) = 1;
        });
      });
  map.accumulate(linked);  // a row may be read from afar and read nothing there itself
  const auto shared = allocate_filled<Index>(space, "Cementite::solve::shared", n);
  for_each(
      space, "Cementite::solve::find_shared", n, KOKKOS_LAMBDA(Index i) {
        if (linked(i) != 0) shared(bodies(i)) = 1;
      });
  for_each(
      space, "Cementite::solve::merge_shared", n, KOKKOS_LAMBDA(Index i) {
        if (shared(bodies(i)) != 0) bodies(i) = n;
      });
}

// For each body, whether its row sums stand out from rounding; empty if all do. One row well above
// rounding holds a body, as next to a Dirichlet value. So do many rows barely above it, as under
// weak convection, since in their total the rounding errors largely cancel.
template <class T>
DeviceArray<Index> find_held(const IndexMap& map, const DeviceArray<Row>& rows,
                             const DeviceArray<Index>& bodies) {
  const double row_limit = row_noise<T>;
  const double body_limit = body_noise<T>;
  const ExecutionSpace& space = map.context().space();
  const Index n = map.n_owned();
  const auto held = allocate_filled<Index>(space, "Cementite::solve::held", GlobalIndex{n} + 1);
  const auto [shared_holds, shared_sum, shared_magnitude] = sums_over<3>(
      map, "Cementite::solve::hold_bodies", KOKKOS_LAMBDA(Index i, double* sums) {
        const bool holds = abs(rows(i).sum) > row_limit * rows(i).magnitude;
        if (holds) held(bodies(i)) = 1;
        if (bodies(i) < n) return;
        sums[0] += holds ? 1 : 0;
        sums[1] += rows(i).sum;
        sums[2] += rows(i).magnitude;
      });
  const bool shared_held = shared_holds > 0 || std::abs(shared_sum) > body_limit * shared_magnitude;
  Kokkos::deep_copy(space, Kokkos::subview(held, std::pair<GlobalIndex, GlobalIndex>(n, n + 1LL)),
                    shared_held ? 1 : 0);
  const GlobalIndex doubtful = first_where(
      map, "Cementite::solve::find_doubtful",
      KOKKOS_LAMBDA(Index i) { return held(bodies(i)) == 0; });
  if (doubtful < 0) return {};

  const auto sums = allocate_filled<double>(space, "Cementite::solve::body_sums", n);
  const auto magnitudes = allocate_filled<double>(space, "Cementite::solve::body_magnitudes", n);
  for_each(
      space, "Cementite::solve::sum_bodies", n, KOKKOS_LAMBDA(Index i) {
        if (bodies(i) == n || held(bodies(i)) != 0) return;
        Kokkos::atomic_add(&sums(bodies(i)), rows(i).sum);
        Kokkos::atomic_add(&magnitudes(bodies(i)), rows(i).magnitude);
      });
  for_each(
      space, "Cementite::solve::hold_weakly", n, KOKKOS_LAMBDA(Index i) {
        if (abs(sums(i)) > body_limit * magnitudes(i)) held(i) = 1;
      });
  return held;
}

// The rows of the body that holds row `first`, which is its lowest.
GlobalIndex count_rows(const IndexMap& map, const DeviceArray<Index>& bodies, GlobalIndex first) {
  const Index n = map.n_owned();
  const GlobalIndex local = first - map.first_owned();
  const bool shared = first_where(
                          map, "Cementite::solve::find_body",
                          KOKKOS_LAMBDA(Index i) { return i == local && bodies(i) == n; }) >= 0;
  const GlobalIndex body = shared ? n : local < n ? local : -1;
  const auto count = sums_over<1>(
      map, "Cementite::solve::count_rows",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += bodies(i) == body ? 1 : 0; });
  return static_cast<GlobalIndex>(count[0]);
}

}  // namespace

template <class T>
std::optional<Failure> find_floating_body(const LinearOperator<T>& K, const DeviceArray<Row>& rows,
                                          int n_declared) {
  const IndexMap& map = *K.map();
  const Index n = map.n_owned();
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
  const DeviceArray<Index> bodies =
      matrix ? find_bodies(*matrix)
             : allocate_filled<Index>(map.context().space(), "Cementite::solve::bodies", n, n);
  if (matrix && map.communicator().size() > 1) merge_shared(*matrix, bodies);
  const DeviceArray<Index> held = find_held<T>(map, rows, bodies);
  if (held.size() == 0) return std::nullopt;

  const auto [n_local, shared_rows] = sums_over<2>(
      map, "Cementite::solve::count_floating", KOKKOS_LAMBDA(Index i, double* sums) {
        if (held(bodies(i)) != 0) return;
        sums[0] += bodies(i) == i ? 1 : 0;
        sums[1] += bodies(i) == n ? 1 : 0;
      });
  const auto n_floating = static_cast<GlobalIndex>(n_local) + (shared_rows > 0 ? 1 : 0);
  if (n_floating <= n_declared) return std::nullopt;
  if (n_declared > 0) {
    return Failure{Stop::singular,
                   text("no boundary condition fixes ", n_floating,
                        " disconnected bodies, but the declared null space has the dimension ",
                        n_declared, "; give set_null_space the vectors of each body")};
  }
  const GlobalIndex first = first_where(
      map, "Cementite::solve::find_floating",
      KOKKOS_LAMBDA(Index i) { return held(bodies(i)) == 0; });
  const GlobalIndex size = count_rows(map, bodies, first);
  const std::string what = size == map.n_global()
                               ? "the solution"
                               : text("the solution on a disconnected body (", size, " of ",
                                      map.n_global(), " dofs, the first being ", first, ")");
  return Failure{
      Stop::singular,
      text("no boundary condition fixes ", what,
           ": any constant can be added to it, so the system is singular; add a Dirichlet or "
           "convection condition, or declare the null space",
           std::is_same_v<T, float> ? ", or use double precision if it has a very weak one" : "")};
}

template std::optional<Failure> find_floating_body(const LinearOperator<float>&,
                                                   const DeviceArray<Row>&, int);
template std::optional<Failure> find_floating_body(const LinearOperator<double>&,
                                                   const DeviceArray<Row>&, int);

}  // namespace cementite::detail
