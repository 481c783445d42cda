// Finds connected sets of rows to which a constant can be added.

#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/diagnostics/union_find.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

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

// Two rows, by their global numbers, that name pieces of one body on different parts.
struct Seam {
  GlobalIndex own, other;
};

template <class T>
std::vector<Seam> find_seams(const CsrMatrix<T>& K, const DeviceArray<Index>& bodies) {
  const IndexMap& map = *K.pattern()->column_map();
  if (map.communicator().size() == 1) return {};
  const ExecutionSpace& space = map.context().space();
  const char* label = "Cementite::solve::seams";
  const Index n = map.n_owned();
  const GlobalIndex first = map.first_owned();
  const auto matrix = K.view();
  const auto names = allocate<GlobalIndex>(space, label, map.n_local());
  const auto starts = allocate_filled<GlobalIndex>(space, label, n);
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index i) {
        names(i) = first + bodies(i);
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (j >= n && matrix.values[at] != 0) ++starts(i);
        });
      });
  map.update_ghosts(names);
  const auto seams = allocate<Seam>(space, label, exclusive_scan(space, starts));
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index i) {
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (j >= n && matrix.values[at] != 0) seams(starts(i)++) = {names(i), names(j)};
        });
      });
  return to_host(space, seams);
}

// The bodies that lie on several parts. Every part knows them all.
class SplitBodies {
 public:
  SplitBodies(const IndexMap& map, const std::vector<Seam>& seams) : map_(map) {
    std::set<std::pair<GlobalIndex, GlobalIndex>> distinct;
    for (const Seam& seam : seams) distinct.emplace(seam.own, seam.other);
    std::vector<Seam> own;
    own.reserve(distinct.size());
    for (const auto& [a, b] : distinct) own.push_back({a, b});
    for (const Seam& seam : gather_to_all(map.communicator(), std::move(own))) {
      const GlobalIndex a = lowest(seam.own);
      const GlobalIndex b = lowest(seam.other);
      parents_[std::max(a, b)] = std::min(a, b);
    }
    std::map<GlobalIndex, std::size_t> numbers;
    for (const auto& entry : parents_) {
      const GlobalIndex body = lowest(entry.first);
      const std::size_t number = numbers.try_emplace(body, numbers.size()).first->second;
      if (!map.owns(entry.first)) continue;
      pieces_.push_back(static_cast<Index>(entry.first - map.first_owned()));
      bodies_.push_back(number);
      leads_.push_back(body == entry.first);
    }
    count_ = numbers.size();
  }

  // Adds up the values of each body's pieces, in an array by row. Each piece gets the sum or, if
  // `once`, all but the lowest get 0.
  template <class T>
  void add_up(const DeviceArray<T>& values, bool once) const {
    if (count_ == 0) return;
    const ExecutionSpace& space = map_.context().space();
    const char* label = "Cementite::solve::pieces";
    const auto pieces = to_device(space, label, pieces_);
    std::vector<T> own = to_host(space, take_rows(space, values, 1, pieces));
    std::vector<double> sums(count_);
    for (std::size_t k = 0; k < own.size(); ++k) sums[bodies_[k]] += own[k];
    map_.communicator().sum(sums);
    for (std::size_t k = 0; k < own.size(); ++k) {
      own[k] = static_cast<T>(once && !leads_[k] ? 0 : sums[bodies_[k]]);
    }
    const auto results = to_device(space, label, own);
    for_each(
        space, label, std::ssize(own), KOKKOS_LAMBDA(Index k) { values(pieces(k)) = results(k); });
  }

 private:
  GlobalIndex lowest(GlobalIndex piece) {
    GlobalIndex root = parents_.try_emplace(piece, piece).first->second;
    while (parents_[root] != root) root = parents_[root];
    return parents_[piece] = root;
  }

