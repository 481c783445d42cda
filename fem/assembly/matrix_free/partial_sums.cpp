// Builds the tables of the partial sums from the incidence of a plan, and runs their second stage.

#include "cementite/fem/assembly/matrix_free/partial_sums.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"

namespace cementite::detail {
namespace {

// [position in the incidence + 1]: the number of partial sums that start before it. One starts with
// each node, and wherever its entries pass to another group. `span` counts a group's entries.
DeviceArray<Index> number_slots(const ExecutionSpace& space, const ItemTable& table,
                                const Incidence& incidence, Index span) {
  const char* label = "Cementite::PartialSums::slots";
  const auto size = static_cast<Index>(table.nodes.size());
  const Index* nodes = table.nodes.data();
  const Index* entries = incidence.entries.data();
  auto before = allocate_filled<Index>(space, label, GlobalIndex{size} + 1);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const bool starts = k == 0 || nodes[entries[k]] != nodes[entries[k - 1]] ||
                            entries[k] / span != entries[k - 1] / span;
        before(k) = starts ? 1 : 0;
      });
  exclusive_scan(space, before);
  return before;
}

// The positions in the incidence, sorted by group and then by node.
DeviceArray<Index> sort_by_group(const ExecutionSpace& space, const Incidence& incidence,
                                 Index span) {
  const auto size = static_cast<Index>(incidence.entries.size());
  PairSorter sorter(space, size);
  std::uint32_t* keys = sorter.keys().data();
  Index* values = sorter.values().data();
  const Index* entries = incidence.entries.data();
  for_each(
      space, "Cementite::PartialSums::groups", size, KOKKOS_LAMBDA(Index k) {
        keys[k] = entries[k] / span;
        values[k] = k;
      });
  sorter.sort(size / span + 1);
  return sorter.values();
}

void tabulate_partial_sums(const AssemblyPlan& plan, PartialSums& sums) {
  const ExecutionSpace& space = plan.space();
  const char* label = "Cementite::PartialSums";
  const ItemTable& table = plan.table();
  const Index span = PartialSums::group_size * table.nodes_per_item;
  const auto size = static_cast<Index>(table.nodes.size());
  const Incidence incidence = make_incidence(space, table.nodes, table.n_nodes);
  const DeviceArray<Index> before = number_slots(space, table, incidence, span);
  const DeviceArray<Index> order = sort_by_group(space, incidence, span);
  sums.node_offsets = take_rows(space, before, 1, incidence.offsets);

  const auto positions = sums.positions = allocate<std::uint16_t>(space, label, size);
  const auto marks = allocate_filled<Index>(space, label, GlobalIndex{size} + 1);
  const Index* entries = incidence.entries.data();
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        positions(entries[order(k)]) = static_cast<std::uint16_t>(k % span);
        marks(k) = before(order(k) + 1) - before(order(k));
      });
  const DeviceArray<Index> starts = list_marked(space, marks);
  const auto count = static_cast<Index>(starts.size());
  const auto ends = sums.ends = allocate<std::uint16_t>(space, label, count);
  const auto slots = sums.slots = allocate<Index>(space, label, count);
  for_each(
      space, label, count, KOKKOS_LAMBDA(Index k) {
        const Index end = k + 1 < count ? starts(k + 1) : size;
        ends(k) = static_cast<std::uint16_t>((end - 1) % span + 1);
        slots(k) = before(order(starts(k)));
      });
  const GlobalIndex n_groups = ceil_div(plan.n_items(), +PartialSums::group_size);
  const auto offsets = sums.group_offsets = allocate<Index>(space, label, n_groups + 1);
  for_each(
      space, label, n_groups + 1, KOKKOS_LAMBDA(GlobalIndex group) {
        offsets(group) = marks(min<GlobalIndex>(group * span, size));
      });
}

// One lane takes each component of each node, so that neighbouring lanes read adjacent values. C is
// the number of components, or 0 if it is known only at run time.
template <class T, int C>
struct GatherPartials {
  const Index* offsets;
  const T* partials;
  T* y;
  unsigned n_components;
  bool overwrite;

  KOKKOS_FUNCTION void operator()(Index dof) const {
    const unsigned width = C > 0 ? C : n_components;
    const unsigned node = static_cast<unsigned>(dof) / width;
    const int count = offsets[node + 1] - offsets[node];
    if (!overwrite && count == 0) return;
    const T* own = partials + (GlobalIndex{offsets[node]} - node) * width + dof;
    // Few nodes have more than four partial sums, so these loads are in flight together.
    T sum = overwrite ? T{0} : y[dof];
    CEMENTITE_UNROLL
    for (int k = 0; k < 4; ++k) sum += k < count ? own[std::size_t{width} * k] : T{0};
    for (int k = 4; k < count; ++k) sum += own[std::size_t{width} * k];
    y[dof] = sum;
  }
};

}  // namespace

PartialSums::PartialSums(const AssemblyPlan& plan) { tabulate_partial_sums(plan, *this); }

template <class T>
void PartialSums::gather(const ExecutionSpace& space, const T* partials, int n_components, T* y,
                         bool overwrite) const {
  const auto launch = [&](auto kernel) {
    kernel = {node_offsets.data(), partials, y, static_cast<unsigned>(n_components), overwrite};
    for_each(space, "Cementite::MatrixFree::gather",
             (static_cast<GlobalIndex>(node_offsets.size()) - 1) * n_components, kernel);
  };
  if (n_components == 1) return launch(GatherPartials<T, 1>{});
  if (n_components == 3) return launch(GatherPartials<T, 3>{});
  launch(GatherPartials<T, 0>{});
}

template void PartialSums::gather(const ExecutionSpace&, const float*, int, float*, bool) const;
template void PartialSums::gather(const ExecutionSpace&, const double*, int, double*, bool) const;

}  // namespace cementite::detail
