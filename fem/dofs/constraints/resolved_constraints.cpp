// Converts a part's multi-point constraints into its device arrays and halo.

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/dofs/constraints/distributed_condensation.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// A weight of C, in the row or the column of `dof`.
struct DependentTerm {
  Index dof;
  AffineTerm other;
};

// Returns the weights in the columns of C that belong to this part's dofs. Collective.
std::vector<DependentTerm> ties_of_masters(const ConstraintRows& rows) {
  std::vector<std::vector<DependentTerm>> lists(rows.dofs().ranks().size());
  for (const MultiPointConstraint& mpc : rows.list()) {
    for (const AffineTerm& term : mpc.terms) {
      if (!rows.is_free(term.dof)) continue;
      lists[rows.dofs().owner(term.dof)].push_back({term.dof, {mpc.dof, term.weight}});
    }
  }
  return joined(exchange_lists(rows.dofs().ranks(), std::move(lists)));
}

// Returns the offsets, [n_rows + 1], of entries that lie in the ascending `rows`.
DeviceArray<Index> offsets_of_ties(const ExecutionSpace& space, const std::vector<Index>& rows,
                                   Index n_rows) {
  const char* label = "Cementite::ResolvedConstraints::offsets";
  const auto keys = to_device(space, label, rows);
  const auto offsets = allocate<Index>(space, label, GlobalIndex{n_rows} + 1);
  const auto n_keys = static_cast<Index>(rows.size());
  for_each(
      space, label, GlobalIndex{n_rows} + 1, KOKKOS_LAMBDA(GlobalIndex row) {
        offsets(row) = lower_bound(keys.data(), Index{0}, n_keys, static_cast<Index>(row));
      });
  space.fence();  // the kernel reads `keys`
  return offsets;
}

}  // namespace

ResolvedConstraints::ResolvedConstraints(const IndexMap& map, ConstraintRows rows,
                                         const OwnedRanges& constants)
    : n_local_(map.n_local()),
      rows_(std::make_shared<const ConstraintRows>(std::move(rows))),
      constants_(look_up_constants(constants, rows_->list(), static_cast<Index>(map.n_global()))) {
  upload(map);
  separate_dense_constraints(map, constants);
}

ResolvedConstraints::ResolvedConstraints(const DofHandlerBase& dofs,
                                         const DeviceArray<std::uint8_t>& prescribed)
    : remote_(std::make_unique<const IndexMap>(*dofs.map())),
      n_local_(remote_->n_local()),
      remote_values_(allocate<double>(
          dofs.context().space(), "Cementite::ResolvedConstraints::remote", remote_->n_ghosts())),
      hanging_of_(dofs),
      prescribed_(prescribed) {
  agree_on_errors(remote_->communicator(), [&] { arrays_ = hanging_arrays(dofs, prescribed); });
}

const ConstraintRows& ResolvedConstraints::rows() const {
  if (rows_) return *rows_;
  const Index n = remote_->n_owned();
  const auto flags = to_host(remote_->context().space(), subarray(prescribed_, 0, n));
  rows_ = std::make_shared<const ConstraintRows>(OwnedRanges(remote_->communicator(), n),
                                                 hanging_rows(hanging_of_.value()),
                                                 std::vector<bool>(flags.begin(), flags.end()));
  return *rows_;
}

std::shared_ptr<const ConstraintRows> ResolvedConstraints::rows_with_ghosts(
    const IndexMap& map) const {
  const ConstraintRows& own = rows();
  if (!on_any_rank(map.communicator(), map.n_ghosts() > 0)) return rows_;
  return std::make_shared<const ConstraintRows>(own.dofs(), own.list(), own.prescribed().owned(),
                                                map.ghosts());
}

// A dof with n masters would add n^2 entries to the matrix. Held as a low-rank update, it costs two
// more solves for each matrix instead, which pays only for a few such dofs.
void ResolvedConstraints::separate_dense_constraints(const IndexMap& map,
                                                     const OwnedRanges& constants) {
  constexpr GlobalIndex max_dense = 32;
  const double max_terms = max(1000.0, std::sqrt(30.0 * static_cast<double>(map.n_global())));
  const auto is_dense = [&](const MultiPointConstraint& mpc) {
    return static_cast<double>(mpc.terms.size()) > max_terms;
  };
  std::vector<Index> own;
  for (const MultiPointConstraint& mpc : rows_->list()) {
    if (is_dense(mpc)) own.push_back(mpc.dof);
  }
  const GlobalIndex count = map.communicator().sum(GlobalIndex{std::ssize(own)});
  if (count == 0 || count > max_dense) return;
  dense_ = gather_to_all(map.communicator(), std::move(own));
  MpcList rest;
  rest.reserve(rows_->list().size());
  for (const MultiPointConstraint& mpc : rows_->list()) {
    rest.push_back(is_dense(mpc) ? MultiPointConstraint{mpc.dof, {}} : mpc);
  }
  sparse_ = std::make_unique<const ResolvedConstraints>(
      map, ConstraintRows(rows_->dofs(), std::move(rest), rows_->prescribed().owned()), constants);
}