  const IndexMap& map_;
  std::map<GlobalIndex, GlobalIndex> parents_;
  std::size_t count_ = 0;
  std::vector<Index> pieces_;  // this part's, by the rows that name them
  std::vector<std::size_t> bodies_;
  std::vector<bool> leads_;
};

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
// the rounding errors largely cancel. Returns the rows of each other body, at its lowest row.
template <class T>
DeviceArray<double> floating_sizes(const IndexMap& map, const DeviceArray<Row>& rows,
                                   const DeviceArray<Index>& bodies, const DeviceArray<Index>& held,
                                   const SplitBodies& split) {
  const double limit = body_noise<T>;
  const ExecutionSpace& space = map.context().space();
  const Index n = map.n_owned();
  const auto sums = allocate_filled<double>(space, "Cementite::solve::body_sums", n);
  const auto magnitudes = allocate_filled<double>(space, "Cementite::solve::body_magnitudes", n);
  auto sizes = allocate_filled<double>(space, "Cementite::solve::body_sizes", n);
  for_each(
      space, "Cementite::solve::sum_bodies", n, KOKKOS_LAMBDA(Index i) {
        if (held(bodies(i)) != 0) return;
        Kokkos::atomic_add(&sums(bodies(i)), rows(i).sum);
        Kokkos::atomic_add(&magnitudes(bodies(i)), rows(i).magnitude);
        Kokkos::atomic_add(&sizes(bodies(i)), 1.0);
      });
  for (const auto& values : {sums, magnitudes, sizes}) split.add_up(values, true);
  for_each(
      space, "Cementite::solve::hold_weakly", n, KOKKOS_LAMBDA(Index i) {
        if (abs(sums(i)) > limit * magnitudes(i)) sizes(i) = 0;
      });
  return sizes;
}

bool all_held(const IndexMap& map, const DeviceArray<Index>& bodies,
              const DeviceArray<Index>& held) {
  return first_where(
             map, "Cementite::solve::find_loose",
             KOKKOS_LAMBDA(Index i) { return held(bodies(i)) == 0; }) < 0;
}

// As `floating_sizes`, or nothing if all is held firmly. An operator with no entries is taken for
// one body.
template <class T>
std::optional<DeviceArray<double>> survey_bodies(const LinearOperator<T>& K,
                                                 const DeviceArray<Row>& rows) {
  const IndexMap& map = *K.map();
  const ExecutionSpace& space = map.context().space();
  const auto bodies = allocate_filled<Index>(space, "Cementite::solve::bodies", map.n_owned());
  const auto held = allocate_filled<Index>(space, "Cementite::solve::held", map.n_owned());
  std::vector<Seam> seams;
  if (const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K)) {
    const auto parents = plant_trees(space, rows, map.n_owned());
    const Forest forest{parents.data()};
    // Often each tree is held by itself, which spares a pass over K.
    name_bodies(map, forest, bodies);
    hold_firmly<T>(map, rows, bodies, held);
    if (all_held(map, bodies, held)) return std::nullopt;
    join_trees(*matrix, forest);
    name_bodies(map, forest, bodies);
    seams = find_seams(*matrix, bodies);
  } else if (map.n_owned() > 0) {
    seams = {{map.first_owned(), 0}};
  }
  const SplitBodies split(map, seams);
  hold_firmly<T>(map, rows, bodies, held);
  split.add_up(held, false);
  if (all_held(map, bodies, held)) return std::nullopt;
  return floating_sizes<T>(map, rows, bodies, held, split);
}

}  // namespace

template <class T>
std::optional<Failure> find_floating_body(const LinearOperator<T>& K, const DeviceArray<Row>& rows,
                                          int n_declared) {
  const IndexMap& map = *K.map();
  const auto floating = survey_bodies(K, rows);
  if (!floating) return std::nullopt;
  const double* sizes = floating->data();
  const auto n_floating = static_cast<GlobalIndex>(sums_over<1>(
      map, "Cementite::solve::count_floating",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += sizes[i] > 0 ? 1 : 0; })[0]);
  if (n_floating <= n_declared) return std::nullopt;
  if (n_declared > 0) {
    return Failure{Stop::singular,
                   text("no boundary condition fixes ", n_floating,
                        " disconnected bodies, but the declared null space has the dimension ",
                        n_declared, "; give set_null_space the vectors of each body")};
  }
  const GlobalIndex first = first_where(
      map, "Cementite::solve::find_floating", KOKKOS_LAMBDA(Index i) { return sizes[i] > 0; });
  const double own =
      map.owns(first) ? read(map.context().space(), *floating, first - map.first_owned()) : 0;
  const auto size = static_cast<GlobalIndex>(map.communicator().sum(own));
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
