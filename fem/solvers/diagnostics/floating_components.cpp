// Detects floating bodies: connected components of K's graph whose rows sum to zero. No boundary
// condition fixes such a component, so a constant on it is a null vector and K is singular.
//
// Each part labels its own rows by union-find. The labels are then merged across parts on the host.

#include <cmath>
#include <map>
#include <set>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/union_find.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// Starts the union-find with each row's lowest neighbour as its parent, which leaves few trees.
DeviceArray<Index> initial_parents(const ExecutionSpace& space,
                                   const DeviceArray<RowStatistics>& rows, Index n) {
  auto parents = allocate<Index>(space, "Cementite::solve::parents", n);
  for_each(
      space, "Cementite::solve::initial_parents", n,
      KOKKOS_LAMBDA(Index i) { parents(i) = rows(i).lowest; });
  return parents;
}

// Merges the trees along all nonzero entries between owned rows.
template <class T>
void join_trees(const CsrMatrix<T>& K, const DeviceUnionFind& forest) {
  const Index n = K.map()->n_owned();
  const auto matrix = K.view();
  for_each(
      K.context().space(), "Cementite::solve::join_trees", n, KOKKOS_LAMBDA(Index i) {
        const Index root = forest.root(i);
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          // Most neighbours already hang from the same root, which spares reading their values.
          if (j < n && forest.parents[j] != root && matrix.values[at] != 0) forest.join(i, j);
        });
      });
}

// Labels each row with the root of its tree, which is the tree's lowest row.
void label_components(const IndexMap& map, const DeviceUnionFind& forest,
                      const DeviceArray<Index>& components) {
  for_each(
      map.context().space(), "Cementite::solve::label_components", map.n_owned(),
      KOKKOS_LAMBDA(Index i) { components(i) = forest.root(i); });
}

// An edge of K's graph between two parts. It holds the global labels of the two local components,
// the pieces, that it joins.
struct CrossPartEdge {
  GlobalIndex own, other;
};

// Returns one edge for each nonzero entry in a ghost column.
template <class T>
std::vector<CrossPartEdge> find_cross_part_edges(const CsrMatrix<T>& K,
                                                 const DeviceArray<Index>& components) {
  const IndexMap& map = *K.pattern()->column_map();
  if (map.communicator().size() == 1) return {};
  const ExecutionSpace& space = map.context().space();
  const char* label = "Cementite::solve::cross_part_edges";
  const Index n = map.n_owned();
  const GlobalIndex first = map.first_owned();
  const auto matrix = K.view();
  const auto labels = allocate<GlobalIndex>(space, label, map.n_local());
  const auto starts = allocate_filled<GlobalIndex>(space, label, n);
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index i) {
        labels(i) = first + components(i);
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (j >= n && matrix.values[at] != 0) ++starts(i);
        });
      });
  map.update_ghosts(labels);
  const auto edges = allocate<CrossPartEdge>(space, label, exclusive_scan(space, starts));
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index i) {
        for_each_entry(matrix.pattern, i, [&](Index j, GlobalIndex at) {
          if (j >= n && matrix.values[at] != 0) edges(starts(i)++) = {labels(i), labels(j)};
        });
      });
  return to_host(space, edges);
}

// The connected components that span several parts. Every part gathers all edges between pieces,
// and numbers these components alike.
class DistributedComponents {
 public:
  DistributedComponents(const IndexMap& map, const std::vector<CrossPartEdge>& edges) : map_(map) {
    std::set<std::pair<GlobalIndex, GlobalIndex>> distinct;
    for (const CrossPartEdge& edge : edges) distinct.emplace(edge.own, edge.other);
    std::vector<CrossPartEdge> own;
    own.reserve(distinct.size());
    for (const auto& [a, b] : distinct) own.push_back({a, b});
    for (const CrossPartEdge& edge : gather_to_all(map.communicator(), std::move(own))) {
      const GlobalIndex a = lowest(edge.own);
      const GlobalIndex b = lowest(edge.other);
      parents_[std::max(a, b)] = std::min(a, b);
    }
    std::map<GlobalIndex, std::size_t> numbers;
    for (const auto& entry : parents_) {
      const GlobalIndex component = lowest(entry.first);
      const std::size_t number = numbers.try_emplace(component, numbers.size()).first->second;
      if (!map.owns(entry.first)) continue;
      pieces_.push_back(static_cast<Index>(entry.first - map.first_owned()));
      components_.push_back(number);
      is_lowest_.push_back(component == entry.first);
    }
    count_ = numbers.size();
  }

  // Sums `values`, an array [owned row] with each piece's value at its label, over the pieces of
  // each component. Every piece gets the sum. If `once` is set, only the lowest does, and the rest
  // get 0.
  template <class T>
  void add_up(const DeviceArray<T>& values, bool once) const {
    if (count_ == 0) return;
    const ExecutionSpace& space = map_.context().space();
    const char* label = "Cementite::solve::pieces";
    const auto pieces = to_device(space, label, pieces_);
    std::vector<T> own = to_host(space, take_rows(space, values, 1, pieces));
    std::vector<double> sums(count_);
    for (std::size_t k = 0; k < own.size(); ++k) sums[components_[k]] += own[k];
    map_.communicator().sum(sums);
    for (std::size_t k = 0; k < own.size(); ++k) {
      own[k] = static_cast<T>(once && !is_lowest_[k] ? 0 : sums[components_[k]]);
    }
    const auto results = to_device(space, label, own);
    for_each(
        space, label, std::ssize(own), KOKKOS_LAMBDA(Index k) { values(pieces(k)) = results(k); });
  }

