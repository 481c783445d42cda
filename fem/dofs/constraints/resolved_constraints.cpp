// Converts the global list of multi-point constraints into this part's device arrays and halo.

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/dofs/constraints/distributed_condensation.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

template <class T>
void sort_and_deduplicate(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

ResolvedConstraints::ResolvedConstraints(const DofHandlerBase& handler,
                                         std::vector<MultiPointConstraint> solved,
                                         std::vector<bool> prescribed)
    : n_local_(handler.map()->n_local()),
      list_(std::move(solved)),
      prescribed_(std::move(prescribed)) {
  GlobalIndex n_terms = 0;
  for (const MultiPointConstraint& mpc : list_) n_terms += 2 * std::ssize(mpc.terms);
  checked_index(n_terms, "terms in its affine constraints");
  find_nodes(handler);
  find_remote_dofs(*handler.map());
  upload();
  separate_dense_constraints(handler);
}

// A dof with n masters would add n^2 entries to the matrix. Held as a low-rank update, it costs two
// more solves for each matrix instead, which pays only for a few such dofs.
void ResolvedConstraints::separate_dense_constraints(const DofHandlerBase& handler) {
  constexpr std::size_t max_dense = 32;
  const double max_terms = max(1000.0, std::sqrt(30.0 * static_cast<double>(prescribed_.size())));
  const auto is_dense = [&](const MultiPointConstraint& mpc) {
    return static_cast<double>(mpc.terms.size()) > max_terms;
  };
  for (const MultiPointConstraint& mpc : list_) {
    if (is_dense(mpc)) dense_.push_back(mpc.dof);
  }
  if (dense_.size() > max_dense) dense_.clear();
  if (dense_.empty()) return;
  std::vector<MultiPointConstraint> rest;
  rest.reserve(list_.size());
  for (const MultiPointConstraint& mpc : list_)
    rest.push_back(is_dense(mpc) ? MultiPointConstraint{mpc.dof, {}} : mpc);
  sparse_ = std::make_unique<const ResolvedConstraints>(handler, std::move(rest), prescribed_);
}

const MultiPointConstraint* ResolvedConstraints::find(Index dof) const {
  const auto found = std::partition_point(
      list_.begin(), list_.end(), [&](const MultiPointConstraint& mpc) { return mpc.dof < dof; });
  return found != list_.end() && found->dof == dof ? &*found : nullptr;
}

Index ResolvedConstraints::node_of(Index dof) const {
  const auto after =
      std::partition_point(nodes_.begin(), nodes_.end(),
                           [&](const ConstraintNode& node) { return node.first_dof <= dof; });
  return static_cast<Index>(after - nodes_.begin()) - 1;
}

void ResolvedConstraints::find_nodes(const DofHandlerBase& handler) {
  const IndexMap& map = *handler.map();
  const auto first_dofs = to_host(map.context().space(), numbering(handler).first_dofs);
  const auto entries = to_host(map.context().space(), numbering(handler).first_entries);
  std::vector<Index> own;
  const auto take = [&](Index dof) {
    if (!map.owns(dof)) return;
    const auto after =
        std::upper_bound(first_dofs.begin(), first_dofs.end(), dof - map.first_owned());
    own.push_back(static_cast<Index>(after - first_dofs.begin()) - 1);
  };
  for (const MultiPointConstraint& mpc : list_) {
    take(mpc.dof);
    for (const AffineTerm& term : mpc.terms) take(term.dof);
  }
  sort_and_deduplicate(own);
  for (const Index node : own) {
    const int local_node = entries[node] % numbering(handler).nodes_per_cell;
    int first_component = 0;
    for (const FieldInfo& field : handler.fields()) {
      if (field.first_node + field.n_nodes <= local_node) first_component += field.n_components;
    }
    nodes_.push_back({static_cast<Index>(map.global(first_dofs[node])),
                      first_dofs[node + 1] - first_dofs[node], first_component});
  }
  nodes_ = gather_to_all(map.communicator(), std::move(nodes_));
}

void ResolvedConstraints::find_remote_dofs(const IndexMap& map) {
  std::vector<GlobalIndex> remote;
  for (const MultiPointConstraint& mpc : list_) {
    for (const AffineTerm& term : mpc.terms) {
      if (is_constant(term.dof) || map.owns(mpc.dof) == map.owns(term.dof)) continue;
      remote.push_back(map.owns(mpc.dof) ? term.dof : mpc.dof);
    }
  }
  sort_and_deduplicate(remote);
  remote_ = std::make_unique<const IndexMap>(map.context(), map.n_owned(), std::move(remote));
  remote_values_ = allocate<double>(map.context().space(), "Cementite::ResolvedConstraints::remote",
                                    remote_->n_ghosts());
}

// Converts a term's global number to the device's numbering: the owned dofs, a gap for the dof
// handler's ghosts, the remote dofs, and then the constants.
Index ResolvedConstraints::local(Index term) const {
  if (is_constant(term)) {
    return n_local_ + remote_->n_ghosts() + static_cast<Index>(term - std::ssize(prescribed_));
  }
  if (remote_->owns(term)) return static_cast<Index>(term - remote_->first_owned());
  const auto& remote = remote_->ghosts();
  return n_local_ +
         static_cast<Index>(std::lower_bound(remote.begin(), remote.end(), term) - remote.begin());
}

void ResolvedConstraints::upload() {
  // Calls `link(owned dof, term)` for each weight of a free master, once for the dependent dof (a
  // row of C) and once for the master (a column of C).
  const auto for_each_link = [&](const auto& link) {
    for (const MultiPointConstraint& mpc : list_) {
      for (const AffineTerm& term : mpc.terms) {
        if (!is_free(term.dof)) continue;
        if (remote_->owns(mpc.dof)) link(local(mpc.dof), AffineTerm{local(term.dof), term.weight});
        if (remote_->owns(term.dof)) link(local(term.dof), AffineTerm{local(mpc.dof), term.weight});
      }
    }
  };
  std::vector<Index> offsets(n_local_ + 1);
  for_each_link([&](Index dof, const AffineTerm&) { ++offsets[dof]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<AffineTerm> terms(offsets.back());
  for_each_link([&](Index dof, const AffineTerm& term) { terms[--offsets[dof]] = term; });

  std::vector<Index> dofs, source_offsets{0};
  std::vector<AffineTerm> sources;
  for (const MultiPointConstraint& mpc : list_) {
    if (!remote_->owns(mpc.dof)) continue;
    for (const AffineTerm& term : mpc.terms) {
      if (!is_free(term.dof)) sources.push_back({local(term.dof), term.weight});
    }
    dofs.push_back(local(mpc.dof));
    source_offsets.push_back(static_cast<Index>(sources.size()));
  }
  const ExecutionSpace& space = remote_->context().space();
  offsets_ = to_device(space, "Cementite::ResolvedConstraints::offsets", offsets);
  terms_ = to_device(space, "Cementite::ResolvedConstraints::terms", terms);
  dofs_ = to_device(space, "Cementite::ResolvedConstraints::dofs", dofs);
  source_offsets_ =
      to_device(space, "Cementite::ResolvedConstraints::source_offsets", source_offsets);
  sources_ = to_device(space, "Cementite::ResolvedConstraints::sources", sources);
}

void ResolvedConstraints::write(const std::vector<double>& constants, double* values,
                                std::uint8_t* flags) const {
  const ExecutionSpace& space = remote_->context().space();
  const auto numbers = to_device(space, "Cementite::ResolvedConstraints::constants", constants);
  const FetchedValues<double> given = fetch<double>(values);
  const Index* dofs = dofs_.data();
  const Index* offsets = source_offsets_.data();
  const AffineTerm* sources = sources_.data();
  const Index n = n_local_ + remote_->n_ghosts();
  for_each(
      space, "Cementite::ResolvedConstraints::values", static_cast<GlobalIndex>(dofs_.size()),
      KOKKOS_LAMBDA(GlobalIndex mpc) {
        double sum = 0;
        for (Index k = offsets[mpc]; k < offsets[mpc + 1]; ++k) {
          const Index source = sources[k].dof;
          sum += sources[k].weight * (source < n ? given[source] : numbers(source - n));
        }
        values[dofs[mpc]] = sum;
        flags[dofs[mpc]] = 1;
      });
}

const DistributedCondensation& ResolvedConstraints::distributed_condensation(
    const std::shared_ptr<const SparsityPattern>& pattern) const {
  if (condensation_pattern_.lock() != pattern) {
    condensation_ = std::make_shared<const DistributedCondensation>(*pattern, *this);
    condensation_pattern_ = pattern;
  }
  return *condensation_;
}

}  // namespace cementite::detail
