// A rendezvous: space is cut into small cubes, which a hash deals out to the parts. A node goes to
// the part of its cube, and a query to the parts of all cubes in its reach.

#include "cementite/fem/dofs/multi_point/node_matching.hpp"

#include <cstdint>

namespace cementite::detail {
namespace {

class Rendezvous {
 public:
  // Cubes are wider than a query's reach, so that most queries go to one part.
  Rendezvous(const BoundingBox& box, double reach, int n_parts)
      : box_(box),
        width_(std::max({8 * reach, 1e-9 * box.diagonal(), 1e-300})),
        n_parts_(n_parts) {}

  // Sets `parts` to those whose cubes come within `reach` of x.
  void find_parts(const HostPoint& x, double reach, std::vector<int>& parts) const {
    parts.clear();
    const Cube low = cube_of(x, -reach), high = cube_of(x, reach);
    for (std::uint64_t i = low[0]; i <= high[0]; ++i) {
      for (std::uint64_t j = low[1]; j <= high[1]; ++j) {
        for (std::uint64_t k = low[2]; k <= high[2]; ++k) {
          const auto part = static_cast<int>(mix(k + mix(j + mix(i))) % n_parts_);
          if (std::ranges::find(parts, part) == parts.end()) parts.push_back(part);
        }
      }
    }
  }

 private:
  using Cube = std::array<std::uint64_t, 3>;

  static std::uint64_t mix(std::uint64_t key) {
    key = (key + 1) * 0x9e3779b97f4a7c15ULL;
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9ULL;
    return key ^ (key >> 31);
  }

  [[nodiscard]] Cube cube_of(const HostPoint& x, double shift) const {
    Cube cube{};
    for (int d = 0; d < 3; ++d) {
      const double inside = std::clamp(x[d] + shift, box_.lower[d], box_.upper[d]);
      cube[d] = static_cast<std::uint64_t>((inside - box_.lower[d]) / width_);
    }
    return cube;
  }

  BoundingBox box_;
  double width_;
  std::uint64_t n_parts_;
};

}  // namespace

std::optional<BoundingBox> common_box(const Communicator& ranks,
                                      const std::vector<HostPoint>& points) {
  std::vector<HostPoint> corners;
  if (!points.empty()) {
    const BoundingBox own(points);
    corners = {own.lower, own.upper};
  }
  corners = gather_to_all(ranks, std::move(corners));
  if (corners.empty()) return std::nullopt;
  return BoundingBox(corners);
}

std::vector<MatchedNode> nearest_nodes(const Communicator& ranks,
                                       const std::vector<HostPoint>& queries,
                                       const NodesInSpace& nodes, double reach) {
  const std::size_t n_parts = ranks.size();
  const Rendezvous rendezvous(nodes.box, reach, ranks.size());
  std::vector<int> parts;
  std::vector<std::vector<MatchedNode>> offered(n_parts);
  for (std::size_t k = 0; k < nodes.points.size(); ++k) {
    rendezvous.find_parts(nodes.points[k], 0, parts);
    offered[parts[0]].push_back({nodes.points[k], nodes.first_dofs[k]});
  }
  std::vector<std::vector<HostPoint>> asked(n_parts);
  std::vector<std::vector<std::size_t>> origins(n_parts);  // the query behind each of `asked`
  for (std::size_t q = 0; q < queries.size(); ++q) {
    rendezvous.find_parts(queries[q], reach, parts);
    for (const int part : parts) {
      asked[part].push_back(queries[q]);
      origins[part].push_back(q);
    }
  }

  const std::vector<MatchedNode> met = joined(exchange_lists(ranks, std::move(offered)));
  asked = exchange_lists(ranks, std::move(asked));
  std::vector<HostPoint> points;
  points.reserve(met.size());
  for (const MatchedNode& node : met) points.push_back(node.point);
  const std::vector<Index> found = match_points(joined(asked), points, reach);
  std::vector<std::vector<MatchedNode>> answers(n_parts);
  auto next = found.begin();
  for (std::size_t part = 0; part < n_parts; ++part) {
    for (std::size_t k = 0; k < asked[part].size(); ++k, ++next) {
      answers[part].push_back(*next < 0 ? MatchedNode{} : met[*next]);
    }
  }

  answers = exchange_lists(ranks, std::move(answers));
  std::vector<MatchedNode> nearest(queries.size());
  for (std::size_t part = 0; part < n_parts; ++part) {
    for (std::size_t k = 0; k < answers[part].size(); ++k) {
      const MatchedNode& answer = answers[part][k];
      const HostPoint& x = queries[origins[part][k]];
      MatchedNode& best = nearest[origins[part][k]];
      if (answer.first_dof < 0) continue;
      if (best.first_dof < 0 || distance(x, answer.point) < distance(x, best.point)) best = answer;
    }
  }
  return nearest;
}

MatchingFaults find_faults(const OwnedRanges& dofs, const std::vector<MatchedNode>& matches,
                           const NodesInSpace& nodes) {
  const std::size_t n_parts = dofs.ranks().size();
  std::vector<std::vector<Index>> claims(n_parts);
  for (const MatchedNode& match : matches) {
    if (match.first_dof >= 0) claims[dofs.owner(match.first_dof)].push_back(match.first_dof);
  }
  claims = exchange_lists(dofs.ranks(), std::move(claims));
  MatchingFaults faults{{}, std::vector<bool>(nodes.points.size(), true)};
  std::vector<std::vector<char>> too_late(n_parts);
  for (std::size_t part = 0; part < n_parts; ++part) {
    for (const Index dof : claims[part]) {
      const auto node = std::ranges::lower_bound(nodes.first_dofs, dof) - nodes.first_dofs.begin();
      too_late[part].push_back(faults.left_out[node] ? 0 : 1);
      faults.left_out[node] = false;
    }
  }
  too_late = exchange_lists(dofs.ranks(), std::move(too_late));
  std::vector<std::size_t> next(n_parts);
  for (const MatchedNode& match : matches) {
    const int part = match.first_dof < 0 ? -1 : dofs.owner(match.first_dof);
    faults.repeated.push_back(part >= 0 && too_late[part][next[part]++] != 0);
  }
  return faults;
}

}  // namespace cementite::detail
