// Groups cells, facets and interfaces into selections, on the host.

#include "cementite/fem/assembly/plan/selection.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/hanging_facets.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

class Groups {
 public:
  explicit Groups(const DofHandlerBase& dofs) : grid_(dofs.grid()), numbering_(numbering(dofs)) {
    for (const CellBlock& block : numbering_.blocks) {
      shapes_.push_back(reference_shape(block.kind.shape));
    }
  }

  [[nodiscard]] bool has_dofs(Index block) const {
    return count_nodes(numbering_.blocks[block].fields) > 0;
  }

  [[nodiscard]] const ShapeEntity& vertices(const FacetIndex& facet) const {
    return shapes_[numbering_.block_of(facet.cell)].facets[facet.facet];
  }

  // Adds an item to its group and returns the group, or null if this part does not compute the
  // item. An item that is a cell has the facet -1.
  Selection* add(const FacetIndex& item, Index origin, Index neighbor = no_cell, int piece = -1) {
    const Index block = numbering_.block_of(item.cell);
    const Index other = neighbor == no_cell ? -1 : numbering_.block_of(neighbor);
    if (!has_dofs(block) || (other >= 0 && !has_dofs(other))) return nullptr;
    const Zone here = zone(item.cell);
    const Zone there = neighbor == no_cell ? here : zone(neighbor);
    if (here == Zone::outer && there == Zone::outer) return nullptr;
    Selection& group = find({here != Zone::interior || there != Zone::interior ? 1 : 0, block,
                             other, item.facet < 0 ? 0 : vertices(item).size, piece});
    group.n_global += item.cell < grid_.n_owned_cells() ? 1 : 0;
    group.cells.push_back(item.cell);
    group.origins.push_back(origin);
    if (item.facet >= 0) group.sides.push_back(item.facet);
    return &group;
  }

  // Returns the groups. The parts exchange their keys and counts, so that each has every group.
  std::vector<Selection> take(bool facets, bool interfaces) {
    struct Count {
      Key key;
      GlobalIndex n_owned;
    };
    std::vector<Count> counts;
    counts.reserve(groups_.size());
    for (auto& [key, group] : groups_) counts.push_back({key, std::exchange(group.n_global, 0)});
    for (const Count& count : gather_to_all(grid_.context().communicator(), counts)) {
      find(count.key).n_global += count.n_owned;
    }
    std::vector<Selection> all;
    all.reserve(groups_.size());
    for (auto& group : groups_) all.push_back(std::move(group.second));
    for (Index block = 0; all.empty(); ++block) {
      if (!has_dofs(block)) continue;
      all.push_back({block, interfaces ? block : -1, facets ? shapes_[block].facets[0].size : 0});
    }
    return all;
  }

 private:
  // Whether on the partition boundary, both blocks, the facet size, and the piece.
  using Key = std::array<Index, 5>;

  Selection& find(const Key& key) {
    return groups_
        .try_emplace(key, Selection{key[1], key[2], key[3], false, key[0] != 0, 0, key[4]})
        .first->second;
  }

  [[nodiscard]] Zone zone(Index cell) const {
    return grid_.local_partition() != nullptr ? grid_.local_partition()->zones[cell]
                                              : Zone::interior;
  }

  const GridBase& grid_;
  const Numbering& numbering_;
  std::vector<ReferenceShape> shapes_;
  std::map<Key, Selection> groups_;
};

// The index of `facet` in the list, to which it is appended if it is new.
Index side_number(std::vector<Side>& known, const Side& facet) {
  const auto number = std::ranges::find(known, facet.corners, &Side::corners) - known.begin();
  if (number == std::ssize(known)) known.push_back(facet);
  return static_cast<Index>(number);
}

// The hanging facets on the host, by either of their cells.
class HostHangingFacets {
 public:
  explicit HostHangingFacets(const GridBase& grid)
      : by_fine_(to_host(grid.context().space(), hanging_facets(grid))), by_coarse_(by_fine_) {
    std::ranges::stable_sort(by_coarse_, {}, &HangingEntity::coarse);
  }

  // The entity that joins a facet to the coarser cell `beyond`, or null.
  [[nodiscard]] const HangingEntity* of_fine(const FacetIndex& facet, Index beyond) const {
    for (const auto& pair : with_cell(by_fine_, facet.cell, &HangingEntity::fine)) {
      if (pair.fine_facet == facet.facet && pair.coarse == beyond) return &pair;
    }
    return nullptr;
  }

  [[nodiscard]] std::vector<HangingEntity> of_coarse(const FacetIndex& facet) const {
    std::vector<HangingEntity> found;
    for (const auto& pair : with_cell(by_coarse_, facet.cell, &HangingEntity::coarse)) {
      if (pair.coarse_facet == facet.facet) found.push_back(pair);
    }
    return found;
  }

 private:
  static std::span<const HangingEntity> with_cell(const std::vector<HangingEntity>& sorted,
                                                  Index cell, Index HangingEntity::*role) {
    return {std::ranges::lower_bound(sorted, cell, {}, role),
            std::ranges::upper_bound(sorted, cell, {}, role)};
  }

  std::vector<HangingEntity> by_fine_, by_coarse_;
};

