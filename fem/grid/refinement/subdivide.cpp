// Each new point on an edge or a face searches the cells around a vertex for the lowest one that
// has it too. That cell makes the node, and a scan over the cells numbers the nodes that they make.

#include "cementite/fem/grid/refinement/subdivide.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {
namespace {

Lineage choose_patterns(const ExecutionSpace& space, const DeviceMesh& coarse,
                        const SplitPatterns& all) {
  const char* label = "Cementite::subdivide::patterns";
  const PatternTables tables(space, all);
  const GridView grid = coarse.view();
  const Index n_cells = coarse.n_cells();
  const auto patterns = tables.patterns;
  const auto numbers = allocate<std::uint8_t>(space, label, n_cells);
  const auto first_children = allocate_filled<Index>(space, label, GlobalIndex{n_cells} + 1);
  for_each(
      space, label, n_cells, KOKKOS_LAMBDA(Index cell) {
        int number = grid.kind_number(cell) * PatternTables::most_variants;
        if (patterns(number + 1).children.size > 0) number += shortest_diagonal(grid, cell);
        numbers(cell) = static_cast<std::uint8_t>(number);
        first_children(cell) = patterns(number).children.size;
      });
  const auto parents = allocate<Index>(space, label, exclusive_scan(space, first_children));
  for_each(
      space, label, n_cells, KOKKOS_LAMBDA(Index cell) {
        for (Index k = first_children(cell); k < first_children(cell + 1); ++k) parents(k) = cell;
      });
  return {tables, numbers, first_children, parents};
}

/// The nodes at the new points of all cells. An entry is a node, or `unmade` where the cell has yet
/// to make the node, or a link to the entry of the lower cell that makes it.
struct NewNodes {
  static constexpr Index unmade = -1;

  DeviceArray<Index> entries;  ///< [cell][width]
  int width;

  [[nodiscard]] KOKKOS_FUNCTION Index& at(Index cell, int point) const {
    return entries(cell * width + point);
  }
  [[nodiscard]] KOKKOS_FUNCTION Index link_to(Index cell, int point) const {
    return -2 - (cell * width + point);
  }

  /// Once all nodes are made, the node at a point.
  [[nodiscard]] KOKKOS_FUNCTION Index node(Index cell, int point) const {
    const Index entry = at(cell, point);
    return entry >= 0 ? entry : entries(-2 - entry);
  }
};

/// Fills a cell's NewNodes, and counts the nodes that it has to make.
struct FindSharedPoints {
  using Entity = PatternTables::Entity;

  GridView grid;
  Lineage lineage;
  Incidence incidence;
  int n_vertices;  ///< the width of the incidence's table

  /// Where geometries differ, a point that is new to one cell may be missing in its neighbour, or
  /// may be a node there already, so all neighbours are searched.
  bool mixed_geometry;

  NewNodes found;
  DeviceArray<Index> counts;

  KOKKOS_FUNCTION void operator()(Index cell) const {
    const PatternTables::Pattern pattern = lineage.pattern(cell);
    for (int p = 0; p < pattern.points.size; ++p) found.at(cell, p) = NewNodes::unmade;
    for (int k = 0; k < pattern.entities.size; ++k) {
      const Entity& entity = lineage.tables.entities(pattern.entities.first + k);
      const int last =
          lineage.tables.shared_points(entity.points.first + entity.points.size - 1).point;
      if (last >= pattern.n_nodes) search(cell, entity);
    }
    Index count = 0;
    for (int p = 0; p < pattern.points.size; ++p)
      count += found.at(cell, p) == NewNodes::unmade ? 1 : 0;
    counts(cell) = count;
  }

