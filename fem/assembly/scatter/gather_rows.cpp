// The GPU kernel that gathers the rows of the global matrix from stored element matrices. Each row
// is summed in scratch memory in a fixed order and written once.

#include "cementite/core/device/divisor.hpp"
#include "cementite/core/device/team.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/assembly/scatter/stored_matrices.hpp"

namespace cementite::detail {
namespace {

// One entry of an element matrix, as a contribution to the rows of one of the item's nodes.
struct Term {
  unsigned entry;  // the offset in the stored element matrix
  std::uint16_t column_node;
  std::uint8_t row_component;
  std::int8_t column_component;  // negative for padding
};

// The terms as [local node][length]. Each node's terms are sorted by their offset, for coalesced
// loads, and padded to `length`.
std::vector<Term> list_terms(const AssemblyPlan& plan, const StoredFormat& format, int length) {
  std::vector<Term> terms;
  for (const FieldInfo& rows : plan.fields()) {
    for (int i = 0; i < rows.n_nodes; ++i) {
      const auto first = std::ssize(terms);
      for (const FieldInfo& columns : plan.fields()) {
        const int c = columns.n_components;
        for (int k = 0; k < rows.n_components * columns.n_nodes * c; ++k) {
          const int a = k % rows.n_components;
          const int j = k / rows.n_components;
          terms.push_back({static_cast<unsigned>(format.entry(
                               rows.first_dof + i * rows.n_components + a, columns.first_dof + j)),
                           static_cast<std::uint16_t>(columns.first_node + j / c),
                           static_cast<std::uint8_t>(a), static_cast<std::int8_t>(j % c)});
        }
      }
      std::ranges::sort(terms.begin() + first, terms.end(), {}, &Term::entry);
      terms.resize(first + length, {0, 0, 0, -1});
    }
  }
  return terms;
}

// A task is a range of the terms that one element matrix gives to one node, with their source and
// their destination.
template <class Slot>
struct alignas(16) Task {
  const char* matrix;
  const Slot* slots;
  const Term* terms;
  int start;  // the offset of the node's rows among the team's sums
  int row_stride;
};

constexpr int most_nodes = 8;  // the most nodes that one team sums

struct GatheredNode {
  int end;  // the end of the node's tasks
  int start;
  int row_stride;
};

// A warp sums the rows of a few nodes in scratch memory. It works through their tasks in order,
// with `Pieces` terms for each lane, and keeps the loads of `Ahead` steps in flight to hide their
// latency. Where tasks are short, the warp splits into `Groups` groups of lanes. Each group loads
// its own task, and the groups add in successive conflict rounds.
template <class T, class Slot, int Groups, int Pieces, int Ahead>
struct GatherKernel {
  static constexpr int lanes = warp_size, packing = 1, blocks = Pieces == 1 ? 32 : 16;
  static constexpr int groups = on_gpu ? Groups : 1;
  static constexpr int width = Team<lanes>::size / groups;  // lanes for each task
  static constexpr int tasks_per_round = on_gpu ? lanes - lanes % (Ahead * groups) : 1;
  static constexpr std::size_t table_bytes =
      lanes * sizeof(Task<Slot>) + most_nodes * sizeof(GatheredNode);

  StoredMatricesView<T> matrices;
  Target<T> target;
  const Slot* slots;
  const Term* terms;
  const Index* offsets;
  const Index* incidence_entries;
  const Index* sources;
  Divisor nodes_per_item;
  Divisor passes;  // tasks for each node of an element matrix
  Index first_node;
  Index end_node;
  int nodes_per_team;  // a power of 2

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index aligned = (first_node & -nodes_per_team) + team.index * nodes_per_team;
    const Index first = max(aligned, first_node);
    const int n_nodes = min(nodes_per_team, end_node - aligned) - (first - aligned);
    const Index begin = offsets[first];
    const int n_tasks = (offsets[first + n_nodes] - begin) * passes;
    const GlobalIndex base = target.rows.start(first);
    const auto size = static_cast<int>(target.rows.start(first + n_nodes) - base);
    auto* tasks = reinterpret_cast<Task<Slot>*>(team.scratch);
    auto* nodes = reinterpret_cast<GatheredNode*>(tasks + lanes);
    T* sums = reinterpret_cast<T*>(team.scratch + table_bytes);
    for (int k = team.lane; k < n_nodes; k += team.size) {
      const NodeRow row = target.rows.row(first + k);
      nodes[k] = {(offsets[first + k + 1] - begin) * passes, static_cast<int>(row.start - base),
                  row.row_stride};
    }
    if (n_tasks == 0 && !target.overwrite) return;
    // Each iteration prefetches the incidence entries of the next.
    Index incidence_entry = 0;
    Index source = 0;
    const auto load = [&](int task) {
      if (task >= n_tasks) return;
      incidence_entry = incidence_entries[begin + task / passes];
      source = sources[begin + task / passes];
    };
    load(team.lane);
    for (int k = team.lane; k < size; k += team.size) sums[k] = 0;

    const GatheredNode* node = nodes;
    for (int done = 0; done < n_tasks; done += tasks_per_round) {
      const int count = min(tasks_per_round, n_tasks - done);
      team.barrier();
      if (team.lane < count) {
        const int task = done + team.lane;
        while (task >= node->end) ++node;
        tasks[team.lane] = {
            reinterpret_cast<const char*>(&matrices(source / nodes_per_item, 0)),
            slots + GlobalIndex{incidence_entry} * int{nodes_per_item},
            terms + (source % nodes_per_item * passes + task % passes) * Pieces * width,
            node->start, node->row_stride};
      }
      load(done + tasks_per_round + team.lane);
      team.barrier();
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
      for (int k = 0; k < count; k += Ahead * groups) add_tasks(team, tasks + k, count - k, sums);
    }
    team.barrier();
    write_out(team, sums, size, target.matrix + base, target.overwrite);
  }

