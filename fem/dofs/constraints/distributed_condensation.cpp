#include "cementite/fem/dofs/constraints/distributed_condensation.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/parallel/halo/directory.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

constexpr const char* gains_label = "Cementite::DistributedCondensation";

struct HostPattern {
  explicit HostPattern(const SparsityPattern& pattern)
      : narrow(to_host(pattern.map->context().space(), pattern.narrow_offsets)),
        wide(to_host(pattern.map->context().space(), pattern.wide_offsets)),
        columns(to_host(pattern.map->context().space(), pattern.columns)),
        view{narrow.data(), pattern.wide() ? wide.data() : nullptr, columns.data(),
             pattern.block_size} {}

  std::vector<Index> narrow;
  std::vector<GlobalIndex> wide;
  std::vector<Index> columns;
  SparsityView view;
};

struct Gain {
  Index row;
  Index column;
  GlobalIndex number;
};

// The free dofs that a dof stands for.
void list_masters(const ResolvedConstraints& ties, Index dof, std::vector<AffineTerm>& masters) {
  const Tie* tie = ties.find(dof);
  masters = tie != nullptr ? tie->terms : std::vector<AffineTerm>{{dof, 1}};
  std::erase_if(masters, [&](const AffineTerm& term) { return !ties.is_free(term.dof); });
}

// The gains from this part's entries, by the part that they go to, and numbered as `sources`.
std::vector<std::vector<Gain>> list_gains(const IndexMap& map, const Directory& directory,
                                          const SparsityView& pattern,
                                          const ResolvedConstraints& ties,
                                          std::vector<DistributedCondensation::Source>& sources) {
  std::vector<bool> tied(map.n_local());
  for (const Tie& tie : ties.list()) {
    if (const Index dof = directory.local(tie.dof); dof >= 0) tied[dof] = true;
  }
  std::vector<std::vector<Gain>> gains(map.communicator().size());
  std::vector<AffineTerm> rows, columns;
  const int b = pattern.block_size;
  for (Index i = 0; i < map.n_owned(); ++i) {
    for (auto k = pattern.offset(i / b) * b; k < pattern.offset(i / b + 1) * b; ++k) {
      const auto j = static_cast<Index>(GlobalIndex{pattern.columns[k / b]} * b + k % b);
      if (!tied[i] && !tied[j]) continue;
      list_masters(ties, static_cast<Index>(map.global(i)), rows);
      list_masters(ties, static_cast<Index>(map.global(j)), columns);
      for (const AffineTerm& row : rows) {
        for (const AffineTerm& column : columns) {
          gains[directory.owner(row.dof)].push_back({row.dof, column.dof, std::ssize(sources)});
          sources.push_back({(k / b * b + i % b) * b + k % b, row.weight * column.weight});
        }
      }
    }
  }
  return gains;
}

}  // namespace

DistributedCondensation::DistributedCondensation(const SparsityPattern& pattern,
                                                 const ResolvedConstraints& ties) {
  const IndexMap& dofs = *pattern.column_map();
  const Communicator& ranks = dofs.communicator();
  const Directory directory(dofs);
  const HostPattern host(pattern);
  std::vector<Source> sources;
  auto gains = list_gains(dofs, directory, host.view, ties, sources);
  const Index n_owned = checked_index(std::ssize(sources), "entries that constraints pass on");
  const GlobalIndex first = ranks.sum_below(n_owned);
  for (auto& list : gains) {
    for (Gain& gain : list) gain.number += first;
  }

  std::vector<GlobalIndex> ghosts;
  std::vector<Target> targets;
  for (const Gain& gain : joined(exchange_lists(ranks, std::move(gains)))) {
    const bool own = gain.number >= first && gain.number < first + n_owned;
    const Index column = directory.local(gain.column);
    targets.push_back(
        {column < 0 ? -1 : host.view.find(directory.local(gain.row), column), gain.row,
         static_cast<Index>(own ? gain.number - first : n_owned + std::ssize(ghosts))});
    if (!own) ghosts.push_back(gain.number);
  }
  std::stable_sort(targets.begin(), targets.end(),
                   [](const Target& a, const Target& b) { return a.place < b.place; });
  map_ = std::make_unique<const IndexMap>(dofs.context(), n_owned, std::move(ghosts));
  const ExecutionSpace& space = dofs.context().space();
  sources_ = to_device(space, gains_label, sources);
  targets_ = to_device(space, gains_label, targets);
  gains_ = allocate<double>(space, gains_label, map_->n_local());
}

template <class T>
GlobalIndex DistributedCondensation::add_to(T* values) const {
  const ExecutionSpace& space = map_->context().space();
  const Source* sources = sources_.data();
  const Target* targets = targets_.data();
  const auto n_targets = static_cast<GlobalIndex>(targets_.size());
  double* gains = gains_.data();
  for_each(
      space, gains_label, map_->n_owned(),
      KOKKOS_LAMBDA(GlobalIndex k) { gains[k] = sources[k].weight * values[sources[k].place]; });
  map_->update_ghosts(gains_);

  const Index none = std::numeric_limits<Index>::max();
  const auto cramped = allocate_filled<Index>(space, gains_label, 1, none);
  for_each(
      space, gains_label, n_targets, KOKKOS_LAMBDA(GlobalIndex k) {
        if (targets[k].place >= 0 || gains[targets[k].gain] == 0) return;
        Kokkos::atomic_fetch_min(cramped.data(), targets[k].row);
      });
  const auto row = static_cast<Index>(map_->communicator().min(read(space, cramped, 0)));
  if (row != none) return row;

  // The first of each run of targets adds up the run.
  for_each(
      space, gains_label, n_targets, KOKKOS_LAMBDA(GlobalIndex k) {
        const GlobalIndex place = targets[k].place;
        if (place < 0 || (k > 0 && targets[k - 1].place == place)) return;
        double sum = values[place];
        for (; k < n_targets && targets[k].place == place; ++k) sum += gains[targets[k].gain];
        values[place] = static_cast<T>(sum);
      });
  return -1;
}

template GlobalIndex DistributedCondensation::add_to(float*) const;
template GlobalIndex DistributedCondensation::add_to(double*) const;

}  // namespace cementite::detail
