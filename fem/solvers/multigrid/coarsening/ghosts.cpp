// Extends numberings and sparsity patterns to the ghosts, by halo exchanges of global numbers.

#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"

#include <algorithm>

#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// A copy of `array`, padded with zeros to `size` entries.
template <class T>
DeviceArray<T> extended(const ExecutionSpace& space, const DeviceArray<T>& array,
                        GlobalIndex size) {
  auto result = allocate_filled<T>(space, array.label(), size);
  copy_array(space, subarray(result, 0, static_cast<GlobalIndex>(array.size())), array);
  return result;
}

// Copies `tail` from the host into the last entries of `array`.
template <class T>
void write_tail(const ExecutionSpace& space, const std::vector<T>& tail,
                const DeviceArray<T>& array) {
  const auto size = static_cast<GlobalIndex>(array.size());
  copy_array(space, subarray(array, size - std::ssize(tail), size),
             HostSpan<const T>(tail.data(), tail.size()));
  space.fence();  // the caller may free `tail` once this returns
}

// [ghost of `from`]: the owner's entry of `numbers`, converted to the global numbering of `to`.
std::vector<GlobalIndex> numbers_of_ghosts(const IndexMap& from, const DeviceArray<Index>& numbers,
                                           const IndexMap& to, int width) {
  const ExecutionSpace& space = from.context().space();
  const auto global = allocate<GlobalIndex>(space, "Cementite::Amg::numbers", from.n_local());
  const auto ghosts = to_device(space, "Cementite::Amg::ghosts", to.ghosts());
  const Index n_owned = to.n_owned();
  const GlobalIndex first = to.first_owned();
  for_each(
      space, "Cementite::Amg::global_numbers", from.n_owned(), KOKKOS_LAMBDA(Index i) {
        const Index node = numbers(i) / width;
        const GlobalIndex number = node < n_owned ? first + node : ghosts(node - n_owned);
        global(i) = numbers(i) < 0 ? -1 : number * width + numbers(i) % width;
      });
  from.update_ghosts(global);
  return to_host(space, subarray(global, from.n_owned(), from.n_local()));
}

// Renumbers the entries that refer to ghost nodes. `renumbered`, [old ghost], is the new local
// node.
void renumber_ghosts(const ExecutionSpace& space, const DeviceArray<Index>& numbers, int width,
                     Index n_owned, const DeviceArray<Index>& renumbered) {
  for_each(
      space, "Cementite::Amg::renumber_ghosts", static_cast<GlobalIndex>(numbers.size()),
      KOKKOS_LAMBDA(GlobalIndex i) {
        if (numbers(i) < n_owned * width) return;
        numbers(i) = renumbered(numbers(i) / width - n_owned) * width + numbers(i) % width;
      });
}

}  // namespace

void update_ghost_numbers(const IndexMap& from, const DeviceArray<Index>& numbers, NodeMap& to,
                          int width, const std::vector<DeviceArray<Index>>& others) {
  if (from.communicator().size() == 1) return;
  const ExecutionSpace& space = from.context().space();
  const std::vector<GlobalIndex> received = numbers_of_ghosts(from, numbers, *to, width);
  const Index n_owned = to->n_owned();
  const GlobalIndex first = to->first_owned();
  const auto owns = [&](GlobalIndex node) { return node >= first && node < first + n_owned; };
  std::vector<GlobalIndex> ghosts = to->ghosts();
  for (const GlobalIndex number : received) {
    if (number >= 0 && !owns(number / width)) ghosts.push_back(number / width);
  }
  std::sort(ghosts.begin(), ghosts.end());
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  const auto local = [&](GlobalIndex node) {
    const auto ghost = std::lower_bound(ghosts.begin(), ghosts.end(), node) - ghosts.begin();
    return static_cast<Index>(owns(node) ? node - first : n_owned + ghost);
  };

  std::vector<Index> local_numbers(to->n_ghosts());
  std::transform(to->ghosts().begin(), to->ghosts().end(), local_numbers.begin(), local);
  const auto renumbered = to_device(space, "Cementite::Amg::renumbered", local_numbers);
  renumber_ghosts(space, subarray(numbers, 0, from.n_owned()), width, n_owned, renumbered);
  for (const auto& other : others) renumber_ghosts(space, other, 1, n_owned, renumbered);
  local_numbers.resize(received.size());
  std::transform(received.begin(), received.end(), local_numbers.begin(), [&](GlobalIndex number) {
    return number < 0 ? -1 : local(number / width) * width + static_cast<Index>(number % width);
  });
  write_tail(space, local_numbers, numbers);
  to = std::make_shared<const IndexMap>(from.context(), n_owned, std::move(ghosts));
}

NodeMap add_ghost_rows(const NodeMap& rows, Graph& graph, NodeMap& columns,
                       const std::vector<DeviceArray<Index>>& others) {
  const Context& context = rows->context();
  if (context.communicator().size() == 1) return rows;  // any map without ghosts will do
  const ExecutionSpace& space = context.space();
  // Number the entries globally, and exchange each row's range of entries, [begin, end).
  const GlobalIndex first = context.communicator().sum_below(graph.n_entries);
  const auto spans =
      allocate<GlobalIndex>(space, "Cementite::Amg::spans", GlobalIndex{2} * rows->n_local());
  const GlobalIndex* offsets = graph.offsets.data();
  for_each(
      space, "Cementite::Amg::spans", GlobalIndex{2} * rows->n_owned(),
      KOKKOS_LAMBDA(GlobalIndex k) { spans(k) = first + offsets[k / 2 + k % 2]; });
  rows->update_ghosts(spans, 2);
  const auto wanted = to_host(
      space, subarray(spans, GlobalIndex{2} * rows->n_owned(), GlobalIndex{2} * rows->n_local()));
  std::vector<GlobalIndex> ghosts;
  std::vector<GlobalIndex> ends;
  for (std::size_t k = 0; k < wanted.size(); k += 2) {
    for (GlobalIndex entry = wanted[k]; entry < wanted[k + 1]; ++entry) ghosts.push_back(entry);
    ends.push_back(graph.n_entries + std::ssize(ghosts));
  }
  agree_on_errors(context.communicator(), [&] {
    checked_index(graph.n_entries + std::ssize(ghosts), "entries in a transfer of multigrid");
  });
  auto entries = std::make_shared<const IndexMap>(context, static_cast<Index>(graph.n_entries),
                                                  std::move(ghosts));
  graph.offsets = extended(space, graph.offsets, rows->n_local() + 1);
  write_tail(space, ends, graph.offsets);
  graph.columns = extended(space, graph.columns, entries->n_local());
  update_ghost_numbers(*entries, graph.columns, columns, 1, others);
  return entries;
}

}  // namespace cementite::detail
