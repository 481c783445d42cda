// Recursive coordinate bisection, and the interface to METIS.

#include "cementite/parallel/partition/partitioners.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cementite/core/error.hpp"

#ifdef CEMENTITE_HAVE_METIS
#include <metis.h>
#endif

namespace cementite::detail {
namespace {

// Validates the weights, and scales them so that the largest is 1. All are 1 if none are given.
std::vector<double> checked_weights(std::span<const double> weights, std::size_t count,
                                    int n_parts) {
  if (n_parts < 1)
    throw InputError(text("cannot partition into ", n_parts, " parts; give 1 or more"));
  if (weights.empty()) return std::vector<double>(count, 1.0);
  if (weights.size() != count) {
    throw InputError(text("there are ", weights.size(), " weights for ", count,
                          " items to partition; give one for each, or none"));
  }
  for (std::size_t k = 0; k < count; ++k) {
    if (weights[k] > 0 && std::isfinite(weights[k])) continue;
    throw InputError(text("weight ", k, " is ", weights[k], ", but must be positive and finite"));
  }
  std::vector<double> scaled(weights.begin(), weights.end());
  const double largest = *std::ranges::max_element(scaled);
  for (double& weight : scaled) weight /= largest;
  return scaled;
}

// Recursive coordinate bisection. Each step splits the items across the longest side of their
// bounding box, in the ratio of the numbers of parts on the two sides.
struct Bisection {
  std::span<const double> points;  // [point][dimension]
  std::size_t dimension;
  std::vector<double> weights;
  std::vector<int> parts;

  [[nodiscard]] double weight_of(std::span<const Index> items) const {
    return std::accumulate(items.begin(), items.end(), 0.0,
                           [&](double sum, Index item) { return sum + weights[item]; });
  }

  [[nodiscard]] std::size_t longest_axis(std::span<const Index> items) const {
    std::vector<double> lengths(dimension);
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      const auto x = [&](Index item) { return points[item * dimension + axis]; };
      const auto [low, high] = std::ranges::minmax(items, {}, x);
      lengths[axis] = x(high) - x(low);
    }
    return std::ranges::max_element(lengths) - lengths.begin();
  }

  // A weighted quickselect. Moves the items with the lowest coordinates to the front, as many as
  // come nearest to the total weight `wanted`, and returns their number. Equal coordinates are
  // ordered by item number, so the result is deterministic.
  [[nodiscard]] std::size_t select(std::span<Index> items, double wanted) const {
    const std::size_t axis = longest_axis(items);
    const auto key = [&](Index item) { return std::pair(points[item * dimension + axis], item); };
    std::size_t taken = 0;
    for (std::span<Index> undecided = items; !undecided.empty();) {
      const std::size_t middle = undecided.size() / 2;
      std::ranges::nth_element(undecided, undecided.begin() + middle, {}, key);
      const double below = weight_of(undecided.first(middle));
      if (below + weights[undecided[middle]] / 2 > wanted) {
        undecided = undecided.first(middle);
      } else {
        wanted -= below + weights[undecided[middle]];
        taken += middle + 1;
        undecided = undecided.subspan(middle + 1);
      }
    }
    return taken;
  }

