// Cells and facets are replaced by their children. Node sets grow 64 at a time, as bits of a mask
// for each node.

#include "cementite/fem/grid/refinement/inherit_sets.hpp"

#include <algorithm>
#include <cstdint>

#include "cementite/core/device/sort.hpp"
#include "cementite/fem/grid/connectivity/facet_lists.hpp"

namespace cementite::detail {
namespace {

struct ChildrenOfCell {
  DeviceArray<Index> members;
  DeviceArray<Index> first_children;

  KOKKOS_FUNCTION int operator()(GlobalIndex k, Index* to) const {
    const Index first = first_children(members(k));
    const int count = first_children(members(k) + 1) - first;
    for (int child = 0; to != nullptr && child < count; ++child) to[child] = first + child;
    return count;
  }
};

/// A set's first facet of each cell stands for all its facets of that cell, so that their children
/// come out sorted.
struct ChildrenOfFacets {
  DeviceArray<FacetIndex> members;
  DeviceArray<GlobalIndex> offsets;
  Lineage lineage;

  KOKKOS_FUNCTION int operator()(GlobalIndex k, FacetIndex* to) const {
    const int set = set_at(offsets, k);
    const Index cell = members(k).cell;
    if (k > offsets(set) && members(k - 1).cell == cell) return 0;
    unsigned outer = 0;
    for (; k < offsets(set + 1) && members(k).cell == cell; ++k) outer |= 1U << members(k).facet;
    const PatternTables::Slice children = lineage.pattern(cell).children;
    int count = 0;
    for (int child = 0; child < children.size; ++child) {
      for (int facet = 0; facet < FacetNodeMasks::most_facets; ++facet) {
        if ((lineage.tables.children(children.first + child).outer_facets[facet] & outer) == 0)
          continue;
        if (to != nullptr) to[count] = {lineage.first_children(cell) + child, facet};
        ++count;
      }
    }
    return count;
  }
};

PackedSets<FacetIndex> children_of_facets(const ExecutionSpace& space, const Lineage& lineage,
                                          const PackedSets<FacetIndex>& sets) {
  return replace_members(
      space, sets,
      ChildrenOfFacets{sets.members, to_device(space, "Cementite::PackedSets", sets.offsets),
                       lineage});
}

constexpr int sets_per_batch = 64;

/// [node]: which of the sets from `first` to `end` hold it.
DeviceArray<SetBits> set_bits(const ExecutionSpace& space, const PackedSets<Index>& sets, int first,
                              int end, Index n_nodes) {
  const char* label = "Cementite::inherit_labels::set_bits";
  auto bits = allocate_filled<SetBits>(space, label, n_nodes);
  const auto members = sets.members;
  const auto offsets =
      to_device(space, label, std::span(sets.offsets).subspan(first, end - first + 1));
  const GlobalIndex start = sets.offsets[first];
  for_each(
      space, label, sets.offsets[end] - start, KOKKOS_LAMBDA(GlobalIndex k) {
        Kokkos::atomic_fetch_or(&bits(members(start + k)),
                                SetBits{1} << set_at(offsets, start + k));
      });
  return bits;
}

/// Gives each new node the bits that all old nodes around it have.
void spread_bits(const ExecutionSpace& space, const DeviceMesh& coarse, const Subdivided& fine,
                 const NodeSetBatch& batch) {
  const auto bits = batch.bits;
  const GridView parents = coarse.view();
  const GridView children = fine.mesh.view();
  const Lineage lineage = fine.lineage;
  const Index n_old = coarse.n_nodes();
  for_each(
      space, "Cementite::inherit_labels::spread_bits", coarse.n_cells(), KOKKOS_LAMBDA(Index cell) {
        const PatternTables::Pattern pattern = lineage.pattern(cell);
        const Index* nodes = parents.nodes(cell);
        SetBits any = 0;
        for (int n = 0; n < pattern.n_nodes; ++n) any |= bits(nodes[n]);
        for (int p = 0; any != 0 && p < pattern.points.size; ++p) {
          const PatternTables::NewPoint& point = lineage.tables.points(pattern.points.first + p);
          const Index node =
              children.nodes(lineage.first_children(cell) + point.child)[point.child_node];
          if (node < n_old) continue;
          SetBits all = any & batch.open_to(node);
          for (int n = 0; all != 0 && point.support >> n != 0; ++n) {
            if ((point.support >> n & 1U) != 0) all &= bits(nodes[n]);
          }
          if ((all & ~bits(node)) != 0) Kokkos::atomic_fetch_or(&bits(node), all);
        }
      });
}

PackedSets<Index> sets_of_bits(const ExecutionSpace& space, const DeviceArray<SetBits>& bits,
                               int n_sets) {
  const char* label = "Cementite::inherit_labels::sets_of_bits";
  const auto n_nodes = static_cast<GlobalIndex>(bits.size());
  const auto starts = allocate<Index>(space, label, n_nodes);
  for_each(
      space, label, n_nodes, KOKKOS_LAMBDA(Index node) {
        Index count = 0;
        for (SetBits rest = bits(node); rest != 0; rest &= rest - 1) ++count;
        starts(node) = count;
      });
  PairSorter sorter(space, checked_index(exclusive_scan(space, starts), "members of node sets"));
  const auto sets = sorter.keys();
  const auto nodes = sorter.values();
  for_each(
      space, label, n_nodes, KOKKOS_LAMBDA(Index node) {
        Index next = starts(node);
        std::uint32_t set = 0;
        for (SetBits rest = bits(node); rest != 0; rest >>= 1U, ++set) {
          if ((rest & 1U) == 0) continue;
          sets(next) = set;
          nodes(next++) = node;
        }
      });
  sorter.sort(sets_per_batch);
  const std::vector<Index> offsets = to_host(space, sorter.key_offsets(n_sets));
  return {{offsets.begin(), offsets.end()}, sorter.values()};
}

}  // namespace

PackedSets<Index> children_of_cells(const ExecutionSpace& space,
                                    const DeviceArray<Index>& first_children,
                                    const PackedSets<Index>& sets) {
  return replace_members(space, sets, ChildrenOfCell{sets.members, first_children});
}

void for_each_batch(const ExecutionSpace& space, const PackedSets<Index>& sets,
                    const DeviceMesh& mesh, const BoundarySets& boundary,
                    const BatchVisitor& visit) {
  const auto on_boundary = boundary.facets.size() > 0
                               ? mark_facet_nodes(space, mesh, boundary.facets.members)
                               : DeviceArray<Index>();
  for (int first = 0; first < sets.size(); first += sets_per_batch) {
    const int end = std::min(first + sets_per_batch, sets.size());
    SetBits boundary_bits = 0;
    for (int set = first; set < end; ++set) {
      if (boundary.set_on_boundary[set]) boundary_bits |= SetBits{1} << (set - first);
    }
    visit({end - first, set_bits(space, sets, first, end, mesh.n_nodes()), boundary_bits,
           on_boundary});
  }
}

PackedSets<Index> grown_node_sets(const ExecutionSpace& space, const PackedSets<Index>& sets,
                                  const DeviceMesh& mesh, const BoundarySets& boundary,
                                  const BatchVisitor& spread) {
  PackedSets<Index> grown;
  std::vector<DeviceArray<Index>> batches;
  for_each_batch(space, sets, mesh, boundary, [&](const NodeSetBatch& batch) {
    spread(batch);
    const PackedSets<Index> found = sets_of_bits(space, batch.bits, batch.n_sets);
    const GlobalIndex first = grown.offsets.back();
    for (int set = 1; set <= found.size(); ++set)
      grown.offsets.push_back(first + found.offsets[set]);
    batches.push_back(found.members);
  });
  grown.members = allocate<Index>(space, "Cementite::PackedSets", grown.offsets.back());
  GlobalIndex start = 0;
  for (const auto& batch : batches) {
    const GlobalIndex end = start + static_cast<GlobalIndex>(batch.size());
    copy_array(space, subarray(grown.members, start, end), batch);
    start = end;
  }
  return grown;
}

BoundarySets find_boundary_sets(const GridBase& grid) {
  // A single node gains no others, so the many sets of points in a deck need no classification.
  std::vector<double> can_grow;
  for (const auto& set : grid.node_sets()) can_grow.push_back(set.second.size() > 1 ? 1 : 0);
  if (!can_grow.empty()) grid.context().communicator().sum(can_grow);
  BoundarySets boundary;
  std::vector<bool>& on_boundary = boundary.set_on_boundary;
  for (const auto& set : grid.node_sets()) {
    on_boundary.push_back(can_grow[on_boundary.size()] > 0 &&
                          grid.node_cover().of(set.second).on_boundary);
  }
  if (std::find(on_boundary.begin(), on_boundary.end(), true) != on_boundary.end()) {
    const DeviceArray<FacetIndex>& facets = grid.node_cover().boundary_facets();
    boundary.facets = {{0, static_cast<GlobalIndex>(facets.size())}, facets};
  }
  return boundary;
}

void inherit_labels(const ExecutionSpace& space, const Subdivided& fine, LabelledMesh& labelled,
                    BoundarySets& boundary) {
  const Lineage& lineage = fine.lineage;
  take_cell_labels(space, labelled, lineage.parents);
  labelled.cell_sets = children_of_cells(space, lineage.first_children, labelled.cell_sets);
  labelled.facet_sets = children_of_facets(space, lineage, labelled.facet_sets);
  boundary.facets = children_of_facets(space, lineage, boundary.facets);
  labelled.node_sets = grown_node_sets(
      space, labelled.node_sets, fine.mesh, boundary,
      [&](const NodeSetBatch& batch) { spread_bits(space, labelled.mesh, fine, batch); });
  labelled.mesh = fine.mesh;
}

}  // namespace cementite::detail
