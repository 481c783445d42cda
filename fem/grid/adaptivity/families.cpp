// Starts from all cells that are marked for coarsening, and strikes out those that cannot go until
// nothing changes.

#include "cementite/fem/grid/adaptivity/families.hpp"

#include "cementite/fem/grid/connectivity/facet_lists.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

using MergeFlags = DeviceArray<std::uint8_t>;

/// The owned cells whose flag has this value.
DeviceArray<Index> cells_with_flag(const GridBase& grid, const MergeFlags& merged, int flag) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::choose_merges::list";
  const Index n_owned = grid.n_owned_cells();
  const auto marks = allocate<Index>(space, label, GlobalIndex{n_owned} + 1);
  for_each(
      space, label, GlobalIndex{n_owned} + 1,
      KOKKOS_LAMBDA(Index cell) { marks(cell) = cell < n_owned && merged(cell) == flag ? 1 : 0; });
  return list_marked(space, marks);
}

/// A family is merged as a whole, and only if all its cells are leaves.
void keep_broken_families(const GridBase& grid, const Families& families,
                          const DeviceArray<Index>& cells, const MergeFlags& merged) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::choose_merges::families";
  const auto size = static_cast<GlobalIndex>(cells.size());
  const auto is_merged_sibling = KOKKOS_LAMBDA(Index cell, int offset) {
    const Index other = families.after(cell, offset);
    if (other < 0 || merged(other) == 0) return false;
    CellHistory a = families.view.forest.cells(cell), b = families.view.forest.cells(other);
    a.ascend(families.view.rules.digit_bits);
    b.ascend(families.view.rules.digit_bits);
    return a.same_place(b);
  };
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        if (families.position(cells(k)) != 0) return;
        for (int offset = families.of_first(cells(k)).size - 1; offset > 0; --offset) {
          if (!is_merged_sibling(cells(k), offset)) merged(cells(k)) = 0;
        }
      });
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const int position = families.position(cells(k));
        if (position != 0 && !is_merged_sibling(cells(k), -position)) merged(cells(k)) = 0;
      });
}

/// A vertex of a bisected mesh goes only if it is the newest of all cells around it and its twins,
/// and all of them are merged.
void keep_needed_vertices(const GridBase& grid, const ForestView& view, const Twins& twins,
                          const DeviceArray<Index>& cells, const MergeFlags& merged) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::choose_merges::vertices";
  const int n_vertices = view.rules.descents.n_vertices;
  const auto newest = KOKKOS_LAMBDA(Index cell) {
    const CellHistory& history = view.forest.cells(cell);
    return history.parent_marking(n_vertices).end(1 - history.last_digit(1));
  };
  const auto needed = allocate_filled<std::uint8_t>(space, label, grid.n_nodes());
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        const int spare = merged(cell) != 0 ? newest(cell) : -1;
        for (int v = 0; v < n_vertices; ++v) {
          if (v != spare) needed(view.grid.nodes(cell)[v]) = 1;
        }
      });
  NameTable needed_twins;
  if (twins.n_sides > 0) {
    const auto names = clone(space, twins.names);
    for_each(
        space, label, static_cast<GlobalIndex>(names.size()), KOKKOS_LAMBDA(GlobalIndex k) {
          if (needed(k % twins.n_nodes) == 0) names(k) = {};
        });
    needed_twins = NameTable(space, share_names(grid.context(), names));
  }
  for_each(
      space, label, static_cast<GlobalIndex>(cells.size()), KOKKOS_LAMBDA(Index k) {
        const Index node = view.grid.nodes(cells(k))[newest(cells(k))];
        if (needed(node) != 0 || needed_twins.find(view.forest.names(node)) >= 0)
          merged(cells(k)) = 0;
      });
}

void keep_twins_of_kept_cells(const GridBase& grid, const ForestView& view, const Twins& twins,
                              const DeviceArray<Index>& cells, const MergeFlags& merged) {
  const auto& space = grid.context().space();
  const NameTable kept(
      space, twins_of_facets(grid.context(), view, twins, cells_with_flag(grid, merged, 0)));
  for_each(
      space, "Cementite::choose_merges::twins", static_cast<GlobalIndex>(cells.size()),
      KOKKOS_LAMBDA(Index k) {
        if (has_facet_in(view, kept, cells(k))) merged(cells(k)) = 0;
      });
}