  CEMENTITE_INLINE void add_tasks(const Team<lanes>& team, const Task<Slot>* tasks, int count,
                                  T* sums) const {
    const int group = groups == 1 ? 0 : team.lane / width;
    const int column = team.lane - group * width;
    const int slot_stride = target.rows.slot_stride();
    const auto entry_bytes = static_cast<unsigned>(matrices.entry_stride * sizeof(T));
    T values[Ahead][Pieces];
    int at[Ahead][Pieces];
    CEMENTITE_UNROLL
    for (int m = 0; m < Ahead; ++m) {
      const Task<Slot> task = tasks[min(m * groups + group, count - 1)];  // so loads need no branch
      CEMENTITE_UNROLL
      for (int p = 0; p < Pieces; ++p) {
        const Term term = load_row<1>(task.terms + column, p * team.size)[0];
        const int slot = load_row<1>(task.slots, term.column_node)[0];
        const char* value = task.matrix + std::uint64_t{term.entry} * entry_bytes;
        values[m][p] = load_row<1>(reinterpret_cast<const T*>(value), 0)[0];
        // For padding, the arithmetic shift gives all ones, so the offset becomes -1.
        at[m][p] = (task.start + term.row_component * task.row_stride + slot * slot_stride +
                    term.column_component) |
                   term.column_component >> 7;
      }
    }
    CEMENTITE_UNROLL
    for (int m = 0; m < Ahead; ++m) {
      if (m > 0 && m * groups >= count) break;
      if constexpr (groups == 1) {
        add(sums, at[m], values[m]);
        team.barrier();
      } else {
        const int own_round = m * groups + group < count && at[m][0] >= 0 ? group : -1;
        CEMENTITE_UNROLL
        for (int conflict_round = 0; conflict_round < groups; ++conflict_round) {
          if (conflict_round == own_round) sums[at[m][0]] += values[m][0];
          team.barrier();
        }
      }
    }
  }

  // All loads come before all stores. Otherwise the compiler must assume aliasing and serialise
  // them.
  CEMENTITE_INLINE static void add(T* sums, const int (&at)[Pieces], T (&values)[Pieces]) {
    CEMENTITE_UNROLL
    for (int p = 0; p < Pieces; ++p) {
      if (at[p] >= 0) values[p] += sums[at[p]];
    }
    CEMENTITE_UNROLL
    for (int p = 0; p < Pieces; ++p) {
      if (at[p] >= 0) sums[at[p]] = values[p];
    }
  }
};

template <int Groups, int Pieces, int Ahead, class T, class Slot>
bool launch_gather(AssemblyPlan& plan, const StoredMatricesView<T>& matrices, const Slot* slots,
                   int n_terms, const Index* sources, Index first_node, Index n_nodes,
                   const Target<T>& target) {
  using Kernel = GatherKernel<T, Slot, Groups, Pieces, Ahead>;
  // A team takes few nodes. Each entry of a symmetric element matrix is read twice, and the second
  // read hits the cache only if both nodes are in progress at the same time. The cache also shares
  // its capacity with the scratch memory.
  constexpr std::size_t most_bytes = Pieces == 1 ? 3 << 10 : 10 << 10;
  int nodes = most_nodes;
  while (nodes > 1 && plan.largest_patch(nodes) * sizeof(T) > most_bytes) nodes /= 2;
  const std::size_t bytes = Kernel::table_bytes + plan.largest_patch(nodes) * sizeof(T);
  if (bytes + 16 > team_limits(plan.space()).block_scratch) return false;

  const int passes = ceil_div(n_terms, Pieces * Kernel::width);
  const int length = passes * Pieces * Kernel::width;
  const Term* terms = plan.constant(text("terms ", matrices.format.block, ' ', length),
                                    [&] { return list_terms(plan, matrices.format, length); });
  const Incidence& incidence = plan.incidence();
  launch_teams(plan.space(), "Cementite::Assembler::gather_rows",
               ceil_div(first_node % nodes + n_nodes, nodes), bytes,
               Kernel{matrices, target, slots, terms, incidence.offsets.data(),
                      incidence.entries.data(), sources, Divisor(plan.table().nodes_per_item),
                      Divisor(passes), first_node, first_node + n_nodes, nodes});
  return true;
}

}  // namespace

template <class T>
bool gather_rows(AssemblyPlan& plan, const StoredMatricesView<T>& matrices, const Index* sources,
                 Index first_node, Index n_nodes, const Target<T>& target) {
  int most_components = 1;
  for (const FieldInfo& field : plan.fields()) {
    if (field.n_nodes > 0) most_components = max(most_components, field.n_components);
  }
  const int n_terms = most_components * plan.n_dofs();
  const auto launch = [&]<class Slot>(const Slot* slots) {
    auto* function = &launch_gather<1, 1, 8, T, Slot>;
    if (n_terms <= warp_size / 3) function = &launch_gather<3, 1, 5, T, Slot>;
    if (n_terms > 2 * warp_size) function = &launch_gather<1, 3, 6, T, Slot>;
    return function(plan, matrices, slots, n_terms, sources, first_node, n_nodes, target);
  };
  const SlotsView slots = plan.slots();
  return slots.narrow != nullptr ? launch(slots.narrow) : launch(slots.wide);
}

template bool gather_rows(AssemblyPlan&, const StoredMatricesView<float>&, const Index*, Index,
                          Index, const Target<float>&);
template bool gather_rows(AssemblyPlan&, const StoredMatricesView<double>&, const Index*, Index,
                          Index, const Target<double>&);

}  // namespace cementite::detail
