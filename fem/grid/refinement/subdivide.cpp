// Applies a split pattern to each cell of a mesh, and carries the sets over to the children.

#include "cementite/fem/grid/refinement/subdivide.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/connectivity/facet_nodes.hpp"
#include "cementite/fem/grid/detail/by_kind.hpp"
#include "cementite/fem/grid/refinement/shared_nodes.hpp"
#include "cementite/fem/grid/refinement/split_patterns.hpp"

namespace cementite::detail {
namespace {

constexpr Index limit = std::numeric_limits<Index>::max() - 1;

using PatternOfCell = std::function<const SplitPattern&(Index, std::span<const Index>)>;

/// Replaces each cell by the children of its pattern. Nodes keep their numbers, and a cell's
/// children are consecutive.
class Subdivision {
 public:
  Subdivision(const MeshData& coarse, const PatternOfCell& pattern_of)
      : coarse_(coarse), table_(cell_table(coarse)), first_child_{0}, first_entry_{0} {
    for (Index cell = 0, end = table_.n_cells(); cell < end; ++cell) {
      const SplitPattern& pattern = *patterns_.emplace_back(&pattern_of(cell, table_[cell]));
      first_child_.push_back(first_child_.back() + static_cast<Index>(pattern.kinds.size()));
      first_entry_.push_back(first_entry_.back() + static_cast<Index>(pattern.cells.size()));
    }
  }

  /// Returns the fine mesh, and replaces `boundary.facets` by their children for the next level.
  MeshData apply(BoundarySets& boundary) const {
    MeshData fine;
    fine.source = coarse_.source;
    fine.model = coarse_.model;
    fine.embedding_dimension = coarse_.embedding_dimension;
    add_kinds_and_tags(fine);
    add_cells(fine);
    for (const auto& [name, cells] : coarse_.cell_sets) fine.cell_sets[name] = children(cells);
    for (const auto& [name, facets] : coarse_.facet_sets) fine.facet_sets[name] = children(facets);
    if (!coarse_.node_sets.empty()) add_node_sets(fine, boundary);
    return fine;
  }

 private:
  void add_kinds_and_tags(MeshData& fine) const {
    const CellKind first = patterns_[0]->kinds[0];
    const bool one_kind = coarse_.kinds.size() == 1 && patterns_[0]->kinds.back() == first;
    if (one_kind) fine.kinds = {first};
    if (!coarse_.cell_tags.empty()) fine.cell_tags.reserve(first_child_.back());
    for (Index cell = 0; cell < std::ssize(patterns_); ++cell) {
      const auto& kinds = patterns_[cell]->kinds;
      if (!one_kind) fine.kinds.insert(fine.kinds.end(), kinds.begin(), kinds.end());
      if (!coarse_.cell_sections.empty()) {
        fine.cell_sections.insert(fine.cell_sections.end(), kinds.size(),
                                  coarse_.cell_sections[cell]);
      }
      if (coarse_.cell_tags.empty()) continue;
      fine.cell_tags.insert(fine.cell_tags.end(), kinds.size(), coarse_.cell_tags[cell]);
    }
  }

  /// In a mesh of mixed kinds, a node that is new to one cell may exist in its neighbour already.
  void register_existing_nodes(SharedNodes& shared) const {
    for (Index cell = 0; cell < std::ssize(patterns_); ++cell) {
      const auto nodes = table_[cell];
      for (std::size_t n = 0; n < nodes.size(); ++n) {
        const SplitPoint& point = patterns_[cell]->points[n];
        if (point.on_cell_boundary && point.vertices.size() > 1)
          shared.find_or_add(point, nodes, nodes[n]);
      }
    }
  }

  void add_cells(MeshData& fine) const {
    const int dim = coarse_.dimension();
    SharedNodes shared;
    if (coarse_.kinds.size() > 1) register_existing_nodes(shared);
    fine.coordinates = coarse_.coordinates;
    fine.cells.reserve(first_entry_.back());
    Index n_nodes = coarse_.n_nodes();
    std::vector<Index> numbers;
    for (Index cell = 0; cell < std::ssize(patterns_); ++cell) {
      const SplitPattern& pattern = *patterns_[cell];
      const auto nodes = table_[cell];
      numbers.assign(nodes.begin(), nodes.end());
      for (const SplitPoint& point : std::span(pattern.points).subspan(nodes.size())) {
        numbers.push_back(point.on_cell_boundary ? shared.find_or_add(point, nodes, n_nodes)
                                                 : n_nodes);
        if (numbers.back() != n_nodes) continue;
        ++n_nodes;
        for (int d = 0; d < dim; ++d) {
          // Interpolates offsets from one node, so that a coordinate common to all nodes stays
          // exact.
          const auto x = [&](int n) {
            return coarse_.coordinates[GlobalIndex{nodes[n]} * dim + d];
          };
          const double origin = x(point.shape_values[0].first);
          double offset = 0;
          for (const auto& [n, value] : point.shape_values) offset += value * (x(n) - origin);
          fine.coordinates.push_back(origin + offset);
        }
      }
      for (const int point : pattern.cells) fine.cells.push_back(numbers[point]);
    }
  }