  void bisect(std::span<Index> items, int first_part, int n_parts) {
    if (n_parts == 1 || items.empty()) {
      for (const Index item : items) parts[item] = first_part;
      return;
    }
    const int n_lower = n_parts / 2;
    const std::size_t count = select(items, weight_of(items) * n_lower / n_parts);
    bisect(items.first(count), first_part, n_lower);
    bisect(items.subspan(count), first_part + n_lower, n_parts - n_lower);
  }
};

#ifdef CEMENTITE_HAVE_METIS
constexpr bool have_metis = true;

std::vector<int> call_metis(std::span<const GlobalIndex> offsets, std::span<const Index> neighbors,
                            int n_parts, const std::vector<double>& weights) {
  if (offsets.back() > std::numeric_limits<idx_t>::max()) {
    throw InputError(text("the graph has ", offsets.back(), " edges, which this METIS cannot ",
                          "count; use the geometric partition"));
  }
  std::vector<idx_t> starts(offsets.begin(), offsets.end());
  std::vector<idx_t> ends(neighbors.begin(), neighbors.end());
  ends.push_back(0);  // so that data() is not null for a graph with no edges
  // METIS takes integer weights, whose sum must fit in 32 bits.
  const double scale = std::min(1000.0, 5e8 / std::accumulate(weights.begin(), weights.end(), 0.0));
  std::vector<idx_t> integer_weights(weights.size());
  std::ranges::transform(weights, integer_weights.begin(),
                         [&](double w) { return static_cast<idx_t>(std::ceil(w * scale)); });
  auto n_vertices = static_cast<idx_t>(weights.size());
  idx_t n_weights = 1;
  idx_t count = n_parts;
  idx_t cut_edges = 0;
  std::vector<idx_t> parts(weights.size());
  const int status = METIS_PartGraphKway(&n_vertices, &n_weights, starts.data(), ends.data(),
                                         integer_weights.data(), nullptr, nullptr, &count, nullptr,
                                         nullptr, nullptr, &cut_edges, parts.data());
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) throw Error("METIS has failed; use the geometric partition");
  return {parts.begin(), parts.end()};
}
#else
constexpr bool have_metis = false;

std::vector<int> call_metis(std::span<const GlobalIndex>, std::span<const Index>, int,
                            const std::vector<double>&) {
  return {};
}
#endif

void check_graph(std::span<const GlobalIndex> offsets, std::span<const Index> neighbors) {
  if (offsets.empty() || offsets[0] != 0 || offsets.back() != std::ssize(neighbors) ||
      !std::ranges::is_sorted(offsets)) {
    throw InputError("the graph's offsets must rise from 0 to the number of its neighbours");
  }
  const GlobalIndex n = std::ssize(offsets) - 1;
  const auto of = [&](GlobalIndex v) {
    return neighbors.subspan(offsets[v], offsets[v + 1] - offsets[v]);
  };
  for (GlobalIndex v = 0; v < n; ++v) {
    for (const Index other : of(v)) {
      if (other >= 0 && other < n && other != v && std::ranges::count(of(other), v) == 1) continue;
      throw InputError(text("vertex ", v, " of the graph has the neighbour ", other,
                            ", which must be another vertex that lists it once in turn"));
    }
  }
}

}  // namespace

std::vector<int> partition_points(std::span<const double> points, int dimension, int n_parts,
                                  std::span<const double> weights) {
  if (dimension < 1 || points.size() % dimension != 0 ||
      !std::ranges::all_of(points, [](double x) { return std::isfinite(x); })) {
    throw InputError(text("the points to partition need ", dimension, " finite coordinates each"));
  }
  const std::size_t count = points.size() / dimension;
  Bisection bisection{points, static_cast<std::size_t>(dimension),
                      checked_weights(weights, count, n_parts), std::vector<int>(count)};
  std::vector<Index> items(count);
  std::iota(items.begin(), items.end(), 0);
  bisection.bisect(items, 0, n_parts);
  return std::move(bisection.parts);
}

bool has_metis() { return have_metis; }

std::vector<int> partition_graph(std::span<const GlobalIndex> offsets,
                                 std::span<const Index> neighbors, int n_parts,
                                 std::span<const double> weights) {
  if (!has_metis()) {
    throw InputError(
        "this build of Cementite has no METIS; use the geometric partition, or install "
        "libmetis-dev and build again");
  }
  check_graph(offsets, neighbors);
  const std::size_t count = offsets.size() - 1;
  const std::vector<double> scaled = checked_weights(weights, count, n_parts);
  // METIS crashes on one part, and prints warnings about parts with very few vertices. In those
  // cases the vertices are split into consecutive ranges instead.
  if (n_parts > 1 && count >= std::size_t{8} * n_parts) {
    return call_metis(offsets, neighbors, n_parts, scaled);
  }
  std::vector<double> line(count);
  std::iota(line.begin(), line.end(), 0.0);
  return partition_points(line, 1, n_parts, scaled);
}

}  // namespace cementite::detail