// Returns which piece of the coarse facet a hanging facet is, and that piece in the fine cell.
std::pair<int, Side> match_piece(const ShapeEntity& coarse_facet, const HangingEntity& pair) {
  for (int piece = 0; piece < (coarse_facet.size == 2 ? 2 : 4); ++piece) {
    Side side = piece_of_facet(coarse_facet, piece);
    int matched = 0;
    for (; matched < side.size; ++matched) {
      const auto* vertex = std::ranges::find(pair.means, side.corners[matched]);
      if (vertex == std::end(pair.means)) break;
      side.corners[matched] = 1U << (vertex - pair.means);
    }
    if (matched == side.size) return {piece, side};
  }
  throw Error("a hanging facet is no piece of its coarse facet");
}

}  // namespace

std::vector<Selection> select_all_cells(const DofHandlerBase& dofs) {
  const Groups groups(dofs);
  std::vector<Selection> all;
  const Numbering& nodes = numbering(dofs);
  const GridBase& grid = dofs.grid();
  std::vector<double> counts(nodes.blocks.size());
  if (counts.size() == 1) counts[0] = grid.n_owned_cells();
  for (Index cell = 0; counts.size() > 1 && cell < grid.n_owned_cells(); ++cell)
    ++counts[nodes.block_of(cell)];
  grid.context().communicator().sum(counts);
  for (const bool on_partition_boundary : {false, true}) {
    for (Index block = 0; block < std::ssize(counts); ++block) {
      if (!groups.has_dofs(block) || (on_partition_boundary && grid.local_partition() == nullptr))
        continue;
      all.push_back(
          {block, -1, 0, true, on_partition_boundary, static_cast<GlobalIndex>(counts[block])});
    }
  }
  return all;
}

std::vector<Selection> select_cells(const DofHandlerBase& dofs, const std::vector<Index>& cells) {
  const Index n_cells = dofs.grid().n_cells();
  Groups groups(dofs);
  agree_on_errors(dofs.context().communicator(), [&] {
    for (Index k = 0; k < std::ssize(cells); ++k) {
      if (cells[k] < 0 || cells[k] >= n_cells) {
        throw InputError(text("there is no cell ", cells[k], "; the grid has ", n_cells, " cells"));
      }
      groups.add({cells[k], -1}, k);
    }
  });
  return groups.take(false, false);
}

std::vector<Selection> select_facets(const DofHandlerBase& dofs,
                                     const std::vector<FacetIndex>& facets) {
  agree_on_errors(dofs.context().communicator(), [&] { dofs.grid().check_facets(facets); });
  Groups groups(dofs);
  for (Index k = 0; k < std::ssize(facets); ++k) groups.add(facets[k], k);
  return groups.take(true, false);
}

std::vector<Selection> select_interfaces(const DofHandlerBase& dofs,
                                         const std::vector<FacetIndex>* facets) {
  const GridBase& grid = dofs.grid();
  const Topology topology(grid);
  const std::vector<FacetIndex> neighbors = topology.to_host();
  const int stride = topology.facets_per_cell();
  const std::vector<Index> cells = to_host(grid.context().space(), grid.cells());
  const GridView host{nullptr, cells.data(), nullptr, 0, grid.nodes_per_cell()};
  const HostHangingFacets hanging(grid);

  Groups groups(dofs);
  Index count = 0;
  const auto add_item = [&](const FacetIndex& here, Index there, const Side& side, int piece) {
    Selection* group = groups.add(here, count++, there, piece);
    if (group == nullptr) return;
    group->neighbors.push_back(there);
    group->neighbor_sides.push_back(side_number(group->neighbor_reference_sides, side));
  };
  const auto add = [&](const FacetIndex& here, const FacetIndex& there) {
    const ShapeEntity& facet = groups.vertices(here);
    const std::vector<HangingEntity> finer = hanging.of_coarse(here);
    for (const HangingEntity& pair : finer) {
      const auto [piece, side] = match_piece(facet, pair);
      add_item(here, pair.fine, side, piece);
    }
    if (!finer.empty()) return;
    const HangingEntity* coarser = hanging.of_fine(here, there.cell);
    const Index* others = host.nodes(there.cell);
    Side side(facet);
    for (int k = 0; k < facet.size; ++k) {
      const Index node = host.nodes(here.cell)[facet.vertices[k]];
      side.corners[k] =
          coarser != nullptr
              ? coarser->means[facet.vertices[k]]
              : 1U << (std::find(others, others + host.nodes_per_cell, node) - others);
    }
    add_item(here, there.cell, side, -1);
  };
  if (facets == nullptr) {
    for (const FacetIndex& here : topology.facet_skeleton()) {
      const FacetIndex& there = neighbors[here.cell * stride + here.facet];
      if (there.cell != no_cell) add(here, there);
    }
  } else {
    agree_on_errors(grid.context().communicator(), [&] {
      grid.check_facets(*facets);
      for (const FacetIndex& here : *facets) {
        const FacetIndex& there = neighbors[here.cell * stride + here.facet];
        if (there.cell != no_cell) {
          add(here, there);
        } else if (here.cell < grid.n_owned_cells()) {  // a ghost cell's neighbour may be elsewhere
          throw InputError(
              text("facet ", here.facet, " of ", grid.describe_cell(here.cell),
                   " lies on the boundary, so it is no interface; use a FacetAssembler"));
        }
      }
    });
  }
  return groups.take(true, true);
}

}  // namespace cementite::detail