  [[nodiscard]] std::vector<Index> children(const std::vector<Index>& cells) const {
    std::vector<Index> result;
    for (const Index cell : cells) {
      for (Index k = first_child_[cell]; k < first_child_[cell + 1]; ++k) result.push_back(k);
    }
    return result;
  }

  [[nodiscard]] std::vector<FacetIndex> children(const std::vector<FacetIndex>& facets) const {
    std::vector<FacetIndex> result;
    for (const auto& [cell, facet] : facets) {
      for (const FacetIndex part : patterns_[cell]->facets[facet]) {
        result.push_back({first_child_[cell] + part.cell, part.facet});
      }
    }
    return result;
  }

  void add_node_sets(MeshData& fine, BoundarySets& boundary) const {
    boundary.facets = children(boundary.facets);
    const std::vector<Index> boundary_nodes = facet_nodes(fine, boundary.facets);
    const CellsByNode around(table_);
    std::vector<int> member_of(fine.n_nodes(), -1);  // the last set that took the node
    std::vector<int> seen_by(patterns_.size(), -1);
    int set = 0;
    for (const auto& [name, members] : coarse_.node_sets) {
      // Two boundary nodes can be the ends of an interior edge, whose midpoint must not join the
      // set.
      const bool on_boundary = boundary.set_on_boundary[set];
      std::vector<Index> grown = members;
      for (const Index node : members) member_of[node] = set;
      for (const Index member : members) {
        for (const Index cell : around[member]) {
          if (std::exchange(seen_by[cell], set) == set) continue;
          for (const Index node : spanned_nodes(fine, cell, member_of, set)) {
            if (member_of[node] == set) continue;
            if (on_boundary &&
                !std::binary_search(boundary_nodes.begin(), boundary_nodes.end(), node))
              continue;
            member_of[node] = set;
            grown.push_back(node);
          }
        }
      }
      std::sort(grown.begin(), grown.end());
      fine.node_sets[name] = std::move(grown);
      ++set;
    }
  }

  /// The new nodes of a cell that lie in an edge, a face or the cell whose old nodes are all in
  /// `set`.
  [[nodiscard]] std::vector<Index> spanned_nodes(const MeshData& fine, Index cell,
                                                 const std::vector<int>& member_of, int set) const {
    std::uint32_t outside = 0;
    for (std::size_t n = 0; n < table_[cell].size(); ++n) {
      if (member_of[table_[cell][n]] != set) outside |= 1U << n;
    }
    std::vector<Index> nodes;
    Index entry = first_entry_[cell];
    for (const int point : patterns_[cell]->cells) {
      const Index node = fine.cells[entry++];
      const bool spanned = (patterns_[cell]->points[point].support & outside) == 0;
      if (spanned && node >= table_.n_nodes) nodes.push_back(node);
    }
    return nodes;
  }