// Converts a term's global number to the device's numbering: the owned dofs, a gap for the dof
// handler's ghosts, the remote dofs, and then the constants.
Index ResolvedConstraints::local(Index term) const {
  if (rows_->is_constant(term)) {
    const auto constant = static_cast<Index>(term - rows_->dofs().total());
    return n_local_ + remote_->n_ghosts() + constants_->position(constant);
  }
  if (remote_->owns(term)) return static_cast<Index>(term - remote_->first_owned());
  const auto& remote = remote_->ghosts();
  return n_local_ +
         static_cast<Index>(std::lower_bound(remote.begin(), remote.end(), term) - remote.begin());
}

void ResolvedConstraints::upload(const IndexMap& map) {
  const ExecutionSpace& space = map.context().space();
  std::vector<DependentTerm> ties = ties_of_masters(*rows_);
  std::vector<Index> remote;
  list_remote_dofs(rows_->dofs(), rows_->list(), remote);
  for (const DependentTerm& tie : ties) {
    if (!map.owns(tie.other.dof)) remote.push_back(tie.other.dof);
  }
  std::ranges::sort(remote);
  remote.erase(std::unique(remote.begin(), remote.end()), remote.end());
  remote_ = std::make_unique<const IndexMap>(
      map.context(), map.n_owned(), std::vector<GlobalIndex>(remote.begin(), remote.end()));
  remote_values_ =
      allocate<double>(space, "Cementite::ResolvedConstraints::remote", remote_->n_ghosts());

  std::vector<Index> dofs, source_offsets{0};
  std::vector<AffineTerm> sources;
  for (const MultiPointConstraint& mpc : rows_->list()) {
    for (const AffineTerm& term : mpc.terms) {
      if (rows_->is_free(term.dof)) {
        ties.push_back({mpc.dof, term});
      } else {
        sources.push_back({local(term.dof), term.weight});
      }
    }
    dofs.push_back(local(mpc.dof));
    source_offsets.push_back(static_cast<Index>(sources.size()));
  }
  agree_on_errors(map.communicator(), [&] {
    checked_index(std::ssize(ties) + std::ssize(sources), "terms in its affine constraints");
  });
  std::ranges::stable_sort(ties, {}, &DependentTerm::dof);
  std::vector<Index> tied;
  std::vector<AffineTerm> terms;
  tied.reserve(ties.size());
  terms.reserve(ties.size());
  for (const DependentTerm& tie : ties) {
    tied.push_back(local(tie.dof));
    terms.push_back({local(tie.other.dof), tie.other.weight});
  }
  arrays_.offsets = offsets_of_ties(space, tied, n_local_);
  arrays_.terms = to_device(space, "Cementite::ResolvedConstraints::terms", terms);
  arrays_.dofs = to_device(space, "Cementite::ResolvedConstraints::dofs", dofs);
  arrays_.source_offsets =
      to_device(space, "Cementite::ResolvedConstraints::source_offsets", source_offsets);
  arrays_.sources = to_device(space, "Cementite::ResolvedConstraints::sources", sources);
}

void ResolvedConstraints::write(const std::vector<double>& constants, double* values,
                                std::uint8_t* flags) const {
  const ExecutionSpace& space = remote_->context().space();
  const auto numbers =
      to_device(space, "Cementite::ResolvedConstraints::constants",
                constants_ ? constants_->fetch<double>([&](Index k) { return constants[k]; })
                           : std::vector<double>());
  const FetchedValues<double> given = fetch<double>(values);
  const Index* dofs = arrays_.dofs.data();
  const Index* offsets = arrays_.source_offsets.data();
  const AffineTerm* sources = arrays_.sources.data();
  const Index n = n_local_ + remote_->n_ghosts();
  for_each(
      space, "Cementite::ResolvedConstraints::values",
      static_cast<GlobalIndex>(arrays_.dofs.size()), KOKKOS_LAMBDA(GlobalIndex mpc) {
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
    condensation_ = std::make_shared<const DistributedCondensation>(
        *pattern, *rows_with_ghosts(*pattern->column_map()));
    condensation_pattern_ = pattern;
  }
  return *condensation_;
}

}  // namespace cementite::detail