  KOKKOS_FUNCTION void search(Index cell, const Entity& entity) const {
    // Searching at the vertex with the fewest cells avoids quadratic work where many cells meet.
    Index vertices[4] = {};
    Index begin = 0;
    Index end = 0;
    for (int v = 0; v < entity.size; ++v) {
      vertices[v] = grid.nodes(cell)[entity.vertices[v]];
      const Index first = incidence.offsets(vertices[v]);
      const Index last = incidence.offsets(vertices[v] + 1);
      if (v > 0 && last - first >= end - begin) continue;
      begin = first;
      end = last;
    }
    for (Index k = begin; k < end; ++k) {
      const Index other = incidence.entries(k) / n_vertices;
      if (other == cell && !mixed_geometry) return;
      unsigned bits[4] = {};
      const unsigned mask = other == cell ? 0 : locate(vertices, entity.size, other, bits);
      if (mask == 0) continue;
      const PatternTables::Slice theirs = lineage.pattern(other).entities;
      for (int e = theirs.first; e < theirs.first + theirs.size; ++e) {
        if (lineage.tables.entities(e).mask != mask) continue;
        match_points(cell, entity, other, lineage.tables.entities(e), bits);
        if (!mixed_geometry) return;
      }
    }
  }

  /// Returns the mask of these nodes among the vertices of `other`, and the bit of each in `bits`.
  /// The mask is 0 if `other` lacks one.
  KOKKOS_FUNCTION unsigned locate(const Index* nodes, int size, Index other, unsigned* bits) const {
    const Index* theirs = grid.nodes(other);
    unsigned mask = 0;
    for (int v = 0; v < size; ++v) {
      unsigned bit = 0;
      for (int w = 0; w < n_vertices; ++w) bit |= (theirs[w] == nodes[v] ? 1U : 0U) << w;
      if (bit == 0) return 0;
      mask |= bits[v] = bit;
    }
    return mask;
  }