 private:
  // Returns the root of a piece in the union-find over pieces.
  GlobalIndex lowest(GlobalIndex piece) {
    GlobalIndex root = parents_.try_emplace(piece, piece).first->second;
    while (parents_[root] != root) root = parents_[root];
    return parents_[piece] = root;
  }

  const IndexMap& map_;
  std::map<GlobalIndex, GlobalIndex> parents_;
  std::size_t count_ = 0;
  std::vector<Index> pieces_;            // [own piece]: its label, as a local row
  std::vector<std::size_t> components_;  // [own piece]: the number of its component
  std::vector<bool> is_lowest_;          // [own piece]: whether it is its component's lowest
};

// Marks the components that have a row whose sum is well above rounding, as next to a Dirichlet
// condition.
template <class T>
void mark_supported(const IndexMap& map, const DeviceArray<RowStatistics>& rows,
                    const DeviceArray<Index>& components, const DeviceArray<Index>& supported) {
  const double limit = row_noise<T>;
  for_each(
      map.context().space(), "Cementite::solve::mark_supported", map.n_owned(),
      KOKKOS_LAMBDA(Index i) {
        if (abs(rows(i).sum) > limit * rows(i).magnitude) supported(components(i)) = 1;
      });
}

// Returns an array [owned row] with the number of rows of each floating component at its lowest
// row, and 0 elsewhere. An unmarked component still counts as supported if the total of its row
// sums is above rounding, as under weak convection: rounding errors largely cancel in that total.
template <class T>
DeviceArray<double> floating_sizes(const IndexMap& map, const DeviceArray<RowStatistics>& rows,
                                   const DeviceArray<Index>& components,
                                   const DeviceArray<Index>& supported,
                                   const DistributedComponents& distributed) {
  const double limit = total_noise<T>;
  const ExecutionSpace& space = map.context().space();
  const Index n = map.n_owned();
  const auto sums = allocate_filled<double>(space, "Cementite::solve::component_sums", n);
  const auto magnitudes =
      allocate_filled<double>(space, "Cementite::solve::component_magnitudes", n);
  auto sizes = allocate_filled<double>(space, "Cementite::solve::component_sizes", n);
  for_each(
      space, "Cementite::solve::sum_components", n, KOKKOS_LAMBDA(Index i) {
        if (supported(components(i)) != 0) return;
        Kokkos::atomic_add(&sums(components(i)), rows(i).sum);
        Kokkos::atomic_add(&magnitudes(components(i)), rows(i).magnitude);
        Kokkos::atomic_add(&sizes(components(i)), 1.0);
      });
  for (const auto& values : {sums, magnitudes, sizes}) distributed.add_up(values, true);
  for_each(
      space, "Cementite::solve::weak_supports", n, KOKKOS_LAMBDA(Index i) {
        if (abs(sums(i)) > limit * magnitudes(i)) sizes(i) = 0;
      });
  return sizes;
}

bool all_supported(const IndexMap& map, const DeviceArray<Index>& components,
                   const DeviceArray<Index>& supported) {
  return first_where(
             map, "Cementite::solve::find_loose",
             KOKKOS_LAMBDA(Index i) { return supported(components(i)) == 0; }) < 0;
}

// Returns the `floating_sizes`, or nothing if every component is marked as supported. An operator
// with no stored entries counts as one component.
template <class T>
std::optional<DeviceArray<double>> find_floating_sizes(const LinearOperator<T>& K,
                                                       const DeviceArray<RowStatistics>& rows) {
  const IndexMap& map = *K.map();
  const ExecutionSpace& space = map.context().space();
  const auto components =
      allocate_filled<Index>(space, "Cementite::solve::components", map.n_owned());
  const auto supported =
      allocate_filled<Index>(space, "Cementite::solve::supported", map.n_owned());
  std::vector<CrossPartEdge> edges;
  if (const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K)) {
    const auto parents = initial_parents(space, rows, map.n_owned());
    const DeviceUnionFind forest{parents.data()};
    // Often each initial tree already has a support, which saves a pass over K.
    label_components(map, forest, components);
    mark_supported<T>(map, rows, components, supported);
    if (all_supported(map, components, supported)) return std::nullopt;
    join_trees(*matrix, forest);
    label_components(map, forest, components);
    edges = find_cross_part_edges(*matrix, components);
  } else if (map.n_owned() > 0) {
    edges = {{map.first_owned(), 0}};
  }
  const DistributedComponents distributed(map, edges);
  mark_supported<T>(map, rows, components, supported);
  distributed.add_up(supported, false);
  if (all_supported(map, components, supported)) return std::nullopt;
  return floating_sizes<T>(map, rows, components, supported, distributed);
}

}  // namespace

template <class T>
std::optional<Failure> find_floating_component(const LinearOperator<T>& K,
                                               const DeviceArray<RowStatistics>& rows,
                                               int n_declared) {
  const IndexMap& map = *K.map();
  const auto floating = find_floating_sizes(K, rows);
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

template std::optional<Failure> find_floating_component(const LinearOperator<float>&,
                                                        const DeviceArray<RowStatistics>&, int);
template std::optional<Failure> find_floating_component(const LinearOperator<double>&,
                                                        const DeviceArray<RowStatistics>&, int);

}  // namespace cementite::detail
