// Packs and unpacks a grid's sets, and removes cells and nodes from a mesh with its sets.

#include "cementite/fem/grid/refinement/labelled_mesh.hpp"

#include <map>
#include <string>

#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {
namespace {

template <class Member>
using SetsByName = std::map<std::string, std::vector<Member>>;

template <class Member>
PackedSets<Member> pack_sets(const ExecutionSpace& space, const SetsByName<Member>& sets) {
  PackedSets<Member> packed;
  for (const auto& set : sets)
    packed.offsets.push_back(packed.offsets.back() + std::ssize(set.second));
  packed.members = allocate<Member>(space, "Cementite::PackedSets", packed.offsets.back());
  int number = 0;
  for (const auto& [name, members] : sets) {
    if (!members.empty())
      copy_array(space, packed[number], HostSpan<const Member>(members.data(), members.size()));
    ++number;
  }
  space.fence();  // the sets may be freed on return
  return packed;
}

PackedSets<Index> pack_sets(const ExecutionSpace& space, CellSets& sets) {
  const std::vector<std::string> names = sets.names();
  PackedSets<Index> packed;
  for (const std::string& name : names)
    packed.offsets.push_back(packed.offsets.back() + sets.size(name));
  packed.members = allocate<Index>(space, "Cementite::PackedSets", packed.offsets.back());
  for (int set = 0; set < packed.size(); ++set) sets.copy_to(space, names[set], packed[set]);
  space.fence();  // the sets may be freed on return
  return packed;
}

template <class Member>
SetsByName<Member> unpack_sets(const ExecutionSpace& space, const PackedSets<Member>& packed,
                               const SetsByName<Member>& names) {
  SetsByName<Member> sets;
  int number = 0;
  for (const auto& set : names) sets[set.first] = to_host(space, packed[number++]);
  return sets;
}

KOKKOS_INLINE_FUNCTION Index& number_of(Index& member) { return member; }
KOKKOS_INLINE_FUNCTION Index& number_of(FacetIndex& member) { return member.cell; }

/// Gives a member its new number, or drops it, by the scanned marks of the cells or the nodes.
template <class Member>
struct RenumberMember {
  DeviceArray<Member> members;
  DeviceArray<Index> numbers;

  KOKKOS_FUNCTION int operator()(GlobalIndex k, Member* to) const {
    Member member = members(k);
    const Index former = number_of(member);
    if (numbers(former + 1) == numbers(former)) return 0;
    number_of(member) = numbers(former);
    if (to != nullptr) *to = member;
    return 1;
  }
};

template <class Member>
void renumber_sets(const ExecutionSpace& space, PackedSets<Member>& sets,
                   const DeviceArray<Index>& numbers) {
  sets = replace_members(space, sets, RenumberMember<Member>{sets.members, numbers});
}

template <class T>
void take_unless_empty(const ExecutionSpace& space, DeviceArray<T>& values,
                       const DeviceArray<Index>& rows) {
  if (values.size() > 0) values = take_rows(space, values, 1, rows);
}

}  // namespace

LabelledMesh labelled_mesh(const GridBase& grid) {
  const auto& space = grid.context().space();
  GridLabels& labels = *grid.state().labels;
  return {grid.state().mesh,
          labels.cell_tags.on_device(space),
          labels.cell_sections.on_device(space),
          pack_sets(space, labels.cell_sets),
          pack_sets(space, labels.facet_sets),
          pack_sets(space, labels.node_sets)};
}

std::shared_ptr<GridState> derived_state(const GridBase& origin, const LabelledMesh& labelled) {
  const auto& space = origin.context().space();
  auto state = std::make_shared<GridState>(origin.context());
  state->mesh = labelled.mesh;
  GridLabels& labels = *state->labels;
  int number = 0;
  for (const std::string& name : origin.cell_set_names())
    labels.cell_sets.add(name, labelled.cell_sets[number++]);
  labels.facet_sets = unpack_sets(space, labelled.facet_sets, origin.facet_sets());
  labels.node_sets = unpack_sets(space, labelled.node_sets, origin.node_sets());
  labels.cell_tags.assign(labelled.cell_tags);
  labels.cell_sections.assign(labelled.cell_sections);
  labels.source = origin.state().labels->source;
  labels.model = origin.model();
  inherit_history(*state, origin);
  return state;
}

void inherit_history(GridState& state, const GridBase& origin,
                     std::shared_ptr<const Forest> forest) {
  const GridState& former = origin.state();
  state.labels->periodic_sides = former.labels->periodic_sides;
  state.labels->forest_lost = former.labels->forest_lost || (former.forest && !forest);
  state.forest = std::move(forest);
}

void take_cell_labels(const ExecutionSpace& space, LabelledMesh& labelled,
                      const DeviceArray<Index>& cells) {
  take_unless_empty(space, labelled.cell_tags, cells);
  take_unless_empty(space, labelled.cell_sections, cells);
}

DeviceArray<Index> keep_cells(const ExecutionSpace& space, LabelledMesh& labelled,
                              const DeviceArray<Index>& marks) {
  auto kept = list_marked(space, marks);
  DeviceMesh& mesh = labelled.mesh;
  mesh.cells = take_rows(space, mesh.cells, mesh.nodes_per_cell(), kept);
  take_unless_empty(space, mesh.kind_numbers, kept);
  take_cell_labels(space, labelled, kept);
  renumber_sets(space, labelled.cell_sets, marks);
  renumber_sets(space, labelled.facet_sets, marks);
  return kept;
}

DeviceArray<Index> keep_nodes(const ExecutionSpace& space, LabelledMesh& labelled,
                              const DeviceArray<Index>& marks) {
  auto kept = list_marked(space, marks);
  DeviceMesh& mesh = labelled.mesh;
  if (kept.extent_int(0) == mesh.n_nodes()) return kept;
  mesh.coordinates = take_rows(space, mesh.coordinates, mesh.dimension, kept);
  const auto former = mesh.cells;
  const auto size = static_cast<GlobalIndex>(former.size());
  const auto cells = allocate<Index>(space, former.label(), size);
  for_each(
      space, "Cementite::keep_nodes", size, KOKKOS_LAMBDA(GlobalIndex k) {
        cells(k) = former(k) == no_node ? former(k) : marks(former(k));
      });
  mesh.cells = cells;
  renumber_sets(space, labelled.node_sets, marks);
  return kept;
}

DeviceArray<Index> drop_abandoned_nodes(const ExecutionSpace& space, LabelledMesh& labelled,
                                        const DeviceMesh& former) {
  const Index n_nodes = labelled.mesh.n_nodes();
  const auto kept =
      allocate_filled<Index>(space, "Cementite::keep_nodes", GlobalIndex{n_nodes} + 1);
  fill(space, subarray(kept, 0, n_nodes), 1);
  mark_used_nodes(space, former, kept, 0);
  mark_used_nodes(space, labelled.mesh, kept, 1);
  return keep_nodes(space, labelled, kept);
}

}  // namespace cementite::detail
