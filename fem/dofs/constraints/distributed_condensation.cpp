// Treats the condensation terms as the entries of a distributed vector. The part that has K(i,j)
// owns a term, and the part that has the target row holds the term as a ghost.

#include "cementite/fem/dofs/constraints/distributed_condensation.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/parallel/halo/directory.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

constexpr const char* terms_label = "Cementite::DistributedCondensation";

// A host copy of a pattern.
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

// The target entry of a term, in global dof numbers, and the number of the term.
struct CondensationTerm {
  Index row;
  Index column;
  GlobalIndex number;
};

// Sets `masters` to a dof's row of C: its free masters if it is dependent, itself if it is free,
// and nothing if it is prescribed.
void list_masters(const ConstraintRows& resolved, Index dof, std::vector<AffineTerm>& masters) {
  const MultiPointConstraint* mpc = resolved.find(dof);
  masters = mpc != nullptr ? mpc->terms : std::vector<AffineTerm>{{dof, 1}};
  std::erase_if(masters, [&](const AffineTerm& term) { return !resolved.is_free(term.dof); });
}

// Lists the terms that arise from this part's entries, [destination part][term], and appends their
// sources. A term's number is its index in `sources`.
std::vector<std::vector<CondensationTerm>> list_terms(
    const IndexMap& map, const Directory& directory, const SparsityView& pattern,
    const ConstraintRows& resolved, std::vector<DistributedCondensation::Source>& sources) {
  std::vector<bool> dependent(map.n_local());
  for (const MultiPointConstraint& mpc : resolved.list()) {
    if (const Index dof = directory.local(mpc.dof); dof >= 0) dependent[dof] = true;
  }
  // Most entries lie among owned dofs with owned masters, and have no such terms.
  std::vector<bool> is_local(map.n_local());
  std::fill_n(is_local.begin(), map.n_owned(), true);
  for (const MultiPointConstraint& mpc : resolved.list()) {
    const auto is_remote = [&](const AffineTerm& term) { return !map.owns(term.dof); };
    if (map.owns(mpc.dof) && std::ranges::any_of(mpc.terms, is_remote))
      is_local[mpc.dof - map.first_owned()] = false;
  }
  std::vector<std::vector<CondensationTerm>> terms(map.communicator().size());
  std::vector<AffineTerm> rows, columns;
  const int b = pattern.block_size;
  for (Index i = 0; i < map.n_owned(); ++i) {
    for (auto k = pattern.offset(i / b) * b; k < pattern.offset(i / b + 1) * b; ++k) {
      const auto j = static_cast<Index>(GlobalIndex{pattern.columns[k / b]} * b + k % b);
      if (is_local[i] && (is_local[j] || !dependent[j])) continue;
      list_masters(resolved, static_cast<Index>(map.global(i)), rows);
      list_masters(resolved, static_cast<Index>(map.global(j)), columns);
      for (const AffineTerm& row : rows) {
        for (const AffineTerm& column : columns) {
          const bool knows_column = !dependent[j] || (j < map.n_owned() && map.owns(column.dof));
          if (map.owns(row.dof) && knows_column) continue;
          terms[directory.owner(row.dof)].push_back({row.dof, column.dof, std::ssize(sources)});
          sources.push_back({(k / b * b + i % b) * b + k % b, row.weight * column.weight});
        }
      }
    }
  }
  return terms;
}

}  // namespace

DistributedCondensation::DistributedCondensation(const SparsityPattern& pattern,
                                                 const ConstraintRows& resolved) {
  const IndexMap& dofs = *pattern.column_map();
  const Communicator& ranks = dofs.communicator();
  const Directory directory(dofs);
  const HostPattern host(pattern);
  std::vector<Source> sources;
  auto terms = list_terms(dofs, directory, host.view, resolved, sources);
  const Index n_owned = checked_index(std::ssize(sources), "condensation terms");
  const GlobalIndex first = ranks.sum_below(n_owned);
  for (auto& list : terms) {
    for (CondensationTerm& term : list) term.number += first;
  }

  std::vector<GlobalIndex> ghosts;
  std::vector<Target> targets;
  for (const CondensationTerm& term : joined(exchange_lists(ranks, std::move(terms)))) {
    const bool own = term.number >= first && term.number < first + n_owned;
    const Index column = directory.local(term.column);
    targets.push_back(
        {column < 0 ? -1 : host.view.find(directory.local(term.row), column), term.row,
         static_cast<Index>(own ? term.number - first : n_owned + std::ssize(ghosts))});
    if (!own) ghosts.push_back(term.number);
  }
  std::stable_sort(targets.begin(), targets.end(),
                   [](const Target& a, const Target& b) { return a.position < b.position; });
  map_ = std::make_unique<const IndexMap>(dofs.context(), n_owned, std::move(ghosts));
  const ExecutionSpace& space = dofs.context().space();
  sources_ = to_device(space, terms_label, sources);
  targets_ = to_device(space, terms_label, targets);
  term_values_ = allocate<double>(space, terms_label, map_->n_local());
}

template <class T>
GlobalIndex DistributedCondensation::add_to(T* values) const {
  const ExecutionSpace& space = map_->context().space();
  const Source* sources = sources_.data();
  const Target* targets = targets_.data();
  const auto n_targets = static_cast<GlobalIndex>(targets_.size());
  double* terms = term_values_.data();
  for_each(
      space, terms_label, map_->n_owned(),
      KOKKOS_LAMBDA(GlobalIndex k) { terms[k] = sources[k].weight * values[sources[k].position]; });
  map_->update_ghosts(term_values_);

  const Index none = std::numeric_limits<Index>::max();
  const auto row_without_room = allocate_filled<Index>(space, terms_label, 1, none);
  for_each(
      space, terms_label, n_targets, KOKKOS_LAMBDA(GlobalIndex k) {
        if (targets[k].position >= 0 || terms[targets[k].term] == 0) return;
        Kokkos::atomic_fetch_min(row_without_room.data(), targets[k].row);
      });
  const auto row = static_cast<Index>(map_->communicator().min(read(space, row_without_room, 0)));
  if (row != none) return row;

  // Targets with the same position are adjacent. The thread of the first one sums them all, so the
  // order is fixed and no atomics are needed.
  for_each(
      space, terms_label, n_targets, KOKKOS_LAMBDA(GlobalIndex k) {
        const GlobalIndex position = targets[k].position;
        if (position < 0 || (k > 0 && targets[k - 1].position == position)) return;
        double sum = values[position];
        for (; k < n_targets && targets[k].position == position; ++k) sum += terms[targets[k].term];
        values[position] = static_cast<T>(sum);
      });
  return -1;
}

template GlobalIndex DistributedCondensation::add_to(float*) const;
template GlobalIndex DistributedCondensation::add_to(double*) const;

}  // namespace cementite::detail
