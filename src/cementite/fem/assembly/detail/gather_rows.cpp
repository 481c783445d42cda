#include "cementite/core/detail/team.hpp"
#include "cementite/fem/assembly/detail/records.hpp"

namespace cementite::detail {
namespace {

// One row of an element matrix, and where it goes.
struct alignas(16) Contribution {
  Index record;
  Index place;
  int entries;  // where the row starts in the lookup's table
  int sums;     // where it starts among the team's sums; negative if the node lacks this component
};

// A warp sums the rows of a few nodes. Its lanes first look up a contribution each, and then add
// them one after the other, a lane for each column.
template <class T, bool InScratch>
struct GatherKernel {
  static constexpr int lanes = warp_size, packing = 4, blocks = 8;
  static constexpr int ahead = 5;  // contributions whose loads are in flight together
  static constexpr std::size_t list_bytes = lanes * sizeof(Contribution);

  RecordLookup lookup;
  RecordsView<T> records;
  Target<T> target;
  SlotsView slots;
  const Index* nodes;
  const Index* offsets;
  const Index* places;
  const Index* sources;
  Index first_node;
  Index end_node;
  Index nodes_per_team;
  int most_components;

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index first = first_node + team.index * nodes_per_team;
    const Index last = first + min(nodes_per_team, end_node - first);
    const Index begin = offsets[first];
    const Index end = offsets[last];
    const GlobalIndex base = target.rows.start(first);
    const auto size = static_cast<int>(target.rows.start(last) - base);
    if (begin == end && !target.overwrite) return;
    auto* list = reinterpret_cast<Contribution*>(team.scratch);
    T* sums = InScratch ? reinterpret_cast<T*>(team.scratch + list_bytes) : target.matrix + base;
    if (InScratch || target.overwrite) {
      for (int k = team.lane; k < size; k += team.size) sums[k] = 0;
    }
    for (int a = 0; a < most_components; ++a) {
      for (Index k = begin; k < end; k += team.size) {
        const int count = min(+team.size, end - k);
        if (team.lane < count) list[team.lane] = contribution(k + team.lane, a, base);
        team.barrier();
        if (slots.narrow != nullptr) {
          add_all(team, list, count, slots.narrow, sums);
        } else {
          add_all(team, list, count, slots.wide, sums);
        }
      }
    }
    team.barrier();
    if (InScratch) write_out(team, sums, size, target.matrix + base, target.overwrite);
  }

  [[nodiscard]] CEMENTITE_INLINE Contribution contribution(Index k, int a, GlobalIndex base) const {
    const Index place = places[k];
    const Index node = nodes[place];
    const Index record = sources[k] / lookup.n_nodes;
    const int i = lookup.node_dofs[sources[k] - record * lookup.n_nodes];
    const NodeRow row = target.rows.row(node);
    if (a >= target.rows.first_dof(node + 1) - target.rows.first_dof(node)) {
      return {record, place, 0, -1};
    }
    return {record, place, (i + a) * lookup.n_dofs,
            static_cast<int>(row.start - base) + row.at(a, 0, 0)};
  }

  template <class Slot>
  CEMENTITE_INLINE void add_all(const Team<lanes>& team, const Contribution* list, int count,
                                const Slot* all_slots, T* sums) const {
    const int slot_stride = target.rows.slot_stride();
    for (int first = 0; first < lookup.n_dofs; first += team.size) {
      const bool active = first + team.lane < lookup.n_dofs;
      const int j = active ? first + team.lane : 0;
      const Slot* own_slots = all_slots + lookup.dof_nodes[j];
      const int* entries = lookup.entries + j;
      const int component = lookup.components[j];
      for (int k = 0; k < count; k += ahead) {
        T values[ahead];
        int at[ahead];
        CEMENTITE_UNROLL
        for (int m = 0; m < ahead; ++m) {
          const Contribution c = list[min(k + m, count - 1)];
          values[m] = records(c.record, entries[c.entries]);
          const int slot = own_slots[GlobalIndex{c.place} * lookup.n_nodes];
          at[m] = active && k + m < count && c.sums >= 0 ? c.sums + slot * slot_stride : -1;
        }
        CEMENTITE_UNROLL
        for (int m = 0; m < ahead; ++m) {
          team.barrier();
          if (at[m] >= 0) sums[at[m] + component] += values[m];
        }
      }
    }
    team.barrier();
  }
};

}  // namespace

template <class T>
void gather_rows(Plan& plan, const RecordLookup& lookup, const RecordsView<T>& records,
                 const Index* sources, Index first_node, Index n_nodes, const Target<T>& target) {
  // A chunk need not start at a multiple of a team's nodes, and its teams then span two runs.
  const auto bytes = [&](Index nodes) {
    return plan.largest_patch(nodes) * sizeof(T) * (first_node % nodes == 0 ? 1 : 2);
  };
  Index nodes = 16;
  while (nodes > 1 && bytes(nodes) > 6 << 10) nodes /= 2;
  int most_components = 0;
  for (const FieldInfo& field : plan.fields()) {
    if (field.n_nodes > 0) most_components = max(most_components, field.n_components);
  }
  const Incidence& incidence = plan.incidence();
  const auto launch = [&](auto in_scratch) {
    using Kernel = GatherKernel<T, decltype(in_scratch)::value>;
    launch_teams(plan.space(), "Cementite::Assembler::gather_rows", ceil_div(n_nodes, nodes),
                 Kernel::list_bytes + (in_scratch ? bytes(nodes) : 0),
                 Kernel{lookup, records, target, plan.slots(), plan.items().nodes,
                        incidence.offsets.data(), incidence.places.data(), sources, first_node,
                        first_node + n_nodes, nodes, most_components});
  };
  if (bytes(nodes) <= 12 << 10) {
    launch(std::true_type{});
  } else {
    launch(std::false_type{});
  }
}

template void gather_rows(Plan&, const RecordLookup&, const RecordsView<float>&, const Index*,
                          Index, Index, const Target<float>&);
template void gather_rows(Plan&, const RecordLookup&, const RecordsView<double>&, const Index*,
                          Index, Index, const Target<double>&);

}  // namespace cementite::detail
