// Each part finds the partners of the mirror nodes that it owns.

#include "cementite/fem/dofs/multi_point/periodic_pairs.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"

namespace cementite::detail {

double reach_of(const NodesInSpace& mirror, const NodesInSpace& image, double tolerance) {
  BoundingBox box = mirror.box;
  box.include({image.box.lower, image.box.upper});
  return tolerance * box.diagonal();
}

NodesInSpace side_of(const FieldNodes& nodes, const std::string& set,
                     const DeviceArray<Index>& list) {
  std::vector<HostPoint> points = nodes.points(list);
  const auto box = common_box(nodes.ranks(), points);
  if (!box) nodes.refuse(text("names '", set, "', which is empty; give it members"));
  return {std::move(points), nodes.global_first_dofs(list), *box};
}

void refuse_if_any(const FieldNodes& nodes, const std::string& complaint) {
  const auto lengths = nodes.ranks().all_gather(std::ssize(complaint));
  const auto first = std::ranges::find_if(lengths, [](GlobalIndex n) { return n > 0; });
  if (first == lengths.end()) return;
  const bool speaks = first - lengths.begin() == nodes.ranks().rank();
  nodes.refuse(nodes.ranks().concatenate(speaks ? complaint : std::string()));
}

std::vector<HostPoint> mapped_points(const FieldNodes& nodes, const PeriodicPair& pair,
                                     const NodesInSpace& mirror, const NodesInSpace& image,
                                     int dim) {
  std::vector<HostPoint> result = mirror.points;
  if (pair.map.size == 0) {
    for (HostPoint& x : result) {
      for (int d = 0; d < dim; ++d) x[d] += image.box.lower[d] - mirror.box.lower[d];
    }
    return result;
  }
  if (!pair.map.function || pair.map.takes_time || pair.map.size < dim ||
      pair.map.dimension < dim) {
    nodes.refuse(text("has a map from '", pair.mirror, "' that is no function from a Vec<", dim,
                      "> to a Vec<", dim, ">; give one, or none for a translation"));
  }
  const std::vector<double> mapped = nodes.evaluate(pair.map, mirror.points, 0);
  for (std::size_t i = 0; i < result.size(); ++i) {
    std::copy_n(&mapped[i * pair.map.size], dim, result[i].data());
  }
  return result;
}

std::vector<MatchedNode> match_sides(const FieldNodes& nodes, const PeriodicPair& pair,
                                     const NodesInSpace& mirror, const NodesInSpace& image,
                                     double tolerance) {
  const int dim = nodes.dofs().grid().dimension();
  const double reach = reach_of(mirror, image, tolerance);
  const std::vector<HostPoint> wanted = mapped_points(nodes, pair, mirror, image, dim);
  std::vector<MatchedNode> partners = nearest_nodes(nodes.ranks(), wanted, image, reach);
  const MatchingFaults faults =
      find_faults(OwnedRanges(nodes.ranks(), nodes.dofs().map()->n_owned()), partners, image);
  const char* remedy =
      nodes.dofs().grid().state().forest
          ? "; add the periodic condition to a handler on the grid before it is first adapted, so "
            "that adapt refines both sides alike"
          : "; mesh both sides alike, give the pair a map, or change the tolerance";
  std::string complaint;
  for (std::size_t i = 0; i < partners.size() && complaint.empty(); ++i) {
    if (partners[i].first_dof >= 0 && !faults.repeated[i]) continue;
    complaint =
        text("finds no partner for the node at ", describe_point(mirror.points[i], dim), " of '",
             pair.mirror, "': '", pair.image, "' has no ", faults.repeated[i] ? "second " : "",
             "node within ", reach, " of ", describe_point(wanted[i], dim), remedy);
  }
  refuse_if_any(nodes, complaint);
  for (std::size_t i = 0; i < image.points.size() && complaint.empty(); ++i) {
    if (!faults.left_out[i]) continue;
    complaint = text("finds no partner in '", pair.mirror, "' for the node at ",
                     describe_point(image.points[i], dim), " of '", pair.image, "'", remedy);
  }
  refuse_if_any(nodes, complaint);
  return partners;
}

std::vector<double> checked_rotation(const FieldNodes& nodes, const PeriodicPair& pair, int n) {
  std::vector<double> R = pair.rotation.entries;
  if (R.empty()) {
    for (int k = 0; k < n * n; ++k) R.push_back(k / n == k % n ? 1 : 0);
  } else if (pair.rotation.size != n) {
    nodes.refuse(text("rotates ", n, " components by a Tensor<", pair.rotation.size,
                      ">; give a Tensor<", n, ">"));
  }
  for (double& entry : R) {
    if (!std::isfinite(entry)) nodes.refuse(text("has ", entry, " in its rotation"));
    if (std::abs(entry) < 1e-14) entry = 0;
  }
  return R;
}

}  // namespace cementite::detail
