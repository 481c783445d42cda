// Matches facets by their vertices. To find the boundary, signed hashes first rule out most
// interior facets, and only the rest are sorted.

#include "cementite/fem/readers/checks/facet_matching.hpp"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <numeric>

#include "cementite/core/host/chunks.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/connectivity/disjoint_sets.hpp"

namespace cementite::detail {
namespace {

/// Calls `visit(cell, nodes, shape)` with the shape as a constant, so that loops over it unroll.
template <class Visit>
void for_each_cell(const MeshData& mesh, const CellTable& table, Index begin, Index end,
                   const Visit& visit) {
  Index cell = begin;
  while (cell < end) {
    const Index* nodes = table[cell].data();
    const CellKind kind = mesh.kind(cell);
    const auto run = [&]<Shape S>(CellType<S> type) {
      const int size = n_nodes(kind);
      for (; cell < end && mesh.kind(cell) == kind; ++cell, nodes += size) visit(cell, nodes, type);
    };
    [&]<class... Types>(Types... types) {
      ((Types::shape == kind.shape ? run(types) : void()), ...);
    }(Line{}, Triangle{}, Quadrilateral{}, Tetrahedron{}, Hexahedron{}, Wedge{}, Pyramid{});
  }
}

/// The orientation of a facet relative to its node numbers. Two cells on opposite sides of a facet
/// traverse it in opposite directions, and so get opposite values.
[[gnu::always_inline]] inline bool orientation(const Index* nodes, const ShapeEntity& facet) {
  const auto at = [&](int v) { return nodes[facet.vertices[v]]; };
  if (facet.size == 1) return facet.vertices[0] == 1;
  if (facet.size == 2) return at(0) < at(1);
  if (facet.size == 3) return ((at(0) < at(1)) != (at(1) < at(2))) != (at(2) < at(0));
  const bool first_diagonal = std::max(at(0), at(2)) > std::max(at(1), at(3));
  return ((at(0) < at(2)) != (at(1) < at(3))) != first_diagonal;
}

[[gnu::always_inline]] inline Index highest(const Index* nodes, const ShapeEntity& facet) {
  Index node = nodes[facet.vertices[0]];
#pragma GCC unroll 4
  for (int v = 1; v < facet.size; ++v) node = std::max(node, nodes[facet.vertices[v]]);
  return node;
}

inline std::uint32_t node_hash(std::uint64_t node) {
  const std::uint64_t spread = (node + 1) * 0x9E3779B97F4A7C15;
  return static_cast<std::uint32_t>(spread ^ spread >> 29) | 1;
}

/// Flags each node that is the highest vertex of a facet without an oppositely oriented partner.
/// Each facet adds a hash of its vertices, signed by its orientation, to its highest vertex, so
/// interior facets cancel. This is several times faster than matching all facets.
std::vector<std::uint8_t> unbalanced_nodes(const MeshData& mesh, const CellTable& table) {
  const auto shares = map_chunks(table.n_cells(), [&](Index begin, Index end) {
    std::vector<std::uint32_t> sums(table.n_nodes);
    const Index* const last = mesh.cells.data() + mesh.cells.size();
    for_each_cell(mesh, table, begin, end, [&]<Shape S>(Index, const Index* cell, CellType<S>) {
      static constexpr ReferenceShape shape = reference_shape(S);
      // The nodes' sums are scattered in memory, so cache misses would dominate the time.
      constexpr int ahead = 120;
      for (int v = 0; v < shape.n_vertices && last - cell > ahead + v; ++v)
        __builtin_prefetch(&sums[cell[ahead + v]], 1);
      std::uint32_t hashes[shape.n_vertices];
#pragma GCC unroll 8
      for (int v = 0; v < shape.n_vertices; ++v) hashes[v] = node_hash(cell[v]);
#pragma GCC unroll 6
      for (int f = 0; f < shape.n_facets; ++f) {
        const ShapeEntity& facet = shape.facets[f];
        std::uint32_t product = 2 * std::uint32_t{orientation(cell, facet)} - 1;
#pragma GCC unroll 4
        for (int v = 0; v < facet.size; ++v) product *= hashes[facet.vertices[v]];
        sums[highest(cell, facet)] += product;
      }
    });
    return sums;
  });
  std::vector<std::uint8_t> unbalanced(table.n_nodes);
  for (std::size_t node = 0; node < unbalanced.size(); ++node) {
    std::uint32_t sum = 0;
    for (const auto& sums : shares) sum += sums[node];
    unbalanced[node] = sum != 0 ? 1 : 0;
  }
  return unbalanced;
}

/// Groups the facets that have the same vertices, among those whose highest vertex is flagged in
/// `wanted`. Calls `visit(group, list)` for each group, and returns all that the calls append to
/// `list`, by ascending key. A counting sort by highest vertex leaves only small buckets to sort.
template <class Entry, class Visit>
std::vector<Entry> match_facets(const MeshData& mesh, const CellTable& table,
                                const std::vector<std::uint8_t>& wanted, const Visit& visit) {
  const auto found = map_chunks(table.n_cells(), [&](Index begin, Index end) {
    std::deque<std::pair<Index, FacetIndex>> list;
    for_each_cell(mesh, table, begin, end,
                  [&]<Shape S>(Index cell, const Index* nodes, CellType<S>) {
                    static constexpr ReferenceShape shape = reference_shape(S);
#pragma GCC unroll 6
                    for (int f = 0; f < shape.n_facets; ++f) {
                      if (const Index node = highest(nodes, shape.facets[f]); wanted[node] != 0)
                        list.push_back({node, {cell, f}});
                    }
                  });
    return list;
  });
  std::vector<std::size_t> ends(wanted.size() + 1);
  for (const auto& list : found) {
    for (const auto& entry : list) ++ends[entry.first + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<FacetIndex> sorted(ends.back());
  for (const auto& list : found) {
    for (const auto& [node, facet] : list) sorted[ends[node]++] = facet;
  }
  const auto rest_of_key = [](const KeyedFacet& one) {
    return std::pair(GlobalIndex{one.key[1]} * (GlobalIndex{1} << 32) + one.key[2], one.key[3]);
  };
  return join_chunks(table.n_nodes, [&](Index begin, Index end) {
    std::vector<Entry> list;
    std::vector<KeyedFacet> bucket;
    for (Index node = begin; node < end; ++node) {
      bucket.clear();
      for (std::size_t k = node > 0 ? ends[node - 1] : 0; k < ends[node]; ++k) {
        if (k + 16 < sorted.size()) __builtin_prefetch(table[sorted[k + 16].cell].data());
        const auto nodes = table[sorted[k].cell];
        const ShapeEntity& facet = shape_of(mesh.kind(sorted[k].cell)).facets[sorted[k].facet];
        bucket.push_back({facet_key(nodes, facet), sorted[k], orientation(nodes.data(), facet)});
      }
      std::ranges::sort(bucket, {}, rest_of_key);
      for (auto first = bucket.begin(), last = first; first != bucket.end(); first = last) {
        while (last != bucket.end() && rest_of_key(*last) == rest_of_key(*first)) ++last;
        visit(std::span<const KeyedFacet>(first, last), list);
      }
    }
    return list;
  });
}

}  // namespace

FacetKey facet_key(std::span<const Index> nodes, const ShapeEntity& facet) {
  FacetKey key{-1, -1, -1, -1};
  // A branch-free sorting network, since matching calls this for up to every facet of the mesh.
#pragma GCC unroll 4
  for (int v = 0; v < 4; ++v) {
    if (v < facet.size) key[v] = nodes[facet.vertices[v]];
#pragma GCC unroll 4
    for (int w = v; w > 0; --w) {
      const Index lower = std::min(key[w - 1], key[w]);
      key[w - 1] ^= key[w] ^ lower;  // the higher of the two
      key[w] = lower;
    }
  }
  std::fill(std::unique(key.begin(), key.end()), key.end(), -1);
  return key;
}

const ReferenceShape& shape_of(CellKind kind) {
  static constexpr ReferenceShape shapes[] = {
      reference_shape(Shape::line),          reference_shape(Shape::triangle),
      reference_shape(Shape::quadrilateral), reference_shape(Shape::tetrahedron),
      reference_shape(Shape::hexahedron),    reference_shape(Shape::wedge),
      reference_shape(Shape::pyramid)};
  return shapes[static_cast<int>(kind.shape)];
}

UnmatchedFacets find_unmatched_facets(const MeshData& mesh) {
  const bool embedded = mesh.embedding_dimension > 0;
  const CellTable table = cell_table(mesh);
  // Two facets of the same orientation are listed too, and are recognized below by their equal
  // keys.
  const auto visit = [&](std::span<const KeyedFacet> group, std::vector<KeyedFacet>& list) {
    if (group.size() == 1) return list.push_back(group[0]);
    for (std::size_t k = 0; k < group.size() && !embedded; ++k) {
      const auto same_side =
          std::ranges::find(group.first(k), group[k].orientation, &KeyedFacet::orientation);
      if (same_side == group.first(k).end()) continue;
      list.insert(list.end(), {*same_side, group[k]});
      return;
    }
  };
  UnmatchedFacets result{
      match_facets<KeyedFacet>(
          mesh, table,
          embedded ? std::vector<std::uint8_t>(table.n_nodes, 1) : unbalanced_nodes(mesh, table),
          visit),
      {}};
  const auto pair = std::ranges::adjacent_find(result.boundary, {}, &KeyedFacet::key);
  if (pair != result.boundary.end())
    result.folded = std::minmax(pair[0].facet.cell, pair[1].facet.cell);
  return result;
}

std::vector<Index> find_bodies(const MeshData& mesh) {
  using Pair = std::pair<Index, Index>;
  const auto visit = [](std::span<const KeyedFacet> group, std::vector<Pair>& list) {
    for (const KeyedFacet& other : group.subspan(1))
      list.emplace_back(group[0].facet.cell, other.facet.cell);
  };
  DisjointSets bodies(mesh.n_cells());
  for (const auto& [a, b] : match_facets<Pair>(mesh, cell_table(mesh),
                                               std::vector<std::uint8_t>(mesh.n_nodes(), 1), visit))
    bodies.unite(a, b);
  return std::move(bodies).groups();
}

}  // namespace cementite::detail
