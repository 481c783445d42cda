// Labels the bodies across all parts, gathers the held points of each, and tests whether they span
// the rigid-body motions.

#include "cementite/fem/grid/supports.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/disjoint_sets.hpp"
#include "cementite/fem/grid/detail/triple.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::Triple;

/// The connected components of a mesh, each named by its lowest node.
class Bodies {
 public:
  explicit Bodies(const MeshData& mesh) : nodes_(mesh.n_nodes()) {
    std::size_t entry = 0;
    for (Index cell = 0, end = mesh.n_cells(); cell < end; ++cell) {
      first_nodes_.push_back(mesh.cells[entry]);
      for (int n = 0; n < n_nodes(mesh.kind(cell)); ++n)
        nodes_.unite(first_nodes_.back(), mesh.cells[entry++]);
    }
  }

  Index of_cell(Index cell) { return nodes_.find(first_nodes_[cell]); }

 private:
  detail::DisjointSets nodes_;
  std::vector<Index> first_nodes_;  ///< [cell]
};

/// For each axis, the points of a body that are held along it.
using Holds = std::array<std::vector<Triple>, 3>;

/// A turn w moves x along axis a by w . (x cross e_a). A shift can undo what is the same for all
/// points held along a, so the rest must span all turns.
bool can_turn(const Holds& holds, int dim) {
  double size = 0;
  for (const auto& points : holds) {
    for (const Triple& x : points) {
      for (int d = 0; d < dim; ++d) size = std::max(size, std::abs(x[d] - holds[0][0][d]));
    }
  }
  std::vector<Triple> arms;
  for (int a = 0; a < dim; ++a) {
    const int b = (a + 1) % 3;
    const int c = (a + 2) % 3;
    for (const Triple& x : holds[a]) {
      Triple& arm = arms.emplace_back();
      arm[b] = x[c] - holds[a][0][c];
      arm[c] = holds[a][0][b] - x[b];
    }
  }
  // Gram-Schmidt, longest first.
  const auto shorter = [](const Triple& p, const Triple& q) {
    return detail::dot_product(p, p) < detail::dot_product(q, q);
  };
  for (int turn = 0; turn < (dim == 2 ? 1 : 3); ++turn) {
    const Triple longest = *std::max_element(arms.begin(), arms.end(), shorter);
    if (detail::length(longest) <= 1e-8 * size) return true;
    for (Triple& arm : arms) {
      const double share =
          detail::dot_product(arm, longest) / detail::dot_product(longest, longest);
      arm = detail::plus_times(arm, -share, longest);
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
  return dim > 1 && can_turn(holds, dim) ? "rotate" : "";
}

/// [node that stands for a body in this part]: the lowest cell of the body in the whole mesh.
std::vector<GlobalIndex> name_bodies(const GridBase& grid, Bodies& bodies) {
  const auto& space = grid.context().space();
  std::vector<GlobalIndex> names(grid.n_nodes(), std::numeric_limits<GlobalIndex>::max());
  std::vector<GlobalIndex> by_cell(grid.n_cells());
  for (Index cell = 0; cell < grid.n_cells(); ++cell) by_cell[cell] = grid.global_cell(cell);
  for (;;) {
    bool lowered = false;
    for (Index cell = 0; cell < grid.n_cells(); ++cell) {
      GlobalIndex& name = names[bodies.of_cell(cell)];
      lowered = lowered || by_cell[cell] < name;
      name = std::min(name, by_cell[cell]);
    }
    if (grid.local_partition() == nullptr ||
        !detail::on_any_rank(grid.context().communicator(), lowered))
      return names;
    for (Index cell = 0; cell < grid.n_cells(); ++cell) by_cell[cell] = names[bodies.of_cell(cell)];
    const auto on_device = detail::to_device(space, "Cementite::find_loose_body", by_cell);
    grid.cell_map().update_ghosts(on_device);
    by_cell = detail::to_host(space, on_device);
  }
}

/// [node]: bit a is set if the node is held along axis a.
std::vector<std::uint8_t> held_axes(const GridBase& grid,
                                    const std::vector<SupportedNodes>& supports) {
  std::vector<std::uint8_t> held(grid.n_nodes());
  for (const auto& [nodes, axes] : supports) {
    unsigned mask = axes.empty() ? 7 : 0;
    for (const int axis : axes) {
      if (axis < 0 || axis >= grid.dimension()) {
        throw InputError(detail::text("a support holds axis ", axis,
                                      ", but the grid's axes are 0 to ", grid.dimension() - 1));
      }
      mask |= 1U << axis;
    }
    for (const Index node : nodes) {
      if (node < 0 || node >= grid.n_nodes()) {
        throw InputError(detail::text("a support holds node ", node, ", but the grid has ",
                                      grid.n_nodes(), " nodes, numbered from 0"));
      }
      held[node] |= mask;
    }
  }
  return held;
}

}  // namespace

std::optional<LooseBody> find_loose_body(const GridBase& grid,
                                         const std::vector<SupportedNodes>& supports) {
  const Communicator& ranks = grid.context().communicator();
  std::vector<std::uint8_t> held;
  agree_on_errors(ranks, [&] { held = held_axes(grid, supports); });
  const MeshData mesh = grid.to_host();
  const int dim = mesh.dimension();
  Bodies bodies(mesh);
  const std::vector<GlobalIndex> names = name_bodies(grid, bodies);
  struct Hold {
    GlobalIndex body;
    Triple x;
    int axes;
  };
  std::vector<Hold> own_holds;
  std::vector<GlobalIndex> all;
  std::map<GlobalIndex, Index> first_cells;
  auto node = mesh.cells.begin();
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) {
    const GlobalIndex body = names[bodies.of_cell(cell)];
    if (body == grid.global_cell(cell)) {
      all.push_back(body);
      first_cells[body] = cell;
    }
    for (int n = 0; n < n_nodes(mesh.kind(cell)); ++n, ++node) {
      if (held[*node] == 0) continue;
      Hold& hold = own_holds.emplace_back(Hold{body, {}, std::exchange(held[*node], 0)});
      std::copy_n(&mesh.coordinates[static_cast<std::size_t>(*node) * dim], dim, hold.x.begin());
    }
  }
  std::map<GlobalIndex, Holds> holds;
  for (const auto& [body, x, axes] : ranks.concatenate(own_holds)) {
    for (int a = 0; a < dim; ++a) {
      if ((axes >> a & 1) != 0) holds[body][a].push_back(x);
    }
  }
  all = ranks.concatenate(all);
  std::sort(all.begin(), all.end());
  for (const GlobalIndex body : all) {
    const std::string motion = free_motion(holds[body], dim);
    if (motion.empty()) continue;
    const std::string own = first_cells.contains(body) ? grid.describe_cell(first_cells[body]) : "";
    return LooseBody{ranks.concatenate(own), all.size() == 1, motion};
  }
  return std::nullopt;
}

}  // namespace cementite
