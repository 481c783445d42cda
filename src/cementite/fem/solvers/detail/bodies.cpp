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

// Starts each row under its lowest neighbour, which leaves few trees.
DeviceArray<Index> plant_trees(const ExecutionSpace& space, const DeviceArray<Row>& rows, Index n) {
  auto parents = allocate<Index>(space, "Cementite::solve::parents", n);
  for_each(
      space, "Cementite::solve::plant_trees", n,
      KOKKOS_LAMBDA(Index i) { parents(i) = rows(i).lowest; });
  return parents;
}

// Leaves one tree for each set of this rank's rows that entries other than zero connect.
template <class T>
void join_trees(const CsrMatrix<T>& K, const Forest& forest) {
  const Index n = K.map()->n_owned();
  const auto matrix = K.view();
  for_each(
      K.context().space(), "Cementite::solve::join_trees", n, KOKKOS_LAMBDA(Index i) {
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (j < n && matrix.values[at] != 0) forest.join(i, j);
        });
      });
}

// Names each row's body for the lowest row of its tree.
void name_bodies(const IndexMap& map, const Forest& forest, const DeviceArray<Index>& bodies) {
  for_each(
      map.context().space(), "Cementite::solve::name_bodies", map.n_owned(),
      KOKKOS_LAMBDA(Index i) { bodies(i) = forest.root(i); });
}

// Gives the number n_owned to all bodies that reach another rank. Taking them for one may hide a
// floating body, but never makes one up.
template <class T>
void merge_shared(const CsrMatrix<T>& K, const DeviceArray<Index>& bodies) {
  const IndexMap& map = *K.pattern()->column_map();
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

// Marks the bodies with a row whose sum is well above rounding, as next to a Dirichlet value.
template <class T>
void hold_firmly(const IndexMap& map, const DeviceArray<Row>& rows,
                 const DeviceArray<Index>& bodies, const DeviceArray<Index>& held) {
  const double limit = row_noise<T>;
  for_each(
      map.context().space(), "Cementite::solve::hold_firmly", map.n_owned(),
      KOKKOS_LAMBDA(Index i) {
        if (abs(rows(i).sum) > limit * rows(i).magnitude) held(bodies(i)) = 1;
      });
}

// Many rows barely above rounding hold a body too, as under weak convection, since in their total
// the rounding errors largely cancel.
template <class T>
void hold_weakly(const IndexMap& map, const DeviceArray<Row>& rows,
                 const DeviceArray<Index>& bodies, const DeviceArray<Index>& held) {
  const double limit = body_noise<T>;
  const ExecutionSpace& space = map.context().space();
  const Index n = map.n_owned();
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
        if (abs(sums(i)) > limit * magnitudes(i)) held(i) = 1;
      });
}

// Both tests for the body that the ranks share, on whose mark they must agree.
template <class T>
void hold_shared(const IndexMap& map, const DeviceArray<Row>& rows,
                 const DeviceArray<Index>& bodies, const DeviceArray<Index>& held) {
  const Index n = map.n_owned();
  const auto [marked, sum, magnitude] = sums_over<3>(
      map, "Cementite::solve::hold_shared", KOKKOS_LAMBDA(Index i, double* sums) {
        if (bodies(i) < n) return;
        sums[0] += held(n);
        sums[1] += rows(i).sum;
        sums[2] += rows(i).magnitude;
      });
  Kokkos::deep_copy(map.context().space(),
                    Kokkos::subview(held, std::pair<GlobalIndex, GlobalIndex>(n, n + 1LL)),
                    marked > 0 || std::abs(sum) > body_noise<T> * magnitude ? 1 : 0);
}

GlobalIndex first_loose_row(const IndexMap& map, const DeviceArray<Index>& bodies,
                            const DeviceArray<Index>& held) {
  return first_where(
      map, "Cementite::solve::find_loose", KOKKOS_LAMBDA(Index i) { return held(bodies(i)) == 0; });
}

// Fills in each row's body and which bodies are held. Returns the first row of one that is not, or
// -1. An operator with no entries is taken for one body.
template <class T>
GlobalIndex survey_bodies(const LinearOperator<T>& K, const DeviceArray<Row>& rows,
                          const DeviceArray<Index>& bodies, const DeviceArray<Index>& held) {
  const IndexMap& map = *K.map();
  const ExecutionSpace& space = map.context().space();
  if (const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K)) {
    const auto parents = plant_trees(space, rows, map.n_owned());
    const Forest forest{parents.data()};
    // Often each tree is held by itself, which spares a pass over K.
    name_bodies(map, forest, bodies);
    hold_firmly<T>(map, rows, bodies, held);
    if (first_loose_row(map, bodies, held) < 0) return -1;
    join_trees(*matrix, forest);
    name_bodies(map, forest, bodies);
    if (map.communicator().size() > 1) merge_shared(*matrix, bodies);
  } else {
    Kokkos::deep_copy(space, bodies, map.n_owned());
  }
  hold_firmly<T>(map, rows, bodies, held);
  hold_shared<T>(map, rows, bodies, held);
  if (first_loose_row(map, bodies, held) < 0) return -1;
  hold_weakly<T>(map, rows, bodies, held);
  return first_loose_row(map, bodies, held);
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
  const ExecutionSpace& space = map.context().space();
  const auto bodies = allocate<Index>(space, "Cementite::solve::bodies", n);
  const auto held = allocate_filled<Index>(space, "Cementite::solve::held", GlobalIndex{n} + 1);
  const GlobalIndex first = survey_bodies(K, rows, bodies, held);
  if (first < 0) return std::nullopt;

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
