// Carries sets, tags and sections over to the new cells, by the rules of uniform refinement. A
// parent takes the sets of its children, on which they agree.

#include <algorithm>

#include "cementite/fem/grid/adaptivity/new_cells.hpp"

namespace cementite::detail {
namespace {

/// A set's first facet of each cell stands for all its facets of that cell, so that those of the
/// descendants come out sorted. The children of a parent all name its facet.
struct FacetsOfNewCells {
  DeviceArray<FacetIndex> members;
  DeviceArray<GlobalIndex> set_offsets;
  CellChanges changes;
  DeviceArray<Index> first_cells, offsets;
  DeviceArray<CellLink> links;
  GridView fine;

  KOKKOS_FUNCTION int operator()(GlobalIndex k, FacetIndex* to) const {
    const Index cell = members(k).cell;
    if (changes.is_merged(cell)) return of_parent(members(k), to);
    const int set = set_at(set_offsets, k);
    if (k > set_offsets(set) && members(k - 1).cell == cell) return 0;
    unsigned outer = 0;
    for (; k < set_offsets(set + 1) && members(k).cell == cell; ++k)
      outer |= 1U << members(k).facet;
    const ForestView& view = changes.families.view;
    int count = 0;
    for (Index child = first_cells(cell); child < first_cells(cell + 1); ++child) {
      const Subcell place = view.rules.descents(links(offsets(child)).descent);
      const KindTable& kind = view.rules.kinds(fine.kind_number(child));
      for (int facet = 0; facet < kind.n_facets; ++facet) {
        const int around = view.kind(cell).facet_with(support_of(place, kind.facets[facet]));
        if (around < 0 || (outer >> around & 1U) == 0) continue;
        if (to != nullptr) to[count] = {child, facet};
        ++count;
      }
    }
    return count;
  }

  KOKKOS_FUNCTION int of_parent(FacetIndex member, FacetIndex* to) const {
    const ForestView& view = changes.families.view;
    const int position = changes.families.position(member.cell);
    const Index first = changes.families.after(member.cell, -position);
    if (first < 0 || first_cells(first + 1) == first_cells(first)) return 0;
    const Subcell place =
        view.rules.descents(links(offsets(first_cells(first)) + position).descent);
    const int around =
        view.kind(first).facet_with(support_of(place, view.kind(member.cell).facets[member.facet]));
    if (around < 0) return 0;  // the boundary of a ghost cell may be one only in this part
    if (to != nullptr) *to = {first_cells(first), around};
    return 1;
  }
};

PackedSets<FacetIndex> facets_of_new_cells(const ExecutionSpace& space, const CellChanges& changes,
                                           const NewCells& made,
                                           const PackedSets<FacetIndex>& sets) {
  const char* label = "Cementite::PackedSets";
  PackedSets<FacetIndex> found = replace_members(
      space, sets,
      FacetsOfNewCells{sets.members, to_device(space, label, sets.offsets), changes,
                       made.first_cells, made.offsets, made.links, made.mesh.view()});
  if (changes.merged.size() == 0) return found;
  std::vector<FacetIndex> members = to_host(space, found.members);
  std::vector<FacetIndex> distinct;
  PackedSets<FacetIndex> sorted;
  for (int set = 0; set < found.size(); ++set) {
    const std::span own(members.data() + found.offsets[set],
                        members.data() + found.offsets[set + 1]);
    std::ranges::sort(own);
    std::ranges::unique_copy(own, std::back_inserter(distinct));
    sorted.offsets.push_back(std::ssize(distinct));
  }
  sorted.members = to_device(space, label, distinct);
  return sorted;
}

/// Gives each node of a descendant the sets that hold all nodes of the edge, face or cell in which
/// it lies. A node that has hung so far may only now come to lie on a boundary facet.
void spread_to_new_nodes(const ExecutionSpace& space, const ForestView& view, const NewCells& made,
                         const NodeSetBatch& batch) {
  const GridView fine = made.mesh.view();
  const auto changed = made.changed;
  const auto offsets = made.offsets;
  const auto links = made.links;
  for_each(
      space, "Cementite::adapt::spread_node_sets", static_cast<GlobalIndex>(changed.size()),
      KOKKOS_LAMBDA(Index k) {
        const CellLink link = links(offsets(changed(k)));
        const KindTable& ancestor = view.kind(link.source);
        const Index* around = view.grid.nodes(link.source);
        SetBits any = 0;
        for (int m = 0; m < ancestor.n_nodes; ++m) any |= batch.bits(around[m]);
        if (any == 0) return;
        const Subcell place = view.rules.descents(link.descent);
        const KindTable& kind = view.rules.kinds(fine.kind_number(changed(k)));
        for (int n = 0; n < kind.n_nodes; ++n) {
          const Index node = fine.nodes(changed(k))[n];
          const unsigned support = support_of(place, support_of(kind.nodes[n]));
          SetBits all = any & batch.open_to(node);
          for (int m = 0; m < ancestor.n_nodes; ++m) {
            if ((support_of(ancestor.nodes[m]) & ~support) == 0) all &= batch.bits(around[m]);
          }
          if ((all & ~batch.bits(node)) != 0) Kokkos::atomic_fetch_or(&batch.bits(node), all);
        }
      });
}

}  // namespace

void inherit_labels(const ExecutionSpace& space, const CellChanges& changes, const NewCells& made,
                    LabelledMesh& labelled, BoundarySets boundary) {
  take_cell_labels(space, labelled, made.origins);
  labelled.cell_sets = children_of_cells(space, made.first_cells, labelled.cell_sets);
  labelled.facet_sets = facets_of_new_cells(space, changes, made, labelled.facet_sets);
  boundary.facets = facets_of_new_cells(space, changes, made, boundary.facets);
  labelled.node_sets = grown_node_sets(
      space, labelled.node_sets, made.mesh, boundary, [&](const NodeSetBatch& batch) {
        spread_to_new_nodes(space, changes.families.view, made, batch);
      });
  labelled.mesh = made.mesh;
}

}  // namespace cementite::detail