/// The parent of a cell that touches a finer one would break the 2:1 balance.
void keep_cells_beside_finer_ones(const GridBase& grid, const ForestView& view,
                                  const DeviceArray<SplitTree>& trees, const MergeFlags& merged) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::choose_merges::balance";
  const auto highest = highest_levels_after(grid, view, trees);
  for_each(
      space, label, grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        for (int v = 0; v < view.kind(cell).n_vertices; ++v) {
          if (highest(view.grid.nodes(cell)[v]) > view.level(cell)) merged(cell) = 0;
        }
      });
  const auto contacts = contacts_beside_vertices(grid, view);
  for_each(
      space, label, static_cast<GlobalIndex>(contacts.size()),
      KOKKOS_LAMBDA(Index k) { merged(contacts(k).coarse) = 0; });
}

/// The sums of a hash of each set that holds a cell or one of its facets.
struct SetSignatures {
  static constexpr int width = FacetNodeMasks::most_facets + 1;

  DeviceArray<std::uint64_t> sums;  ///< [cell][width]

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t& of(FacetIndex facet) const {
    return sums(GlobalIndex{facet.cell} * width + facet.facet);
  }
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t& of(Index cell) const {
    return of(FacetIndex{cell, width - 1});
  }

  /// Whether splitting the parent would give its children the sets that they have.
  [[nodiscard]] KOKKOS_FUNCTION bool agree(const Families& families, Index first) const {
    const Siblings family = families.of_first(first);
    std::uint64_t outer[FacetNodeMasks::most_facets] = {};
    unsigned seen = 0;
    for (int k = 0; k < family.size; ++k) {
      const Index child = families.after(first, k);
      if (of(child) != of(first)) return false;
      const Subcell place = families.view.rules.descents(family.first + k);
      const KindTable& kind = families.view.kind(child);
      for (int facet = 0; facet < kind.n_facets; ++facet) {
        const std::uint64_t own = of(FacetIndex{child, facet});
        const int around =
            families.view.kind(first).facet_with(support_of(place, kind.facets[facet]));
        if (around >= 0 && (seen >> around & 1U) == 0) {
          seen |= 1U << around;
          outer[around] = own;
        }
        if (own != (around >= 0 ? outer[around] : 0)) return false;
      }
    }
    return true;
  }
};

template <class Member>
void add_signatures(const ExecutionSpace& space, const PackedSets<Member>& sets,
                    const SetSignatures& signatures) {
  const char* label = "Cementite::choose_merges::signatures";
  const auto offsets = to_device(space, label, sets.offsets);
  const auto members = sets.members;
  for_each(
      space, label, sets.offsets.back(), KOKKOS_LAMBDA(GlobalIndex k) {
        Kokkos::atomic_add(&signatures.of(members(k)), hash64(set_at(offsets, k)));
      });
}

/// Whether splitting the parent would put a child's nodes into the sets of a batch as they are.
/// Only the child's owner knows which of them lie on the boundary.
KOKKOS_INLINE_FUNCTION bool node_sets_agree(const Families& families, Index child,
                                            const NodeSetBatch& batch) {
  const int position = families.position(child);
  const Index first = families.after(child, -position);
  const Siblings family = families.of_first(first);
  const KindTable& parent = families.view.kind(first);
  Index nodes[27];
  families.parent_nodes(first, family, nodes);
  const Subcell place = families.view.rules.descents(family.first + position);
  for (int n = 0; n < families.view.kind(child).n_nodes; ++n) {
    const Index node = families.view.grid.nodes(child)[n];
    const unsigned support = support_of(families.in_parent(child, place, n));
    SetBits inherited = ~SetBits{0};
    bool remains = false;
    for (int m = 0; m < parent.n_nodes; ++m) {
      remains = remains || nodes[m] == node;
      if ((support_of(parent.nodes[m]) & ~support) == 0) inherited &= batch.bits(nodes[m]);
    }
    if (!remains && ((batch.bits(node) ^ inherited) & batch.open_to(node)) != 0) return false;
  }
  return true;
}