  /// Two cells share a point if they give the same weights to the same vertices.
  KOKKOS_FUNCTION void match_points(Index cell, const Entity& own, Index other,
                                    const Entity& theirs, const unsigned* bits) const {
    int shifts[4] = {};
    for (int v = 0; v < own.size; ++v) {
      for (int w = 0; w < own.size; ++w) shifts[v] += bits[w] < bits[v] ? 16 : 0;
    }
    const int own_nodes = lineage.pattern(cell).n_nodes;
    const int their_nodes = lineage.pattern(other).n_nodes;
    for (int i = 0; i < own.points.size; ++i) {
      const PatternTables::SharedPoint point = lineage.tables.shared_points(own.points.first + i);
      if (point.point < own_nodes) continue;
      std::uint64_t weights = 0;
      for (int v = 0; v < own.size; ++v)
        weights |= (point.weights >> 16 * v & 0xFFFFU) << shifts[v];
      Index& entry = found.at(cell, point.point - own_nodes);
      for (int j = 0; j < theirs.points.size && entry < 0; ++j) {
        const PatternTables::SharedPoint same =
            lineage.tables.shared_points(theirs.points.first + j);
        if (same.weights != weights) continue;
        if (same.point < their_nodes) {
          entry = grid.nodes(other)[same.point];
        } else if (other < cell && entry == NewNodes::unmade) {
          entry = found.link_to(other, same.point - their_nodes);
        }
      }
    }
  }
};

/// Numbers the unmade nodes of each cell from `n_old + first_nodes(cell)` on, and places them.
void make_nodes(const ExecutionSpace& space, const DeviceMesh& coarse, const Lineage& lineage,
                const NewNodes& found, const DeviceArray<Index>& first_nodes,
                const DeviceArray<double>& x) {
  const GridView grid = coarse.view();
  const GlobalIndex dim = coarse.dimension;
  const Index n_old = coarse.n_nodes();
  copy_array(space, subarray(x, 0, n_old * dim), coarse.coordinates);
  for_each(
      space, "Cementite::subdivide::make_nodes", coarse.n_cells(), KOKKOS_LAMBDA(Index cell) {
        const PatternTables::Slice points = lineage.pattern(cell).points;
        const Index* nodes = grid.nodes(cell);
        Index node = n_old + first_nodes(cell);
        for (int p = 0; p < points.size; ++p) {
          if (found.at(cell, p) != NewNodes::unmade) continue;
          const PatternTables::Slice slice = lineage.tables.points(points.first + p).terms;
          const PatternTables::Term* terms = &lineage.tables.terms(slice.first);
          for (int d = 0; d < dim; ++d) {
            // Interpolates offsets from one node, so that a coordinate common to all nodes stays
            // exact.
            const double origin = grid.coordinates[nodes[terms[0].node] * dim + d];
            double offset = 0;
            for (int t = 1; t < slice.size; ++t)
              offset +=
                  terms[t].value * (grid.coordinates[nodes[terms[t].node] * dim + d] - origin);
            x(node * dim + d) = origin + offset;
          }
          found.at(cell, p) = node++;
        }
      });
}

void make_children(const ExecutionSpace& space, const DeviceMesh& coarse, const Lineage& lineage,
                   const NewNodes& found, DeviceMesh& fine) {
  const GridView grid = coarse.view();
  const auto size = static_cast<GlobalIndex>(lineage.parents.size());
  const int width = fine.nodes_per_cell();
  const auto cells = allocate<Index>(space, "Cementite::Grid::cells", size * width);
  const auto kinds = allocate<std::uint8_t>(space, "Cementite::Grid::kind_numbers",
                                            fine.kinds.size() > 1 ? size : 0);
  for_each(
      space, "Cementite::subdivide::make_children", size, KOKKOS_LAMBDA(Index k) {
        const Index cell = lineage.parents(k);
        const PatternTables::Pattern& pattern = lineage.pattern(cell);
        const int n_old = pattern.n_nodes;
        const PatternTables::Child& child =
            lineage.tables.children(pattern.children.first + (k - lineage.first_children(cell)));
        for (int n = 0; n < width; ++n) {
          const int point = child.points[n];
          cells(k * width + n) = n >= child.n_nodes ? Index{no_node}
                                 : point < n_old    ? grid.nodes(cell)[point]
                                                    : found.node(cell, point - n_old);
        }
        if (kinds.size() > 0) kinds(k) = child.kind_number;
      });
  fine.cells = cells;
  fine.kind_numbers = kinds;
}

}  // namespace

Subdivided subdivide(const ExecutionSpace& space, const DeviceMesh& coarse,
                     const SplitPatterns& patterns) {
  const char* label = "Cementite::subdivide::new_nodes";
  const Lineage lineage = choose_patterns(space, coarse, patterns);
  const int width = lineage.tables.most_new_points;
  const NewNodes found{allocate<Index>(space, label,
                                       checked_index(GlobalIndex{coarse.n_cells()} * width,
                                                     "pairs of a cell and a new node")),
                       width};
  const auto counts = allocate_filled<Index>(space, label, coarse.n_cells());
  if (width > 0) {
    const bool mixed_geometry = std::ranges::any_of(
        coarse.kinds, [&](CellKind kind) { return kind.geometry != coarse.kinds[0].geometry; });
    for_each(space, "Cementite::subdivide::find_shared_points", coarse.n_cells(),
             FindSharedPoints{coarse.view(), lineage, vertex_incidence(space, coarse),
                              coarse.vertices_per_cell(), mixed_geometry, found, counts});
  }
  const GlobalIndex n_nodes = coarse.n_nodes() + exclusive_scan(space, counts);
  DeviceMesh fine{
      kinds_of_children(patterns), coarse.dimension,
      allocate<double>(space, "Cementite::Grid::coordinates", n_nodes * coarse.dimension)};
  make_nodes(space, coarse, lineage, found, counts, fine.coordinates);
  make_children(space, coarse, lineage, found, fine);
  return {fine, lineage};
}

}  // namespace cementite::detail
