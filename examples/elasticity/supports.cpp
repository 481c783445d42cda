#include "supports.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

namespace elasticity {
namespace {

using cementite::Index;
using Point = std::array<double, 3>;

/// Union-find over nodes.
class Bodies {
 public:
  explicit Bodies(const cementite::MeshData& mesh) : parents_(mesh.n_nodes()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    std::size_t entry = 0;
    for (Index cell = 0, end = mesh.n_cells(); cell < end; ++cell) {
      first_nodes_.push_back(mesh.cells[entry]);
      for (int n = 0; n < n_nodes(mesh.kind(cell)); ++n) {
        const Index a = of_node(first_nodes_.back());
        const Index b = of_node(mesh.cells[entry++]);
        parents_[std::max(a, b)] = std::min(a, b);
      }
    }
  }

  Index of_node(Index node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }
  Index of_cell(Index cell) { return of_node(first_nodes_[cell]); }

 private:
  std::vector<Index> parents_;
  std::vector<Index> first_nodes_;  ///< [cell]
};

/// For each axis, the points of a body that are held along it.
using Holds = std::array<std::vector<Point>, 3>;

/// A turn w moves x along axis a by w . (x cross e_a). A shift can undo what is the same for all
/// points held along a, so the rest must span all turns.
bool can_turn(const Holds& holds, int dim) {
  double size = 0;
  for (const auto& points : holds) {
    for (const Point& x : points) {
      for (int d = 0; d < dim; ++d) size = std::max(size, std::abs(x[d] - holds[0][0][d]));
    }
  }
  std::vector<Point> arms;
  for (int a = 0; a < dim; ++a) {
    const int b = (a + 1) % 3;
    const int c = (a + 2) % 3;
    for (const Point& x : holds[a]) {
      Point& arm = arms.emplace_back();
      arm[b] = x[c] - holds[a][0][c];
      arm[c] = holds[a][0][b] - x[b];
    }
  }
  // Gram-Schmidt, longest first.
  const auto dot = [](const Point& p, const Point& q) {
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2];
  };
  const auto shorter = [&](const Point& p, const Point& q) { return dot(p, p) < dot(q, q); };
  for (int turn = 0; turn < (dim == 2 ? 1 : 3); ++turn) {
    const Point longest = *std::max_element(arms.begin(), arms.end(), shorter);
    if (std::sqrt(dot(longest, longest)) <= 1e-8 * size) return true;
    for (Point& arm : arms) {
      const double share = dot(arm, longest) / dot(longest, longest);
      for (int d = 0; d < 3; ++d) arm[d] -= share * longest[d];
    }
  }
  return false;
}

std::string free_motion(const Holds& holds, int dim) {
  std::string axes;
  for (int a = 0; a < dim; ++a) {
    if (holds[a].empty()) axes += (axes.empty() ? "" : " and ") + std::string(1, "xyz"[a]);
  }
  if (!axes.empty()) return "move along " + axes;
  return can_turn(holds, dim) ? "rotate" : "";
}

}  // namespace

std::optional<LooseBody> find_loose_body(const cementite::MeshData& mesh,
                                         const std::vector<std::uint8_t>& held) {
  const int dim = mesh.dimension();
  Bodies bodies(mesh);
  std::map<Index, Holds> holds;
  for (Index node = 0; node < std::ssize(held); ++node) {
    if (held[node] == 0) continue;
    Point x{};
    std::copy_n(&mesh.coordinates[static_cast<std::size_t>(node) * dim], dim, x.begin());
    for (int a = 0; a < dim; ++a) {
      if ((held[node] >> a & 1) != 0) holds[bodies.of_node(node)][a].push_back(x);
    }
  }
  std::optional<LooseBody> loose;
  std::vector<bool> seen(held.size());
  int n_bodies = 0;
  for (Index cell = 0, end = mesh.n_cells(); cell < end; ++cell) {
    const Index body = bodies.of_cell(cell);
    if (seen[body]) continue;
    seen[body] = true;
    ++n_bodies;
    if (loose) continue;
    const std::string motion = free_motion(holds[body], dim);
    if (!motion.empty()) loose = LooseBody{cell, true, motion};
  }
  if (loose) loose->alone = n_bodies == 1;
  return loose;
}

}  // namespace elasticity
