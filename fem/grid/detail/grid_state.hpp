#pragma once

// What all copies of a grid share.

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cementite/fem/grid/adaptivity/hanging.hpp"
#include "cementite/fem/grid/adaptivity/periodic_sides.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"
#include "cementite/fem/grid/detail/device_mesh.hpp"
#include "cementite/fem/grid/detail/mirrored.hpp"
#include "cementite/fem/grid/sets/cell_sets.hpp"

namespace cementite::detail {

struct Adaptation;
struct Forest;
struct ParentGrid;

/// The sets of a grid and the data from its file, as in MeshData. A grid with split nodes shares
/// them with its original.
struct GridLabels {
  CellSets cell_sets;
  std::map<std::string, std::vector<FacetIndex>> facet_sets;
  std::map<std::string, std::vector<Index>> node_sets;
  Mirrored<GlobalIndex> cell_tags;
  Mirrored<Index> cell_sections;
  std::string source;
  ModelData model;
  std::vector<PeriodicSides> periodic_sides;
  bool forest_lost = false;  ///< an ancestor was adapted, and a grid without a forest came between
};

struct GridState : std::enable_shared_from_this<GridState> {
  explicit GridState(Context where) : context(std::move(where)) {}

  /// Completes a state that has its mesh. `own` is empty on one part. The call is collective.
  void take_partition(std::optional<LocalPartition> own);

  /// The kinds as in MeshData: one for all cells, or one for each.
  const std::vector<CellKind>& cell_kinds();

  /// [cell]: its number in the whole mesh. The array is empty on one part.
  [[nodiscard]] DeviceArray<GlobalIndex> global_cells() const;

  /// Discards what depends on the coordinates, after they have changed.
  void note_moved_nodes(const std::vector<CellKind>& kinds) {
    ++coordinates_version;
    labels->periodic_sides.clear();
    // Merging cells that have left their parent's geometry would make nodes hang beside its faces.
    const auto is_simplex = [](CellKind kind) { return reference_shape(kind.shape).simplex; };
    if (forest && !std::ranges::all_of(kinds, is_simplex)) {
      forest.reset();
      labels->forest_lost = true;
    }
    node_cover.reset();  // it judges walls by their normals
  }

  Context context;  // declared first, so that it outlives the arrays
  DeviceMesh mesh;
  std::shared_ptr<GridLabels> labels = std::make_shared<GridLabels>();
  int coordinates_version = 0;
  std::shared_ptr<const LocalPartition> partition;
  std::optional<IndexMap> cell_map;
  std::optional<GridBase> unsplit;
  DeviceArray<Index> split_groups;  ///< [cell], if split_nodes made the grid

  std::shared_ptr<const Forest> forest;          ///< null unless `adapt` made the cells
  std::shared_ptr<const Adaptation> adaptation;  ///< null unless `adapt` made this very grid
  bool has_hanging_nodes = false;                ///< on any part
  std::optional<DeviceArray<HangingEntity>> hanging_entities;

  std::unique_ptr<NodeCover> node_cover;  // declared after the rest, to which it refers

  std::shared_ptr<const ParentGrid> parent;  ///< null unless `refine` made the cells

 private:
  std::once_flag cell_kinds_made_;
  std::vector<CellKind> cell_kinds_;
};

/// Whether cell `a` comes before `b` in the whole mesh, given GridState::global_cells.
CEMENTITE_INLINE bool precedes(const DeviceArray<GlobalIndex>& ids, Index a, Index b) {
  return ids.size() == 0 ? a < b : ids(a) < ids(b);
}

}  // namespace cementite::detail
