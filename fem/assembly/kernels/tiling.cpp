// Lists the tiles of an element matrix, and searches for the team size with the best occupancy.

#include "cementite/fem/assembly/kernels/tiling.hpp"

#include "cementite/core/device/team.hpp"
#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

// Lists the tiles as (row group, column group). With `side` 2, every four lanes take a 2 by 2
// square of tiles, some of which may lie above the diagonal or past the last group.
std::vector<Array<int, 2>> list_tiles(int rows, int columns, bool symmetric, int side) {
  std::vector<Array<int, 2>> tiles;
  for (int i = 0; i < rows; i += side) {
    for (int j = 0; j < (symmetric ? i + 1 : columns); j += side) {
      for (int k = 0; k < side * side; ++k) tiles.push_back({i + k / side, j + k % side});
    }
  }
  return tiles;
}

// Fills in the members of a tiling that do not depend on the size of a team.
Tiling tile_item(AssemblyPlan& plan, const TilingRequest& request, const StoredFormat& format) {
  Tiling tiling{};
  int groups[2] = {1, 1};
  for (const FieldInfo& field : plan.fields()) {
    for (const int role : {0, 1}) {
      const int nodes = request.group_nodes[role];
      groups[role] = max(groups[role], ceil_div(field.n_nodes, nodes));
      tiling.n_nodes = max(tiling.n_nodes, field.first_node + max(field.n_nodes, nodes));
    }
  }
  // Shared memory delivers doubles twice as fast if pairs of lanes read the same address, as the
  // lanes of a square do. That is worth a few idle lanes.
  const auto count = [&](int side) {
    const int rows = ceil_div(groups[0], side);
    return side * side *
           (format.symmetric() ? rows * (rows + 1) / 2 : rows * ceil_div(groups[1], side));
  };
  const int side = count(2) <= count(1) + max(1, count(1) / 7) ? 2 : 1;
  tiling.n_tiles = Divisor(count(side));
  tiling.n_groups = Divisor(groups[0]);
  tiling.tiles = plan.constant(text("tiles ", groups[0], ' ', groups[1], ' ', format.block), [&] {
    return list_tiles(groups[0], groups[1], format.symmetric(), side);
  });

  // Odd strides avoid bank conflicts between lanes that read neighbouring points or cells.
  const int n_cells = plan.on_interface() ? 2 : 1;
  tiling.n_points = Divisor(max(1, static_cast<int>(plan.points().size())));
  tiling.point_stride = (request.point_numbers + tiling.n_nodes * request.node_numbers) | 1;
  tiling.item_stride = (tiling.point_stride * tiling.n_points * n_cells) | 1;
  // If a cell is a single square, a warp reads two banks for each of its eight cells, so the stride
  // is made 2 modulo 4.
  if (tiling.n_tiles == 4) tiling.item_stride += (6 - tiling.item_stride % 4) % 4;
  tiling.node_stride =
      Divisor(max(n_nodes(plan.geometry(0)), n_nodes(plan.geometry(n_cells - 1))) | 1);
  return tiling;
}

}  // namespace

std::optional<Tiling> make_tiling(AssemblyPlan& plan, const TilingRequest& request,
                                  const StoredFormat& format) {
  const Tiling item = tile_item(plan, request, format);
  const int n_cells = plan.on_interface() ? 2 : 1;
  const auto sized = [&](int lanes, int items, bool coalesces) {
    Tiling result = item;
    result.lanes = lanes;
    result.items_per_team = items;
    result.coalesces = coalesces;
    const int lanes_per_point = max(1, lanes / (items * n_cells * item.n_points));
    result.nodes_per_lane = ceil_div(item.n_nodes, request.splits_points ? lanes_per_point : 1);
    const std::size_t numbers = std::size_t(items) * request.scalar_bytes;
    const std::size_t staged = ceil_div(numbers * item.item_stride, sizeof(double));
    const std::size_t nodes = std::size_t(items) * n_cells * item.node_stride;
    result.nodes_at = static_cast<int>(staged * sizeof(double));
    result.bytes = max((staged + nodes * plan.dofs().grid().dimension()) * sizeof(double),
                       coalesces ? numbers * format.size() : 0);
    return result;
  };

  // For coalesced writes the element matrices overwrite the staged points, so a team needs a lane
  // for every tile of its items. The best tiling has the most items on a multiprocessor, in the
  // fullest warps. If few items fit, the lanes without a tile help to stage them. The merit also
  // favours many teams, so that some compute while others wait for their nodes.
  const TeamLimits limits = team_limits(plan.space());
  // With slightly more points than tiles, staging would need a second pass with most lanes idle, so
  // an item then gets a lane for each point.
  const int n_points = n_cells * item.n_points;
  const int lanes_per_item =
      max<int>(item.n_tiles, 2 * n_points <= 3 * item.n_tiles ? n_points : 0);
  std::optional<Tiling> best;
  double best_merit = 0;
  for (int lanes = warp_size; lanes <= request.most_lanes; lanes += warp_size) {
    const int teams = request.most_lanes / lanes;
    for (int items = lanes / lanes_per_item; items > 0; --items) {
      const Tiling candidate = sized(lanes, items, on_gpu);
      if (candidate.bytes + limits.scratch_reserve > limits.scratch / teams) continue;
      const int busy = items * item.n_tiles;
      const double merit =
          1.0 * teams * items * busy / ceil_div(busy, warp_size) * teams / (teams + 1);
      if (merit <= best_merit) continue;
      best = candidate;
      best_merit = merit;
    }
  }
  if (best) return best;
  const Tiling single = sized(request.most_lanes, 1, false);
  return single.bytes <= limits.block_scratch ? std::optional(single) : std::nullopt;
}

}  // namespace cementite::detail