void keep_families_across_node_sets(const ExecutionSpace& space, const Families& families,
                                    const NodeSetBatch& batch, const DeviceArray<Index>& cells,
                                    const MergeFlags& merged) {
  for_each(
      space, "Cementite::choose_merges::node_sets", static_cast<GlobalIndex>(cells.size()),
      KOKKOS_LAMBDA(Index k) {
        if (!node_sets_agree(families, cells(k), batch)) merged(cells(k)) = 0;
      });
}

/// A set that was added to the fine grid may hold a part of a family, and would change with it.
void keep_families_across_sets(const GridBase& grid, const Families& families,
                               const LabelledMesh& labelled, const BoundarySets& boundary,
                               const MergeFlags& merged) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::choose_merges::sets";
  const auto cells = cells_with_flag(grid, merged, 1);
  const SetSignatures signatures{allocate_filled<std::uint64_t>(
      space, label, GlobalIndex{grid.n_cells()} * SetSignatures::width)};
  add_signatures(space, labelled.cell_sets, signatures);
  add_signatures(space, labelled.facet_sets, signatures);
  for_each(
      space, label, static_cast<GlobalIndex>(cells.size()), KOKKOS_LAMBDA(Index k) {
        if (families.position(cells(k)) == 0 && !signatures.agree(families, cells(k)))
          merged(cells(k)) = 0;
      });
  for_each_batch(space, labelled.node_sets, labelled.mesh, boundary,
                 [&](const NodeSetBatch& batch) {
                   keep_families_across_node_sets(space, families, batch, cells, merged);
                 });
}

/// Repeats the conditions that depend on other cells. Returns whether any cell is left.
bool settle_merges(const GridBase& grid, const Families& families, const Twins& twins,
                   const MergeFlags& merged) {
  for (GlobalIndex before = -1;;) {
    grid.cell_map().update_ghosts(merged);
    const auto cells = cells_with_flag(grid, merged, 1);
    const GlobalIndex count =
        grid.context().communicator().sum(static_cast<GlobalIndex>(cells.size()));
    if (count == 0 || count == before) return count > 0;
    before = count;
    if (families.view.rules.bisects) {
      keep_needed_vertices(grid, families.view, twins, cells, merged);
    } else if (twins.n_sides > 0) {
      keep_twins_of_kept_cells(grid, families.view, twins, cells, merged);
    }
    keep_broken_families(grid, families, cells, merged);
  }
}

NameTable table_of_ids(const ExecutionSpace& space, const DeviceArray<GlobalIndex>& ids) {
  if (ids.size() == 0) return {};
  const char* label = "Cementite::Families";
  const auto size = static_cast<GlobalIndex>(ids.size());
  const auto names = allocate<Name>(space, label, size);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index cell) { names(cell) = Name::of(ids(cell)); });
  return {space, names};
}

}  // namespace

Families::Families(const GridBase& grid, const ForestView& forest)
    : view(forest),
      n_cells(grid.n_cells()),
      ids(grid.state().global_cells()),
      by_id(table_of_ids(grid.context().space(), ids)) {}

MergeFlags choose_merges(const GridBase& grid, const Families& families, const Twins& twins,
                         const CellDataView<const Mark>& marks, const DeviceArray<SplitTree>& trees,
                         const LabelledMesh& labelled, const BoundarySets& boundary) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::choose_merges";
  const ForestView& view = families.view;
  auto merged = allocate<std::uint8_t>(space, label, grid.n_cells());
  const Mark* wanted = marks.values;
  const auto cells = view.forest.cells;
  for_each(
      space, label, grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        merged(cell) =
            wanted[cell] == Mark::coarsen && trees(cell) == 0 && cells(cell).level > 0 ? 1 : 0;
      });
  if (!settle_merges(grid, families, twins, merged)) return {};
  keep_families_across_sets(grid, families, labelled, boundary, merged);
  if (!view.rules.bisects) keep_cells_beside_finer_ones(grid, view, trees, merged);
  return settle_merges(grid, families, twins, merged) ? merged : MergeFlags();
}

}  // namespace cementite::detail
