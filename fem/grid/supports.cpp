// Finds the bodies on the device, gathers a few extreme held points of each from all parts, and
// tests whether they span the rigid-body motions.

#include "cementite/fem/grid/supports.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/bodies.hpp"
#include "cementite/fem/grid/detail/triple.hpp"
#include "cementite/fem/grid/overlap/tie_names.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite {
namespace {

using detail::Triple;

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

/// A held point, and the name of its body.
struct HeldPoint {
  GlobalIndex body;
  double x[3];
};

struct AxisHold {
  HeldPoint point;
  GlobalIndex axis;
};

void check_support(const GridBase& grid, const SupportedNodes& support) {
  for (const int axis : support.axes) {
    if (axis >= 0 && axis < grid.dimension()) continue;
    throw InputError(detail::text("a support holds axis ", axis, ", but the grid's axes are 0 to ",
                                  grid.dimension() - 1));
  }
  const Index n_nodes = grid.n_nodes();
  for (const Index node : support.nodes) {
    if (node >= 0 && node < n_nodes) continue;
    throw InputError(detail::text("a support holds node ", node, ", but the grid has ", n_nodes,
                                  " nodes, numbered from 0"));
  }
}

/// The points of these nodes, sorted by body. The body is -1 where no owned cell has the node.
std::vector<HeldPoint> held_points(const GridBase& grid, const detail::Bodies& bodies,
                                   const std::vector<Index>& nodes) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::find_loose_body";
  const GridView mesh = grid.view();
  const Index n_owned = grid.n_owned_cells();
  const auto list = detail::to_device(space, label, nodes);
  const auto points = detail::allocate<HeldPoint>(space, label, std::ssize(nodes));
  detail::for_each(
      space, label, std::ssize(nodes), KOKKOS_LAMBDA(GlobalIndex k) {
        const Index cell = bodies.cell_at(list(k));
        points(k).body = cell < n_owned ? bodies.names(cell) : -1;
        for (int d = 0; d < 3; ++d)
          points(k).x[d] =
              d < mesh.dimension ? mesh.coordinates[GlobalIndex{list(k)} * mesh.dimension + d] : 0;
      });
  std::vector<HeldPoint> held = detail::to_host(space, points);
  if (!std::ranges::is_sorted(held, {}, &HeldPoint::body))
    std::ranges::stable_sort(held, {}, &HeldPoint::body);
  return held;
}

template <class Distance>
HeldPoint farthest_point(std::span<const HeldPoint> points, const Distance& distance) {
  const HeldPoint* found = points.data();
  double most = 0;
  for (const HeldPoint& point : points) {
    const double own = std::abs(distance(point.x));
    if (own <= most) continue;
    most = own;
    found = &point;
  }
  return *found;
}

/// Four of a body's points that hold it along an axis as well as all do: three that span the others
/// as seen along the axis, and one that gives their extent along it.
std::array<HeldPoint, 4> extreme_points(std::span<const HeldPoint> points, int a) {
  const int b = (a + 1) % 3;
  const int c = (a + 2) % 3;
  const double* o = points[0].x;
  const HeldPoint far = farthest_point(
      points, [&](const double* x) { return std::abs(x[b] - o[b]) + std::abs(x[c] - o[c]); });
  const HeldPoint aside = farthest_point(points, [&](const double* x) {
    return (x[b] - o[b]) * (far.x[c] - o[c]) - (x[c] - o[c]) * (far.x[b] - o[b]);
  });
  return {points[0], far, aside,
          farthest_point(points, [&](const double* x) { return x[a] - o[a]; })};
}

void add_holds(const GridBase& grid, const detail::Bodies& bodies, const SupportedNodes& support,
               std::vector<AxisHold>& holds) {
  const std::vector<HeldPoint> points = held_points(grid, bodies, support.nodes);
  for (auto rest = std::span(points); !rest.empty();) {
    const auto own = rest.first(std::ranges::upper_bound(rest, rest[0].body, {}, &HeldPoint::body) -
                                rest.begin());
    rest = rest.subspan(own.size());
    for (int axis = 0; axis < grid.dimension() && own[0].body >= 0; ++axis) {
      if (!support.axes.empty() && std::ranges::count(support.axes, axis) == 0) continue;
      for (const HeldPoint& point : extreme_points(own, axis)) holds.push_back({point, axis});
    }
  }
}

/// Takes each body that the grid's ties join to a lower one to the lowest such body. Collective.
std::map<GlobalIndex, GlobalIndex> tied_bodies(const GridBase& grid, const detail::Bodies& bodies) {
  std::map<GlobalIndex, GlobalIndex> lowest;
  const auto root = [&](GlobalIndex body) {
    while (lowest.contains(body)) body = lowest[body];
    return body;
  };
  for (const detail::TieNames& tie : detail::find_tie_names(grid.facet_sets())) {
    std::vector<GlobalIndex> own;
    for (const std::string& set : {tie.secondary, tie.primary}) {
      const std::vector<Index> nodes = grid.facet_sets().contains(set)
                                           ? facet_nodes(grid, grid.facet_set(set))
                                           : grid.node_set(set);
      for (const HeldPoint& point : held_points(grid, bodies, nodes)) {
        if (point.body >= 0 && (own.empty() || own.back() != point.body)) own.push_back(point.body);
      }
    }
    const std::vector<GlobalIndex> all = grid.context().communicator().concatenate(own);
    for (const GlobalIndex body : all) {
      const GlobalIndex a = root(body), b = root(all[0]);
      if (a != b) lowest[std::max(a, b)] = std::min(a, b);
    }
  }
  for (auto& entry : lowest) entry.second = root(entry.second);
  return lowest;
}

}  // namespace

std::optional<LooseBody> find_loose_body(const GridBase& grid,
                                         const std::vector<SupportedNodes>& supports) {
  const Communicator& ranks = grid.context().communicator();
  const detail::Bodies bodies = detail::find_bodies(grid);
  std::vector<AxisHold> own_holds;
  agree_on_errors(ranks, [&] {
    for (const SupportedNodes& support : supports) {
      check_support(grid, support);
      add_holds(grid, bodies, support, own_holds);
    }
  });
  std::map<GlobalIndex, Holds> holds;
  const auto tied = tied_bodies(grid, bodies);
  for (const auto& [point, axis] : ranks.concatenate(own_holds)) {
    const GlobalIndex body = tied.contains(point.body) ? tied.at(point.body) : point.body;
    holds[body][axis].push_back({point.x[0], point.x[1], point.x[2]});
  }

  // Each part judges the bodies whose first cell it owns, and reports the first loose one.
  std::vector<Index> first_cells = detail::to_host(grid.context().space(), bodies.first_cells);
  std::erase_if(first_cells, [&](Index cell) { return tied.contains(grid.global_cell(cell)); });
  const auto loose = std::ranges::find_if(first_cells, [&](Index cell) {
    return !free_motion(holds[grid.global_cell(cell)], grid.dimension()).empty();
  });
  const GlobalIndex none = grid.n_global_cells();
  const GlobalIndex own = loose != first_cells.end() ? grid.global_cell(*loose) : none;
  const GlobalIndex body = std::ranges::min(ranks.all_gather(own));
  if (body == none) return std::nullopt;
  return LooseBody{ranks.concatenate(own == body ? grid.describe_cell(*loose) : std::string()),
                   ranks.sum(GlobalIndex{std::ssize(first_cells)}) == 1,
                   free_motion(holds[body], grid.dimension())};
}

}  // namespace cementite