  const MeshData& coarse_;
  CellTable table_;
  std::vector<const SplitPattern*> patterns_;  ///< [cell]
  std::vector<Index> first_child_;             ///< [cell + 1]
  std::vector<Index> first_entry_;             ///< [cell + 1], in the children's list of nodes
};

/// The variant of refinement_pattern with the shortest inner diagonal. That choice keeps tetrahedra
/// from getting flatter with each refinement.
int shortest_diagonal(const MeshData& mesh, std::span<const Index> nodes) {
  std::array<double, 3> lengths{};
  for (int d = 0; d < 3; ++d) {
    const auto x = [&](int v) { return mesh.coordinates[GlobalIndex{nodes[v]} * 3 + d]; };
    for (int k = 0; k < 3; ++k) {
      const double span = (x(0) - x(1 + (k + 1) % 3)) + (x(1 + k) - x(1 + (k + 2) % 3));
      lengths[k] += span * span;
    }
  }
  // Nearly equal lengths count as equal. If rounding decided, two parts could split their copies of
  // a cell differently.
  const double enough = *std::ranges::min_element(lengths) * (1 + 1e-7);
  return lengths[0] <= enough ? 0 : lengths[1] <= enough ? 1 : 2;
}

/// Throws if the result could overflow an Index. A grid stores `widest` entries for each cell, and
/// there are fewer new nodes than entries.
void check_size(const MeshData& mesh, double n_cells, int widest, const std::string& action) {
  if (n_cells * widest + mesh.n_nodes() <= limit) return;
  throw InputError(text(action, " would give ", n_cells, " cells of up to ", widest,
                        " nodes, but one part holds at most ", limit,
                        " cell-node pairs; use a coarser mesh"));
}

/// Removes those of the `former` cells' nodes that the mesh no longer uses.
void drop_freed_nodes(MeshData& mesh, const std::vector<Index>& former) {
  std::vector<Index> numbers(mesh.n_nodes(), 0);
  for (const Index node : former) numbers[node] = -1;
  for (const Index node : mesh.cells) numbers[node] = 0;
  const GlobalIndex dim = mesh.dimension();
  Index kept = 0;
  for (Index node = 0; node < std::ssize(numbers); ++node) {
    if (numbers[node] < 0) continue;
    for (int d = 0; d < dim; ++d)
      mesh.coordinates[kept * dim + d] = mesh.coordinates[node * dim + d];
    numbers[node] = kept++;
  }
  mesh.coordinates.resize(kept * dim);
  for (Index& node : mesh.cells) node = numbers[node];
  for (auto& set : mesh.node_sets) {
    for (Index& node : set.second) node = numbers[node];
    std::erase(set.second, -1);
  }
}

}  // namespace

void check_refinement(const MeshData& mesh, int times) {
  if (times < 0) {
    throw InputError(text("the grid is to be refined ", times, " times; give 0 or more"));
  }
  const double per_kind = mesh.kinds.size() == 1 ? mesh.n_cells() : 1;
  double pyramids = 0;
  int widest = 0;
  for (const CellKind kind : mesh.kinds) {
    pyramids += kind.shape == Shape::pyramid ? per_kind : 0;
    widest = std::max(widest, n_nodes(kind));
  }
  double others = mesh.n_cells() - pyramids;
  for (int level = 1; level <= times && mesh.n_cells() > 0; ++level) {
    others = others * (1 << mesh.cell_dimension()) + 4 * pyramids;
    pyramids *= 6;
    check_size(mesh, others + pyramids, widest,
               text("refining ", mesh.n_cells(), " cells ", level, " times",
                    level < times ? text(", let alone ", times, ",") : ""));
  }
}

MeshData refine_mesh(MeshData mesh, int times, BoundarySets boundary) {
  check_refinement(mesh, times);
  ByKind<std::array<SplitPattern, 3>> patterns;
  const auto pattern_of = [&](Index cell, std::span<const Index> nodes) -> const SplitPattern& {
    const CellKind kind = mesh.kind(cell);
    const int variant = kind.shape == Shape::tetrahedron ? shortest_diagonal(mesh, nodes) : 0;
    SplitPattern& pattern = patterns[kind][variant];
    if (pattern.kinds.empty()) pattern = refinement_pattern(kind, variant);
    return pattern;
  };
  for (int level = 0; level < times && mesh.n_cells() > 0; ++level) {
    mesh = Subdivision(mesh, pattern_of).apply(boundary);
  }
  return mesh;
}

MeshData change_geometry(MeshData mesh, CellGeometry geometry, BoundarySets boundary) {
  if (mesh.n_cells() == 0) {
    mesh.kinds = {{mesh.kinds[0].shape, geometry}};
    return mesh;
  }
  ByKind<SplitPattern> patterns;
  for (const CellKind kind : mesh.kinds) {
    if (!patterns[kind].kinds.empty()) continue;
    check_size(mesh, mesh.n_cells(), n_nodes({kind.shape, geometry}), "the new geometry");
    patterns[kind] = geometry_pattern(kind, geometry);
  }
  const auto pattern_of = [&](Index cell, std::span<const Index>) -> const SplitPattern& {
    return patterns[mesh.kind(cell)];
  };
  MeshData result = Subdivision(mesh, pattern_of).apply(boundary);
  drop_freed_nodes(result, mesh.cells);
  return result;
}

MeshData change_embedding(MeshData mesh, int dimension) {
  const int before = mesh.dimension();
  if (dimension < mesh.cell_dimension() || dimension > 3) {
    throw InputError(text("the grid is to lie in ", dimension, " dimensions, but its cells take ",
                          mesh.cell_dimension(), " to 3"));
  }
  std::vector<double> coordinates(static_cast<std::size_t>(mesh.n_nodes()) * dimension);
  for (std::size_t k = 0; k < mesh.coordinates.size(); ++k) {
    const auto axis = static_cast<int>(k % before);
    if (axis < dimension) {
      coordinates[k / before * dimension + axis] = mesh.coordinates[k];
    } else if (mesh.coordinates[k] != 0) {
      throw InputError(text("node ", k / before, " has ", "xyz"[axis], " = ", mesh.coordinates[k],
                            ", which ", dimension, " dimensions would lose; move it to 0 first"));
    }
  }
  mesh.coordinates = std::move(coordinates);
  mesh.embedding_dimension = dimension > mesh.cell_dimension() ? dimension : 0;
  return mesh;
}

}  // namespace cementite::detail
