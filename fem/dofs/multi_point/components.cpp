// Hooking and pointer jumping, after Shiloach and Vishkin. The components found so far are trees,
// and the edges join their roots. In each round a root hooks onto its lowest neighbour if that is
// lower than itself, which at least halves the trees of a component in two rounds.

#include "cementite/fem/dofs/multi_point/components.hpp"

#include <unordered_map>

namespace cementite::detail {
namespace {

// The parents of the vertices that this part owns.
class Forest {
 public:
  explicit Forest(const OwnedRanges& ranges) : ranges_(ranges) {}

  // Hangs the higher root of each edge under the lowest root that any part offers it.
  void hook(const std::vector<std::pair<Index, Index>>& edges) {
    struct Hook {
      Index root, parent;
    };
    std::vector<std::vector<Hook>> offers(ranges_.ranks().size());
    for (const auto& [high, low] : edges) offers[ranges_.owner(high)].push_back({high, low});
    for (const Hook& offer : joined(exchange_lists(ranges_.ranks(), std::move(offers)))) {
      Index& parent = parents_.try_emplace(offer.root, offer.parent).first->second;
      parent = std::min(parent, offer.parent);
    }
  }

  // Makes each vertex a child of its root.
  void flatten() {
    for (bool moved = true; on_any_rank(ranges_.ranks(), moved);) {
      std::vector<Index> above;
      above.reserve(parents_.size());
      for (const auto& entry : parents_) above.push_back(entry.second);
      above = parents_of(above);
      moved = false;
      auto next = above.begin();
      for (auto& entry : parents_) {
        moved = moved || entry.second != *next;
        entry.second = *next++;
      }
    }
  }

  // Returns the parents of vertices of any part. A root is its own parent.
  [[nodiscard]] std::vector<Index> parents_of(std::vector<Index> vertices) const {
    const OwnerLookup lookup(ranges_, vertices);
    const auto answers = lookup.fetch<Index>([&](Index local) {
      const auto vertex = static_cast<Index>(ranges_.first() + local);
      const auto found = parents_.find(vertex);
      return found == parents_.end() ? vertex : found->second;
    });
    for (Index& vertex : vertices) vertex = answers[lookup.position(vertex)];
    return vertices;
  }

 private:
  OwnedRanges ranges_;
  std::unordered_map<Index, Index> parents_;  // roots have no entry
};

// Puts the higher end of each edge first, and drops loops and repeats.
void simplify(std::vector<std::pair<Index, Index>>& edges) {
  for (auto& [a, b] : edges) {
    if (a < b) std::swap(a, b);
  }
  std::erase_if(edges, [](const auto& edge) { return edge.first == edge.second; });
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
}

}  // namespace

std::vector<Index> lowest_connected(const OwnedRanges& ranges,
                                    std::vector<std::pair<Index, Index>> edges,
                                    const std::vector<Index>& vertices) {
  Forest forest(ranges);
  for (simplify(edges); on_any_rank(ranges.ranks(), !edges.empty()); simplify(edges)) {
    forest.hook(edges);
    forest.flatten();
    std::vector<Index> ends;
    ends.reserve(2 * edges.size());
    for (const auto& [a, b] : edges) ends.insert(ends.end(), {a, b});
    ends = forest.parents_of(std::move(ends));
    for (std::size_t k = 0; k < edges.size(); ++k) edges[k] = {ends[2 * k], ends[2 * k + 1]};
  }
  return forest.parents_of(vertices);
}

}  // namespace cementite::detail
